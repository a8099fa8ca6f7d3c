//! One recipe on one data set: its plan, its features, and the one routine that cross-validates it.
//!
//! Training, comparisons and the report's pictures all work through an [`Experiment`].

mod blend;
mod decisions;
mod fit;
mod lengths;
mod plan;
mod screening;
mod search;
mod validate;
mod window_choice;

use loadsift_conventions::Notice;
use loadsift_data::Values;
use loadsift_learn::{Fold, Stages, Target};
use loadsift_runtime::{Standing, Windowing};

pub(crate) use self::fit::{Fit, FittedMember};
use self::plan::TrainingPlan;
pub(crate) use self::validate::{CrossValidation, FoldResult, Schedule};
pub(crate) use self::window_choice::choose as choose_window;
use crate::drift::Claim;
use crate::error::{Error, Result};
use crate::evaluation::Evaluation;
use crate::extraction::{FeatureSet, FeatureSpec, Sampler, Window};
use crate::recipe::Recipe;
use crate::split::{Split, TooFewGroups, WindowLabels};
use crate::trainer::Trainer;

/// Outer folds, where there are groups enough.
const OUTER_FOLDS: usize = 5;
/// Each fold copies its features, so with more than this the folds take turns.
const MOST_VALUES_SIDE_BY_SIDE: usize = 10_000_000;

/// A recipe, planned for a data set. Its features are made by [`Self::extract`], so that data that cannot be scored
/// can be refused before that costly step.
pub(crate) struct Experiment<'a> {
    trainer: &'a Trainer<'a>,
    recipe: Recipe,
    plan: TrainingPlan,
    labels: WindowLabels,
    /// For each spec, its features, unless they depend on the training windows or have not been made.
    sets: Vec<Option<FeatureSet>>,
}

/// The windows and the features that `recipe` would train on, with what to tell the user. There need be no target.
pub(crate) fn plan_features(
    trainer: &Trainer,
    recipe: &Recipe,
) -> Result<(Vec<Window>, Vec<FeatureSpec>, Vec<Notice>)> {
    // Channels are screened by their target.
    let mut recipe = recipe.clone();
    recipe.candidates.iter_mut().for_each(|candidate| candidate.view.max_channels = usize::MAX);
    let plan = TrainingPlan::new(trainer.dataset, &recipe, &trainer.options, None)?;
    let unused = crate::extraction::caveat_on_unused(plan.windowing, trainer.dataset).map(Notice::new);
    Ok((plan.windows, plan.specs, plan.notices.into_iter().chain(unused).collect()))
}

impl<'a> Experiment<'a> {
    pub fn plan(trainer: &'a Trainer<'a>, recipe: &Recipe) -> Result<Self> {
        let by_recording = match &trainer.target()?.values {
            Values::Classes { names, labels } => Target::Classes { labels: labels.clone(), count: names.len() },
            Values::Numbers(values) => Target::Numbers(values.clone()),
        };
        let plan = TrainingPlan::new(trainer.dataset, recipe, &trainer.options, Some(by_recording.outputs()))?;
        let recordings: Vec<usize> = plan.windows.iter().map(|window| window.recording).collect();
        let groups = recordings.iter().map(|&recording| trainer.dataset.recordings[recording].group).collect();
        let is_by_window = trainer.dataset.has_varying_target();
        let mean = |window: &Window| trainer.dataset.truth(window.recording, &window.span)?.number();
        let means = plan.windows.iter().map(mean).collect::<Option<_>>().filter(|_| is_by_window);
        let target = means.map_or_else(|| by_recording.take(&recordings), Target::Numbers);
        let labels = WindowLabels { target, groups, recordings, overlap: plan.overlap, is_by_window };
        Ok(Self { trainer, recipe: recipe.clone(), sets: vec![None; plan.specs.len()], plan, labels })
    }

    /// Makes the features that all folds share.
    pub fn extract(self) -> Result<Self> {
        Ok(Self { sets: self.trainer.unfitted_sets(&self.plan.windows, &self.plan.specs)?, ..self })
    }

