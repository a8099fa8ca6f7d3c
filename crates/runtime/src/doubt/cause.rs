//! What moved in a window that raised an alarm.

use std::fmt;

use loadsift_conventions::names::rounded;
use loadsift_signal::features::{Column, Quantity};
use serde::Serialize;

use crate::gate::Gate;

const DECIBELS_PER_LOG_POWER: f64 = 10.0 / std::f64::consts::LN_10;

/// One level or band of one channel, against the healthy state that is most like the window.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    /// The channel's name.
    pub channel: String,
    /// `level` for its mean, `amplitude` for its variance, `peaks` for its range, or `band`.
    pub feature: &'static str,
    /// The edges of a band.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub band_hz: Option<[f64; 2]>,
    /// How far it rose.
    pub change: f64,
    /// `dB`, or for a level the channel's unit, if it has one.
    pub unit: Option<String>,
}

impl Cause {
    pub(super) fn can_name(column: &Column) -> bool {
        column.channel.is_some() && column.quantity != Quantity::Other
    }

    /// Of a column that is `offset` above its usual value.
    pub(super) fn of(column: &Column, offset: f64, gate: &Gate) -> Option<Self> {
        let in_decibels = (DECIBELS_PER_LOG_POWER * offset, Some("dB".to_owned()));
        let (feature, (change, unit)) = match column.quantity {
            Quantity::Mean => ("level", (offset, gate.units.get(column.channel?)?.clone())),
            Quantity::LogPower if column.band_hz.is_some() => ("band", in_decibels),
            Quantity::LogPower => ("amplitude", in_decibels),
            Quantity::LogPeakPower => ("peaks", in_decibels),
            Quantity::Other => return None,
        };
        let channel = gate.channels.get(column.channel?)?.clone();
        Some(Self { channel, feature, band_hz: column.band_hz.map(Into::into), change, unit })
    }
}

/// `x: 250 to 320 Hz +12.3 dB`, or `temperature: level -4.5 °C`.
impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let band = self.band_hz.map(|[from, to]| format!("{} to {} Hz", rounded(from), rounded(to)));
        let (what, sign) = (band.as_deref().unwrap_or(self.feature), if self.change < 0.0 { '-' } else { '+' });
        write!(out, "{}: {what} {sign}{}", self.channel, rounded(self.change.abs()))?;
        self.unit.as_ref().map_or(Ok(()), |unit| write!(out, " {unit}"))
    }
}
