//! The few hundred windows that a report's pictures are drawn from.

use loadsift_learn::Matrix;
use loadsift_runtime::features::pool_pieces;
use loadsift_signal::features::Column;

use super::kinds::Kinds;
use crate::error::Result;
use crate::experiment::Experiment;
use crate::extraction::FeatureSpec;
use crate::train::Training;

/// The most windows that features and maps are shown for.
const MOST_WINDOWS: usize = 400;

/// The windows that stand for the data set.
pub(super) struct Shown {
    pub windows: Vec<usize>,
    /// The kind of each.
    pub kinds: Vec<usize>,
    pub kind_count: usize,
    /// For numbers, the target of each.
    pub targets: Vec<f64>,
}

impl Shown {
    pub fn new(experiment: &Experiment, kinds: &Kinds) -> Self {
        let kind = |window: usize| kinds.of_recording[experiment.labels().recordings[window]];
        let known: Vec<usize> = (0..experiment.labels().len()).filter(|&window| kind(window).is_some()).collect();
        let windows: Vec<usize> =
            experiment.labels().take(&known).thin(MOST_WINDOWS).into_iter().map(|at| known[at]).collect();
        let targets = match experiment.labels().target.take(&windows) {
            loadsift_learn::Target::Numbers(numbers) => numbers,
            loadsift_learn::Target::Classes { .. } => Vec::new(),
        };
        let kind_count = kinds.names.len();
        Self { kinds: windows.iter().filter_map(|&window| kind(window)).collect(), kind_count, targets, windows }
    }

    /// A row for each window from each set of features that the model uses, heaviest first. Fitted features have no
    /// meaning that a person could read, so they are shown only where there are no others.
    pub fn tables(&self, experiment: &Experiment, training: &Training) -> Result<Vec<(Vec<Column>, Matrix)>> {
        let mut specs = Vec::new();
        for (spec, _) in &training.members {
            if !specs.contains(&spec) && !spec.is_fitted() {
                specs.push(spec);
            }
        }
        if specs.is_empty() {
            specs.push(&training.members[0].0);
        }
        let pooled = |spec: &FeatureSpec| {
            let set = experiment.features(spec, &self.windows)?;
            Ok((set.sampler.extractor.extractor.columns(), pool_pieces(&set.values, set.rows_per_window())))
        };
        specs.into_iter().map(pooled).collect()
    }
}
