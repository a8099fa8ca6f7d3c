//! The steps from paths to a data set: list, survey, then settle the channels, the rate, the target and the groups.

use std::path::{Path, PathBuf};

use loadsift_formats::names::{listed, quoted};
use regex::Regex;

use super::checks::{self, Finding, Spoiler};
use super::health::Fault;
use super::jobs::{Delegate, HERE};
use super::listing::{Entry, Listing};
use super::options::Purpose;
use super::source::grouped;
use super::survey::{Seen, survey};
use super::{Dataset, Error, Options, Result, Target, rates, units};

impl Dataset {
    /// Opens a data set to train or score on: class folders, a manifest or a folder with one, a table with a signal in
    /// each row, or a long log. What would spoil the study is among the [`findings`](Self::findings).
    pub fn labelled(path: &Path, options: &Options) -> Result<Self> {
        open(&[path.to_owned()], options, Purpose::Study, HERE)
    }

    /// Opens signal files, folders and manifests, in the order given. There is a target only if the options name one.
    pub fn unlabelled(paths: &[PathBuf], options: &Options) -> Result<Self> {
        open(paths, options, Purpose::Apply, HERE)
    }

    /// Opens a data set only to describe it. A missing value, mixed rates and a single class are findings here, not
    /// errors. Without one known rate, the `sample_rate` is NaN.
    pub fn inspected(path: &Path, options: &Options) -> Result<Self> {
        open(&[path.to_owned()], options, Purpose::Inspect, HERE)
    }

    /// [`Self::labelled`] or [`Self::unlabelled`], with the files surveyed by `delegate`.
    pub(crate) fn delegated(
        paths: &[PathBuf],
        options: &Options,
        labelled: bool,
        delegate: Delegate<crate::Error>,
    ) -> crate::Result<Self> {
        open(paths, options, if labelled { Purpose::Study } else { Purpose::Apply }, Some(delegate))
    }
}

fn open<E: From<Error>>(
    paths: &[PathBuf],
    options: &Options,
    purpose: Purpose,
    delegate: Option<Delegate<E>>,
) -> Result<Dataset, E> {
    rates::check("--sample-rate", options.sample_rate)?;
    rates::check("--resample", options.resample)?;
    let pattern = options.group_from.as_deref().map(Regex::new).transpose();
    let pattern = pattern.map_err(|error| Error::unfit("--group-from", error.to_string()))?;
    let mut listing = Listing::default();
    paths.iter().try_for_each(|path| listing.add(path, options, purpose))?;
    let Listing { entries, target, simulated, mut notices } = listing;
    if entries.is_empty() {
        return Err(Error::unfit("the data set", "no files were given").into());
    }

    let mut survey = survey(&entries, target.as_ref(), options, purpose, delegate)?;
    let seen = &mut survey.seen[..];
    if purpose != Purpose::Inspect
        && let Some((seen, flaw)) = seen.iter().find_map(|seen| Some((seen, seen.flaw.as_ref()?)))
    {
        let place = if seen.is_row { &seen.recording.name } else { &seen.recording.file };
        return Err(entries[seen.entry].blame(Error::unfit(place, flaw)).into());
    }
    notices.extend(once_each(survey.notices));
    notices.extend(drop_constant_channels(seen, &entries, options));
    let channels = options.expect.as_ref().map_or(&seen[0].channels, |model| &model.channels).clone();
    notices.extend(matched_by_position(seen, &channels));

    let mut findings = checks::of_recordings(seen);
    let own_rates = rates::of_each(seen, &entries, options, &mut notices)?;
    let sample_rate = match rates::common(seen, &own_rates, options) {
        Err(error) if purpose == Purpose::Inspect => {
            findings.extend(Finding::of(Spoiler::SampleRate, vec![error.to_string()]));
            f64::NAN
        }
        rate => rate?,
    };

    if options.resample.is_some() && sample_rate.is_finite() {
        notices.extend(rates::resample(seen, &own_rates, sample_rate)?);
    }

    units::check_targets(&survey.targets)?;
    let labels: Option<Vec<_>> = seen.iter().map(|seen| seen.label.as_ref()).collect();
    let target = target
        .or(survey.targets.into_iter().next().map(|(_, name)| name))
        .zip(labels)
        .map(|(name, labels)| Target::of(name, &labels, options.task, &mut notices));
    let target = target.transpose()?;
    match (target.as_ref().and_then(Target::sameness).filter(|_| options.expect.is_none()), purpose) {
        (Some(cause), Purpose::Study) => return Err(Error::unfit(paths[0].display(), cause).into()),
        (Some(cause), Purpose::Inspect) => findings.extend(Finding::of(Spoiler::ConstantTarget, vec![cause])),
        _ => {}
    }

    let mut dataset = Dataset {
        recordings: seen.iter().map(|seen| seen.recording.clone()).collect(),
        channels,
        units: units::of_channels(seen, options)?,
        sample_rate,
        groups: Vec::new(),
        grouping: String::new(),
        target,
        simulated,
        notices,
        findings: Vec::new(),
        is_log: entries[0].given_alone && seen[0].label.is_some() && !seen[0].is_row,
        sources: survey.sources,
    };
    dataset.assign_groups(seen, &entries, pattern.as_ref(), options.group_by.as_deref())?;
    if purpose != Purpose::Apply {
        findings.extend(dataset.join_groups());
    }
    dataset.report(findings);
    Ok(dataset)
}

