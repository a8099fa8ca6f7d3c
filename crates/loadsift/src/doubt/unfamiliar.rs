//! The tests for unfamiliar windows. They have features of their own, since a recipe's may be blind to a level.

use loadsift_learn::CloudSettings;
use loadsift_runtime::Windowing;
use loadsift_runtime::doubt::Doubt;
use loadsift_signal::features::{Family, LogLevels};

use super::novelty::fit_novelty;
use crate::detector::{self, Readings, quantile};
use crate::error::Result;
use crate::extraction::Window;
use crate::recipe::{DistanceSettings, Length};
use crate::split::WindowLabels;
use crate::trainer::Trainer;

/// The share of held-out windows that set the limit, and the room left beyond them.
const ORDINARY: f64 = 0.95;
const MARGIN: f64 = 1.25;
/// No level is expected to repeat more closely than this share of the amplitude.
const TOLERANCE: f64 = 0.1;

/// The tests of levels and of spectra, and the fingerprint of each recording, which come from one pass over them.
pub(crate) fn fit_unfamiliar(
    trainer: &Trainer,
    windows: &[Window],
    labels: &WindowLabels,
    windowing: Windowing,
) -> Result<(Doubt, Vec<u64>)> {
    let distance = DistanceSettings {
        features: vec![Family::LogLevels(LogLevels {})],
        length: Length::Recording,
        weight: 1.0,
        tolerance: TOLERANCE,
        cloud: CloudSettings { states: 16, axes: 16, shrinkage: 0.05 },
    };
    let Readings { extractors, tables, seen, band_levels, .. } =
        detector::read(trainer, &[distance], windows, windowing)?;
    let novelty = fit_novelty(&band_levels, labels, trainer.options.seed)?;

    let fitted = detector::fit(&tables, labels, &(0..windows.len()).collect::<Vec<_>>(), trainer.options.seed)?;
    // With nothing to hold out, the margin doubles.
    let ordinary = if fitted.held_out.is_empty() { 2.0 } else { quantile(fitted.scores(), ORDINARY).max(1.0) };
    Ok((Doubt { novelty: Some(novelty), ..Doubt::of(fitted.detector(extractors, MARGIN * ordinary)) }, seen))
}
