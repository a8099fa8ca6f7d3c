//! The numbers behind a report's pictures, beyond what [`Training`] and [`Evaluation`](crate::Evaluation) hold.
//!
//! They describe the data and the model, and none of them is a score. Each is bounded in size and in cost, whatever
//! the data set: signals are thinned, and a few hundred windows of a few classes stand for the rest.

mod embedding;
mod features;
mod kinds;
mod samples;
mod shown;
mod sizes;
mod trace;

pub use embedding::{Embedding, Map};
pub use features::{Feature, Features, Spread};
pub use kinds::Kinds;
pub use samples::{Denoising, Part, Sample, Samples, main_channel};
pub use sizes::{SizeCurve, SizePoint};
pub use trace::{HilbertSpectrum, Trace};

use self::shown::Shown;
use crate::error::Result;
use crate::experiment::Experiment;
use crate::recipe::Recipe;
use crate::train::Training;
use crate::trainer::Trainer;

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
        let experiment = Experiment::plan(self, recipe)?.extract()?;

        let samples = Samples::for_model(self.dataset, training.model.about())?;
        let denoiser = training.model.extractors().iter().find_map(|one| one.extractor.denoiser());
        let denoising = denoiser.map(|denoiser| Denoising::new(self.dataset, &samples, denoiser)).transpose()?;
        done()?;

        let shown = Shown::new(&experiment, &samples.kinds);
        let tables = shown.tables(&experiment, training)?;
        let features = Features::new(&shown, &tables);
        done()?;
        let embedding = Embedding::new(&shown, &tables[0].1, self.options.seed)?;
        done()?;
        let sizes = if training.evaluation.is_some() { SizeCurve::new(&experiment, training)? } else { None };
        done()?;
        Ok(Insight { samples, denoising, features, embedding, sizes })
    }
}
