//! Load classes from a table of trials: normal load is the range of one column over which every quality limit holds.
//!
//! Each limited column is fitted with a quadratic. Nothing is said outside the range that was tried.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use loadsift_conventions::names::{fold, quoted, rounded};
use loadsift_formats::{ReadOptions, Row, Table, parse_number, read_table_with};
use loadsift_learn::bands::{Limit, Quadratic, Span, spans_within_all};
use serde::Serialize;

use crate::error::{Error, Result};

/// The drum paper's rates, each with the masses that count against it and then the sound mass.
const RATES: [(&str, &[&str]); 2] = [("breakage", &["F1", "F2"]), ("loss", &["F3", "F4", "F5"])];

/// A limit on one column, such as `breakage<=3%` or `efficiency>=85`.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    column: String,
    at_most: bool,
    value: f64,
    in_percent: bool,
}

/// The load classes that some trials and limits give.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bands {
    /// The column that sets the load.
    pub by: String,
    /// Its least and greatest value in the trials.
    pub tried: [f64; 2],
    /// The widest of `ranges`. Low load lies below it and high load above.
    pub normal: Option<[f64; 2]>,
    /// Every range in which all limits hold.
    pub ranges: Vec<[f64; 2]>,
    /// One fit for each limit.
    pub curves: Vec<Curve>,
    /// What was assumed, and what limits the result.
    pub notices: Vec<String>,
}

/// One limited column, fitted as a·x² + b·x + c.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    /// The column.
    pub column: String,
    /// The limit, in the units of the column.
    pub limit: f64,
    /// Whether the limit is an upper one.
    pub at_most: bool,
    /// The fit.
    #[serde(flatten)]
    pub fit: Quadratic,
    /// The share of the trials' variance that the fit explains.
    pub r_squared: f64,
    /// The point of the fit that is furthest on the good side of the limit.
    pub best: [f64; 2],
    /// Where this limit alone holds.
    pub ranges: Vec<[f64; 2]>,
    /// The trials.
    pub points: Vec<[f64; 2]>,
}

/// Reads a table of trials, and finds where along the column `by` all `requirements` hold.
///
/// Where the table has no column `breakage` or `loss`, they come from the masses `F1` to `F5`, as shares of 1.
pub fn find(path: &Path, options: &ReadOptions, by: &str, requirements: &[Requirement]) -> Result<Bands> {
    if requirements.is_empty() {
        return Err(Error::NoLimits);
    }
    let mut trials = Trials { path, table: read_table_with(path, options)?, notices: Vec::new() };
    let by = trials.table.require(by)?;
    let loads = trials.numbers(by)?;
    let curves = requirements.iter().map(|requirement| trials.curve(by, &loads, requirement));
    let curves = curves.collect::<Result<Vec<_>>>()?;

    let tried = span_of(&loads);
    let shared =
        curves.iter().map(Curve::tried).fold(tried, |a, b| Span { low: a.low.max(b.low), high: a.high.min(b.high) });
    let ranges = ranges(&curves.iter().map(|curve| (curve.fit, curve.bound())).collect::<Vec<_>>(), shared);
    let normal = ranges.iter().copied().max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    let mut notices = trials.notices;
    if ranges.len() > 1 {
        notices.push(format!("the limits hold in separate ranges, {}; the widest is taken", in_words(&ranges)));
    }
    for (end, word) in [(shared.low, "lowest"), (shared.high, "highest")] {
        if normal.is_some_and(|normal| normal.contains(&end)) {
            notices.push(format!("the limits still hold at the {word} trial, {end}, so normal load may reach further"));
        }
    }
    notices.extend(curves.iter().filter_map(|curve| curve.breach_within(normal?)));
    Ok(Bands { by: trials.table.columns[by].clone(), tried: [tried.low, tried.high], normal, ranges, curves, notices })
}

