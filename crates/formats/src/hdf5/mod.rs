//! HDF5, and MATLAB v7.3, which is HDF5 with attributes that say what each data set is to MATLAB.

mod headers;

use std::collections::HashMap;

use hdf5_pure::{
    AttrValue, DType, Dataset, Datatype, DatatypeByteOrder, Error, File, FormatError, Group, Layout, Object,
};

use self::headers::AsVersion4;
use crate::arrays::{Array, Arrays, Place, Source, Tiles, element_count};
use crate::binary::{Coding, Endian, Scalar};
use crate::contents::{Reader, child, split};
use crate::guard::guarded;
use crate::storage::Storage;
use crate::stored::Conversion;
use crate::{Problem, ReadOptions, Result, limits, names};

const MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";
const NOT_NUMBERS: &str = "values that are not plain numbers";

type Attributes = HashMap<String, AttrValue>;

/// Where the signature is. It follows a block of the user's own, if there is one.
pub(crate) fn start(head: &[u8]) -> Option<usize> {
    [0, 512, 1024, 2048].into_iter().find(|&offset| head.get(offset..).is_some_and(|rest| rest.starts_with(MAGIC)))
}

pub(crate) fn open(storage: &Storage, options: &ReadOptions) -> Result<Box<dyn Reader>, Problem> {
    let head = storage.bytes(0, storage.size().min(4096))?;
    let is_matlab = head.starts_with(b"MATLAB");
    let mut arrays = Arrays::new(if is_matlab { "MATLAB v7.3" } else { "HDF5" }, storage.size(), options);
    let file =
        File::from_source(AsVersion4::new(storage, start(&head).unwrap_or(0) as u64)).map_err(Problem::damaged)?;
    let mut walk = Walk { file: arrays.source(Source::Ready(storage.clone())), arrays, is_matlab, visited: 0 };
    walk.object(Object::Group(file.root()), "", 0)?;
    walk.arrays.into_reader()
}

struct Walk<'a> {
    arrays: Arrays<'a>,
    /// The source of the data sets that lie in the file as they are.
    file: usize,
    is_matlab: bool,
    /// Links can lead to one object by many paths.
    visited: usize,
}

