//! Cuts a long log with a label column into stretches.

use std::collections::BTreeSet;
use std::ops::Range;

use loadsift_conventions::Notice;
use loadsift_conventions::clock::Clock;
use loadsift_conventions::names::quoted;
use loadsift_formats::Labels;
use loadsift_runtime::Task;

use super::drift::Drift;
use super::stretch::Stretch;
use crate::error::Cause;
use crate::label::{Label, is_no_label};
use crate::options::Options;

/// A log is cut where time goes back, or skips this many samples.
const BREAK_SAMPLES: f64 = 100.0;
/// If most stretches are shorter than this, the label column labels rows, or is no label at all.
const SHORTEST_STRETCH: usize = 4;
/// Stretches shorter than this are blips, if together they hold no more than this share of the labelled samples.
const BLIP_SAMPLES: usize = 64;
const BLIP_SHARE: f64 = 0.02;

/// A stretch and its label, which is empty where it has none.
type Labelled = (Range<usize>, String);

pub(super) struct Log<'a> {
    pub name: &'a str,
    pub labels: &'a Labels,
    pub groups: Option<&'a Labels>,
    pub clock: &'a Clock,
    pub samples: usize,
}

impl Log<'_> {
    pub fn cut(&self, options: &Options, notices: &mut Vec<Notice>) -> Result<Vec<Stretch>, Cause> {
        // A model's window is counted at the model's rate, which the log may have yet to be brought to.
        let own_samples = |window: usize| window as f64 * options.resample.map_or(1.0, |to| self.clock.rate() / to);
        let window = options.expect.as_ref().map(|model| (own_samples(model.window).ceil() as usize).max(1));
        let drift = Drift::of(self.labels, self.samples, window).filter(|_| options.task != Some(Task::Classify));
        let stretches = match drift {
            Some(drift) => self.equal_stretches(&drift, notices)?,
            None => self.steady_stretches(notices)?,
        };
        let stretch = |(span, text): Labelled| Stretch {
            row: None,
            label: (!text.is_empty()).then(|| Label::of_text(&text, self.name)),
            group: self.groups.map(|groups| groups.at(span.start).to_owned()),
            span,
        };
        Ok(stretches.into_iter().map(stretch).collect())
    }

    fn equal_stretches(&self, drift: &Drift, notices: &mut Vec<Notice>) -> Result<Vec<Labelled>, Cause> {
        let length = drift.stretch;
        let equal = |span: Range<usize>| (0..span.len() / length).map(move |at| span.start + at * length);
        let label = |start: usize| {
            (start..start + length, drift.mean(start..start + length).map(|mean| mean.to_string()).unwrap_or_default())
        };
        let stretches: Vec<_> = self.unbroken(self.groups).into_iter().flat_map(equal).map(label).collect();
        if stretches.is_empty() {
            return Err(Cause::NoStretch(length));
        }
        let column = quoted(&self.labels.name);
        notices.push(format!("{column} drifts, so each stretch of {length} samples has its mean").into());
        Ok(stretches)
    }

    fn steady_stretches(&self, notices: &mut Vec<Notice>) -> Result<Vec<Labelled>, Cause> {
        let label = |span: Range<usize>| {
            let text = Some(self.labels.at(span.start)).filter(|text| !is_no_label(text));
            (span, text.unwrap_or_default().to_owned())
        };
        let spans = self.unbroken(self.groups.into_iter().chain([self.labels]));
        let mut stretches: Vec<_> = spans.into_iter().map(label).collect();
        notices.extend(drop_blips(&mut stretches).map(Notice::new));
        let labelled = stretches.iter().filter(|(_, label)| !label.is_empty());
        if 2 * labelled.clone().filter(|(span, _)| span.len() < SHORTEST_STRETCH).count() > labelled.count() {
            return Err(Cause::RestlessLabel(self.labels.name.clone()));
        }
        Ok(stretches)
    }

    /// The stretches in which time runs on, and none of `columns` changes.
    fn unbroken<'a>(&self, columns: impl IntoIterator<Item = &'a Labels>) -> Vec<Range<usize>> {
        let changes = columns.into_iter().flat_map(|column| column.runs.iter().map(|run| run.0));
        let is_break = |&&gap: &&usize| !(0.0..=BREAK_SAMPLES).contains(&(self.clock.step_to(gap) * self.clock.rate()));
        let breaks = self.clock.gaps().iter().filter(is_break).copied();
        let edges: BTreeSet<usize> =
            changes.chain(breaks).filter(|&edge| edge < self.samples).chain([0, self.samples]).collect();
        edges.iter().zip(edges.iter().skip(1)).map(|(&start, &end)| start..end).collect()
    }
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
