//! The numbers behind a report's pictures, beyond what [`Training`] and [`Evaluation`](crate::Evaluation) hold.
//!
//! They describe the data and the model, and none of them is a score. Each is bounded in size and in cost, whatever
//! the data set: signals are thinned, and a few hundred windows of a few classes stand for the rest.

mod embedding;
mod features;
mod kinds;
mod samples;
mod sizes;
mod trace;

pub use embedding::{Embedding, Map};
pub use features::{Feature, Features, Spread};
pub use kinds::Kinds;
use loadsift_learn::Matrix;
pub use samples::{Denoising, Part, Sample, Samples, main_channel};
pub use sizes::{SizeCurve, SizePoint};
pub use trace::{HilbertSpectrum, Trace};

use crate::reader::{Reader, read_tables};
use crate::train::fit::Prepared;
use crate::{Recipe, Result, Silent, Trainer, Training};

/// The most windows that features and maps are shown for.
const MOST_WINDOWS: usize = 400;

/// What a report shows of the data that a model was trained on.
#[derive(Clone, Debug)]
pub struct Insight {
    /// A window of each kind.
    pub samples: Samples,
    /// How one of those windows was denoised, if the model denoises.
    pub denoising: Option<Denoising>,
    /// The features, by kind.
    pub features: Features,
    /// The windows in two dimensions.
    pub embedding: Embedding,
    /// Error against training size, if the model was scored and there is data enough.
    pub sizes: Option<SizeCurve>,
}

impl Trainer<'_> {
    /// Looks into `training`, which this trainer made from `recipe`. The features that it computed are used again.
    pub fn insight(&self, recipe: &Recipe, training: &Training) -> Result<Insight> {
        self.observer.begin("Preparing the report", 4);
        let done = || {
            self.observer.advance();
            self.observer.check()
        };
        let (plan, rows) = self.plan(recipe)?;
        let prepared = self.prepare(recipe, plan, rows)?;

        let samples = Samples::for_model(self.dataset, training.model.about())?;
        let denoiser = training.model.readers.iter().find_map(|reader| reader.extractor.denoiser());
        let denoising = denoiser.map(|denoiser| Denoising::new(self.dataset, &samples, denoiser)).transpose()?;
        done()?;

        let shown = Shown::new(&prepared, &samples.kinds);
        let tables = shown.tables(&prepared, training)?;
        let features = Features::new(&shown, &tables);
        done()?;
        let embedding = Embedding::new(&shown, &tables[0].1, self.options.seed)?;
        done()?;
        let sizes = if training.evaluation.is_some() { SizeCurve::new(&prepared, training)? } else { None };
        done()?;
        Ok(Insight { samples, denoising, features, embedding, sizes })
    }
}

/// The windows that stand for the data set.
struct Shown {
    windows: Vec<usize>,
    /// The kind of each.
    kinds: Vec<usize>,
    kind_count: usize,
    /// For numbers, the target of each.
    targets: Vec<f64>,
}

impl Shown {
    fn new(prepared: &Prepared, kinds: &Kinds) -> Self {
        let kind = |window: usize| kinds.of_recording[prepared.rows.recordings[window]];
        let known: Vec<usize> = (0..prepared.rows.len()).filter(|&window| kind(window).is_some()).collect();
        let windows: Vec<usize> =
            prepared.rows.take(&known).thin(MOST_WINDOWS).into_iter().map(|at| known[at]).collect();
        let targets = match prepared.rows.target.take(&windows) {
            loadsift_learn::Target::Numbers(numbers) => numbers,
            loadsift_learn::Target::Classes { .. } => Vec::new(),
        };
        let kind_count = kinds.names.len();
        Self { kinds: windows.iter().filter_map(|&window| kind(window)).collect(), kind_count, targets, windows }
    }

    /// A row for each window from each set of features that the model uses, heaviest first. Fitted features have no
    /// meaning that a person could read, so they are shown only where there are no others.
    fn tables(&self, prepared: &Prepared, training: &Training) -> Result<Vec<(Reader, Matrix)>> {
        let mut sources = Vec::new();
        for &(source, _) in &training.members {
            if !sources.contains(&source) && !prepared.plan.sources[source].is_fitted() {
                sources.push(source);
            }
        }
        if sources.is_empty() {
            sources.push(training.members[0].0);
        }
        let pooled = |source: usize| {
            let (reader, pieces) = features_of(prepared, source, &self.windows)?;
            let rows = crate::reader::pool_pieces(&pieces, reader.rows_per_window());
            Ok((reader, rows))
        };
        sources.into_iter().map(pooled).collect()
    }
}

/// A source's reader, and its row for each piece of `windows`, which are in rising order.
fn features_of(prepared: &Prepared, source: usize, windows: &[usize]) -> Result<(Reader, Matrix)> {
    if let Some(table) = &prepared.tables[source] {
        return Ok((table.reader.clone(), table.take(windows)));
    }
    let (trainer, all) = (prepared.trainer, &prepared.plan.windows);
    let reader = prepared.plan.sources[source].reader(trainer.dataset, all, trainer.options.seed)?;
    let wanted: Vec<_> = windows.iter().map(|&window| all[window].clone()).collect();
    let values = read_tables(trainer.dataset, &wanted, std::slice::from_ref(&reader), &Silent)?.remove(0);
    Ok((reader, values))
}
