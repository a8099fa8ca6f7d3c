//! The steps to a data set: find, survey, and then settle the channels, the rate, the target and the groups.

use std::path::{Path, PathBuf};

use loadsift_conventions::clock::{is_near, same_rate};
use loadsift_conventions::names::{listed, quoted};
use loadsift_conventions::{Advice, Notice, Setting};

use loadsift_runtime::condition::{Condition, Request};

use crate::check::{self, SensorFault};
use crate::clip::Clip;
use crate::conditions::{self, Statement};
use crate::dataset::{Dataset, Kinship};
use crate::error::{Cause, Error, Result};
use crate::find::{self, Entry, Listing};
use crate::finding::{Finding, FindingKind};
use crate::group::GroupRule;
use crate::label::Target;
use crate::options::{Options, Purpose};
use crate::source::grouped;
use crate::survey::{Brief, Delegate, Seen, Survey, rates, survey};

/// For when there is no delegate.
const HERE: Option<Delegate<Error>> = None;

impl Dataset {
    /// Opens a data set to train or score on: class folders, a manifest or a folder with one, a table with a signal in
    /// each row, or a long log. What would spoil the study is among the [`findings`](Self::findings).
    pub fn labelled(path: &Path, options: &Options) -> Result<Self> {
        Self::delegated(&[path.to_owned()], options, true, HERE)
    }

    /// The same for several data sets of one target, such as those of an old machine and a new one.
    pub fn pooling(paths: &[PathBuf], options: &Options) -> Result<Self> {
        Self::delegated(paths, options, true, HERE)
    }

    /// Opens signal files, folders and manifests, in the order given. There is a target only if the options name one.
    pub fn unlabelled(paths: &[PathBuf], options: &Options) -> Result<Self> {
        Self::delegated(paths, options, false, HERE)
    }

    /// [`Self::labelled`] or [`Self::unlabelled`], with the files surveyed by `delegate` if there is one.
    pub fn delegated<E: From<Error>>(
        paths: &[PathBuf],
        options: &Options,
        is_labelled: bool,
        delegate: Option<Delegate<E>>,
    ) -> Result<Self, E> {
        let purpose = if is_labelled { Purpose::Study } else { Purpose::Apply };
        Opening { options, purpose, is_patient: false }
            .open(find::list(paths, options, purpose)?, delegate)
            .map(|one| one.0)
    }

    /// The recordings that suit the model that the options expect, and why each of the others does not.
    pub fn sifted(paths: &[PathBuf], options: &Options) -> Result<(Self, Vec<Error>)> {
        let (purpose, is_patient) = (Purpose::Apply, options.expect.is_some());
        Opening { options, purpose, is_patient }.open(find::list(paths, options, purpose)?, HERE)
    }

    /// Opens a data set only to describe it. A missing value, mixed rates and a single class are findings here, not
    /// errors. Without one known rate, the `sample_rate` is NaN.
    pub fn inspected(path: &Path, options: &Options) -> Result<Self> {
        let (purpose, paths) = (Purpose::Inspect, [path.to_owned()]);
        Opening { options, purpose, is_patient: false }
            .open(find::list(&paths, options, purpose)?, HERE)
            .map(|one| one.0)
    }

    /// A data set of recordings that a program hands over. It has a target if they have labels.
    pub fn from_clips(clips: Vec<Clip>, options: &Options) -> Result<Self> {
        let listing = Listing::of_clips(clips, options)?;
        let purpose = if listing.target.is_some() { Purpose::Study } else { Purpose::Apply };
        Opening { options, purpose, is_patient: false }.open(listing, HERE).map(|one| one.0)
    }

    /// A data set of signals of one channel, each with its class or number, and each a group of its own.
    pub fn from_slices(signals: &[impl AsRef<[f64]>], labels: &[impl ToString], sample_rate: f64) -> Result<Self> {
        if labels.len() != signals.len() {
            return Err(Error::unfit("the labels", Cause::NotOneEach { expected: signals.len(), given: labels.len() }));
        }
        let signals = signals.iter().map(|signal| Clip::of_array(vec![signal.as_ref().to_vec()]));
        let clips = signals.zip(labels).map(|(clip, label)| clip.labelled(label.to_string())).collect();
        Self::from_clips(clips, &Options { sample_rate: Some(sample_rate), ..Options::default() })
    }
}

struct Opening<'a> {
    options: &'a Options,
    purpose: Purpose,
    /// Whether the rest go on when a recording is refused.
    is_patient: bool,
}

