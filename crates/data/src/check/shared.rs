//! Which recordings share samples.

use crate::dataset::Recording;
use crate::source::grouped;

/// Enough pairs of recordings to link all that share samples of a file's channel.
pub(crate) fn overlaps(recordings: &[Recording]) -> Vec<(usize, usize)> {
    let mut stretches: Vec<_> = (recordings.iter().map(|recording| &recording.locator).enumerate())
        .flat_map(|(index, at)| {
            at.columns.iter().map(move |&column| ((at.source, column), at.span.start, at.span.end, index))
        })
        .collect();
    stretches.sort_unstable();
    let mut pairs = Vec::new();
    for channel in stretches.chunk_by(|a, b| a.0 == b.0) {
        let (mut furthest, mut reaching) = (0, 0);
        for &(_, start, end, index) in channel {
            pairs.extend((start < furthest).then_some((reaching, index)));
            (furthest, reaching) = (furthest, reaching).max((end, index));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Each recording that repeats an earlier one, after that one.
pub(crate) fn copies(recordings: &[Recording]) -> Vec<(usize, usize)> {
    let mut alike = grouped(recordings.iter().map(|recording| &recording.locator.fingerprints));
    alike.retain(|(channels, _)| !channels.iter().all(|channel| channel.is_constant));
    alike.iter().flat_map(|(_, members)| members[1..].iter().map(|&copy| (members[0], copy))).collect()
}
