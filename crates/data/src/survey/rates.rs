//! Settles the rate and the clock of a recording, before anything is counted in seconds.
//!
//! A manifest overrules a file, with a notice. The rate in the options only fills in: if it overruled, a model could
//! be given recordings of another rate without a word.

use std::path::Path;

use loadsift_conventions::Notice;
use loadsift_conventions::clock::{Clock, same_rate};
use loadsift_formats::{Channel, SignalFile, Timing};

use crate::error::{Cause, Error, Result};
use crate::options::Options;

/// The factors by which resampling may lower and raise a rate.
const MOST_DECIMATION: f64 = 1000.0;
const MOST_INTERPOLATION: f64 = 100.0;

/// The rate of one channel of a file, where that is known, and a notice if a manifest's `listed` rate overruled it.
pub(super) fn settle(
    file: &SignalFile,
    channel: &Channel,
    listed: Option<f64>,
    options: &Options,
) -> Result<(Option<f64>, Option<Notice>), Cause> {
    let is_timed = |timing: &Timing| channel.sample_rate == Some(timing.clock.rate());
    let is_unsure =
        file.timing.as_ref().is_some_and(|timing| timing.doubtful || options.ignore_time && is_timed(timing));
    let firm = channel.sample_rate.filter(|_| !is_unsure);
    let overruled = listed.zip(firm).filter(|&(listed, own)| !same_rate(listed, own));
    let notice =
        overruled.map(|(listed, own)| format!("it states {own} Hz; the manifest's {listed} Hz was used").into());
    let rate = match (listed.or(firm), options.sample_rate) {
        (Some(stated), Some(given)) if !same_rate(stated, given) && options.resample.is_none() => {
            return Err(Cause::RateContradicted { stated, given });
        }
        (Some(stated), Some(given)) if !same_rate(stated, given) => Some(stated),
        (stated, given) => given.or(stated).or(channel.sample_rate),
    };
    Ok((rate, notice))
}

/// The clock of a file whose rate is settled. It is NaN where that is unknown.
pub(super) fn clock(file: &SignalFile, rate: Option<f64>, options: &Options) -> Clock {
    match (file.timing.as_ref().filter(|_| !options.ignore_time), rate) {
        (Some(timing), Some(rate)) => timing.clock.overruled(rate),
        _ => Clock::even(rate.unwrap_or(f64::NAN)),
    }
}

/// The rate to which the options have a recording at `rate` converted, if they do.
pub(super) fn conversion(rate: f64, options: &Options) -> Result<Option<f64>, Cause> {
    let Some(to) = options.common_rate().filter(|&to| options.resample.is_some() && !same_rate(rate, to)) else {
        return Ok(None);
    };
    let (least, most) = (rate / MOST_DECIMATION, rate * MOST_INTERPOLATION);
    if (least..=most).contains(&to) { Ok(Some(to)) } else { Err(Cause::FarRate { from: rate, to, least, most }) }
}

/// Drops a file's notice that its time column may not be in seconds, once a rate has been given.
pub(super) fn drop_doubt(file: &mut SignalFile) {
    let doubt = file.timing.as_ref().and_then(Timing::doubt);
    file.notices.retain(|notice| Some(notice) != doubt.as_ref());
}

/// Applies the options' `sample_rate` and `resample` to the channels of a single file, as a data set would.
pub fn apply_rates(path: &Path, file: &mut SignalFile, options: &Options) -> Result<()> {
    let apply = |file: &mut SignalFile, index: usize| -> Result<(), Cause> {
        let (rate, _) = settle(file, &file.channels[index], None, options)?;
        let channel = &mut file.channels[index];
        channel.sample_rate = rate;
        if options.resample.is_some() {
            let from = rate.ok_or(Cause::NoRate)?;
            if let Some(to) = conversion(from, options)? {
                channel.samples = loadsift_signal::resample(&channel.samples, from, to)?;
                channel.sample_rate = Some(to);
            }
        }
        Ok(())
    };
    for index in 0..file.channels.len() {
        apply(file, index).map_err(|cause| Error::unfit(path.display(), cause))?;
    }
    if options.sample_rate.is_some() {
        drop_doubt(file);
    }
    Ok(())
}

/// Refuses rates in the options that no recording could meet.
pub(crate) fn check_options(options: &Options) -> Result<()> {
    let resampling = "the rate to resample to";
    for (place, rate) in [("the sample rate", options.sample_rate), (resampling, options.resample)] {
        if let Some(rate) = rate.filter(|rate| !(rate.is_finite() && *rate > 0.0)) {
            return Err(Error::unfit(place, Cause::NotARate(rate)));
        }
    }
    match options.common_rate().zip(options.resample) {
        Some((trained, asked)) if !same_rate(trained, asked) => {
            Err(Error::unfit(resampling, Cause::NotTheModelsRate { trained, asked }))
        }
        _ => Ok(()),
    }
}
