//! The fast path for a column of numbers without nulls, stored plainly or through a dictionary, as nearly all are.
//!
//! The library unpacks each page, and its values go straight into the samples. Anything else gives `None`.

use ::parquet::basic::Encoding;
use ::parquet::column::page::{Page, PageReader};

use crate::binary::{Coding, Endian, Scalar};

/// `has_levels` says whether a bit for each row tells if it has a value.
pub(super) fn fill(
    pages: &mut dyn PageReader,
    scalar: Scalar,
    has_levels: bool,
    mut samples: &mut [f64],
) -> Option<()> {
    let mut dictionary = Vec::new();
    while !samples.is_empty() {
        let page = pages.get_next_page().ok()??;
        let rows = page.num_values() as usize;
        let values = match &page {
            Page::DictionaryPage { buf, .. } => {
                dictionary = scalar.all_in(buf, scalar.size(), Endian::Little);
                continue;
            }
            Page::DataPage { buf, .. } if !has_levels => &buf[..],
            Page::DataPage { buf, def_level_encoding: Encoding::RLE, .. } => {
                let (length, rest) = buf.split_first_chunk()?;
                let (mut levels, values) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
                let header = varint(&mut levels)?;
                (header == 2 * rows && levels == [1]).then_some(values)?
            }
            Page::DataPageV2 { buf, num_nulls: 0, def_levels_byte_len, rep_levels_byte_len: 0, .. } => {
                buf.get(*def_levels_byte_len as usize..)?
            }
            _ => return None,
        };
        let room = samples.split_off_mut(..rows)?;
        match page.encoding() {
            Encoding::PLAIN => {
                Coding::Number(scalar).decode(values.get(..rows * scalar.size())?, scalar.size(), Endian::Little, room)
            }
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => look_up(values, &dictionary, room)?,
            _ => return None,
        }
    }
    Some(())
}

fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let length = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)))
}

/// Indices of one width in bits. They come in runs of one index, and in groups of eight that are packed together.
fn look_up(mut bytes: &[u8], dictionary: &[f64], mut samples: &mut [f64]) -> Option<()> {
    let width = usize::from(*bytes.split_off_first().filter(|width| **width <= 32)?);
    while !samples.is_empty() {
        let header = varint(&mut bytes)?;
        let is_packed = header % 2 == 1;
        let count = if is_packed { header / 2 * 8 } else { header / 2 };
        let room = samples.split_off_mut(..count.min(samples.len()))?;
        if is_packed {
            for (group, values) in room.chunks_mut(8).enumerate() {
                unpack(bytes.get(group * width..)?, width, dictionary, values)?;
            }
            bytes = bytes.get(header / 2 * width..).unwrap_or_default();
        } else {
            let index =
                bytes.split_off(..width.div_ceil(8))?.iter().rfold(0, |index, &byte| index << 8 | usize::from(byte));
            room.fill(*dictionary.get(index)?);
        }
    }
    Some(())
}

#[inline(always)]
fn unpack(bytes: &[u8], width: usize, dictionary: &[f64], values: &mut [f64]) -> Option<()> {
    let mut padded = [0; 40];
    let bytes = match bytes.first_chunk::<40>() {
        Some(bytes) => bytes,
        None if 8 * bytes.len() < width * values.len() => return None,
        None => {
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        }
    };
    for (place, value) in (0..8).zip(values) {
        let word = u64::from_le_bytes(*bytes[place * width / 8 % 32..].first_chunk()?) >> (place * width % 8);
        *value = *dictionary.get((word & ((1 << width) - 1)) as usize)?;
    }
    Some(())
}
