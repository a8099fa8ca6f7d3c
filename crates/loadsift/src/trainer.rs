//! What every job on a data set shares: its options, its observer, and the features made so far.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use loadsift_data::{Dataset, Target};
use loadsift_runtime::{About, Answers, Explanation, MissCosts, Windowing};

use crate::error::{Error, Result};
use crate::extraction::{Executor, Extraction, FeatureSet, FeatureSpec, Window};
use crate::false_alarms::FalseAlarms;
use crate::miss_cost::{self, MissCost};
use crate::observer::Observer;
use crate::recipe::{Length, Recipe};
use crate::split::WindowLabels;

/// How to train, beyond what the recipe says.
#[derive(Clone, Debug)]
pub struct Options {
    /// Seeds every random choice. The same seed gives the same model.
    pub seed: u64,
    /// Whether to score the recipe on outer folds, which takes about five more fits.
    pub evaluate: bool,
    /// The longest window that the model may use.
    pub window: Option<Length>,
    /// What it costs to miss some classes. The model and its score both decide by these.
    pub miss_costs: Vec<MissCost>,
    /// For an alarm, the rate that its limit is set for. By default, 1% of windows.
    pub false_alarms: Option<FalseAlarms>,
    /// For an alarm on labelled recordings, the label of those to learn from. By default, `normal` or `healthy`.
    pub healthy: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, evaluate: true, window: None, miss_costs: Vec::new(), false_alarms: None, healthy: None }
    }
}

/// Trains recipes on one data set. Features that recipes share are computed once.
pub struct Trainer<'a> {
    pub(crate) dataset: &'a Dataset,
    pub(crate) options: Options,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) executor: Option<&'a dyn Executor>,
    made: Mutex<Vec<(Vec<Window>, FeatureSpec, FeatureSet)>>,
}

impl<'a> Trainer<'a> {
    /// A trainer that reports to `observer`.
    pub fn new(dataset: &'a Dataset, options: Options, observer: &'a dyn Observer) -> Self {
        Self { dataset, options, observer, executor: None, made: Mutex::default() }
    }

    /// Has `executor`, if there is one, read the recordings and extract their features. The model is the same.
    pub fn with_executor(self, executor: Option<&'a dyn Executor>) -> Self {
        Self { executor, ..self }
    }

    pub(crate) fn target(&self) -> Result<&'a Target> {
        self.dataset.target.as_ref().ok_or(Error::NoTarget)
    }

    pub(crate) fn miss_costs(&self) -> Result<MissCosts> {
        miss_cost::resolve(&self.options.miss_costs, &self.target()?.values.answers())
    }

    /// What any model of these windows says of itself, with no score or account yet.
    pub(crate) fn about(
        &self,
        recipe: &Recipe,
        target: String,
        answers: Answers,
        window: Windowing,
        labels: &WindowLabels,
    ) -> About {
        About {
            recipe: recipe.name.clone(),
            recipe_source: recipe.source.clone(),
            seed: self.options.seed,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            target,
            answers,
            miss_costs: MissCosts::default(),
            label_type: None,
            channels: self.dataset.channels.clone(),
            units: self.dataset.units.clone(),
            sample_rate: self.dataset.sample_rate,
            slower_rates: self.dataset.slower_rates.clone(),
            resamples: self.dataset.resamples,
            conditions: self.dataset.conditions.clone(),
            window,
            recordings: labels.recordings.chunk_by(|a, b| a == b).count(),
            simulated: self.dataset.simulated,
            score: None,
            standing: None,
            caveats: Vec::new(),
            account: Explanation::default(),
            alarm: None,
        }
    }

    /// Reads the data set without counting toward the stage in progress.
    pub(crate) fn extraction(&self) -> Extraction<'a> {
        Extraction { dataset: self.dataset, executor: self.executor, observer: self.observer, is_counted: false }
    }

    /// The features of `windows` for each spec that is not fitted, and so depends on its window alone.
    pub(crate) fn unfitted_sets(&self, windows: &[Window], specs: &[FeatureSpec]) -> Result<Vec<Option<FeatureSet>>> {
        // The lock is never held across parallel work, in which this thread might take up another recipe.
        let made = || self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |wanted: &FeatureSpec| {
            made().iter().find(|(own, spec, _)| spec == wanted && own == windows).map(|(.., set)| set.clone())
        };
        let missing: Vec<&FeatureSpec> =
            specs.iter().filter(|spec| !spec.is_fitted() && find(spec).is_none()).collect();
        if !missing.is_empty() {
            self.observer.begin("Extracting features", windows.len());
        }
        let samplers = missing.iter().map(|spec| spec.sampler(self.dataset, &[], self.options.seed));
        let sets = self.extraction().counted().sets(windows, samplers.collect::<Result<_>>()?)?;
        made().extend(missing.into_iter().zip(sets).map(|(spec, set)| (windows.to_vec(), spec.clone(), set)));
        Ok(specs.iter().map(find).collect())
    }
}

impl fmt::Debug for Trainer<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Trainer").field("options", &self.options).finish_non_exhaustive()
    }
}