impl Walk<'_> {
    fn object(&mut self, object: Object, path: &str, depth: usize) -> Result<(), Problem> {
        self.visited += 1;
        limits::check_nesting(depth).and(limits::check_channels(self.visited))?;
        match self.described_object(object, path, depth) {
            Err(Problem::Unsupported(what)) => self.arrays.pass_over(path, &what),
            result => result,
        }
    }

    fn described_object(&mut self, object: Object, path: &str, depth: usize) -> Result<(), Problem> {
        let attributes = match &object {
            Object::Group(group) => group.attrs().map_err(Problem::damaged)?,
            Object::Dataset(dataset) => dataset.attrs().map_err(unreadable)?,
            _ => return Ok(()),
        };
        let mut settings: Vec<_> = attributes.iter().filter_map(|(name, value)| Some((name, number(value)?))).collect();
        settings.sort_by_key(|(name, _)| *name);
        settings.into_iter().for_each(|(name, value)| self.arrays.setting(path, name, value));

        let text = |name| attributes.get(name).and_then(AttrValue::as_str);
        let class = text("MATLAB_class");
        match object {
            _ if attributes.contains_key("MATLAB_empty") => Ok(()),
            _ if attributes.contains_key("MATLAB_sparse") => self.arrays.pass_over(path, "a sparse matrix"),
            Object::Dataset(dataset) if class == Some("char") => {
                let text = is_heeded(&dataset, path).then(|| dataset.read_u16().ok()).flatten();
                self.arrays.text(path, text.map(|text| String::from_utf16_lossy(&text)))
            }
            _ if class == Some("function_handle") => self.arrays.pass_over(path, "a function handle"),
            _ if attributes.contains_key("MATLAB_object_decode") => self.arrays.pass_over(path, crate::mat5::OBJECT),
            _ if text("CLASS") == Some("DIMENSION_SCALE") && !is_time_scale(path, &attributes) => {
                self.arrays.pass_over(path, "the scale of a dimension")
            }
            Object::Group(group) => self.group(&group, path, depth),
            Object::Dataset(dataset) => self.dataset(*dataset, &attributes, path, depth),
            _ => Ok(()),
        }
    }

    fn group(&mut self, group: &Group, path: &str, depth: usize) -> Result<(), Problem> {
        let datasets =
            group.iter_datasets().map_err(Problem::damaged)?.map(|(name, set)| (name, Object::Dataset(set.into())));
        let groups = group.iter_groups().map_err(Problem::damaged)?.map(|(name, group)| (name, Object::Group(group)));
        // MATLAB keeps the contents of cells and objects in these, and refers to them from where they belong.
        let mut members = datasets.chain(groups).filter(|(name, _)| name != "#refs#" && name != "#subsystem#");
        members.try_for_each(|(name, member)| self.object(member, &child(path, &name), depth + 1))
    }

    fn dataset(&mut self, dataset: Dataset, attributes: &Attributes, path: &str, depth: usize) -> Result<(), Problem> {
        let (shape, datatype) = (dataset.shape().map_err(unreadable)?, dataset.datatype().map_err(unreadable)?);
        match dataset.dtype().map_err(unreadable)? {
            DType::String | DType::VariableLengthString => {
                let text = is_heeded(&dataset, path).then(|| dataset.read_string().ok()).flatten();
                self.arrays.text(path, text.filter(|lines| lines.len() == 1).map(|lines| lines.concat()))
            }
            DType::ObjectReference if self.is_matlab => {
                limits::check_channels(element_count(&shape) as usize)?;
                self.check_chunk(&dataset)?;
                let (parent, field) = split(path);
                for (object, index) in dataset.dereference().map_err(Problem::damaged)?.into_iter().zip(1_usize..) {
                    // Without a class, this is one field of every element of a struct array.
                    let path = match attributes.contains_key("MATLAB_class") {
                        false => child(&child(parent, &index.to_string()), field),
                        true => child(path, &index.to_string()),
                    };
                    self.object(object, &path, depth + 1)?;
                }
                Ok(())
            }
            DType::Compound(fields) if matches!(&fields[..], [(real, _), _] if real == "real" || real == "r") => {
                self.arrays.pass_over(path, "complex numbers")
            }
            DType::Compound(_) => self.table(dataset, datatype, &shape, path),
            _ => {
                let (coding, endian) = plain_number(&datatype).ok_or(Problem::Unsupported(NOT_NUMBERS.to_owned()))?;
                let number = |name: &str| attributes.get(name).and_then(number);
                let conversion = Conversion {
                    missing: ["_FillValue", "missing_value"].into_iter().filter_map(number).collect(),
                    ..Conversion::linear(number("scale_factor").unwrap_or(1.0), number("add_offset").unwrap_or(0.0))
                };
                let (place, unit) = (self.place(dataset, &shape)?, unit(attributes).map(str::to_owned));
                self.arrays.add(Array { unit, conversion, ..Array::new(path, &shape, place, coding, endian) })
            }
        }
    }

    /// A data set of records, whose fields are columns.
    fn table(&mut self, dataset: Dataset, datatype: Datatype, shape: &[u64], path: &str) -> Result<(), Problem> {
        let Datatype::Compound { size, members } = datatype else { return Ok(()) };
        let (record, stride) = (self.place(dataset, shape)?, size as usize);
        for member in members {
            let path = child(path, &member.name);
            let place = Place { start: record.start.saturating_add(member.byte_offset), ..record.clone() };
            match plain_number(&member.datatype).filter(|(coding, _)| coding.size() <= stride) {
                Some((coding, endian)) => {
                    self.arrays.add(Array { stride, ..Array::new(&path, shape, place, coding, endian) })?
                }
                None => self.arrays.pass_over(&path, NOT_NUMBERS)?,
            }
        }
        Ok(())
    }

    fn check_chunk(&self, dataset: &Dataset) -> Result<(), Problem> {
        let chunk = element_count(&dataset.chunk_shape().map_err(unreadable)?.unwrap_or_default());
        self.arrays.budget.check(chunk.saturating_mul(dataset.element_size().map_err(unreadable)?))
    }

    /// Where a data set's bytes are.
    fn place(&mut self, dataset: Dataset, shape: &[u64]) -> Result<Place, Problem> {
        let bytes = element_count(shape).saturating_mul(dataset.element_size().map_err(unreadable)?);
        match dataset.layout().map_err(unreadable)? {
            Layout::Contiguous { address: Some(start), size } if size == bytes => {
                return Ok(Place::new(self.file, start));
            }
            Layout::Chunked { chunk_shape, .. } if dataset.filters().map_err(unreadable)?.is_empty() => {
                let chunks =
                    dataset.chunks().map_err(unreadable)?.into_iter().map(|chunk| (chunk.offset, chunk.address));
                if let Some(tiles) = Tiles::of(shape, &chunk_shape, chunks.collect()) {
                    return Ok(Place { tiles: Some(tiles.into()), ..Place::new(self.file, 0) });
                }
            }
            _ => {}
        }
        self.check_chunk(&dataset)?;
        let unpack = move || guarded(|| dataset.read_raw().map_err(unreadable));
        Ok(Place::new(self.arrays.source(Source::Packed(bytes, Box::new(unpack))), 0))
    }
}

