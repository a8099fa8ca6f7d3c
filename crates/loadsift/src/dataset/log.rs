//! Cuts a long log with a label column into stretches.

use std::collections::BTreeSet;
use std::ops::Range;

use loadsift_formats::names::quoted;
use loadsift_formats::{Labels, SignalFile};

use super::drift::Drift;
use super::{Options, Task};

/// A log is cut where time goes back, or skips this many samples.
const BREAK_SAMPLES: f64 = 100.0;
/// If most stretches are shorter than this, the label column labels rows, or is no label at all.
const SHORTEST_STRETCH: usize = 4;
/// Stretches shorter than this are blips, if together they hold no more than this share of the labelled samples.
const BLIP_SAMPLES: usize = 64;
const BLIP_SHARE: f64 = 0.02;

/// A stretch and its label, which is empty where it has none.
type Labelled = (Range<usize>, String);

/// The stretches, and what to tell the user about them.
pub(super) fn cut(
    file: &SignalFile,
    labels: &Labels,
    groups: Option<&Labels>,
    options: &Options,
) -> Result<(Vec<Labelled>, Option<String>), String> {
    let (column, window) = (quoted(&labels.name), options.expect.as_ref().map(|model| model.window.max(1)));
    if options.task != Some(Task::Classify)
        && let Some(drift) = Drift::of(labels, file.channels[0].samples.len(), window)
    {
        let length = drift.stretch;
        let equal = |span: Range<usize>| (0..span.len() / length).map(move |at| span.start + at * length);
        let label = |start: usize| {
            (start..start + length, drift.mean(start..start + length).map(|mean| mean.to_string()).unwrap_or_default())
        };
        let stretches: Vec<_> = unbroken(file, groups).into_iter().flat_map(equal).map(label).collect();
        if stretches.is_empty() {
            return Err(format!("it has no unbroken stretch of {length} samples"));
        }
        return Ok((stretches, Some(format!("{column} drifts, so each stretch of {length} samples has its mean"))));
    }

    let label = |span: Range<usize>| (span.clone(), labels.at(span.start).to_owned());
    let mut stretches: Vec<_> = unbroken(file, groups.into_iter().chain([labels])).into_iter().map(label).collect();
    let notice = drop_blips(&mut stretches);
    let labelled = stretches.iter().filter(|(_, label)| !label.is_empty());
    if 2 * labelled.clone().filter(|(span, _)| span.len() < SHORTEST_STRETCH).count() > labelled.count() {
        return Err(format!(
            "{column} changes every few rows, so this is no log of steady stretches or of a slow drift. Give --layout \
             rows if each row is a signal; otherwise take out any wild values, or list the stretches in a manifest"
        ));
    }
    Ok((stretches, notice))
}

/// A bouncing contact or a typing error would otherwise set the window for the whole log.
fn drop_blips(stretches: &mut Vec<Labelled>) -> Option<String> {
    let is_blip = |(span, label): &Labelled| span.len() < BLIP_SAMPLES && !label.is_empty();
    let blips: Vec<&Labelled> = stretches.iter().filter(|stretch| is_blip(stretch)).collect();
    let labelled: usize = stretches.iter().filter(|(_, label)| !label.is_empty()).map(|(span, _)| span.len()).sum();
    let (count, (span, label)) = (blips.len(), blips.first()?);
    if blips.iter().map(|(span, _)| span.len()).sum::<usize>() as f64 > BLIP_SHARE * labelled as f64 {
        return None;
    }
    let first = format!("the first is {} at sample {}", quoted(label), span.start);
    stretches.retain(|stretch| !is_blip(stretch));
    Some(format!("left out {count} of its stretches as blips, being under {BLIP_SAMPLES} samples; {first}"))
}

/// The stretches in which time runs on, and none of `columns` changes.
fn unbroken<'a>(file: &SignalFile, columns: impl IntoIterator<Item = &'a Labels>) -> Vec<Range<usize>> {
    let changes = columns.into_iter().flat_map(|column| column.runs.iter().map(|run| run.0));
    let breaks = file.timing.iter().flat_map(|timing| {
        let is_break = |&&(_, jump): &&(usize, f64)| jump < 0.0 || jump * timing.sample_rate > BREAK_SAMPLES;
        timing.gaps.iter().filter(is_break).map(|gap| gap.0).collect::<Vec<_>>()
    });
    let edges: BTreeSet<usize> = changes.chain(breaks).chain([0, file.channels[0].samples.len()]).collect();
    edges.iter().zip(edges.iter().skip(1)).map(|(&start, &end)| start..end).collect()
}