    pub fn trainer(&self) -> &'a Trainer<'a> {
        self.trainer
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub fn windowing(&self) -> Windowing {
        self.plan.windowing
    }

    pub fn windows(&self) -> &[Window] {
        &self.plan.windows
    }

    pub fn labels(&self) -> &WindowLabels {
        &self.labels
    }

    /// What planning assumed or capped.
    pub fn notices(&self) -> &[Notice] {
        &self.plan.notices
    }

    /// What would limit the meaning of a score.
    pub fn caveats(&self) -> &[String] {
        &self.plan.caveats
    }

    /// Each candidate's features and stages.
    pub fn candidates(&self) -> impl Iterator<Item = (&FeatureSpec, &Stages)> {
        self.plan.candidates.iter().map(|(spec, stages)| (&self.plan.specs[*spec], stages))
    }

    /// The features that all folds share.
    pub fn shared_sets(&self) -> impl Iterator<Item = &FeatureSet> {
        self.sets.iter().flatten()
    }

    /// How many times a fit advances the observer.
    pub fn steps_per_fit(&self) -> usize {
        self.plan.candidates.len()
    }

    /// The folds on which the recipe is scored.
    pub fn outer_split(&self) -> Result<Split> {
        let values = &self.trainer.target()?.values;
        self.labels.split(OUTER_FOLDS, self.trainer.options.seed).map_err(|TooFewGroups(class)| Error::TooFewGroups {
            classes: validate::name_classes(values, &[class]),
            grouping: self.trainer.dataset.grouping.clone(),
        })
    }

    /// One whole fit on some windows: searches every candidate on inner folds, blends the winners, and fits those.
    ///
    /// Outer folds and the final model both come through here, so the outer score covers every choice.
    pub fn fit(&self, train: &[usize]) -> Result<Fit<'a>> {
        self.fit_with(train, true)
    }