impl Bands {
    /// The range of normal load, or an error that says which limits leave none.
    pub fn require_normal(&self) -> Result<[f64; 2]> {
        let fate = |curve: &Curve| match &curve.ranges[..] {
            [] => format!("{curve} never holds (at best {}, at {})", rounded(curve.best[1]), rounded(curve.best[0])),
            ranges => format!("{curve} holds from {}", in_words(ranges)),
        };
        self.normal.ok_or_else(|| Error::NoNormalLoad {
            by: self.by.clone(),
            tried: in_words(&[self.tried]),
            fates: self.curves.iter().map(fate).collect(),
        })
    }
}

impl Curve {
    fn bound(&self) -> Limit {
        if self.at_most { Limit::AtMost(self.limit) } else { Limit::AtLeast(self.limit) }
    }

    /// Names the trial that breaks the limit furthest, although the fit calls its load normal.
    fn breach_within(&self, [low, high]: [f64; 2]) -> Option<String> {
        let excess = |&&[_, value]: &&[f64; 2]| if self.at_most { value - self.limit } else { self.limit - value };
        let inside = self.points.iter().filter(|[load, _]| low < *load && *load < high);
        let [load, value] =
            inside.filter(|point| excess(point) > 0.0).max_by(|a, b| excess(a).total_cmp(&excess(b)))?;
        Some(format!("the trial at {load} is within normal load, but its {} breaks {self}", rounded(*value)))
    }

    fn tried(&self) -> Span {
        span_of(&self.points.iter().map(|[load, _]| *load).collect::<Vec<_>>())
    }
}

/// `breakage <= 0.03`.
impl fmt::Display for Curve {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.column, if self.at_most { "<=" } else { ">=" }, rounded(self.limit))
    }
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (column, rest) = text.split_at(text.rfind(['<', '>', '≤', '≥'])?);
            let mut letters = rest.chars();
            let at_most = matches!(letters.next()?, '<' | '≤');
            let value = letters.as_str().trim_start_matches('=').trim();
            let (number, in_percent) = without_percent(value);
            let value = parse_number(number, None).filter(|value| value.is_finite())?;
            let column = Some(column.trim().to_owned()).filter(|column| !column.is_empty())?;
            Some(Self { column, at_most, value, in_percent })
        };
        parse().ok_or_else(|| "expected COLUMN<=VALUE or COLUMN>=VALUE in quotes, such as 'breakage<=3%'".to_owned())
    }
}

struct Trials<'a> {
    path: &'a Path,
    table: Table,
    notices: Vec<String>,
}

/// A limited column: its name, its value in each trial that has one, and the limit in its units.
type Quality = (String, Vec<Option<f64>>, f64);

