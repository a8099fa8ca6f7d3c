//! One recording within a file.

use std::ops::Range;

use crate::error::Cause;
use crate::find::{Entry, Extent};
use crate::label::Label;

pub(super) struct Stretch {
    pub span: Range<usize>,
    /// Its row, counted from 1, in a table with a signal in each.
    pub row: Option<usize>,
    pub label: Option<Label>,
    pub group: Option<String>,
}

impl Stretch {
    /// The one that an entry names, in a file of `available` samples at `rate`.
    pub fn of_entry(entry: &Entry, available: usize, rate: Option<f64>) -> Result<Self, Cause> {
        let samples = |extent: Option<Extent>| extent.map(|extent| extent.samples(rate)).transpose();
        let start = samples(entry.start)?.unwrap_or(0);
        let length = samples(entry.length)?.or(samples(entry.end)?.map(|end| end.saturating_sub(start)));
        let end = length.map_or(available.max(start), |length| start.saturating_add(length));
        match length {
            _ if available == 0 => Err(Cause::NoSamples),
            Some(0) => Err(Cause::EmptyStretch { start }),
            _ if start >= end || end > available => Err(Cause::PastTheEnd { start, end, available }),
            _ => Ok(Self { span: start..end, row: None, label: entry.label.clone(), group: entry.group.clone() }),
        }
    }
}
