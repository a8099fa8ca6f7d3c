//! HDF5, and MATLAB v7.3, which is HDF5 with attributes that say what each data set is to MATLAB.

use std::collections::HashMap;

use hdf5_pure::{AttrValue, DType, Dataset, Datatype, DatatypeByteOrder, File, Group, Object};

use crate::arrays::{Array, Arrays, child};
use crate::binary::{Endian, Scalar};
use crate::{Problem, ReadOptions, Result, SignalFile, limits};

const MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";

type Attributes = HashMap<String, AttrValue>;

/// The signature follows a block of the user's own, if there is one.
pub(crate) fn recognises(head: &[u8]) -> bool {
    [0, 512, 1024, 2048].iter().any(|&offset| head.get(offset..).is_some_and(|rest| rest.starts_with(MAGIC)))
}

pub(crate) fn read(bytes: Vec<u8>, options: &ReadOptions) -> Result<SignalFile, Problem> {
    let is_matlab = bytes.starts_with(b"MATLAB");
    let format = if is_matlab { "MATLAB v7.3" } else { "HDF5" };
    let mut walk = Walk { arrays: Arrays::new(format, bytes.len(), options), is_matlab, visited: 0 };
    walk.object(Object::Group(File::from_bytes(bytes).map_err(Problem::damaged)?.root()), "", 0)?;
    Ok(walk.arrays.into_file())
}

struct Walk<'a> {
    arrays: Arrays<'a>,
    is_matlab: bool,
    /// Links can lead to one object by many paths.
    visited: usize,
}

impl Walk<'_> {
    fn object(&mut self, object: Object, path: &str, depth: usize) -> Result<(), Problem> {
        self.visited += 1;
        limits::check_nesting(depth).and(limits::check_channels(self.visited))?;
        let attributes = match &object {
            Object::Group(group) => group.attrs(),
            Object::Dataset(dataset) => dataset.attrs(),
            _ => return Ok(()),
        };
        let attributes = attributes.map_err(Problem::damaged)?;
        let mut settings: Vec<_> = attributes.iter().filter_map(|(name, value)| Some((name, number(value)?))).collect();
        settings.sort_by_key(|(name, _)| *name);
        settings.into_iter().for_each(|(name, value)| self.arrays.setting(path, name, value));

        let class = attributes.get("MATLAB_class").and_then(AttrValue::as_str);
        match object {
            _ if attributes.contains_key("MATLAB_empty") => Ok(()),
            _ if attributes.contains_key("MATLAB_sparse") => self.arrays.pass_over(path, "a sparse matrix"),
            _ if class == Some("char") => self.arrays.pass_over(path, "text"),
            _ if class == Some("function_handle") => self.arrays.pass_over(path, "a function handle"),
            _ if attributes.contains_key("MATLAB_object_decode") => self.arrays.pass_over(path, crate::mat5::OBJECT),
            Object::Group(group) => self.group(&group, path, depth),
            Object::Dataset(dataset) => self.dataset(&dataset, &attributes, path, depth),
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

    fn dataset(&mut self, dataset: &Dataset, attributes: &Attributes, path: &str, depth: usize) -> Result<(), Problem> {
        let shape = dataset.shape().map_err(Problem::damaged)?;
        let product =
            |extents: &[u64], from: u64| extents.iter().fold(from, |size, &extent| size.saturating_mul(extent));
        let element = dataset.element_size().map_err(Problem::damaged)?;
        let chunk = product(&dataset.chunk_shape().map_err(Problem::damaged)?.unwrap_or_default(), element);
        self.arrays.budget.check(chunk)?;
        match dataset.dtype().map_err(Problem::damaged)? {
            DType::String | DType::VariableLengthString => self.arrays.pass_over(path, "text"),
            DType::ObjectReference if self.is_matlab => {
                limits::check_channels(product(&shape, 1) as usize)?;
                let (parent, field) = path.rsplit_once('.').unwrap_or(("", path));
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
            DType::Compound(_) => {
                self.arrays.budget.spend(product(&shape, element))?;
                self.table(dataset, &shape, path)
            }
            _ if matches!(dataset.datatype(), Ok(Datatype::FixedPoint(_) | Datatype::FloatingPoint(_))) => {
                let unit = ["unit", "units", "Unit", "Units"].iter().find_map(|name| attributes.get(*name)?.as_str());
                let [scale, offset] = ["scale_factor", "add_offset"].map(|name| attributes.get(name).and_then(number));
                self.arrays.add(Array { path, shape: &shape, unit: unit.map(str::to_owned) }, || {
                    let mut values = dataset.read_f64().map_err(|error| unreadable(path, error))?;
                    if scale.or(offset).is_some() {
                        values.iter_mut().for_each(|x| *x = *x * scale.unwrap_or(1.0) + offset.unwrap_or(0.0));
                    }
                    Ok(values)
                })
            }
            _ => self.arrays.pass_over(path, "values that are not plain numbers"),
        }
    }

    /// A data set of records, whose fields are columns.
    fn table(&mut self, dataset: &Dataset, shape: &[u64], path: &str) -> Result<(), Problem> {
        let Ok(Datatype::Compound { size, members }) = dataset.datatype() else { return Ok(()) };
        let bytes = dataset.read_raw().map_err(|error| unreadable(path, error))?;
        for member in members {
            let path = child(path, &member.name);
            let Some((scalar, endian)) = plain_number(&member.datatype).filter(|_| size > 0) else {
                self.arrays.pass_over(&path, "values that are not plain numbers")?;
                continue;
            };
            self.arrays.add(Array { path: &path, shape, unit: None }, || {
                let (mut values, from) = (Vec::new(), bytes.get(member.byte_offset as usize..).unwrap_or_default());
                scalar.decode_into(&mut values, from, size as usize, endian);
                Ok(values)
            })?;
        }
        Ok(())
    }
}

fn plain_number(datatype: &Datatype) -> Option<(Scalar, Endian)> {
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
    Some((Scalar::of(kind, size.get() as usize)?, endian))
}

fn number(value: &AttrValue) -> Option<f64> {
    value.as_f64().or_else(|| Some(value.as_i64()? as f64)).or_else(|| value.as_str()?.trim().parse().ok())
}

fn unreadable(path: &str, error: hdf5_pure::Error) -> Problem {
    Problem::Unsupported(format!("`{path}`: {error}"))
}
