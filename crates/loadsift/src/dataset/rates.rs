//! Settles the sample rate of each recording, and of the data set.
//!
//! A manifest overrules a file, with a notice. `--sample-rate` only fills in: if it overruled, a model could be given
//! recordings of another rate without a word.

use super::listing::Entry;
use super::survey::Seen;
use super::{Error, Options, Result, same_rate};

/// The rate of each recording, where that is known.
pub(super) fn of_each(
    seen: &[Seen],
    entries: &[Entry],
    options: &Options,
    notices: &mut Vec<String>,
) -> Result<Vec<Option<f64>>> {
    let mut overruled = None;
    let mut settle = |seen: &Seen| {
        let entry = &entries[seen.entry];
        let firm = seen.own_rate.filter(|(_, doubtful)| !doubtful).map(|(rate, _)| rate);
        if let (Some(listed), Some(own)) = (entry.sample_rate, firm)
            && !same_rate(listed, own)
        {
            overruled
                .get_or_insert_with(|| format!("{} states {own} Hz; the manifest's {listed} Hz was used", entry.file));
        }
        match (entry.sample_rate.or(firm), options.sample_rate) {
            (Some(stated), Some(given)) if !same_rate(stated, given) && options.resample.is_none() => {
                let cause = format!(
                    "it is sampled at {stated} Hz, but --sample-rate says {given}; to convert it, give --resample {given}"
                );
                Err(entry.blame(Error::unfit(&entry.file, cause)))
            }
            (Some(stated), Some(given)) if !same_rate(stated, given) => Ok(Some(stated)),
            (stated, given) => Ok(given.or(stated).or(seen.own_rate.map(|(rate, _)| rate))),
        }
    };
    let rates = seen.iter().map(&mut settle).collect();
    notices.extend(overruled);
    rates
}

/// The one rate of the data set, or why there is none.
pub(super) fn common(seen: &[Seen], rates: &[Option<f64>], options: &Options) -> Result<f64> {
    let name = |index: usize| &seen[index].recording.file;
    let unknown = |index| {
        Error::unfit(name(index), "it states no sample rate; give --sample-rate, or `sample_rate` in a manifest")
    };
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

/// Refuses a rate that is not a positive number.
pub(super) fn check(name: &str, rate: Option<f64>) -> Result<()> {
    match rate.filter(|rate| !(rate.is_finite() && *rate > 0.0)) {
        Some(rate) => Err(Error::unfit(name, format!("expected a rate above 0 Hz, got {rate}"))),
        None => Ok(()),
    }
}
