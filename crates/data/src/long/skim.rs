//! One pass through a long file, which keeps its first block, its clock and its labels.

use std::ops::Range;
use std::path::Path;

use loadsift_conventions::clock::same_rate;
use loadsift_formats::{Block, Channel, Labels, ReadOptions, Result, SignalFile, parse_number, read_blocks};
use rayon::prelude::*;

use super::{BLOCK, Index};
use crate::course::COARSEST_STEP;
use crate::fingerprint::Fingerprint;

/// A file with more values than this is long, unless the options say otherwise.
const MOST_VALUES: usize = 32 << 20;
/// The formats that can be read in blocks, by their endings, with about the fewest bytes that a value takes.
const BYTES_PER_VALUE: [(&str, usize); 7] =
    [("wav", 2), ("tdms", 2), ("npy", 4), ("csv", 6), ("tsv", 6), ("txt", 6), ("dat", 6)];

/// What is known of the samples after the first block.
pub(crate) struct Skim {
    /// The samples in each channel.
    pub length: usize,
    index: Index,
    /// For each block of a channel that has missing values: from the first to the last, and where the first is.
    flaws: Vec<(String, Range<usize>, String)>,
}

impl Skim {
    /// Whether a file's size suggests more than `most` values.
    pub fn is_needed(path: &Path, most: Option<usize>) -> bool {
        let ending = path.extension().unwrap_or_default();
        let known = BYTES_PER_VALUE.iter().find(|(own, _)| ending.eq_ignore_ascii_case(own));
        let bytes = path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        bytes.zip(known).is_some_and(|(bytes, (_, each))| bytes / *each as u64 > most.unwrap_or(MOST_VALUES) as u64)
    }

    /// The first block with the clock and the labels of the whole file, unless the file must be read whole: because
    /// its channels were not sampled together, or `suits` refuses that block.
    pub fn of(
        path: &Path,
        read: &ReadOptions,
        suits: impl Fn(&SignalFile) -> bool,
    ) -> Result<Option<(SignalFile, Self)>> {
        let mut blocks = read_blocks(path, read, BLOCK)?;
        let Some(first) = blocks.next().transpose()?.filter(|block| has_one_clock(&block.file) && suits(&block.file))
        else {
            return Ok(None);
        };
        let channels = first.file.channels.iter().map(|channel| (channel.name.clone(), Vec::new())).collect();
        let index = Index { read: ReadOptions { keep_labels: false, ..read.clone() }, bookmarks: Vec::new(), channels };
        let mut skim = Self { length: 0, index, flaws: Vec::new() };
        let mut head = first.file.clone();
        head.labels.iter_mut().for_each(|labels| labels.runs.clear());
        head.notices.clear();
        for block in [Ok(first)].into_iter().chain(blocks) {
            let block = block?;
            let is_even = block.file.channels.windows(2).all(|pair| pair[0].samples.len() == pair[1].samples.len());
            if !(is_even || block.file.cut_short || head.cut_short) {
                return Ok(None);
            }
            skim.note(&block);
            extend(&mut head, block);
        }
        Ok(Some((head, skim)))
    }

    /// Says where a channel lacks a value within `span`, or within a block at its edge.
    pub fn flaw(&self, channel: &Channel, span: &Range<usize>) -> Option<String> {
        let meets = |flawed: &Range<usize>| flawed.start < span.end && span.start < flawed.end;
        self.flaws.iter().find(|(name, flawed, _)| *name == channel.name && meets(flawed)).map(|flaw| flaw.2.clone())
    }

    /// One that only the same stretch of a copy shares.
    pub fn fingerprint(&self, channel: &Channel, span: &Range<usize>) -> Fingerprint {
        let blocks =
            self.index.channels.iter().filter(|(name, _)| *name == channel.name).flat_map(|(_, blocks)| blocks);
        let within = blocks.take(span.end.div_ceil(BLOCK)).skip(span.start / BLOCK);
        Fingerprint::of_blocks(&within.copied().collect::<Vec<_>>(), span)
    }

    /// The index to the channels of these `names`, which are in the file's order.
    pub fn into_index(mut self, names: &[String]) -> Index {
        self.index.channels.retain(|(name, _)| names.contains(name));
        self.index
    }

    fn note(&mut self, Block { first_sample, file, bookmark }: &Block) {
        self.index.bookmarks.push(bookmark.clone());
        self.length += file.channels.iter().map(|channel| channel.samples.len()).min().unwrap_or(0);
        let note = |(channel, (name, fingerprints)): (&Channel, &mut (String, Vec<Fingerprint>))| {
            fingerprints.push(Fingerprint::of(&channel.samples));
            let is_flawed = |value: &f64| !value.is_finite();
            let (first, last) =
                (channel.samples.iter().position(is_flawed)?, channel.samples.iter().rposition(is_flawed)?);
            let said = channel.first_flaw_after(*first_sample, first..last + 1)?;
            Some((name.clone(), first_sample + first..first_sample + last + 1, said))
        };
        self.flaws.par_extend(file.channels.par_iter().zip(&mut self.index.channels).filter_map(note));
    }
}

fn has_one_clock(file: &SignalFile) -> bool {
    let is_alike = |one: &Channel, other: &Channel| {
        one.time_column == other.time_column
            && one.sample_rate.zip(other.sample_rate).is_none_or(|(a, b)| same_rate(a, b))
    };
    // A slower channel may also be a column that is mostly empty.
    let is_dense = |channel: &Channel| !channel.samples.iter().take(3).any(|value| value.is_nan());
    file.channels.windows(2).all(|pair| is_alike(&pair[0], &pair[1])) && file.channels.iter().all(is_dense)
}

fn extend(head: &mut SignalFile, Block { first_sample, file, .. }: Block) {
    if let (Some(whole), Some(part), true) = (&mut head.timing, &file.timing, first_sample > 0) {
        whole.clock.append(first_sample, &part.clock, part.follows_gap);
    }
    let length = file.channels[0].samples.len();
    for (whole, part) in head.labels.iter_mut().zip(file.labels) {
        let runs = means_of(&part, length).unwrap_or(part.runs);
        for (start, text) in runs {
            whole
                .runs
                .extend(whole.runs.last().is_none_or(|last| last.1 != text).then_some((first_sample + start, text)));
        }
    }
    head.cut_short |= file.cut_short;
    head.notices.extend(file.notices);
}

/// Numbers that change too often to keep them all, as the mean of each short run of rows.
fn means_of(labels: &Labels, length: usize) -> Option<Vec<(usize, String)>> {
    if labels.runs.len() * COARSEST_STEP < 4 * length {
        return None;
    }
    let (mut sums, ends) = (vec![(0.0, 0.0); length.div_ceil(COARSEST_STEP)], labels.runs[1..].iter().map(|run| run.0));
    for ((start, text), end) in labels.runs.iter().zip(ends.chain([length])).filter(|(run, _)| !run.1.is_empty()) {
        let value = parse_number(text, None)?;
        for row in *start..end.min(length) {
            let (sum, count) = &mut sums[row / COARSEST_STEP];
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
    }
    let mean = |(sum, count): (f64, f64)| if count > 0.0 { (sum / count).to_string() } else { String::new() };
    Some((0..).step_by(COARSEST_STEP).zip(sums.into_iter().map(mean)).collect())
}
