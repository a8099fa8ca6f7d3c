//! What is noted of one recording while its samples are at hand.

use std::borrow::Cow;
use std::ops::Range;

use loadsift_conventions::clock::Clock;
use loadsift_conventions::names::{quoted, same_column};
use loadsift_formats::Channel;
use loadsift_runtime::condition::Request;
use loadsift_runtime::gate::{Binding, Gate};
use serde::{Deserialize, Serialize};

use super::align::Alignment;
use super::load::{Opened, Surveyor};
use super::stretch::Stretch;
use crate::check::{Landmarks, SensorFault, clock_cases};
use crate::conditions::Stated;
use crate::course::{Course, steps_within};
use crate::dataset::Recording;
use crate::error::{Cause, Error, Result};
use crate::finding::FindingKind;
use crate::fingerprint::Fingerprint;
use crate::hold::{Hold, values_in};
use crate::label::{Label, is_no_label};
use crate::options::Purpose;
use crate::source::Locator;

/// A recording, and what was seen in it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub recording: Recording,
    pub entry: usize,
    /// Whether it is a row of a table, and so shares nothing with the others of its file.
    pub is_row: bool,
    /// Whether its labels cut it from a log.
    pub is_of_log: bool,
    pub channels: Vec<String>,
    pub units: Vec<Option<String>>,
    pub by_position: bool,
    /// The rate at which it was taken, before any resampling.
    pub own_rate: Option<f64>,
    /// Whether that was measured from timestamps.
    pub is_timed: bool,
    pub slower_rates: Vec<Option<f64>>,
    /// What it says of each condition.
    pub stated: Vec<Stated>,
    pub label: Option<Label>,
    pub group: Option<String>,
    pub faults: Vec<Option<SensorFault>>,
    /// Empty where the user named its group.
    pub landmarks: Landmarks,
    /// What is wrong with its values and its clock.
    pub cases: Vec<(FindingKind, String)>,
}

/// What the recordings of one entry share.
pub(super) struct Look<'a> {
    pub surveyor: &'a Surveyor<'a>,
    pub entry: usize,
    pub opened: &'a Opened,
    pub binding: &'a Binding,
    /// The fastest channel, and its clock.
    pub base: &'a Channel,
    pub clock: &'a Clock,
    /// That of the bound channels, and then of the conditions' channels.
    pub alignment: &'a Alignment,
    pub own_rate: Option<f64>,
    pub is_timed: bool,
    pub is_of_log: bool,
}

impl Seen {
    /// What the other recordings of its data set must match.
    pub fn as_gate(&self) -> Gate {
        let (channels, units, slower_rates) = (self.channels.clone(), self.units.clone(), self.slower_rates.clone());
        Gate { channels, units, sample_rate: None, slower_rates, conditions: 0, owner: self.recording.name.clone() }
    }
}

