//! A recipe's features as a named table, for use elsewhere.

use loadsift_learn::Matrix;
use loadsift_runtime::features::pool_pieces;

use crate::error::Result;
use crate::experiment::plan_features;
use crate::extraction::{FeatureSpec, Sampler, Window};
use crate::recipe::Recipe;
use crate::trainer::Trainer;

/// One row of features for each window.
#[derive(Clone, Debug)]
pub struct FeatureTable {
    /// The name of each column.
    pub columns: Vec<String>,
    /// Where each row comes from.
    pub windows: Vec<Window>,
    /// The features.
    pub values: Matrix,
}

impl Trainer<'_> {
    /// The features that `recipe` would train on. The data set needs no target.
    ///
    /// A recipe with several sets of features gives them side by side, each numbered, and averaged over its pieces.
    pub fn features(&self, recipe: &Recipe) -> Result<FeatureTable> {
        let (windows, specs, mut notices) = plan_features(self, recipe)?;
        if specs.iter().any(FeatureSpec::is_fitted) {
            notices.push("some features were fitted on these recordings, without their targets".into());
        }
        notices.iter().for_each(|notice| self.observer.notice(notice));
        self.observer.begin("Extracting features", windows.len());
        let samplers = specs.iter().map(|spec| spec.sampler(self.dataset, &windows, self.options.seed));
        let samplers = samplers.map(|sampler| Ok(Sampler::complete(sampler?.extractor))).collect::<Result<_>>()?;
        let sets = self.extraction().counted().sets(&windows, samplers)?;
        let tables: Vec<Matrix> = sets.iter().map(|set| pool_pieces(&set.values, set.rows_per_window())).collect();

        let mut columns = Vec::new();
        for (number, set) in (1..).zip(&sets) {
            let name = |name: String| if sets.len() == 1 { name } else { format!("{name} (set {number})") };
            columns.extend(
                set.sampler.extractor.columns(self.dataset.channels.len()).into_iter().map(|column| name(column.name)),
            );
        }
        let mut values = Matrix::zeros(windows.len(), columns.len());
        for row in 0..windows.len() {
            let features = tables.iter().flat_map(|table| table.row(row));
            values.row_mut(row).iter_mut().zip(features).for_each(|(cell, feature)| *cell = *feature);
        }
        Ok(FeatureTable { columns, windows, values })
    }
}
