//! NumPy's npy and npz files. The fields of a structured array are named columns.

use crate::archive::Archive;
use crate::arrays::{Array, Arrays, child};
use crate::binary::{Bytes, Endian, Scalar};
use crate::names::quoted;
use crate::{Problem, ReadOptions, Result, SignalFile};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

pub(crate) fn read_npy(bytes: &[u8], options: &ReadOptions) -> Result<SignalFile, Problem> {
    let mut arrays = Arrays::new("NumPy", bytes.len(), options);
    array("", bytes, &mut arrays)?;
    Ok(arrays.into_file())
}

pub(crate) fn read_npz(bytes: &[u8], options: &ReadOptions) -> Result<SignalFile, Problem> {
    let (mut arrays, mut archive) = (Arrays::new("NumPy", bytes.len(), options), Archive::open(bytes)?);
    for (index, name) in archive.names().iter().enumerate() {
        if let Some(name) = name.strip_suffix(".npy") {
            let mut member = Vec::new();
            archive.unpack(index, &mut member, &mut arrays.budget)?;
            array(name, &member, &mut arrays)?;
        }
    }
    Ok(arrays.into_file())
}

/// One field of each element, from a description such as `<f8`.
struct Field<'a> {
    name: Option<&'a str>,
    size: usize,
    endian: Endian,
    /// How its numbers are stored, or what it holds instead.
    scalar: Result<Scalar, &'static str>,
}

fn array(path: &str, bytes: &[u8], arrays: &mut Arrays) -> Result<(), Problem> {
    let mut bytes = Bytes { rest: bytes, endian: Endian::Little };
    let length = match bytes.take(MAGIC.len() + 2)?.strip_prefix(MAGIC) {
        Some([1, _]) => usize::from(bytes.u16()?),
        Some([2 | 3, _]) => bytes.u32()? as usize,
        _ => return Err(Problem::damaged("an array does not start as NumPy's versions 1 to 3 do")),
    };
    let header = String::from_utf8_lossy(bytes.take(length)?);
    let unreadable = || Problem::Damaged(format!("cannot make out the header {}", quoted(&header)));
    let mut shape = shape(&header).ok_or_else(unreadable)?;
    if value_of(&header, "fortran_order").ok_or_else(unreadable)?.starts_with("True") {
        shape.reverse();
    }
    let description = value_of(&header, "descr").ok_or_else(unreadable)?;
    let Some(fields) = fields(description) else {
        return arrays
            .pass_over(path, if description.contains("|O") { "pickled Python objects" } else { "nested records" });
    };
    let stride = fields.iter().fold(0_usize, |size, field| size.saturating_add(field.size));
    let data = bytes.take(shape.iter().fold(stride, |size, &extent| size.saturating_mul(extent as usize)))?;
    let mut offset = 0_usize;
    for field in fields {
        let path = field.name.map_or(path.to_owned(), |name| child(path, name));
        match field.scalar {
            Ok(scalar) => arrays.add(Array { path: &path, shape: &shape, unit: None }, || {
                let mut values = Vec::new();
                scalar.decode_into(&mut values, &data[offset..], stride, field.endian);
                Ok(values)
            })?,
            Err(what) => arrays.pass_over(&path, what)?,
        }
        offset = offset.saturating_add(field.size);
    }
    Ok(())
}

/// The header from the value of `key` onwards.
fn value_of<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(&format!("'{key}':"))?.1.trim_start())
}

fn shape(header: &str) -> Option<Vec<u64>> {
    let (extents, _) = value_of(header, "shape")?.strip_prefix('(')?.split_once(')')?;
    // Python 2 marked long integers with an L.
    extents.split(',').map(|e| e.trim_matches([' ', 'L'])).filter(|e| !e.is_empty()).map(|e| e.parse().ok()).collect()
}

/// The fields in `'<f8'` or `[('time', '<f8'), ('x', '<i2')]`.
fn fields(description: &str) -> Option<Vec<Field<'_>>> {
    let Some(list) = description.strip_prefix("[('") else {
        return Some(vec![field(None, description.strip_prefix('\'')?.split_once('\'')?.0)?]);
    };
    let named = |pair| str::split_once(pair, "', '").and_then(|(name, code)| field(Some(name), code));
    list.split_once("')]")?.0.split("'), ('").map(named).collect()
}

fn field<'a>(name: Option<&'a str>, code: &str) -> Option<Field<'a>> {
    let endian = if code.starts_with('>') { Endian::Big } else { Endian::Little };
    let (kind, size) = code.get(1..)?.split_at_checked(1)?;
    let size: usize = size.split('[').next().filter(|_| !size.contains('\''))?.parse().ok()?;
    let scalar = Scalar::of(kind, size).ok_or(match kind {
        "c" => "complex numbers",
        "U" | "S" => "text",
        "M" | "m" => "dates or durations",
        _ => "values of an unusual type",
    });
    Some(Field { name, size: if kind == "U" { size.checked_mul(4)? } else { size }, endian, scalar })
}
