//! Load bands: quadratics fitted to trials, and the ranges over which limits on them hold.

use serde::{Deserialize, Serialize};

use crate::numeric::vector::{add_scaled, centre, dot, extremes};
use crate::{Error, Matrix, Result};

/// The curve a·x² + b·x + c.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quadratic {
    /// The coefficient of x².
    pub a: f64,
    /// The coefficient of x.
    pub b: f64,
    /// The constant.
    pub c: f64,
}

/// A least-squares quadratic.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// The curve.
    pub curve: Quadratic,
    /// The share of the variance that it explains: 1 where there is none.
    pub r_squared: f64,
}

/// A closed range of x. An end may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// What a curve must keep to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// It may not exceed this.
    AtMost(f64),
    /// It may not fall below this.
    AtLeast(f64),
}

impl Limit {
    /// The sign that turns the limit into an upper one, and its value.
    fn parts(self) -> (f64, f64) {
        match self {
            Self::AtMost(value) => (1.0, value),
            Self::AtLeast(value) => (-1.0, value),
        }
    }
}

impl Quadratic {
    /// Fits `y` against `x`, which needs three different values.
    pub fn fit(x: &[f64], y: &[f64]) -> Result<Fit> {
        if x.len() != y.len() {
            return Err(Error::Data(format!("there are {} values of x, but {} of y", x.len(), y.len())));
        }
        Matrix::from_fn(x.len(), 2, |row, column| [x, y][column][row]).check_query(2)?;
        let (low, high) = extremes(x);
        if !x.iter().any(|&x| low < x && x < high) {
            let found = usize::from(low <= high) + usize::from(low < high);
            return Err(Error::Data(format!("a quadratic needs trials at 3 different values, but there are {found}")));
        }
        // The terms 1, u and u² − skew·u − spread of the centred u are orthogonal, so each is fitted alone.
        let (mut line, mut left) = (x.to_vec(), y.to_vec());
        let (origin, mean) = (centre(&mut line), centre(&mut left));
        let mut bend: Vec<f64> = line.iter().map(|u| u * u).collect();
        let spread = centre(&mut bend);
        let total = dot(&left, &left);
        let (skew, slope) = (remove(&mut bend, &line), remove(&mut left, &line));
        let a = remove(&mut left, &bend);
        let (b, c) = (slope - a * skew, mean - a * spread);
        let curve = Self { a, b: b - 2.0 * a * origin, c: c - (b - a * origin) * origin };
        if !(curve.a + curve.b + curve.c).is_finite() {
            return Err(Error::Data(format!("the trials, from {low:e} to {high:e}, are out of scale for a quadratic")));
        }
        let flat = y.iter().all(|&value| value == y[0]);
        Ok(Fit { curve, r_squared: if flat { 1.0 } else { 1.0 - dot(&left, &left) / total } })
    }

    /// The curve's value.
    pub fn at(&self, x: f64) -> f64 {
        (self.a * x + self.b) * x + self.c
    }

    /// The point (x, value) of a finite `span` that is furthest on the good side of `limit`.
    pub fn best_point(&self, limit: Limit, span: Span) -> (f64, f64) {
        let (sign, vertex) = (limit.parts().0, -self.b / (2.0 * self.a));
        let inside = (span.low..=span.high).contains(&vertex).then_some(vertex);
        let better = |best: f64, x: f64| if sign * self.at(x) < sign * self.at(best) { x } else { best };
        let best = inside.into_iter().chain([span.high]).fold(span.low, better);
        (best, self.at(best))
    }

    /// Where the curve keeps to `limit`: none, one or two spans, in rising order.
    pub fn spans_within(&self, limit: Limit) -> Vec<Span> {
        let (sign, value) = limit.parts();
        let (a, b, c) = (sign * self.a, sign * self.b, sign * (self.c - value));
        let span = |low, high| Span { low, high };
        let everywhere = |holds: bool| Vec::from_iter(holds.then_some(span(f64::NEG_INFINITY, f64::INFINITY)));
        let discriminant = b * b - 4.0 * a * c;
        if a == 0.0 && b == 0.0 {
            return everywhere(c <= 0.0);
        }
        if a == 0.0 {
            return vec![if b > 0.0 { span(f64::NEG_INFINITY, -c / b) } else { span(-c / b, f64::INFINITY) }];
        }
        if discriminant < 0.0 || (discriminant == 0.0 && a < 0.0) {
            return everywhere(a < 0.0);
        }
        // This form keeps the near root exact when the curve is almost a line.
        let q = -0.5 * (b + discriminant.sqrt().copysign(b));
        let (low, high) = ((q / a).min(c / q), (q / a).max(c / q));
        if a > 0.0 { vec![span(low, high)] } else { vec![span(f64::NEG_INFINITY, low), span(high, f64::INFINITY)] }
    }
}

/// Subtracts from `values` their least-squares multiple of `term`, and returns that multiple.
fn remove(values: &mut [f64], term: &[f64]) -> f64 {
    let multiple = dot(values, term) / dot(term, term);
    add_scaled(values, -multiple, term);
    multiple
}

/// The parts of `span` where every curve keeps to its limit, in rising order.
pub fn spans_within_all(limits: &[(Quadratic, Limit)], span: Span) -> Vec<Span> {
    limits.iter().fold(vec![span], |spans, (curve, limit)| {
        let allowed = curve.spans_within(*limit);
        let overlap = |a: &Span, b: &Span| Span { low: a.low.max(b.low), high: a.high.min(b.high) };
        let overlaps = spans.iter().flat_map(|a| allowed.iter().map(move |b| overlap(a, b)));
        overlaps.filter(|span| span.low <= span.high).collect()
    })
}
