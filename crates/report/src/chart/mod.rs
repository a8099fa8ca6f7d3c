//! Charts, described as data and drawn by `plotters`. Sizes are in CSS pixels.

mod axis;
mod draw;
mod png;
pub mod style;

use std::path::Path;

pub use axis::{Axis, extent};
use loadsift::formats::write_atomically;
use loadsift::insight::Trace;

use self::style::{Colour, Key};
use crate::{Error, Result};

/// Stands for an end of an axis, wherever that falls.
pub const EDGE: f64 = f64::INFINITY;

/// A picture of one or more panels, for a page or a file of its own.
#[derive(Clone, Debug)]
pub struct Plot {
    pub(crate) title: String,
    pub(crate) legend: Vec<Key>,
    pub(crate) width: f64,
    pub(crate) rows: Vec<Row>,
    /// What is not shown.
    pub(crate) footnote: Option<String>,
    pub(crate) simulated: bool,
}

/// Panels side by side, each with its share of the width.
#[derive(Clone, Debug)]
pub struct Row {
    /// The height of the area within the axes.
    pub height: f64,
    pub panels: Vec<(f64, Panel)>,
}

/// A pair of axes and what is drawn on them.
#[derive(Clone, Debug)]
pub struct Panel {
    pub title: String,
    /// Set small, after the title.
    pub note: String,
    pub x: Axis,
    pub y: Axis,
    pub marks: Vec<Mark>,
}

/// Something drawn at places on a panel's axes.
#[derive(Clone, Debug)]
pub enum Mark {
    /// Broken wherever a value is NaN.
    Line {
        points: Vec<(f64, f64)>,
        colour: Colour,
        width: f64,
    },
    Dashes {
        from: (f64, f64),
        to: (f64, f64),
    },
    Points {
        points: Vec<(f64, f64)>,
        key: Key,
    },
    Area {
        x: (f64, f64),
        y: (f64, f64),
        colour: Colour,
    },
    /// Text beside a place: to its right if there is room, and otherwise to its left.
    Label {
        at: (f64, f64),
        text: String,
    },
}

/// The kind of file that a plot is saved as.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Format {
    /// Vector graphics.
    Svg,
    /// Pixels, at three to a CSS pixel.
    Png,
}

impl Format {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "svg" => Ok(Self::Svg),
            Some(extension) if extension == "png" => Ok(Self::Png),
            _ => Err(Error::Format(path.to_owned())),
        }
    }
}

impl Plot {
    pub(crate) fn new(width: f64, rows: Vec<Row>) -> Self {
        Self { title: String::new(), legend: Vec::new(), width, rows, footnote: None, simulated: false }
    }

    pub(crate) fn of_panel(width: f64, height: f64, panel: Panel) -> Self {
        Self::new(width, vec![Row::of(height, panel)])
    }

    pub(crate) fn of_list(width: f64, panel: Panel) -> Self {
        Self::new(width, vec![Row::of_list(panel)])
    }

    /// Says so if there are more than `shown` of some things.
    pub(crate) fn showing(self, shown: usize, all: usize, things: &str) -> Self {
        Self { footnote: (all > shown).then(|| format!("showing {shown} of {all} {things}")), ..self }
    }

    /// Sets the line above the panels.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Says on the plot that its data is simulated, if it is.
    pub fn simulated(self, simulated: bool) -> Self {
        Self { simulated, ..self }
    }

    /// The plot as an SVG document.
    pub fn svg(&self) -> String {
        draw::svg(self)
    }

    /// The plot as a PNG file. Scripts that the built-in font lacks, such as Chinese, take a font of this machine.
    pub fn png(&self) -> Result<Vec<u8>> {
        png::render(&self.svg())
    }

    /// Writes the plot atomically, in the [`Format`] that `path` names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = match Format::of(path.as_ref())? {
            Format::Svg => self.svg().into_bytes(),
            Format::Png => self.png()?,
        };
        Ok(write_atomically(path, |out| out.write_all(&bytes))?)
    }
}

impl Row {
    pub fn of(height: f64, panel: Panel) -> Self {
        Self { height, panels: vec![(1.0, panel)] }
    }

    /// As tall as the names on the panel's upright axis need.
    pub fn of_list(panel: Panel) -> Self {
        Self::of((19.0 * panel.y.name_count() as f64).min(800.0), panel)
    }
}

impl Panel {
    pub fn new(x: Axis, y: Axis, marks: impl IntoIterator<Item = Mark>) -> Self {
        Self { title: String::new(), note: String::new(), x, y, marks: marks.into_iter().collect() }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// The key to [`style::heat`], whose colours run from `low` to `high`.
    pub fn colour_bar(label: &str, low: f64, high: f64) -> Self {
        const STEPS: u32 = 48;
        let at = |step: u32| low + (high - low) * f64::from(step) / f64::from(STEPS);
        let steps = (0..STEPS).map(|step| Mark::Area {
            x: (0.0, 1.0),
            y: (at(step), at(step + 1)),
            colour: style::heat(f64::from(step) / f64::from(STEPS - 1)),
        });
        Self::new(Axis::bare("").spanning(0.0, 1.0), Axis::linear(label).spanning(low, high), steps)
    }
}

impl Mark {
    /// A signal or a spectrum, in a thin line.
    pub fn trace(trace: &Trace, colour: Colour) -> Self {
        Self::Line { points: trace.points.clone(), colour, width: 0.9 }
    }

    /// A few values, joined and marked.
    pub fn series(points: Vec<(f64, f64)>, key: &Key) -> [Self; 2] {
        [
            Self::Line { points: points.clone(), colour: key.colour, width: 1.75 },
            Self::Points { points, key: key.clone() },
        ]
    }

    /// A dashed line across the panel at `y`.
    pub fn level(y: f64) -> Self {
        Self::Dashes { from: (-EDGE, y), to: (EDGE, y) }
    }

    /// A dashed line up the panel at `x`.
    pub fn upright(x: f64) -> Self {
        Self::Dashes { from: (x, -EDGE), to: (x, EDGE) }
    }

    fn places(&self) -> Vec<(f64, f64)> {
        match self {
            Self::Line { points, .. } | Self::Points { points, .. } => points.clone(),
            Self::Dashes { from, to } => vec![*from, *to],
            Self::Area { x, y, .. } => vec![(x.0, y.0), (x.1, y.1)],
            Self::Label { at, .. } => vec![*at],
        }
    }
}
