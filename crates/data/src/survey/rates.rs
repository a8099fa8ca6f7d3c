//! Settles the rate and the clock of a recording, before anything is counted in seconds.
//!
//! A manifest overrules a file, and so does the rate in the options. Both give a notice, since a model must never be
//! given recordings of another rate without a word. Beside resampling, the options' rate only fills in.

use std::path::Path;

use loadsift_conventions::clock::{Clock, is_near, same_rate};
use loadsift_conventions::{Notice, Setting};
use loadsift_formats::{Channel, SignalFile};

use crate::error::{Cause, Error, Result};
use crate::options::Options;

/// The factors by which resampling may lower and raise a rate.
const MOST_DECIMATION: f64 = 1000.0;
const MOST_INTERPOLATION: f64 = 100.0;

/// The rate of one channel of a file, where that is known, and a notice if the file's own was overruled.
/// `listed` is a manifest's.
pub(super) fn settle(
    file: &SignalFile,
    channel: &Channel,
    listed: Option<f64>,
    options: &Options,
) -> Result<(Option<f64>, Option<Notice>), Cause> {
    let is_unsure = file.timing_of(channel).is_some_and(|timing| timing.doubtful || options.ignore_time);
    let (firm, given) = (channel.sample_rate.filter(|_| !is_unsure), options.sample_rate);
    let rate = match (listed.or(firm), given) {
        (Some(stated), Some(given)) if !same_rate(stated, given) && options.resample.is_some() => Some(stated),
        (Some(stated), Some(given)) if !same_rate(stated, given) && listed.is_some() => {
            return Err(Cause::RateContradicted { stated, given });
        }
        (stated, given) => given.or(stated).or(channel.sample_rate),
    };
    let notice = |(own, used)| match listed {
        Some(_) => Notice::new(format!("it states {own} Hz; the manifest's {used} Hz was used")),
        None => Notice::new(format!("it states {own} Hz, but was taken to be sampled at {used} Hz, as given"))
            .with(Setting::Resample.hint_of(used, format!("if {own} Hz is right"))),
    };
    Ok((rate, firm.zip(rate).filter(|&(own, used)| !same_rate(own, used)).map(notice)))
}

/// The clock of a channel whose rate is settled. It is NaN where that is unknown.
pub(super) fn clock(file: &SignalFile, channel: &Channel, rate: Option<f64>, options: &Options) -> Clock {
    match (file.timing_of(channel).filter(|_| !options.ignore_time), rate) {
        (Some(timing), Some(rate)) => timing.clock.overruled(rate),
        _ => Clock::even(rate.unwrap_or(f64::NAN)),
    }
}

/// Whether a channel's `rate` was measured from its timestamps, and not stated.
pub(super) fn is_timed(file: &SignalFile, channel: &Channel, rate: f64, options: &Options) -> bool {
    !options.ignore_time && file.timing_of(channel).is_some_and(|timing| timing.clock.rate() == rate)
}

/// The rate to which a recording at `rate` is converted, if the options or its timestamps allow that.
pub(super) fn conversion(rate: f64, is_timed: bool, options: &Options) -> Result<Option<f64>, Cause> {
    let is_allowed = |to: f64| options.resamples() || (is_timed && is_near(rate, to));
    let Some(to) = options.common_rate().filter(|&to| is_allowed(to) && !same_rate(rate, to)) else {
        return Ok(None);
    };
    let (least, most) = (rate / MOST_DECIMATION, rate * MOST_INTERPOLATION);
    if (least..=most).contains(&to) { Ok(Some(to)) } else { Err(Cause::FarRate { from: rate, to, least, most }) }
}

/// Drops a file's notices that its rate is in doubt, once a rate has been given.
pub(super) fn drop_doubt(file: &mut SignalFile) {
    file.notices.retain(|notice| notice.hints.iter().all(|hint| hint.setting != Setting::SampleRate));
}

/// Applies the options' `sample_rate` and `resample` to the channels of a single file, as a data set would.
pub fn apply_rates(path: &Path, file: &mut SignalFile, options: &Options) -> Result<()> {
    let apply = |file: &mut SignalFile, index: usize| -> Result<(), Cause> {
        let (rate, overruled) = settle(file, &file.channels[index], None, options)?;
        file.notices.extend(overruled.filter(|notice| !file.notices.contains(notice)));
        let channel = &mut file.channels[index];
        channel.rate_from.take_if(|_| channel.sample_rate != rate);
        channel.sample_rate = rate;
        if options.resample.is_some() {
            let from = rate.ok_or(Cause::NoRate)?;
            if let Some(to) = conversion(from, false, options)? {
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
