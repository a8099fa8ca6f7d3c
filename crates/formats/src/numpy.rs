//! NumPy's npy and npz files. The fields of a structured array are named columns.

use std::io::Read;

use crate::archive::{Archive, Member};
use crate::arrays::{Array, Arrays, Place, Source, element_count};
use crate::binary::{Bytes, Coding, Endian, Scalar};
use crate::contents::{Reader, child};
use crate::moment::{DAY, Origin};
use crate::names::quoted;
use crate::storage::Storage;
use crate::stored::Conversion;
use crate::{Problem, ReadOptions, Result, TimeUnit, limits, pages};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

pub(crate) fn open_npy(storage: &Storage, options: &ReadOptions) -> Result<Box<dyn Reader>, Problem> {
    let mut arrays = Arrays::new("NumPy", storage.size(), options);
    let source = arrays.source(Source::Ready(storage.clone()));
    array("", storage.cursor(0), (source, 0..storage.size()), &mut arrays)?;
    arrays.into_reader()
}

pub(crate) fn open_npz(
    storage: &Storage,
    mut archive: Archive,
    options: &ReadOptions,
) -> Result<Box<dyn Reader>, Problem> {
    let mut arrays = Arrays::new("NumPy", storage.size(), options);
    for (index, name) in archive.names().iter().enumerate() {
        let Some(name) = name.strip_suffix(".npy") else { continue };
        let (Member { size, start }, mut own) = (archive.member(index)?, archive.clone());
        let unpack = move || {
            let mut bytes = Vec::new();
            pages::reserve(&mut bytes, size as usize);
            own.unpack(index, &mut bytes).map(|()| bytes)
        };
        let source = match start {
            Some(_) => Source::Ready(storage.clone()),
            None => Source::Packed(size, Box::new(unpack)),
        };
        let (source, start) = (arrays.source(source), start.unwrap_or(0));
        array(name, archive.stream(index)?, (source, start..start.saturating_add(size)), &mut arrays)?;
    }
    arrays.into_reader()
}

/// One field of each element, from a description such as `<f8`.
struct Field<'a> {
    name: Option<&'a str>,
    size: usize,
    endian: Endian,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Number(Scalar),
    /// In ticks of so many seconds.
    Date(f64),
    Duration(f64),
    Other(&'static str),
}

fn take(stream: &mut impl Read, count: usize) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    stream.take(count.min(limits::ROW_BYTES) as u64).read_to_end(&mut bytes).map_err(Problem::damaged)?;
    Bytes { rest: &bytes, endian: Endian::Little }.take(count)?;
    Ok(bytes)
}

/// The header, and the bytes up to its end.
fn header(stream: &mut impl Read) -> Result<(String, u64), Problem> {
    let (size_bytes, is_utf8) = match take(stream, MAGIC.len() + 2)?.strip_prefix(MAGIC) {
        Some([1, _]) => (2, false),
        Some([version @ (2 | 3), _]) => (4, *version == 3),
        _ => return Err(Problem::damaged("an array does not start as NumPy's versions 1 to 3 do")),
    };
    let length = take(stream, size_bytes)?.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
    let text = take(stream, length)?;
    let text = if is_utf8 { String::from_utf8_lossy(&text) } else { encoding_rs::mem::decode_latin1(&text) };
    Ok((text.into_owned(), (MAGIC.len() + 2 + size_bytes + length) as u64))
}

/// Adds the array that `stream` starts with, and that lies in these bytes of a source.
fn array(
    path: &str,
    mut stream: impl Read,
    (source, bytes): (usize, std::ops::Range<u64>),
    arrays: &mut Arrays,
) -> Result<(), Problem> {
    let (header, header_bytes) = header(&mut stream)?;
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
    let (start, due) = (bytes.start + header_bytes, element_count(&shape).saturating_mul(stride as u64));
    if due == 0 {
        return Ok(());
    } else if due > bytes.end.saturating_sub(start) {
        return Err(Problem::Damaged(format!("{due} bytes are due, but {} remain", bytes.end.saturating_sub(start))));
    }
    let has_dates = fields.iter().any(|field| matches!(field.kind, Kind::Date(_)));
    let (first, mut offset) = (take(&mut stream, if has_dates { stride } else { 0 })?, 0);
    for Field { name, size, endian, kind } in fields {
        let path = name.map_or(path.to_owned(), |name| child(path, name));
        let stored = |coding| Array {
            stride,
            ..Array::new(&path, &shape, Place::new(source, start + offset as u64), coding, endian)
        };
        let times = |zero, tick, origin| Array {
            conversion: Conversion::linear(tick, 0.0),
            origin: Some(origin),
            ..stored(Coding::Ticks { zero })
        };
        match kind {
            Kind::Number(scalar) => arrays.add(stored(Coding::Number(scalar)))?,
            Kind::Duration(tick) => arrays.add(times(0, tick, Origin::default()))?,
            Kind::Date(tick) => {
                let days =
                    (Scalar::I64.all_in(&first[offset..][..size], size, endian)[0] * tick / DAY).floor().max(0.0);
                let zero = (days as i64).saturating_mul((DAY / tick).round() as i64);
                arrays.add(times(zero, tick, Origin::date(days * DAY)))?;
            }
            // Fields without a name are padding.
            Kind::Other(_) if name == Some("") => {}
            Kind::Other(what) => arrays.pass_over(&path, what)?,
        }
        offset += size;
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
    let (size, tick) = size.split_once('[').unwrap_or((size, ""));
    let size: usize = size.parse().ok().filter(|_| !tick.contains('\''))?;
    let tick = tick.strip_suffix(']').and_then(|unit| if unit == "m" { "min" } else { unit }.parse::<TimeUnit>().ok());
    let size = if kind == "U" { size.checked_mul(4)? } else { size };
    let kind = match (kind, tick.filter(|_| size == 8)) {
        ("M", Some(tick)) => Kind::Date(tick.seconds),
        ("m", Some(tick)) => Kind::Duration(tick.seconds),
        ("c", _) => Kind::Other("complex numbers"),
        ("U" | "S", _) => Kind::Other("text"),
        _ => Scalar::of(kind, size).map_or(Kind::Other("values of an unusual type"), Kind::Number),
    };
    Some(Field { name, size, endian, kind })
}