impl Trials<'_> {
    fn curve(&mut self, by: usize, loads: &[f64], requirement: &Requirement) -> Result<Curve> {
        let name = fold(&requirement.column);
        let rate = RATES.into_iter().find(|(rate, masses)| name == *rate && self.table.column(masses[0]).is_some());
        let (column, values, limit) = match rate.filter(|_| self.table.column(&name).is_none()) {
            Some((name, masses)) => self.rate_of_masses(name, masses, requirement)?,
            None => self.column(requirement)?,
        };
        let (x, y): (Vec<f64>, Vec<f64>) = loads.iter().zip(values).filter_map(|(&x, y)| Some((x, y?))).unzip();
        let found = Quadratic::fit(&x, &y).map_err(|cause| {
            let (path, by) = (self.path.display(), quoted(&self.table.columns[by]));
            Error::from(cause).within(format!("{path}: cannot fit {} against {by}", quoted(&column)))
        })?;
        let mut curve = Curve {
            column,
            limit,
            at_most: requirement.at_most,
            fit: found.curve,
            r_squared: found.r_squared,
            best: [0.0; 2],
            ranges: Vec::new(),
            points: x.into_iter().zip(y).map(Into::into).collect(),
        };
        curve.best = curve.fit.best_point(curve.bound(), curve.tried()).into();
        curve.ranges = ranges(&[(curve.fit, curve.bound())], curve.tried());
        Ok(curve)
    }

    fn column(&mut self, requirement: &Requirement) -> Result<Quality> {
        let column = self.table.require(&requirement.column)?;
        let (name, values) = (self.table.columns[column].clone(), self.numbers(column)?);
        let marked = name.contains('%') || self.table.rows.iter().any(|row| row.cells[column].ends_with('%'));
        let mut limit = requirement.value;
        if requirement.in_percent && !marked && values.iter().all(|value| value.abs() <= 1.0) {
            limit /= 100.0;
            let (name, given) = (quoted(&name), requirement.value);
            self.notices
                .push(format!("{name} never exceeds 1, so its limit of {given}% is taken as {}", rounded(limit)));
        }
        Ok((name, values.into_iter().map(Some).collect(), limit))
    }

    fn rate_of_masses(&mut self, name: &str, masses: &[&str], requirement: &Requirement) -> Result<Quality> {
        let columns = masses.iter().map(|mass| self.table.require(mass)).collect::<Result<Vec<_>, _>>()?;
        let mut rates = Vec::new();
        for row in &self.table.rows {
            let weighed =
                columns.iter().map(|&column| self.table.number(row, column)).collect::<Result<Vec<_>, _>>()?;
            if let Some((mass, value)) = masses.iter().zip(&weighed).find(|(_, value)| **value < 0.0) {
                return Err(self.table.error_at(row, format!("the mass `{mass}` is {value}, which is below 0")).into());
            }
            let (spoilt, total) = (weighed[..weighed.len() - 1].iter().sum::<f64>(), weighed.iter().sum::<f64>());
            if total == 0.0 {
                self.notices.push(format!("line {} weighed nothing, so it has no {name} rate", row.line));
            }
            rates.push((total > 0.0).then(|| spoilt / total));
        }
        // No share exceeds 1, so a limit of 1 or more can only mean per cent.
        let Requirement { value, in_percent, .. } = *requirement;
        let limit = if in_percent || value >= 1.0 { value / 100.0 } else { value };
        if !in_percent {
            self.notices.push(format!("the limit of {value} on {name} is taken as {}%", rounded(100.0 * limit)));
        }
        Ok((name.to_owned(), rates, limit))
    }

    /// The numbers of a column, in which a spreadsheet may have left per cent signs.
    fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        let marked = self.table.rows.first().is_some_and(|row| row.cells[column].ends_with('%'));
        let number = |row: &Row| {
            let (number, in_percent) = without_percent(&row.cells[column]);
            let mut row = row.clone();
            row.cells[column] = number.to_owned();
            let value = self.table.number(&row, column)?;
            if in_percent != marked {
                let name = quoted(&self.table.columns[column]);
                return Err(self.table.error_at(&row, format!("column {name} has cells both with and without `%`")));
            }
            Ok(value)
        };
        Ok(self.table.rows.iter().map(number).collect::<Result<_, _>>()?)
    }
}

fn without_percent(text: &str) -> (&str, bool) {
    text.strip_suffix('%').map_or((text, false), |number| (number.trim_end(), true))
}

fn span_of(loads: &[f64]) -> Span {
    let nothing = Span { low: f64::INFINITY, high: f64::NEG_INFINITY };
    loads.iter().fold(nothing, |span, &load| Span { low: span.low.min(load), high: span.high.max(load) })
}

fn ranges(limits: &[(Quadratic, Limit)], within: Span) -> Vec<[f64; 2]> {
    spans_within_all(limits, within).into_iter().map(|span| [span.low, span.high]).collect()
}

/// `0.658 to 1.725`, or several joined by `and`.
pub fn in_words(ranges: &[[f64; 2]]) -> String {
    let range = |&[low, high]: &[f64; 2]| format!("{} to {}", rounded(low), rounded(high));
    ranges.iter().map(range).collect::<Vec<_>>().join(" and ")
}
