//! The detector of unfamiliar windows. It has features of its own, since a recipe's may be blind to a level.

use loadsift_learn::CloudSettings;
use loadsift_runtime::Windowing;
use loadsift_runtime::doubt::Detector;
use loadsift_signal::features::{BandEnergies, Family, LogLevels, Spacing};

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

/// The detector, and the fingerprint of each recording, which come from one pass over them.
pub(crate) fn fit_unfamiliar(
    trainer: &Trainer,
    windows: &[Window],
    labels: &WindowLabels,
    windowing: Windowing,
) -> Result<(Detector, Vec<u64>)> {
    let distance = |family: Family, shrinkage: f64| DistanceSettings {
        features: vec![family],
        length: Length::Recording,
        weight: 1.0,
        tolerance: TOLERANCE,
        cloud: CloudSettings { states: 16, axes: 16, shrinkage },
    };
    let bands = Family::BandEnergies(BandEnergies { bands: 24, spacing: Spacing::Log, relative: false });
    let bands = DistanceSettings { length: Length::Samples(1024), ..distance(bands, 0.1) };
    let distances = [distance(Family::LogLevels(LogLevels {}), 0.05), bands];
    let Readings { extractors, tables, seen, .. } = detector::read(trainer, &distances, windows, windowing)?;

    let fitted = detector::fit(&tables, labels, &(0..windows.len()).collect::<Vec<_>>(), trainer.options.seed)?;
    // With nothing to hold out, the margin doubles.
    let ordinary = if fitted.held_out.is_empty() { 2.0 } else { quantile(fitted.scores(), ORDINARY).max(1.0) };
    Ok((fitted.detector(extractors, MARGIN * ordinary), seen))
}
