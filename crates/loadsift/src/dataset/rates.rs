//! Settles the sample rate of each recording, and of the data set.
//!
//! A manifest overrules a file, with a notice. `--sample-rate` only fills in: if it overruled, a model could be given
//! recordings of another rate without a word.

use std::path::Path;

use loadsift_formats::{SignalFile, Timing};

use super::listing::Entry;
use super::survey::Seen;
use super::{Error, Options, Result, same_rate};

/// The factors by which `--resample` may lower and raise a rate.
const MOST_DECIMATION: f64 = 1000.0;
const MOST_INTERPOLATION: f64 = 100.0;
const UNKNOWN: &str = "it states no sample rate; give --sample-rate, or `sample_rate` in a manifest";

/// The rate of a recording, from the one that is `stated` for it, a `doubtful` one from its file, and the options.
fn settle(stated: Option<f64>, doubtful: Option<f64>, options: &Options) -> Result<Option<f64>, String> {
    match (stated, options.sample_rate) {
        (Some(stated), Some(given)) if !same_rate(stated, given) => match options.resample {
            Some(_) => Ok(Some(stated)),
            None => Err(format!(
                "it is sampled at {stated} Hz, but --sample-rate says {given}; leave that out, or give --resample {given}"
            )),
        },
        (stated, given) => Ok(given.or(stated).or(doubtful)),
    }
}

fn check_conversion(from: f64, to: f64) -> Result<(), String> {
    let (least, most) = (from / MOST_DECIMATION, from * MOST_INTERPOLATION);
    if (least..=most).contains(&to) {
        Ok(())
    } else {
        Err(format!("its {from} Hz can become {least} to {most} Hz, not {to} Hz"))
    }
}

/// Drops a file's notice that its time column may not be in seconds, once a rate has been given.
pub(super) fn drop_doubt(file: &mut SignalFile) {
    let doubt = file.timing.as_ref().and_then(Timing::doubt);
    file.notices.retain(|notice| Some(notice) != doubt.as_ref());
}

/// Applies the options' `sample_rate` and `resample` to the channels of a single file, as a data set would.
pub fn apply_rates(path: &Path, file: &mut SignalFile, options: &Options) -> Result<()> {
    let unfit = |cause: String| Error::unfit(path.display(), cause);
    let doubtful = file.timing.as_ref().is_some_and(|timing| timing.doubtful);
    for channel in &mut file.channels {
        channel.sample_rate =
            settle(channel.sample_rate.filter(|_| !doubtful), channel.sample_rate, options).map_err(unfit)?;
        let Some(to) = options.resample else { continue };
        let from = channel.sample_rate.ok_or_else(|| unfit(UNKNOWN.to_owned()))?;
        check_conversion(from, to).map_err(unfit)?;
        channel.samples =
            loadsift_signal::resample(&channel.samples, from, to).map_err(|error| unfit(error.to_string()))?;
        channel.sample_rate = Some(to);
    }
    if options.sample_rate.is_some() {
        drop_doubt(file);
    }
    Ok(())
}

/// The rate of each recording, where that is known.
pub(super) fn of_each(
    seen: &[Seen],
    entries: &[Entry],
    options: &Options,
    notices: &mut Vec<String>,
) -> Result<Vec<Option<f64>>> {
    let mut overruled = None;
    let rate = |seen: &Seen| {
        let entry = &entries[seen.entry];
        let firm = seen.own_rate.filter(|_| seen.timing.as_ref().is_none_or(|timing| !timing.doubtful));
        if let (Some(listed), Some(own)) = (entry.sample_rate, firm)
            && !same_rate(listed, own)
        {
            overruled
                .get_or_insert_with(|| format!("{} states {own} Hz; the manifest's {listed} Hz was used", entry.file));
        }
        settle(entry.sample_rate.or(firm), seen.own_rate, options)
            .map_err(|cause| entry.blame(Error::unfit(&entry.file, cause)))
    };
    let rates = seen.iter().map(rate).collect();
    notices.extend(overruled);
    rates
}

/// The one rate of the data set, or why there is none.
pub(super) fn common(seen: &[Seen], rates: &[Option<f64>], options: &Options) -> Result<f64> {
    let name = |index: usize| &seen[index].recording.file;
    let unknown = |index| Error::unfit(name(index), UNKNOWN);
    let rates =
        rates.iter().enumerate().map(|(index, rate)| rate.ok_or_else(|| unknown(index))).collect::<Result<Vec<_>>>()?;
    let unlike = |wanted: f64| rates.iter().position(|&rate| !same_rate(rate, wanted));
    match (options.expect.as_ref().map(|model| model.sample_rate), options.resample) {
        (Some(trained), Some(asked)) if !same_rate(trained, asked) => {
            Err(Error::unfit("--resample", format!("the model was trained at {trained} Hz, not {asked} Hz")))
        }
        (trained, Some(asked)) => Ok(trained.unwrap_or(asked)),
        (Some(trained), None) => unlike(trained).map_or(Ok(trained), |other| {
            let cause = format!("it is sampled at {} Hz, but the model was trained at {trained} Hz", rates[other]);
            Err(Error::unfit(name(other), format!("{cause}; to convert it, give --resample {trained}")))
        }),
        (None, None) => unlike(rates[0]).map_or(Ok(rates[0]), |other| {
            let cause = format!("it is sampled at {} Hz, but {} at {} Hz", rates[other], name(0), rates[0]);
            let lowest = rates.iter().copied().fold(f64::INFINITY, f64::min);
            Err(Error::unfit(name(other), format!("{cause}; to convert them to one rate, give --resample {lowest}")))
        }),
    }
}

/// Marks the recordings that are not at the data set's `rate`, and says what follows for them.
pub(super) fn resample(seen: &mut [Seen], own_rates: &[Option<f64>], rate: f64) -> Result<Option<String>> {
    let (mut count, mut lowest) = (0, f64::INFINITY);
    for (Seen { recording, .. }, &own) in seen.iter_mut().zip(own_rates.iter().flatten()) {
        if same_rate(own, rate) {
            continue;
        }
        check_conversion(own, rate).map_err(|cause| Error::unfit(&recording.file, cause))?;
        recording.resample(own, rate);
        (count, lowest) = (count + 1, lowest.min(own));
    }
    // A band that only some recordings have tells a model their rate.
    let mixed = lowest < rate && own_rates.iter().flatten().any(|&own| !same_rate(own, lowest));
    let warning =
        format!("; those from {lowest} Hz lack the upper band, which a model can learn, so prefer --resample {lowest}");
    let said = format!(
        "{count} of {} recordings were resampled to {rate} Hz{}",
        seen.len(),
        if mixed { &warning } else { "" }
    );
    Ok((count > 0).then_some(said))
}

/// Refuses a rate that is not a positive number.
pub(super) fn check(name: &str, rate: Option<f64>) -> Result<()> {
    match rate.filter(|rate| !(rate.is_finite() && *rate > 0.0)) {
        Some(rate) => Err(Error::unfit(name, format!("expected a rate above 0 Hz, got {rate}"))),
        None => Ok(()),
    }
}
