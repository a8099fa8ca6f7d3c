//! Axes: what they span, and where their ticks go.
//!
//! The ticks are chosen here because those of `plotters` fail on spans below 1e-16, which spectral densities reach.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::text::{fit, width};

/// The most decades that a logarithmic axis spans.
const DECADES: f64 = 10.0;
/// Values are drawn within this of zero, so that their differences stay finite.
const LARGEST: f64 = 1e300;

#[derive(Clone, Debug)]
pub struct Axis {
    pub label: String,
    kind: Kind,
    span: Option<(f64, f64)>,
    included: Vec<f64>,
    shows_values: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Linear,
    Percent,
    Logarithmic,
    Bare,
    /// Name `i` is at `i`, counted from the left or from the top.
    Names(Vec<String>),
}

/// An axis fitted to its data and its room.
#[derive(Clone)]
pub(super) struct Scale {
    /// The coordinates at its start and its end: values, or their logarithms.
    ends: (f64, f64),
    logarithmic: bool,
    pub ticks: Vec<(f64, String)>,
    pub has_grid: bool,
}

/// Where an axis is drawn.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub length: f64,
    pub upright: bool,
    /// The widest that a name may be.
    pub name_width: f64,
}

impl Axis {
    fn new(label: &str, kind: Kind) -> Self {
        Self { label: label.to_owned(), kind, span: None, included: Vec::new(), shows_values: true }
    }

    pub fn linear(label: &str) -> Self {
        Self::new(label, Kind::Linear)
    }

    /// For shares from 0 to 1.
    pub fn percent(label: &str) -> Self {
        Self::new(label, Kind::Percent)
    }

    pub fn logarithmic(label: &str) -> Self {
        Self::new(label, Kind::Logarithmic)
    }

    /// For values that mean nothing in themselves.
    pub fn bare(label: &str) -> Self {
        Self::new(label, Kind::Bare)
    }

    pub fn names(label: &str, names: impl IntoIterator<Item: ToString>) -> Self {
        Self::new(label, Kind::Names(names.into_iter().map(|name| name.to_string()).collect()))
    }

    /// Fixes both ends.
    pub fn spanning(self, low: f64, high: f64) -> Self {
        Self { span: Some((low, high)), ..self }
    }

    /// Makes room for `values` too, as to share a range with other panels.
    pub fn including(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.included.extend(values);
        self
    }

    /// Leaves the label and the values to the last panel of a stack.
    pub fn labelled_if(self, is_last: bool) -> Self {
        if is_last { self } else { Self { label: String::new(), shows_values: false, ..self } }
    }

    pub(super) fn name_count(&self) -> usize {
        if let Kind::Names(names) = &self.kind { names.len().max(1) } else { 1 }
    }

    pub(super) fn shows_values(&self) -> bool {
        self.shows_values && self.kind != Kind::Bare
    }

    pub(super) fn scale(&self, values: impl Iterator<Item = f64>, room: Room) -> Scale {
        let logarithmic = self.kind == Kind::Logarithmic;
        let (ends, mut ticks) = match &self.kind {
            Kind::Names(names) => name_ticks(names, room),
            kind => {
                let (low, high) = self.ends(values);
                let wanted = (room.length / if room.upright { 32.0 } else { 70.0 }).clamp(2.5, 8.0);
                let ticks = match kind {
                    Kind::Logarithmic => decade_ticks(low, high, wanted),
                    Kind::Percent => round_ticks(100.0 * low, 100.0 * high, wanted)
                        .into_iter()
                        .map(|(value, text)| (value / 100.0, text + "%"))
                        .collect(),
                    Kind::Bare => Vec::new(),
                    _ => round_ticks(low, high, wanted),
                };
                ((low, high), ticks)
            }
        };
        if !self.shows_values {
            ticks.iter_mut().for_each(|(_, text)| text.clear());
        }
        Scale { ends, logarithmic, ticks, has_grid: !matches!(self.kind, Kind::Names(_)) }
    }

    /// Two distinct, finite coordinates that hold the data.
    fn ends(&self, values: impl Iterator<Item = f64>) -> (f64, f64) {
        let logarithmic = self.kind == Kind::Logarithmic;
        let values: Vec<f64> = match self.span {
            Some((low, high)) => vec![low, high],
            None => values.chain(self.included.iter().copied()).collect(),
        };
        let coordinates = values.into_iter().map(|value| if logarithmic { value.log10() } else { value });
        let (low, high) = extent(coordinates).unwrap_or_default();
        let (low, high) = (low.clamp(-LARGEST, LARGEST), high.clamp(-LARGEST, LARGEST));
        if logarithmic {
            let low = low.max(high - DECADES);
            let margin = ((1.0 - (high - low)) / 2.0).max(0.03 * (high - low));
            return (low - margin, high + margin);
        }
        if high - low <= (1e-12 * high.abs()).max(1.0 / LARGEST) {
            return if high.abs() < 1.0 / LARGEST {
                (0.0, 1.0)
            } else {
                (low - 0.1 * low.abs(), high + 0.1 * high.abs())
            };
        }
        let margin = if self.span.is_some() { 0.0 } else { 0.05 * (high - low) };
        (if low == 0.0 { low } else { low - margin }, high + margin)
    }
}

