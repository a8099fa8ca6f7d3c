//! Walks the chain of segments, and notes where each channel's samples lie, without reading them.

use std::ops::Range;

use super::metadata::{Chunk, Kind, Objects, Slot};
use crate::binary::{Bytes, Coding, Endian, count_in};
use crate::limits::Budget;
use crate::storage::{Peeker, Storage};
use crate::stored::{Conversion, Run, Stored};
use crate::{Problem, Result};

const LEAD_IN_BYTES: u64 = 28;
const HAS_METADATA: u32 = 1 << 1;
const NEW_OBJECT_LIST: u32 = 1 << 2;
const HAS_DATA: u32 = 1 << 3;
const INTERLEAVED: u32 = 1 << 5;
const BIG_ENDIAN: u32 = 1 << 6;

pub(super) struct Segments {
    pub objects: Objects,
    /// One for each object.
    pub stored: Vec<Stored>,
    /// Timestamps count from this midnight, in seconds since 1904.
    pub first_midnight: Option<i64>,
    pub cut_short: bool,
    storage: Storage,
    peeker: Peeker,
    budget: Budget,
    /// The flags and the metadata of the last segment. Most writers repeat them, which changes nothing.
    last: (u32, Vec<u8>),
    chunk: Option<Chunk>,
}

impl Segments {
    pub fn read(storage: &Storage) -> Result<Self, Problem> {
        let mut segments = Self {
            objects: Objects::default(),
            stored: Vec::new(),
            first_midnight: None,
            cut_short: false,
            storage: storage.clone(),
            peeker: Peeker::new(storage),
            budget: Budget::for_file_of(storage.size()),
            last: (0, Vec::new()),
            chunk: None,
        };
        let mut start = 0;
        while start < storage.size() && !segments.cut_short {
            start = segments.segment(start)?;
        }
        Ok(segments)
    }

    /// Reads the segment at `start`, and gives its end.
    fn segment(&mut self, start: u64) -> Result<u64, Problem> {
        let size = self.storage.size();
        let lead_in = if size - start < LEAD_IN_BYTES { &[] } else { self.peeker.bytes(start, LEAD_IN_BYTES)? };
        // Room that was set aside for the file, and never written, holds zeros.
        self.cut_short = lead_in.iter().all(|&byte| byte == 0);
        if self.cut_short {
            return Ok(size);
        }
        let mut lead_in = Bytes { rest: lead_in, endian: Endian::Little };
        if lead_in.take(4)? != b"TDSm" {
            return Err(Problem::damaged("a segment does not start where the last one ends"));
        }
        let flags = lead_in.u32()?;
        let endian = if flags & BIG_ENDIAN == 0 { Endian::Little } else { Endian::Big };
        lead_in.endian = endian;
        let (_version, length, metadata_length) = (lead_in.u32()?, lead_in.length()? as u64, lead_in.length()? as u64);
        if metadata_length > length {
            return Err(Problem::damaged("a segment is shorter than its own metadata"));
        }
        let (start, held) = (start + LEAD_IN_BYTES, size - start - LEAD_IN_BYTES);
        let end = start + length.min(held);
        self.cut_short = length > held;
        if metadata_length > held {
            return Ok(end);
        }
        let metadata = self.peeker.bytes(start, metadata_length)?;
        if flags != self.last.0 || metadata != self.last.1 {
            if flags & HAS_METADATA != 0 {
                self.objects.update(Bytes { rest: metadata, endian }, flags & NEW_OBJECT_LIST != 0)?;
                self.stored.resize(self.objects.all.len(), Stored::new(&self.storage, None, Conversion::default()));
            }
            (self.last, self.chunk) = ((flags, metadata.to_vec()), None);
        }
        if flags & HAS_DATA != 0 && start + metadata_length < end {
            self.budget.spend_on_samples(self.objects.listed() as u64)?;
            let chunk = self.chunk.take().map_or_else(|| self.objects.chunk(flags & INTERLEAVED != 0), Ok)?;
            // A writer that never closed the segment left all ones for its length.
            let due = (length != u64::MAX).then_some((length - metadata_length) as usize);
            self.samples(&chunk, start + metadata_length..end, due, endian)?;
            self.chunk = Some(chunk);
        }
        Ok(end)
    }