impl Look<'_> {
    pub fn at(&self, Stretch { span, row, label, group }: Stretch) -> Result<Seen> {
        let Self { surveyor, opened: Opened { file, skim, .. }, binding, alignment, .. } = self;
        let (entry, purpose) = (&surveyor.entries[self.entry], surveyor.purpose);
        let name = match row {
            Some(row) => format!("{}, row {row}", entry.file),
            None if span.len() == skim.as_ref().map_or(self.base.samples.len(), |skim| skim.length) => {
                entry.file.clone()
            }
            None => format!("{}, samples {} to {}", entry.file, span.start, span.end - 1),
        };
        let unfit = |cause| Error::unfit(if row.is_some() { &name } else { &entry.file }, cause);
        let (start, clock) = if row.is_some() { (0, self.clock.clone()) } else { (span.start, self.clock.part(&span)) };

        let channels: Vec<_> = binding.places.iter().map(|&column| &file.channels[column]).collect();
        let with_holds = || channels.iter().zip(&alignment.holds).map(|(channel, hold)| (*channel, hold.as_ref()));
        let at_hand = with_holds().filter(|_| skim.is_none());
        let values: Vec<_> = at_hand.map(|(channel, hold)| values_of(channel, hold, &span, &clock)).collect();
        let samples = || values.iter().map(|values| &values[..]);
        let flaw = match (row, skim) {
            (_, Some(skim)) => channels.iter().find_map(|channel| skim.flaw(channel, &span)),
            (Some(_), None) => samples()
                .flatten()
                .position(|x| !x.is_finite())
                .map(|at| format!("sample {at} is missing, NaN or infinite")),
            (None, None) => with_holds()
                .zip(samples())
                .find_map(|((channel, hold), values)| flaw_in(channel, hold, values, &span, &clock)),
        };
        if let Some(flaw) = flaw.as_ref().filter(|_| purpose != Purpose::Inspect) {
            return Err(unfit(Cause::MissingValue(flaw.clone())));
        }
        let is_checked = (purpose != Purpose::Apply || self.surveyor.options.is_for_alarm()) && flaw.is_none();
        let mut cases = Vec::from_iter(flaw.map(|flaw| (FindingKind::MissingValue, flaw)));
        let timing = file.timing_of(self.base).filter(|_| !surveyor.options.ignore_time);
        if let Some(timing) = timing {
            cases.extend(clock_cases(timing, &clock, start));
        }
        let rows = row.map_or(span.clone(), |row| row - 1..row);
        let stated = surveyor.conditions.iter().map(|request| self.condition(request, &rows, &clock));
        let stated = stated.collect::<Result<_, _>>().map_err(unfit)?;

        let held =
            binding.places.iter().zip(&alignment.holds).filter_map(|(&column, hold)| Some((column, hold.clone()?)));
        // A slow channel may well stand still, or rest at a limit, for a whole recording.
        let fault = |channel: usize| {
            let values = values.get(channel).filter(|_| is_checked && alignment.holds[channel].is_none())?;
            SensorFault::of(values)
        };
        let fingerprints = match skim {
            Some(skim) => channels.iter().map(|channel| skim.fingerprint(channel, &span)).collect(),
            None => samples().map(Fingerprint::of).collect(),
        };
        let locator = Locator {
            source: 0,
            columns: binding.places.clone(),
            holds: held.collect(),
            span: span.clone(),
            fingerprints,
            own_clock: None,
        };
        let is_ungrouped = is_checked && group.is_none() && surveyor.options.group_from.is_none();
        let unheld = samples().zip(&alignment.holds).filter(|(_, hold)| is_ungrouped && hold.is_none());
        Ok(Seen {
            landmarks: Landmarks::of(unheld.map(|(samples, _)| samples)),
            recording: Recording {
                name,
                file: entry.file.clone(),
                start,
                length: span.len(),
                clock,
                clock_offset: timing.map_or(0.0, |timing| timing.origin.offset),
                group: 0,
                columns: entry.columns.clone(),
                pool: entry.pool,
                course: label.as_ref().and_then(|label| label.course.clone()),
                conditions: Vec::new(),
                locator,
            },
            entry: self.entry,
            is_row: row.is_some(),
            is_of_log: self.is_of_log,
            channels: channels.iter().map(|channel| channel.name.clone()).collect(),
            units: channels.iter().map(|channel| channel.unit.clone()).collect(),
            by_position: binding.by_position,
            own_rate: self.own_rate,
            is_timed: self.is_timed,
            slower_rates: alignment.slower_rates(self.clock.rate()).take(channels.len()).collect(),
            stated,
            label,
            group,
            faults: (0..channels.len()).map(fault).collect(),
            cases,
        })
    }

    /// What is said of a condition in some `rows` of the file, which have this `clock`.
    fn condition(&self, request: &Request, rows: &Range<usize>, clock: &Clock) -> Result<Stated, Cause> {
        if let Some(text) = self.surveyor.entries[self.entry].value_of(request) {
            return Ok(Stated::Texts(vec![(0, text.to_owned())]));
        }
        let Opened { condition_channels, condition_labels, .. } = self.opened;
        if let Some(place) = condition_channels.iter().position(|channel| same_column(&request.name, &channel.name)) {
            let hold = self.alignment.holds.get(self.binding.places.len() + place).and_then(Option::as_ref);
            let (channel, values) =
                (&condition_channels[place], values_of(&condition_channels[place], hold, rows, clock));
            let flaw = flaw_in(channel, hold, &values, rows, clock);
            return flaw.map_or_else(
                || Ok(Stated::Numbers(Course::of_samples(&values))),
                |flaw| Err(Cause::MissingValue(flaw)),
            );
        }
        let column = condition_labels.iter().find(|labels| same_column(&request.name, &labels.name));
        let runs = column.map(|labels| steps_within(&labels.runs, rows)).unwrap_or_default();
        if runs.is_empty() || runs.iter().any(|(_, text)| is_no_label(text)) {
            return Err(loadsift_runtime::Error::MissingCondition(request.name.clone()).into());
        }
        Ok(Stated::Texts(runs))
    }
}

fn values_of<'a>(channel: &'a Channel, hold: Option<&Hold>, span: &Range<usize>, clock: &Clock) -> Cow<'a, [f64]> {
    values_in(&channel.samples, hold, span, clock).unwrap_or_else(|| vec![f64::NAN; span.len()].into())
}

/// Says where the first of a channel's `values` in `span` is missing, if one is.
fn flaw_in(
    channel: &Channel,
    hold: Option<&Hold>,
    values: &[f64],
    span: &Range<usize>,
    clock: &Clock,
) -> Option<String> {
    if hold.is_none() && span.end <= channel.samples.len() {
        return channel.first_flaw(span.clone());
    }
    let sample = values.iter().position(|value| !value.is_finite())?;
    Some(format!("channel {} has no value at {:.3} s", quoted(&channel.name), clock.time(sample)))
}