/// The least and the greatest of the finite `values`.
pub fn extent(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.filter(|value| value.is_finite()).map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// About `wanted` multiples of 1, 2 or 5 times a power of ten, with the digits that tell them apart.
fn round_ticks(low: f64, high: f64, wanted: f64) -> Vec<(f64, String)> {
    let rough = (high - low) / wanted;
    let power = 10f64.powf(rough.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|factor| 1.25 * factor * power >= rough).unwrap_or(10.0);
    let exponent = |value: f64| (value.abs().log10() + 1e-9).floor();
    let is_plain = (-4.0..6.0).contains(&exponent(low.abs().max(high.abs())));
    let tick = |multiple: i64| {
        let value = multiple as f64 * step;
        let text = match multiple {
            0 => "0".to_owned(),
            _ if is_plain => format!("{value:.*}", -exponent(step) as usize),
            _ => format!("{value:.*e}", (exponent(value) - exponent(step)) as usize),
        };
        (value, text)
    };
    let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
    // One tick gives no scale.
    if first >= last { round_ticks(low, high, 1.5 * wanted) } else { (first..=last).map(tick).collect() }
}

fn decade_ticks(low: f64, high: f64, wanted: f64) -> Vec<(f64, String)> {
    let step = ((high - low) / wanted).ceil().max(1.0) as i32;
    let decades = (low.ceil() as i32..=high.floor() as i32).filter(|decade| decade % step == 0);
    let is_plain = low > -4.0 && high < 5.0;
    let text = |decade: i32| {
        if is_plain || decade == 0 {
            format!("{:.*}", (-decade).max(0) as usize, 10f64.powi(decade))
        } else {
            format!("1e{decade}")
        }
    };
    decades.map(|decade| (10f64.powi(decade), text(decade))).collect()
}

/// Every name, or every few where they would run together.
fn name_ticks(names: &[String], room: Room) -> ((f64, f64), Vec<(f64, String)>) {
    let names: Vec<String> = names.iter().map(|name| fit(name, room.name_width)).collect();
    let needed = if room.upright { 14.0 } else { names.iter().map(|name| width(name)).fold(0.0, f64::max) + 8.0 };
    let step = (needed * names.len() as f64 / room.length).ceil().max(1.0) as usize;
    let last = names.len().max(1) as f64 - 0.5;
    let ticks = names.into_iter().enumerate().step_by(step).map(|(at, name)| (at as f64, name)).collect();
    (if room.upright { (last, -0.5) } else { (-0.5, last) }, ticks)
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    /// Values beyond the ends lie on them.
    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let coordinate = if self.logarithmic { value.max(0.0).log10() } else { *value };
        let share = ((coordinate - self.ends.0) / (self.ends.1 - self.ends.0)).clamp(0.0, 1.0);
        start + (share * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().map(|(value, _)| *value);
        if hint.weight().allow_light_points() { Vec::new() } else { ticks.collect() }
    }

    fn range(&self) -> Range<f64> {
        let value = |coordinate: f64| if self.logarithmic { 10f64.powf(coordinate) } else { coordinate };
        value(self.ends.0)..value(self.ends.1)
    }

    fn axis_pixel_range(&self, (start, end): (i32, i32)) -> Range<i32> {
        start.min(end)..start.max(end)
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|(tick, _)| tick == value).map(|(_, text)| text.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, values: &[f64]) -> Vec<String> {
        let scale = axis.scale(values.iter().copied(), Room { length: 280.0, upright: false, name_width: 100.0 });
        scale.ticks.into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn ticks_are_round_at_any_scale() {
        assert_eq!(labels(&Axis::linear(""), &[0.0, 0.6]), ["0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(&Axis::linear(""), &[-2e-20, 2e-20]), ["-2e-20", "-1e-20", "0", "1e-20", "2e-20"]);
        assert_eq!(
            labels(&Axis::linear(""), &[100.001, 100.003]),
            ["100.0010", "100.0015", "100.0020", "100.0025", "100.0030"]
        );
        assert_eq!(labels(&Axis::percent("").spanning(0.0, 1.0), &[]), ["0%", "20%", "40%", "60%", "80%", "100%"]);
        assert_eq!(labels(&Axis::logarithmic(""), &[0.0, 0.01, 10.0]), ["0.01", "0.1", "1", "10"]);
    }

    #[test]
    fn any_values_give_a_few_distinct_ticks() {
        let odd = [0.0, -0.0, 5e-324, 1e-305, 1.0, 1.0 + f64::EPSILON, -7.0, 1e17, f64::MAX, f64::MIN, f64::NAN];
        for (a, b) in odd.iter().flat_map(|a| odd.iter().map(move |b| (*a, *b))) {
            for axis in [Axis::linear(""), Axis::logarithmic(""), Axis::linear("").spanning(a, b)] {
                let found = labels(&axis, &[a, b]);
                assert!((1..=8).contains(&found.len()), "{a} to {b} gave {found:?}");
                assert!(found.windows(2).all(|pair| pair[0] != pair[1]), "{a} to {b} gave {found:?}");
            }
        }
    }
}
