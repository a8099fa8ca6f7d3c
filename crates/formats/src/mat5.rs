//! MATLAB files of versions 5 to 7: either byte order, compressed or not, with structs and cells.
//!
//! The elements of a cell or struct array are numbered from 1, as in `runs.2.torque`.

use std::borrow::Cow;
use std::io::{BufReader, Read};

use flate2::bufread::ZlibDecoder;

use crate::arrays::{Array, Arrays, Place, Source, element_count};
use crate::binary::{Bytes, Coding, Endian, Scalar};
use crate::contents::{Reader, child};
use crate::storage::Storage;
use crate::{Problem, ReadOptions, Result, limits, pages};

pub(crate) const OBJECT: &str = "a MATLAB object, such as a table or a date";
const HEADER_BYTES: usize = 128;
/// More than a variable takes to say its class, shape and name.
const DESCRIPTION_BYTES: u64 = 1024;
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

pub(crate) fn open(storage: &Storage, options: &ReadOptions) -> Result<Box<dyn Reader>, Problem> {
    let endian = byte_order(&storage.bytes(0, HEADER_BYTES as u64)?).unwrap_or(Endian::Little);
    let mut arrays = Arrays::new("MATLAB v5", storage.size(), options);
    let source = arrays.source(Source::Ready(storage.clone()));
    let mut file = Span { storage, source, start: HEADER_BYTES as u64, end: storage.size(), endian };
    while !file.is_empty() {
        match file.element()? {
            (COMPRESSED, packed) => compressed(packed, &mut arrays)?,
            (MATRIX, body) => matrix(body, None, 0, &mut arrays)?,
            (kind, _) => return Err(Problem::Damaged(format!("expected a variable, found an element of type {kind}"))),
        }
    }
    arrays.into_reader()
}

/// Bytes that are still to be read.
#[derive(Clone, Copy)]
struct Span<'a> {
    /// It may hold only their start, if they are an array of numbers.
    storage: &'a Storage,
    /// Where [`Arrays`] finds all of them.
    source: usize,
    start: u64,
    end: u64,
    endian: Endian,
}

impl<'a> Span<'a> {
    fn len(&self) -> u64 {
        self.end - self.start
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn take(&mut self, count: u64) -> Result<Self, Problem> {
        if count > self.len() {
            return Err(Problem::Damaged(format!("{count} bytes are due, but {} remain", self.len())));
        }
        self.start += count;
        Ok(Self { start: self.start - count, end: self.start, ..*self })
    }

    fn bytes(self) -> Result<Cow<'a, [u8]>, Problem> {
        self.storage.bytes(self.start, self.len())
    }

    fn u32(&mut self) -> Result<u32, Problem> {
        Bytes { rest: &self.take(4)?.bytes()?, endian: self.endian }.u32()
    }

    /// The type and the data of the next element.
    fn element(&mut self) -> Result<(u32, Self), Problem> {
        let tag = self.u32()?;
        // An element of up to four bytes keeps its length in the upper half of its tag.
        let (kind, length, padding) = match tag >> 16 {
            0 if tag == COMPRESSED => (tag, self.u32()?, 0),
            0 => self.u32().map(|length| (tag, length, length.wrapping_neg() % 8))?,
            length @ 1..=4 => (tag & 0xffff, length, 4 - length),
            length => return Err(Problem::Damaged(format!("a short element claims {length} bytes"))),
        };
        let data = self.take(length.into())?;
        self.take(self.len().min(padding.into()))?;
        Ok((kind, data))
    }
}