    fn samples(&mut self, chunk: &Chunk, bytes: Range<u64>, due: Option<usize>, endian: Endian) -> Result<(), Problem> {
        let Range { start, end } = bytes;
        let held = (end - start) as usize;
        let misfit =
            || Problem::Damaged(format!("a segment claims {} bytes of samples, but holds {held}", chunk.bytes));
        let whole = held.checked_div(chunk.bytes).ok_or_else(misfit)?;
        for slot in chunk.slots.iter().filter(|_| whole > 0) {
            self.note(slot, start, whole, chunk.bytes, endian)?;
        }
        let (rest, start) = (held % chunk.bytes, start + (whole * chunk.bytes) as u64);
        if rest == 0 {
            return Ok(());
        }
        let is_last = end == self.storage.size();
        let slots = match due.map(|due| due - whole * chunk.bytes).filter(|&due| due < chunk.bytes) {
            Some(due) => shortened(chunk, due).map(|slots| cut_off(&slots, rest)),
            None => Some(cut_off(&chunk.slots, rest)),
        };
        self.cut_short |= is_last && slots.is_none();
        for slot in slots.or(is_last.then(Vec::new)).ok_or_else(misfit)? {
            self.note(&slot, start, 1, rest, endian)?;
        }
        Ok(())
    }

    /// Notes the samples in one slot of so many `chunks`, of which the first lies at `start`.
    fn note(&mut self, slot: &Slot, start: u64, chunks: usize, period: usize, endian: Endian) -> Result<(), Problem> {
        let Some(Kind::Samples(mut coding)) = self.objects.all[slot.object].kind else { return Ok(()) };
        let (start, count) = (start + slot.bytes.start as u64, count_in(slot.bytes.len(), coding.size(), slot.stride));
        self.budget.spend_on_samples((count * chunks) as u64)?;
        if let (Coding::Timestamp { zero }, 1..) = (&mut coding, count) {
            if self.first_midnight.is_none() {
                let mut first = [0.0];
                Coding::Timestamp { zero: 0 }.decode(self.peeker.bytes(start, 16)?, 16, endian, &mut first);
                self.first_midnight = Some(first[0] as i64 / 86_400 * 86_400);
            }
            *zero = self.first_midnight.unwrap_or(0);
        }
        let run = Run::new(start, count, slot.stride, coding, endian);
        self.stored[slot.object].push(if chunks == 1 { run } else { Run { chunks, period: period as u64, ..run } });
        Ok(())
    }
}

/// What is left of a chunk whose writing stopped after so many bytes.
fn cut_off(slots: &[Slot], bytes: usize) -> Vec<Slot> {
    let cut = |slot: &Slot| Slot { bytes: slot.bytes.start.min(bytes)..slot.bytes.end.min(bytes), ..*slot };
    slots.iter().map(cut).collect()
}

/// The last chunk of a finished segment may be short. Each channel then has the same share of its usual samples.
fn shortened(chunk: &Chunk, bytes: usize) -> Option<Vec<Slot>> {
    if !chunk.is_contiguous {
        let row = chunk.slots[0].stride;
        return Some(cut_off(&chunk.slots, bytes / row * row));
    }
    let mut end = 0;
    let share = |slot: &Slot| {
        let (start, usual) = (end, (slot.bytes.len() / slot.stride) as u128);
        end += (usual * bytes as u128 / chunk.bytes as u128) as usize * slot.stride;
        Slot { bytes: start..end, ..*slot }
    };
    let slots = chunk.slots.iter().map(share).collect();
    (end == bytes).then_some(slots)
}