impl Opening<'_> {
    fn open<E: From<Error>>(
        &self,
        listing: Listing,
        delegate: Option<Delegate<E>>,
    ) -> Result<(Dataset, Vec<Error>), E> {
        let Self { options, purpose, is_patient } = *self;
        let Listing { name, pooled, entries, held, target, simulated, mut notices } = listing;
        let name = name.unwrap_or_else(|| "the data set".to_owned());
        rates::check_options(options)?;
        let group_rule = GroupRule::of(options)?;
        if entries.is_empty() {
            return Err(Error::unfit(name, Cause::NoRecordings).into());
        }

        let requests = conditions::requested(options)?;
        let brief = Brief {
            entries: &entries,
            held,
            target: target.as_deref(),
            conditions: &requests,
            options,
            purpose,
            is_patient,
        };
        let Survey { mut seen, sources, targets, notices: of_files, mut refusals, .. } = survey(brief, delegate)?;
        if !is_patient && !refusals.is_empty() {
            return Err(refusals.remove(0).into());
        }
        notices.extend(once_each(of_files));
        notices.extend(drop_constant_channels(&mut seen, &entries, options));
        let channels = options.expect.as_ref().map_or_else(|| &seen[0].channels, |model| &model.gate.channels).clone();
        notices.extend(matched_by_position(&seen, &channels));

        let mut findings = Finding::of_cases(seen.iter().flat_map(cases_of).collect());
        let sample_rate = match common_rate(&seen, options) {
            Err(error) if purpose == Purpose::Inspect => {
                findings.push(Finding {
                    kind: FindingKind::SampleRate,
                    cases: vec![error.to_string()],
                    hints: error.hints(),
                });
                f64::NAN
            }
            rate => rate?,
        };
        notices.extend(bring_to_one_rate(&mut seen, sample_rate, options));
        let conditions = settle_conditions(&requests, &mut seen, options, &mut notices)?;

        check::same_target_unit(&targets)?;
        let labels: Option<Vec<_>> = seen.iter().map(|seen| seen.label.as_ref()).collect();
        let target = target.or(targets.into_iter().next().map(|(_, column)| column)).zip(labels);
        let target = target
            .map(|(name, labels)| Target::of(name, &labels, options.wanted_task(), &mut notices)?.ordered(options));
        let target = target.transpose()?;
        let may_be_constant = options.expect.is_some()
            || options.is_for_alarm()
            || seen.iter().any(|seen| seen.recording.course.is_some());
        match (target.as_ref().and_then(Target::sameness).filter(|_| !may_be_constant), purpose) {
            (Some(cause), Purpose::Study) => return Err(Error::unfit(name, cause).into()),
            (Some(cause), Purpose::Inspect) => {
                findings.extend(Finding::of(FindingKind::ConstantTarget, vec![cause.to_string()]));
            }
            _ => {}
        }

        let stated = seen.iter().map(|seen| (&*seen.recording.file, &seen.channels[..], &seen.units[..]));
        let slower_rates = seen.first().map(|seen| seen.slower_rates.clone());
        let mut label_files: Vec<PathBuf> = entries.iter().filter_map(|entry| entry.label_file.clone()).collect();
        label_files.dedup();
        let mut dataset = Dataset {
            recordings: seen.iter().map(|seen| seen.recording.clone()).collect(),
            units: check::common_units(stated, &channels)?,
            channels,
            sample_rate,
            slower_rates: slower_rates.filter(|rates| rates.iter().any(Option::is_some)).unwrap_or_default(),
            resamples: options.resample.is_some(),
            conditions,
            pooled,
            groups: Vec::new(),
            grouping: String::new(),
            kinship: Kinship::default(),
            target,
            order: options.order.clone(),
            simulated,
            notices,
            findings: Vec::new(),
            is_log: seen.iter().any(|seen| seen.is_of_log),
            sources,
            label_files,
        };
        if options.expect.is_none() {
            findings.extend(Finding::of(FindingKind::TellingCondition, check::telling_conditions(&dataset)));
        }
        let is_checked = purpose != Purpose::Apply || options.is_for_alarm();
        findings.extend(group_rule.apply(&mut dataset, &seen, &entries, is_checked)?);
        dataset.notices.extend(findings.iter().map(Notice::of));
        dataset.findings = findings;
        Ok((dataset, refusals))
    }
}

fn cases_of(seen: &Seen) -> impl Iterator<Item = (FindingKind, String)> {
    let of_sensors =
        seen.channels.iter().zip(&seen.faults).filter_map(|(name, fault)| Some(fault.as_ref()?.case(name)));
    seen.cases.iter().cloned().chain(of_sensors).map(|(kind, what)| (kind, format!("{}: {what}", seen.recording.name)))
}

/// One notice for all the files that gave the same one.
fn once_each(notices: Vec<(String, Notice)>) -> impl Iterator<Item = Notice> {
    let alike = grouped(notices.iter().map(|(_, notice)| notice.clone()));
    alike.into_iter().map(move |(notice, places)| match (&notices[places[0]].0, places.len() - 1) {
        (file, 0) => notice.about(file),
        (file, more) => notice.about(format!("{file} and {more} more")),
    })
}