/// One notice for all the files that gave the same one.
fn once_each(notices: Vec<(Option<String>, String)>) -> impl Iterator<Item = String> {
    let alike = grouped(notices.iter().map(|(_, notice)| notice.clone()));
    alike.into_iter().map(move |(notice, places)| match (&notices[places[0]].0, places.len() - 1) {
        (None, _) => notice,
        (Some(file), 0) => format!("{file}: {notice}"),
        (Some(file), more) => format!("{file} and {more} more: {notice}"),
    })
}

/// A column that never changes within a recording is a dead sensor, a clock's hour, or a label in disguise. It is left
/// out, unless the channels were named.
fn drop_constant_channels(seen: &mut [Seen], entries: &[Entry], options: &Options) -> Option<String> {
    let named =
        options.channels.is_some() || options.expect.is_some() || entries.iter().any(|entry| entry.channels.is_some());
    let constant = |channel: usize| seen.iter().all(|seen| matches!(seen.faults[channel], Some(Fault::Dead(_))));
    let (dropped, kept): (Vec<_>, Vec<_>) = (0..seen[0].channels.len()).partition(|&channel| constant(channel));
    if named || dropped.is_empty() || kept.is_empty() {
        return None;
    }
    fn pick<T: Clone>(items: &[T], which: &[usize]) -> Vec<T> {
        which.iter().map(|&index| items[index].clone()).collect()
    }
    let names = listed(&pick(&seen[0].channels, &dropped));
    for Seen { channels, units, faults, recording, .. } in seen {
        let locator = &mut recording.locator;
        (*channels, *units, *faults) = (pick(channels, &kept), pick(units, &kept), pick(faults, &kept));
        (locator.columns, locator.fingerprints) = (pick(&locator.columns, &kept), pick(&locator.fingerprints, &kept));
    }
    Some(format!("left out as dead or a label, being constant within every recording: {names}"))
}

fn matched_by_position(seen: &[Seen], channels: &[String]) -> Option<String> {
    let first = seen.iter().find(|seen| seen.by_position)?;
    let more = match seen.iter().filter(|seen| seen.by_position).count() - 1 {
        0 => String::new(),
        more => format!(", and likewise in {more} more"),
    };
    let (file, own) = (quoted(&first.recording.file), listed(&first.channels));
    Some(format!("channels were matched by position: {own} in {file} for {}{more}", listed(channels)))
}
