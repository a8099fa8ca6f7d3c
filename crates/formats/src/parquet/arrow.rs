//! Parquet has no type for durations. Arrow stores them as plain integers, and says so in a schema of its own.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};

const DURATION: u8 = 18;

/// The columns that hold durations, and the seconds in each one's tick.
pub(super) fn durations(schema: &str) -> Option<HashMap<String, f64>> {
    let bytes = BASE64_STANDARD.decode(schema).ok()?;
    // A marker and a length come before the message.
    let bytes = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
    let message = Place { bytes, at: 0 }.follow()?;
    let fields = message.field(2)?.follow()?.field(1)?.follow()?;
    let count = (fields.number::<4>()? as usize).min(bytes.len() / 4);
    let duration = |index: usize| {
        let field = Place { at: fields.at + 4 + 4 * index, bytes }.follow()?;
        field.field(2)?.number::<1>().filter(|&kind| kind == u32::from(DURATION))?;
        let unit = field.field(3)?.follow()?.field(0).map_or(Some(1), Place::number::<2>)?;
        let name = field.field(0)?.follow()?;
        let name = bytes.get(name.at + 4..)?.get(..(name.number::<4>()? as usize).min(1024))?;
        Some((String::from_utf8_lossy(name).into_owned(), *[1.0, 1e-3, 1e-6, 1e-9].get(unit as usize)?))
    };
    Some((0..count).filter_map(duration).collect())
}

/// A place in a FlatBuffer.
#[derive(Clone, Copy)]
struct Place<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Place<'_> {
    fn number<const BYTES: usize>(self) -> Option<u32> {
        Some(self.bytes.get(self.at..)?.get(..BYTES)?.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    /// Where the offset that stands here points.
    fn follow(self) -> Option<Self> {
        Some(Self { at: self.at.checked_add(self.number::<4>()? as usize)?, ..self })
    }

    /// A field of the table that starts here, unless it has its default.
    fn field(self, index: usize) -> Option<Self> {
        let layout = Self { at: self.at.checked_add_signed(-(self.number::<4>()? as i32 as isize))?, ..self };
        let entry =
            Some(4 + 2 * index).filter(|&entry| layout.number::<2>().is_some_and(|size| entry < size as usize))?;
        let offset = Self { at: layout.at + entry, ..self }.number::<2>().filter(|&offset| offset > 0)?;
        Some(Self { at: self.at + offset as usize, ..self })
    }
}
