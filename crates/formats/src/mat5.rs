//! MATLAB files of versions 5 to 7: either byte order, compressed or not, with structs and cells.
//!
//! The elements of a cell or struct array are numbered from 1, as in `runs.2.torque`.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use crate::arrays::{Array, Arrays, child};
use crate::binary::{Bytes, Endian, Scalar};
use crate::{Problem, ReadOptions, Result, SignalFile, limits};

pub(crate) const OBJECT: &str = "a MATLAB object, such as a table or a date";
const HEADER_BYTES: usize = 128;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const COMPLEX_FLAG: u32 = 0x800;

/// The byte order that the header of a MAT file gives, if this is one.
pub(crate) fn byte_order(head: &[u8]) -> Option<Endian> {
    match head.get(HEADER_BYTES - 4..HEADER_BYTES)? {
        b"\x00\x01IM" => Some(Endian::Little),
        b"\x01\x00MI" => Some(Endian::Big),
        _ => None,
    }
}

pub(crate) fn read(file: &[u8], options: &ReadOptions) -> Result<SignalFile, Problem> {
    let endian = byte_order(file).ok_or_else(|| Problem::damaged("the MAT header is incomplete"))?;
    let mut arrays = Arrays::new("MATLAB v5", file.len(), options);
    let mut bytes = Bytes { rest: &file[HEADER_BYTES..], endian };
    while !bytes.rest.is_empty() {
        match element(&mut bytes)? {
            (COMPRESSED, packed) => {
                matrix(Bytes { rest: &inflate(packed, &mut arrays)?, endian }, None, 0, &mut arrays)?
            }
            (MATRIX, body) => matrix(body, None, 0, &mut arrays)?,
            (kind, _) => return Err(Problem::Damaged(format!("expected a variable, found an element of type {kind}"))),
        }
    }
    Ok(arrays.into_file())
}

/// The type and the data of the next element.
fn element<'a>(bytes: &mut Bytes<'a>) -> Result<(u32, Bytes<'a>), Problem> {
    let tag = bytes.u32()?;
    // An element of up to four bytes keeps its length in the upper half of its tag.
    let (kind, length, padding) = match (tag >> 16) as usize {
        0 if tag == COMPRESSED => (tag, bytes.u32()? as usize, 0),
        0 => bytes.u32().map(|length| (tag, length as usize, length.wrapping_neg() as usize % 8))?,
        length @ 1..=4 => (tag & 0xffff, length, 4 - length),
        length => return Err(Problem::Damaged(format!("a short element claims {length} bytes"))),
    };
    let data = Bytes { rest: bytes.take(length)?, ..*bytes };
    bytes.take(padding.min(bytes.rest.len()))?;
    Ok((kind, data))
}

/// The body of the matrix in a compressed element.
fn inflate(packed: Bytes, arrays: &mut Arrays) -> Result<Vec<u8>, Problem> {
    let mut stream = ZlibDecoder::new(packed.rest);
    let mut tag = [0; 8];
    stream.read_exact(&mut tag).map_err(Problem::damaged)?;
    let length = u64::from(Bytes { rest: &tag[4..], ..packed }.u32()?);
    arrays.budget.spend(length)?;
    let mut body = Vec::new();
    // Asking for more than is due reaches the end of the stream, where its checksum is tested.
    stream.take(length + 8).read_to_end(&mut body).map_err(Problem::damaged)?;
    if (body.len() as u64) < length {
        return Err(Problem::Damaged(format!("a variable claims {length} bytes, but holds {}", body.len())));
    }
    Ok(body)
}

fn numbers(kind: u32, data: Bytes) -> Result<Vec<f64>, Problem> {
    let scalar = match kind {
        1 => Scalar::I8,
        2 => Scalar::U8,
        3 => Scalar::I16,
        4 => Scalar::U16,
        5 => Scalar::I32,
        6 => Scalar::U32,
        7 => Scalar::F32,
        9 => Scalar::F64,
        12 => Scalar::I64,
        13 => Scalar::U64,
        _ => return Err(Problem::Damaged(format!("expected numbers, found an element of type {kind}"))),
    };
    Ok(scalar.decode(data.rest, data.endian))
}

fn text(bytes: &[u8]) -> String {
    // MATLAB's own names have at most 63 characters.
    let end = bytes.iter().take(255).take_while(|&&byte| byte != 0).count();
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

/// Reads one variable. Only those at the top carry their own names; the others are given their `path`.
fn matrix(mut body: Bytes, path: Option<&str>, depth: usize, arrays: &mut Arrays) -> Result<(), Problem> {
    limits::check_nesting(depth)?;
    if body.rest.is_empty() {
        return Ok(());
    }
    let flags = element(&mut body)?.1.u32()?;
    let class = flags & 0xff;
    let mut shape = Vec::new();
    // Objects of the newer kind (datetime, table, string) have no dimensions here.
    if class != 17 {
        let mut extents = element(&mut body)?.1;
        limits::check_nesting(extents.rest.len() / 4)?;
        while !extents.rest.is_empty() {
            shape.insert(0, u64::from(extents.u32()?));
        }
    }
    let name = text(element(&mut body)?.1.rest);
    let path = path.unwrap_or(&name);
    let count = shape.iter().fold(1_u64, |count, &extent| count.saturating_mul(extent));
    let mut member = |body: &mut Bytes, path: &str| matrix(element(body)?.1, Some(path), depth + 1, arrays);
    match class {
        // The nameless variable holds the insides of objects.
        _ if path.is_empty() => Ok(()),
        1 => (1..=count).try_for_each(|index| member(&mut body, &child(path, &index.to_string()))),
        2 => {
            let width = element(&mut body)?.1.u32()? as usize;
            let fields = element(&mut body)?.1.rest.chunks(width.max(1));
            for index in (1..=count).take_while(|_| fields.len() > 0) {
                let parent = if count == 1 { path.to_owned() } else { child(path, &index.to_string()) };
                fields.clone().try_for_each(|field| member(&mut body, &child(&parent, &text(field))))?;
            }
            Ok(())
        }
        4 => arrays.pass_over(path, "text"),
        5 => arrays.pass_over(path, "a sparse matrix"),
        6..=15 if flags & COMPLEX_FLAG != 0 => arrays.pass_over(path, "complex numbers"),
        6..=15 => {
            let (kind, data) = element(&mut body)?;
            arrays.add(Array { path, shape: &shape, unit: None }, || numbers(kind, data))
        }
        16 => arrays.pass_over(path, "a function handle"),
        _ => arrays.pass_over(path, OBJECT),
    }
}
