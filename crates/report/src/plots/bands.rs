//! Quality against load: the trials, their fits, the limits and the band that they leave.

use loadsift::bands::{Bands, Curve, in_words};

use crate::chart::style::{self, Key, Symbol};
use crate::chart::{Axis, EDGE, Mark, Panel, Plot, Row};

const WIDTH: f64 = 640.0;
const STEPS: u32 = 100;
const MOST_POINTS: usize = 2000;

impl Plot {
    /// A panel for each limit, with the range of normal load shaded.
    pub fn bands(bands: &Bands) -> Self {
        let trials = Key::new("trials", style::INK);
        let fit = Key { symbol: Symbol::Diamond, ..Key::new("fit, and its best point", style::BLUE) };
        let shade = style::tint(style::GREEN, 0.2);
        let normal = bands.normal.map(|normal| Key::area(&format!("normal load: {}", in_words(&[normal])), shade));
        let [low, high] = bands.tried;
        let row = |(index, curve): (usize, &Curve)| {
            let along = (0..=STEPS).map(|step| low + (high - low) * f64::from(step) / f64::from(STEPS));
            let points = curve.points.iter().step_by(curve.points.len().div_ceil(MOST_POINTS).max(1));
            let band = bands.normal.map(|[from, to]| Mark::Area { x: (from, to), y: (-EDGE, EDGE), colour: shade });
            let marks = band.into_iter().chain([
                Mark::level(curve.limit),
                Mark::Line { points: along.map(|x| (x, curve.fit.at(x))).collect(), colour: fit.colour, width: 1.75 },
                Mark::Points { points: points.map(|&point| point.into()).collect(), key: trials.clone() },
                Mark::Points { points: vec![curve.best.into()], key: fit.clone() },
            ]);
            let x = Axis::linear(&bands.by).labelled_if(index + 1 == bands.curves.len());
            let panel = Panel::new(x, Axis::linear(&curve.column), marks);
            Row::of(190.0, panel.titled(format!("{curve} (dashed)")).noting(format!("R² {:.3}", curve.r_squared)))
        };
        let rows = bands.curves.iter().enumerate().map(row).collect();
        Self { legend: [trials, fit].into_iter().chain(normal).collect(), ..Self::new(WIDTH, rows) }
    }
}
