//! A recipe's features as a named table, for use elsewhere.

use loadsift_learn::Matrix;

use super::Trainer;
use super::plan::{Plan, Source};
use crate::Result;
use crate::reader::pool_pieces;
use crate::recipe::Recipe;
use crate::window::Window;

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
        let Plan { windowing, windows, sources, mut notices, .. } = Plan::new(self.dataset, recipe, &self.options, 1)?;
        notices.extend(windowing.caveat_on_short(self.dataset));
        if sources.iter().any(Source::is_fitted) {
            notices.push("some features were fitted on these recordings, without their targets".to_owned());
        }
        notices.iter().for_each(|notice| self.observer.notice(notice));
        self.observer.begin("Extracting features", windows.len());
        let readers = sources.iter().map(|source| source.reader(self.dataset, &windows, self.options.seed));
        let readers = readers.collect::<Result<Vec<_>>>()?;
        let tables = self.read_tables(&windows, &readers, self.observer)?;
        let tables: Vec<Matrix> = tables
            .into_iter()
            .zip(&readers)
            .map(|(table, reader)| pool_pieces(&table, reader.rows_per_window()))
            .collect();

        let mut columns = Vec::new();
        for (set, reader) in readers.iter().enumerate() {
            let name = |name: String| if readers.len() == 1 { name } else { format!("{name} (set {})", set + 1) };
            columns.extend(reader.extractor.columns().into_iter().map(|column| name(column.name)));
        }
        let mut values = Matrix::zeros(windows.len(), columns.len());
        for row in 0..windows.len() {
            let features = tables.iter().flat_map(|table| table.row(row));
            values.row_mut(row).iter_mut().zip(features).for_each(|(cell, feature)| *cell = *feature);
        }
        Ok(FeatureTable { columns, windows, values })
    }
}