/// Adds a compressed variable. Of an array of numbers only the start is unpacked, until it proves to be needed.
fn compressed(packed: Span, arrays: &mut Arrays) -> Result<(), Problem> {
    let (storage, Span { start, endian, .. }, packed_bytes) = (packed.storage.clone(), packed, packed.len());
    let stream =
        move |buffer| ZlibDecoder::new(BufReader::with_capacity(buffer, storage.cursor(start).take(packed_bytes)));
    let mut head = Vec::new();
    stream(2048).take(DESCRIPTION_BYTES).read_to_end(&mut head).map_err(Problem::damaged)?;
    let word = |index: usize| Bytes { rest: head.get(4 * index..).unwrap_or_default(), endian }.u32();
    let end = 8 + u64::from(word(1)?);
    arrays.budget.check(end)?;
    let is_numeric = end > DESCRIPTION_BYTES && (6..=15).contains(&(word(4)? & 0xff));
    let inflate = move || {
        let (mut stream, mut bytes) = (stream(packed_bytes.min(1 << 17) as usize), pages::zeros(end as usize)?);
        // Asking for more than is due reaches the end of the stream, where its checksum is tested.
        stream
            .read_exact(&mut bytes)
            .and_then(|()| stream.take(8).read_to_end(&mut Vec::new()))
            .map_err(Problem::damaged)?;
        Ok::<_, Problem>(bytes)
    };
    let (storage, source) = if is_numeric {
        (Storage::from(head), Source::Packed(end, Box::new(inflate)))
    } else {
        let storage = Storage::from(arrays.budget.spend(end).and_then(|()| inflate())?);
        (storage.clone(), Source::Ready(storage))
    };
    matrix(Span { storage: &storage, source: arrays.source(source), start: 8, end, endian }, None, 0, arrays)
}

fn scalar(kind: u32) -> Result<Scalar, Problem> {
    Ok(match kind {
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
    })
}

/// The text of a short array of characters.
fn characters(mut body: Span) -> Option<String> {
    let (kind, data) = body.element().ok().filter(|(_, data)| data.len() <= 512)?;
    let bytes = data.bytes().ok()?;
    let wide = || Scalar::U16.all_in(&bytes, 2, data.endian).into_iter().map(|unit| unit as u16).collect::<Vec<_>>();
    Some(if matches!(kind, 4 | 17) { String::from_utf16_lossy(&wide()) } else { text(&bytes) })
}

fn text(bytes: &[u8]) -> String {
    // MATLAB's own names have at most 63 characters.
    let end = bytes.iter().take(255).take_while(|&&byte| byte != 0).count();
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

/// Reads one variable. Only those at the top carry their own names; the others are given their `path`.
fn matrix(mut body: Span, path: Option<&str>, depth: usize, arrays: &mut Arrays) -> Result<(), Problem> {
    limits::check_nesting(depth)?;
    if body.is_empty() {
        return Ok(());
    }
    let flags = body.element()?.1.u32()?;
    let class = flags & 0xff;
    let mut shape = Vec::new();
    // Objects of the newer kind (datetime, table, string) have no dimensions here.
    if class != 17 {
        let mut extents = body.element()?.1;
        limits::check_nesting(extents.len() as usize / 4)?;
        while !extents.is_empty() {
            shape.insert(0, u64::from(extents.u32()?));
        }
    }
    let name = text(&body.element()?.1.bytes()?);
    let path = path.unwrap_or(&name);
    let count = element_count(&shape);
    let mut member = |body: &mut Span, path: &str| matrix(body.element()?.1, Some(path), depth + 1, arrays);
    match class {
        // The nameless variable holds the insides of objects.
        _ if path.is_empty() => Ok(()),
        1 => (1..=count).try_for_each(|index| member(&mut body, &child(path, &index.to_string()))),
        2 => {
            let width = body.element()?.1.u32()? as usize;
            let fields = body.element()?.1.bytes()?;
            let fields = fields.chunks(width.max(1));
            for index in (1..=count).take_while(|_| fields.len() > 0) {
                let parent = if count == 1 { path.to_owned() } else { child(path, &index.to_string()) };
                fields.clone().try_for_each(|field| member(&mut body, &child(&parent, &text(field))))?;
            }
            Ok(())
        }
        4 => arrays.text(path, Arrays::heeds_text(path).then(|| characters(body)).flatten()),
        5 => arrays.pass_over(path, "a sparse matrix"),
        6..=15 if flags & COMPLEX_FLAG != 0 => arrays.pass_over(path, "complex numbers"),
        6..=15 => {
            let (kind, data) = body.element()?;
            let (scalar, held) = scalar(kind).map(|scalar| (scalar, data.len() / scalar.size() as u64))?;
            if held != count {
                arrays.budget.check(count.saturating_mul(8))?;
                return Err(Problem::Damaged(format!("`{path}` should hold {count} values, but holds {held}")));
            }
            arrays.add(Array::new(
                path,
                &shape,
                Place::new(data.source, data.start),
                Coding::Number(scalar),
                data.endian,
            ))
        }
        16 => arrays.pass_over(path, "a function handle"),
        _ => arrays.pass_over(path, OBJECT),
    }
}
