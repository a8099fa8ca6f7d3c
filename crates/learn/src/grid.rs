//! The values that a search tries for one setting.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result};

const MOST_VALUES: usize = 10_000;

/// One value of a setting, or several to search.
///
/// It is written as a number, a list, `{from, to, step}` or `{from, to, points, spacing}`.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    values: Vec<f64>,
    /// Kept so that a range is written back as a range.
    range: Option<Range>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: f64,
    to: f64,
    step: Option<f64>,
    points: Option<usize>,
    spacing: Option<Spacing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Spacing {
    Linear,
    Log,
}

impl Grid {
    /// The given values, in rising order and without repeats.
    pub fn list(values: impl IntoIterator<Item = f64>) -> Result<Self> {
        let mut values: Vec<f64> = values.into_iter().collect();
        check_size(values.len() as f64)?;
        values.sort_by(f64::total_cmp);
        values.dedup();
        Ok(Self { values, range: None })
    }

    /// `from`, `from + step` and so on, up to `to`.
    pub fn steps(from: f64, to: f64, step: f64) -> Result<Self> {
        Range { from, to, step: Some(step), points: None, spacing: None }.grid()
    }

    /// `points` values from `from` to `to`, each the same multiple of the one before.
    pub fn log(from: f64, to: f64, points: usize) -> Result<Self> {
        Range { from, to, step: None, points: Some(points), spacing: Some(Spacing::Log) }.grid()
    }

    /// The values, in rising order. There is at least one.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The only value, or the middle one of several.
    pub fn value(&self) -> f64 {
        self.values[self.values.len() / 2]
    }

    /// A default, whose ends are known to be in order.
    pub(crate) fn decades(from: f64, to: f64, points: usize) -> Self {
        Self::log(from, to, points).expect("a default grid is valid")
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// [`Self::value`], for a setting that counts things.
    pub(crate) fn count(&self) -> usize {
        self.value() as usize
    }

    pub(crate) fn counts(&self) -> impl Iterator<Item = usize> {
        self.values.iter().map(|&value| value as usize)
    }

    pub(crate) fn largest_count(&self) -> usize {
        self.values[self.values.len() - 1] as usize
    }
}

impl From<f64> for Grid {
    fn from(value: f64) -> Self {
        Self { values: vec![value], range: None }
    }
}

fn check_size(count: f64) -> Result<()> {
    if (1.0..=MOST_VALUES as f64).contains(&count) {
        return Ok(());
    }
    Err(Error::TooLarge(format!("the grid has {count} values, but must have 1 to {MOST_VALUES}")))
}

impl Range {
    fn grid(self) -> Result<Grid> {
        let Self { from, to, .. } = self;
        if !(from.is_finite() && to.is_finite() && from <= to) {
            return Err(Error::setting("to", to, format!("finite, and no less than a finite `from` ({from})")));
        }
        let values: Vec<f64> = match (self.step, self.points, self.spacing) {
            (Some(step), None, None) => {
                if !(step > 0.0 && step.is_finite()) {
                    return Err(Error::setting("step", step, "a number above 0"));
                }
                let count = ((to - from) / step + 1e-9).floor() + 1.0;
                check_size(count)?;
                (0..count as usize).map(|index| from + step * index as f64).collect()
            }
            (None, Some(points), spacing) => {
                check_size(points as f64)?;
                let shares = (0..points).map(|index| index as f64 / (points - 1).max(1) as f64);
                match spacing {
                    Some(Spacing::Log) if from <= 0.0 => {
                        return Err(Error::setting("from", from, "above 0 where the spacing is \"log\""));
                    }
                    Some(Spacing::Log) => shares.map(|share| from.powf(1.0 - share) * to.powf(share)).collect(),
                    _ => shares.map(|share| from * (1.0 - share) + to * share).collect(),
                }
            }
            _ => return Err(Error::Data("a range needs either `step`, or `points` with an optional `spacing`".into())),
        };
        Ok(Grid { range: Some(self), ..Grid::list(values.into_iter().map(without_rounding_noise))? })
    }
}

/// Turns 0.30000000000000004 into 0.3, and 7.999999999999999 into a valid count.
fn without_rounding_noise(value: f64) -> f64 {
    format!("{value:.13e}").parse().unwrap_or(value)
}

/// Writes a whole number without its `.0`.
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let whole = self.0 as i32;
        if f64::from(whole) == self.0 { serializer.serialize_i32(whole) } else { serializer.serialize_f64(self.0) }
    }
}

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let Some(range) = self.range else {
            return match self.values[..] {
                [value] => Number(value).serialize(serializer),
                _ => serializer.collect_seq(self.values.iter().copied().map(Number)),
            };
        };
        let mut map = serializer.serialize_map(Some(3 + usize::from(range.spacing.is_some())))?;
        map.serialize_entry("from", &Number(range.from))?;
        map.serialize_entry("to", &Number(range.to))?;
        range.step.map(|step| map.serialize_entry("step", &Number(step))).transpose()?;
        range.points.map(|points| map.serialize_entry("points", &points)).transpose()?;
        range.spacing.map(|spacing| map.serialize_entry("spacing", &spacing)).transpose()?;
        map.end()
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(GridVisitor)
    }
}

struct GridVisitor;

impl<'de> Visitor<'de> for GridVisitor {
    type Value = Grid;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number, a list of numbers, or a range such as { from = 1, to = 9, step = 2 }")
    }

    fn visit_f64<E>(self, value: f64) -> std::result::Result<Grid, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> std::result::Result<Grid, E> {
        Ok((value as f64).into())
    }

    fn visit_u64<E>(self, value: u64) -> std::result::Result<Grid, E> {
        Ok((value as f64).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> std::result::Result<Grid, A::Error> {
        Grid::list(Vec::deserialize(SeqAccessDeserializer::new(list))?).map_err(de::Error::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> std::result::Result<Grid, A::Error> {
        Range::deserialize(MapAccessDeserializer::new(map))?.grid().map_err(de::Error::custom)
    }
}
