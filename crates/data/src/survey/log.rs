//! Cuts a log into recordings: where its class changes, where its target ceases, and where time breaks off.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use loadsift_conventions::Notice;
use loadsift_formats::Labels;
use loadsift_runtime::window::MIN_SAMPLES;
use serde::{Deserialize, Serialize};

use super::stretch::Stretch;
use crate::error::{Cause, Error};
use crate::label::{Timescale, Track};

/// A log is cut where time goes back, or skips this many samples.
const BREAK_SAMPLES: f64 = 100.0;

pub(super) struct Log<'a> {
    pub timescale: &'a Timescale<'a>,
    pub target: &'a str,
    pub track: &'a Track,
    pub groups: Option<&'a Labels>,
}

/// The period for which a log took its labels from a table that names no files.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Claim {
    pub table: PathBuf,
    pub file: String,
    pub period: Range<f64>,
}

impl Log<'_> {
    /// The labelled stretches within `span` that could hold a window.
    pub fn cut(&self, span: &Range<usize>, notices: &mut Vec<Notice>) -> Result<Vec<Stretch>, Cause> {
        let Timescale { file, clock, .. } = self.timescale;
        let is_break = |&&gap: &&usize| !(0.0..=BREAK_SAMPLES).contains(&(clock.step_to(gap) * clock.rate()));
        let breaks = clock.gaps().iter().filter(is_break).copied();
        let of_groups = self.groups.iter().flat_map(|groups| groups.runs.iter().map(|run| run.0));
        let inner = self.track.edges().into_iter().chain(of_groups).chain(breaks).filter(|edge| span.contains(edge));
        let edges: BTreeSet<usize> = inner.chain([span.start, span.end]).collect();
        let spans = edges.iter().zip(edges.iter().skip(1)).map(|(&start, &end)| start..end);

        let (labelled, unlabelled): (Vec<_>, Vec<_>) = spans.partition(|span| self.track.is_known_at(span.start));
        let count = labelled.len() + unlabelled.len();
        let (kept, short): (Vec<_>, Vec<_>) = labelled.into_iter().partition(|span| span.len() >= MIN_SAMPLES);
        let samples = |spans: &[Range<usize>]| spans.iter().map(Range::len).sum::<usize>();
        if samples(&short) > samples(&kept) {
            return Err(Cause::RestlessLabel(self.target.to_owned()));
        } else if kept.is_empty() {
            return Err(Cause::NoLabels);
        }
        for (left_out, why) in [(unlabelled, "have no label"), (short, "are too short for any window")] {
            let notice = format!("{} of {count} stretches {why}, and were left out", left_out.len());
            notices.extend((!left_out.is_empty()).then(|| notice.into()));
        }
        let stretch = |span: Range<usize>| Stretch {
            row: None,
            label: self.track.label(&span, file),
            group: self.groups.map(|groups| groups.at(span.start).to_owned()),
            span,
        };
        Ok(kept.into_iter().map(stretch).collect())
    }
}

/// Logs that each start their clock at 0 cannot share a table that goes by time alone.
pub(super) fn shared_labels(claims: &mut [Claim]) -> Option<Error> {
    claims.sort_by(|a, b| a.table.cmp(&b.table).then(a.period.start.total_cmp(&b.period.start)));
    let is_shared = |[one, next]: &&[Claim; 2]| {
        one.table == next.table
            && one.file != next.file
            && next.period.start < one.period.start.midpoint(one.period.end)
    };
    let [one, next] = claims.array_windows().find(is_shared)?;
    Some(Error::unfit(&next.file, Cause::SharedLabels(one.file.clone())))
}