fn is_heeded(text: &Dataset, path: &str) -> bool {
    let is_short =
        |extents: Vec<u64>| element_count(&extents).saturating_mul(text.element_size().unwrap_or(u64::MAX)) <= 512;
    Arrays::heeds_text(path) && !text.is_chunked() && text.shape().is_ok_and(is_short)
}

/// A dimension of netCDF's that has no values of its own holds zeros.
fn is_time_scale(path: &str, attributes: &Attributes) -> bool {
    let is_bare =
        attributes.get("NAME").and_then(AttrValue::as_str).is_some_and(|name| name.contains("not a netCDF variable"));
    !is_bare
        && (names::time_name(split(path).1).is_some() || unit(attributes).is_some_and(|unit| unit.contains(" since ")))
}

fn unit(attributes: &Attributes) -> Option<&str> {
    ["unit", "units", "Unit", "Units"].iter().find_map(|name| attributes.get(*name)?.as_str())
}

fn plain_number(datatype: &Datatype) -> Option<(Coding, Endian)> {
    let (kind, size, order) = match datatype {
        Datatype::FloatingPoint(float) => ("f", float.size(), float.byte_order()),
        Datatype::FixedPoint(integer) => {
            (if integer.layout().signed() { "i" } else { "u" }, integer.size(), integer.byte_order())
        }
        _ => return None,
    };
    let endian = match order {
        DatatypeByteOrder::LittleEndian => Endian::Little,
        DatatypeByteOrder::BigEndian => Endian::Big,
        _ => return None,
    };
    Some((Coding::Number(Scalar::of(kind, size.get() as usize)?), endian))
}

fn number(value: &AttrValue) -> Option<f64> {
    let whole = || value.as_i64().map(|number| number as f64).or(value.as_u64().map(|number| number as f64));
    value.as_f64().or_else(whole).or_else(|| value.as_str()?.trim().parse().ok())
}

/// One data set that the library does not support leaves the others to be read.
fn unreadable(error: Error) -> Problem {
    match error {
        Error::Format(FormatError::UnsupportedFilter(filter)) => {
            Problem::Unsupported(format!("values under the plug-in filter {filter}; save them with gzip"))
        }
        Error::Format(FormatError::InvalidLayoutVersion(5)) => {
            Problem::Unsupported("a compressed matrix of HDF5 2.0 that can grow both ways; fix its width".to_owned())
        }
        error if error.to_string().to_lowercase().contains("unsupported") => {
            Problem::Unsupported(format!("values in a form that is not read ({error})"))
        }
        error => Problem::damaged(error),
    }
}