    /// The first candidate as it stands, with no search.
    pub fn fit_unsearched(&self, train: &[usize]) -> Result<Fit<'a>> {
        self.fit_with(train, false)
    }

    pub fn fit_on_all(&self) -> Result<Fit<'a>> {
        self.fit(&(0..self.labels.len()).collect::<Vec<_>>())
    }

    /// Has each fold's test windows judged by the model that `fit` makes for it, and scores those answers.
    ///
    /// `keep` takes what else is wanted of each fold, before its model is dropped.
    pub fn cross_validate<T: Send>(
        &self,
        split: &Split,
        schedule: Schedule,
        fit: impl Fn(&Fold) -> Result<Fit<'a>> + Sync,
        keep: impl Fn(FoldResult<'a, '_>) -> Result<T> + Sync,
    ) -> Result<CrossValidation<T>> {
        let values: usize = self.shared_sets().map(|set| set.values.as_slice().len()).sum();
        let schedule = if values > MOST_VALUES_SIDE_BY_SIDE { Schedule::InTurn } else { schedule };
        let (outputs, folds) = validate::hold_out(&self.labels, split, schedule, fit, keep)?;
        let mut evaluation = validate::score(self.trainer, &self.labels, split, &outputs)?;
        evaluation.caveats.extend(self.plan.caveats.iter().cloned());
        evaluation.caveats.extend(validate::caveats_on(split, &self.trainer.target()?.values));
        if !self.trainer.dataset.kinship.is_named {
            evaluation.allow_for_chance_likeness();
        }
        let claim = Claim { dataset: self.trainer.dataset, labels: &self.labels, split, skill: evaluation.skill() };
        if evaluation.standing != Standing::NoBetter
            && let Some(objection) = claim.objection(|| self.sets_of_every_window())?
        {
            evaluation.set_aside(objection);
        }
        Ok(CrossValidation { evaluation, outputs, folds })
    }

    /// The score of `fit` on some windows, whether or not it learnt from them.
    pub fn score(&self, fit: &Fit, windows: &[usize]) -> Result<Evaluation> {
        let labels = self.labels.take(windows);
        validate::score(self.trainer, &labels, &Split::unsplit(&labels), &fit.outputs(windows)?)
    }

    /// For each candidate, its features as fitted on `train`.
    pub fn candidate_sets(&self, train: &[usize]) -> Result<Vec<FeatureSet>> {
        let sets = self.sets_fitted_on(train)?;
        Ok(self.plan.candidates.iter().map(|(spec, _)| sets[*spec].clone()).collect())
    }

    /// The features of some windows, in rising order, as a model of all the windows makes them.
    pub fn features(&self, spec: &FeatureSpec, windows: &[usize]) -> Result<FeatureSet> {
        let made = self.plan.specs.iter().zip(&self.sets).find(|(own, _)| *own == spec);
        if let Some((_, Some(set))) = made {
            return Ok(FeatureSet { values: set.take(windows).into(), ..set.clone() });
        }
        let samplers = self.samplers_fitted_on(&[spec], &(0..self.labels.len()).collect::<Vec<_>>())?;
        Ok(self.trainer.extraction().sets(&self.take_windows(windows), samplers)?.remove(0))
    }

    /// Every channel, the most relevant to the target first.
    pub fn channels_by_relevance(&self) -> Result<Vec<usize>> {
        screening::rank_channels(self.trainer, self.plan.windowing.length(), &self.plan.windows, &self.labels)
    }

    /// An experiment on some of these windows with one candidate, which learns from `set` and is judged on it.
    pub fn narrowed(&self, windows: &[usize], spec: &FeatureSpec, set: FeatureSet, stages: &Stages) -> Self {
        let plan = TrainingPlan {
            windows: self.take_windows(windows),
            specs: vec![spec.clone()],
            candidates: vec![(0, stages.clone())],
            extrapolating: Vec::new(),
            reads_unsampled_pieces: false,
            ..self.plan.clone()
        };
        Self {
            trainer: self.trainer,
            recipe: self.recipe.clone(),
            plan,
            labels: self.labels.take(windows),
            sets: vec![Some(set)],
        }
    }

    fn fit_with(&self, train: &[usize], is_searched: bool) -> Result<Fit<'a>> {
        let (began, Self { trainer, recipe, plan, labels, .. }) = (std::time::Instant::now(), self);
        let sets = self.sets_fitted_on(train)?;
        let search = match is_searched {
            true => search::run(trainer, &recipe.search, plan, &sets, labels, train)?,
            false => None,
        };
        let mut fit = Fit::new(trainer, plan, labels, sets, search, train)?;
        fit.feature_seconds = self.shared_sets().map(|set| set.seconds).sum();
        fit.seconds = began.elapsed().as_secs_f64() + fit.feature_seconds * train.len() as f64 / labels.len() as f64;
        Ok(fit)
    }

    /// The shared sets, or those of the first spec where every one is fitted.
    fn sets_of_every_window(&self) -> Result<Vec<FeatureSet>> {
        match self.shared_sets().next() {
            Some(_) => Ok(self.shared_sets().cloned().collect()),
            None => Ok(vec![self.features(&self.plan.specs[0], &(0..self.labels.len()).collect::<Vec<_>>())?]),
        }
    }

    fn sets_fitted_on(&self, train: &[usize]) -> Result<Vec<FeatureSet>> {
        let missing = self.plan.specs.iter().zip(&self.sets).filter(|(_, set)| set.is_none());
        let samplers = self.samplers_fitted_on(&missing.map(|(spec, _)| spec).collect::<Vec<_>>(), train)?;
        let mut fresh = self.trainer.extraction().sets(&self.plan.windows, samplers)?.into_iter();
        Ok(self.sets.iter().filter_map(|set| set.clone().or_else(|| fresh.next())).collect())
    }

    fn samplers_fitted_on(&self, specs: &[&FeatureSpec], train: &[usize]) -> Result<Vec<Sampler>> {
        let (trainer, training) = (self.trainer, self.take_windows(train));
        let mut ranking = Vec::new();
        if specs.iter().any(|spec| spec.channels.is_some()) {
            let length = self.plan.windowing.length();
            ranking = screening::rank_channels(trainer, length, &training, &self.labels.take(train))?;
        }
        specs
            .iter()
            .map(|spec| spec.reading_best(&ranking).sampler(trainer.dataset, &training, trainer.options.seed))
            .collect()
    }

    fn take_windows(&self, which: &[usize]) -> Vec<Window> {
        which.iter().map(|&window| self.plan.windows[window].clone()).collect()
    }
}
