//! Lets the library read the files of HDF5 2.0.
//!
//! That version marks compressed data sets with a data layout message of version 5, which the library refuses. It is
//! the same as version 4 but for the width of a chunk's size in the index, which the index also states for itself. So
//! the library is shown version 4, with the checksum that goes with it.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use hdf5_pure::{FormatError, Source};

use crate::limits::NESTING;
use crate::storage::Storage;

const OBJECT_HEADER: &[u8] = b"OHDR";
const DATA_LAYOUT: u8 = 0x08;
const CONTINUATION: u8 = 0x10;
const B_TREE: u8 = 5;
const LONGEST_HEADER: u64 = 1 << 20;

pub(super) struct AsVersion4 {
    storage: Storage,
    /// Where the file's addresses count from.
    base: u64,
    /// The bytes that are shown in the place of the file's.
    changes: Mutex<BTreeMap<u64, u8>>,
}

impl Source for AsVersion4 {
    fn len(&self) -> u64 {
        self.storage.size()
    }

    fn read_at(&self, start: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        self.storage.fill(start, buffer).map_err(|problem| FormatError::Source(problem.to_string()))?;
        let mut changes = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        if !buffer.is_empty() && OBJECT_HEADER.starts_with(&buffer[..buffer.len().min(4)]) {
            self.change_header(start, &mut changes);
        }
        changes.range(start..start + buffer.len() as u64).for_each(|(at, &byte)| buffer[(at - start) as usize] = byte);
        Ok(())
    }
}

impl AsVersion4 {
    pub fn new(storage: &Storage, base: u64) -> Self {
        Self { storage: storage.clone(), base, changes: Mutex::default() }
    }

    /// Leaves alone whatever is not a sound object header.
    fn change_header(&self, start: u64, changes: &mut BTreeMap<u64, u8>) -> Option<()> {
        let flags = *self.storage.bytes(start, 6).ok()?.strip_prefix(OBJECT_HEADER)?.last()?;
        let has = |flag: u8, bytes: u64| if flags & flag == 0 { 0 } else { bytes };
        let (size_at, size_bytes) = (6 + has(0x20, 16) + has(0x10, 4), 1 << (flags & 3));
        let size = number(&self.storage.bytes(start + size_at, size_bytes).ok()?).min(LONGEST_HEADER);
        let message_head = 4 + has(0x04, 2) as usize;
        // Each block of the header: its start, the bytes before its messages, and its length with the checksum.
        let mut blocks = vec![(start, size_at + size_bytes, size_at + size_bytes + size + 4)];
        for _ in 0..NESTING {
            let (start, lead, length) = blocks.pop()?;
            let mut bytes = self.storage.bytes(start, length.min(LONGEST_HEADER)).ok()?.into_owned();
            let (block, sum) = bytes.split_last_chunk_mut::<4>()?;
            let mut at = lead as usize;
            while let Some(&[kind, low, high, ..]) = block.get(at..at + message_head) {
                let body = at + message_head;
                if kind == DATA_LAYOUT && reads_as_version_4(&block[body..]) && lookup3(block).to_le_bytes() == *sum {
                    block[body] = 4;
                    changes.insert(start + body as u64, 4);
                    changes.extend((start + block.len() as u64..).zip(lookup3(block).to_le_bytes()));
                } else if let (CONTINUATION, Some(place)) = (kind, block.get(body..body + 16)) {
                    blocks.push((number(&place[..8]).saturating_add(self.base), 4, number(&place[8..])));
                }
                at = body + usize::from(u16::from_le_bytes([low, high]));
            }
        }
        None
    }
}

/// The library works out the width for itself in a B-tree, which indexes data sets that can grow in two directions.
fn reads_as_version_4(layout: &[u8]) -> bool {
    let [5, _class, _flags, dimensions, width, rest @ ..] = layout else { return false };
    rest.get(usize::from(*dimensions) * usize::from(*width)) != Some(&B_TREE)
}

fn number(little_endian: &[u8]) -> u64 {
    little_endian.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Bob Jenkins's hash, which is the format's checksum.
fn lookup3(bytes: &[u8]) -> u32 {
    let mut state = [0xdead_beef_u32.wrapping_add(bytes.len() as u32); 3];
    let mut triples = bytes.chunks(12).peekable();
    while let Some(triple) = triples.next() {
        state.iter_mut().zip(triple.chunks(4)).for_each(|(sum, word)| *sum = sum.wrapping_add(number(word) as u32));
        if triples.peek().is_some() {
            for (round, turn) in [4, 6, 8, 16, 19, 4].into_iter().enumerate() {
                let [own, next, last] = [0, 1, 2].map(|step| (round + step) % 3);
                state[own] = state[own].wrapping_sub(state[last]) ^ state[last].rotate_left(turn);
                state[last] = state[last].wrapping_add(state[next]);
            }
        } else {
            for (round, turn) in [14, 11, 25, 16, 4, 14, 24].into_iter().enumerate() {
                let [last, own] = [1, 2].map(|step| (round + step) % 3);
                state[own] = (state[own] ^ state[last]).wrapping_sub(state[last].rotate_left(turn));
            }
        }
    }
    state[2]
}
