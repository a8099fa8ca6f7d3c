//! The names of features, in the user's terms.

use super::Layout;

/// What one feature is.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Such as `torque: rms` or `ch2: spectrum 120.5 Hz`. No two columns of an extractor share a name.
    pub name: String,
    /// The index of its channel, if it has just one.
    pub channel: Option<usize>,
    /// The band of the signal that it measures, if it has one.
    pub band_hz: Option<(f64, f64)>,
    /// Whether it is a mode's share of the energy.
    pub is_mode_energy: bool,
    /// What a change in it means.
    pub quantity: Quantity,
}

/// The features whose changes can be told in the signal's own terms.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Quantity {
    /// The mean, in the channel's unit.
    Mean,
    /// The natural logarithm of a power: that of a band, or the variance.
    LogPower,
    /// The same of the squared range.
    LogPeakPower,
    /// Anything else.
    Other,
}

impl Column {
    pub(super) fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), channel: None, band_hz: None, is_mode_energy: false, quantity: Quantity::Other }
    }

    /// A column such as `band energy 0-62.5 Hz`.
    pub(super) fn of_band(quantity: &str, band_hz: (f64, f64)) -> Self {
        let name = format!("{quantity} {}-{} Hz", rounded(band_hz.0), rounded(band_hz.1));
        Self { band_hz: Some(band_hz), ..Self::named(name) }
    }

    /// Puts the channels' names in front.
    pub(super) fn in_channels(self, layout: &Layout, channels: &[usize]) -> Self {
        let names: Vec<&str> = channels.iter().map(|&channel| layout.channels[channel].as_str()).collect();
        let channel = (channels.len() == 1).then(|| channels[0]);
        Self { name: format!("{}: {}", names.join(" & "), self.name), channel, ..self }
    }
}

/// A family's columns. They are named on demand, since most callers need only their count.
pub(super) struct Columns<'a> {
    pub count: usize,
    pub column: Box<dyn Fn(usize) -> Column + 'a>,
}

impl<'a> Columns<'a> {
    /// The same `count` columns for each channel in turn.
    pub fn per_channel(layout: &'a Layout, count: usize, column: impl Fn(usize) -> Column + 'a) -> Self {
        Self {
            count: layout.channels.len() * count,
            column: Box::new(move |index| column(index % count).in_channels(layout, &[index / count])),
        }
    }

    pub fn named(layout: &'a Layout, names: Vec<impl AsRef<str> + 'a>) -> Self {
        Self::per_channel(layout, names.len(), move |index| Column::named(names[index].as_ref()))
    }
}

/// To six significant digits.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}