/// A column that never changes within a recording is a dead sensor, a clock's hour, or a label in disguise. It is left
/// out, unless the user or the model chose the channels.
fn drop_constant_channels(seen: &mut [Seen], entries: &[Entry], options: &Options) -> Option<Notice> {
    let is_chosen = |entry: &Entry| entry.channels.is_some() || entry.is_array;
    if options.channels.is_some() || options.expect.is_some() || entries.iter().any(is_chosen) {
        return None;
    }
    let constant = |channel: usize| seen.iter().all(|seen| matches!(seen.faults[channel], Some(SensorFault::Dead(_))));
    let (dropped, kept): (Vec<_>, Vec<_>) = (0..seen[0].channels.len()).partition(|&channel| constant(channel));
    if dropped.is_empty() || kept.is_empty() {
        return None;
    }
    fn pick<T: Clone>(items: &[T], which: &[usize]) -> Vec<T> {
        which.iter().map(|&index| items[index].clone()).collect()
    }
    let names = listed(&pick(&seen[0].channels, &dropped));
    for Seen { channels, units, slower_rates, faults, recording, .. } in seen {
        *slower_rates = pick(slower_rates, &kept);
        let locator = &mut recording.locator;
        (*channels, *units, *faults) = (pick(channels, &kept), pick(units, &kept), pick(faults, &kept));
        (locator.columns, locator.fingerprints) = (pick(&locator.columns, &kept), pick(&locator.fingerprints, &kept));
    }
    Some(format!("left out as dead or a label, being constant within every recording: {names}").into())
}

fn matched_by_position(seen: &[Seen], channels: &[String]) -> Option<Notice> {
    let first = seen.iter().find(|seen| seen.by_position)?;
    let more = match seen.iter().filter(|seen| seen.by_position).count() - 1 {
        0 => String::new(),
        more => format!(", and likewise in {more} more"),
    };
    let (file, own) = (quoted(&first.recording.file), listed(&first.channels));
    Some(format!("channels were matched by position: {own} in {file} for {}{more}", listed(channels)).into())
}

/// Gives each recording the course of each condition.
fn settle_conditions(
    requests: &[Request],
    seen: &mut [Seen],
    options: &Options,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Condition>> {
    let settle = |(place, request): (usize, &Request)| {
        let statements: Vec<_> = seen
            .iter()
            .map(|Seen { recording, stated, .. }| Statement {
                name: &recording.name,
                length: recording.locator.span.len(),
                stated,
            })
            .collect();
        let known = options.expect.as_ref().map(|model| &model.conditions[place]);
        let (condition, courses) = conditions::settle(&request.name, place, &statements, known, notices)?;
        seen.iter_mut().zip(courses).for_each(|(seen, course)| seen.recording.conditions.push(course));
        Ok(condition)
    };
    requests.iter().enumerate().map(settle).collect()
}

/// The one rate of the data set, or why there is none.
fn common_rate(seen: &[Seen], options: &Options) -> Result<f64> {
    let name = |index: usize| &seen[index].recording.file;
    let known = |(index, seen): (usize, &Seen)| seen.own_rate.ok_or_else(|| Error::unfit(name(index), Cause::NoRate));
    let rates = seen.iter().enumerate().map(known).collect::<Result<Vec<_>>>()?;
    if let Some(rate) = options.common_rate() {
        return Ok(rate);
    }
    let Some(odd) = rates.iter().position(|&rate| !same_rate(rate, rates[0])) else { return Ok(rates[0]) };
    let mut sorted = rates.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let (lowest, median, highest) = (sorted[0], sorted[sorted.len() / 2], sorted[sorted.len() - 1]);
    let stated = seen.iter().zip(&rates).find(|(seen, _)| !seen.is_timed).map(|(_, &rate)| rate);
    let suits_all = |&rate: &f64| {
        seen.iter().zip(&rates).all(|(seen, &own)| same_rate(own, rate) || (seen.is_timed && is_near(own, rate)))
    };
    let choices = stated.into_iter().chain([median.round(), median, lowest.midpoint(highest)]);
    choices.into_iter().find(suits_all).ok_or_else(|| {
        let cause = Cause::MixedRates { rate: rates[odd], other: name(0).clone(), other_rate: rates[0], lowest };
        Error::unfit(name(odd), cause)
    })
}

/// Has the recordings of another rate converted, and says what follows from that.
fn bring_to_one_rate(seen: &mut [Seen], rate: f64, options: &Options) -> Option<Notice> {
    let is_other = |own: f64| rate.is_finite() && !same_rate(own, rate);
    let mut converted = Vec::new();
    for seen in seen.iter_mut().filter(|seen| seen.own_rate.is_some_and(is_other)) {
        converted.extend(seen.own_rate);
        seen.recording.resample(rate);
    }
    let (lowest, highest) = (converted.iter().copied().reduce(f64::min)?, converted.iter().copied().reduce(f64::max)?);
    let said = format!("{} of {} recordings were resampled to {rate} Hz", converted.len(), seen.len());
    if !options.resamples() {
        let rates = if lowest < highest { format!("{lowest:.1} to {highest:.1}") } else { format!("{lowest:.1}") };
        return Some(format!("{said}, from the {rates} Hz that their timestamps give").into());
    }
    // A band that only some recordings have tells a model their rate.
    if lowest < rate
        && !is_near(lowest, rate)
        && seen.iter().filter_map(|seen| seen.own_rate).any(|own| !same_rate(own, lowest))
    {
        let said =
            Notice::new(format!("{said}, and those from {lowest} Hz lack the upper band, which a model can learn"));
        return Some(said.with(Setting::Resample.hint_of(lowest, "to prevent that")));
    }
    Some(said.into())
}
