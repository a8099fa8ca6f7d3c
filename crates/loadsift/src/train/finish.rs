//! The last fit, on every window, and the model made from it.

use loadsift_conventions::Notice;
use loadsift_learn::{Search, Target};
use loadsift_runtime::doubt::Doubt;
use loadsift_runtime::{About, Explanation, Member, Model, Standing};

use super::probe::Probe;
use super::result::{CandidateResult, Training};
use super::{importance, robustness, summary};
use crate::doubt::{calibrate, calibrate_after_search, fit_unfamiliar};
use crate::error::Result;
use crate::evaluation::Evaluation;
use crate::experiment::{CrossValidation, Experiment, Fit, FittedMember};
use crate::extraction::FeatureSpec;
use crate::split::Split;

/// The outer folds, and what came of them.
type HeldOut = (Split, CrossValidation<()>);

pub(crate) fn finish(experiment: &Experiment, held_out: Option<HeldOut>) -> Result<Training> {
    let trainer = experiment.trainer();
    trainer.observer.begin("Fitting on all recordings", experiment.steps_per_fit());
    let fit = experiment.fit_on_all()?;

    let mut notices: Vec<Notice> = fit.members.iter().flat_map(|one| one.pipeline.notices()).map(Notice::new).collect();
    notices.dedup();
    if fit.search.is_none() {
        notices.push("too few groups for a search: default settings were used".into());
    }
    notices.iter().for_each(|notice| trainer.observer.notice(notice));

    let (doubt, seen) = doubt(experiment, &fit, held_out.as_ref())?;
    let mut evaluation = held_out.map(|(_, scored)| scored.evaluation);
    let probe = Probe::new(experiment, &fit)?;
    let account = importance::explain(&probe, trainer.dataset, summary::of_members(&fit.members))?;
    if let Some(scored) =
        evaluation.as_mut().filter(|scored| probe.is_held_out && scored.standing != Standing::NoBetter)
    {
        scored.robustness = robustness::try_changes(&probe)?;
        scored.caveats.extend(robustness::caveats(&scored.robustness, &scored.windows));
    }
    let about = about(experiment, evaluation.as_ref(), account)?;

    let trials = candidate_results(experiment, &fit);
    let chosen = fit.members.iter().map(|member| (member.spec.clone(), member.stages.clone())).collect();
    let (specs, extractors): (Vec<_>, _) =
        fit.distinct_members().map(|member| (member.spec.clone(), member.set.sampler.extractor.clone())).unzip();
    let member = |FittedMember { spec, weight, leads_beyond, pipeline, .. }| Member {
        extractor: specs.iter().take_while(|other| **other != spec).count(),
        weight,
        leads_beyond,
        pipeline,
    };
    let model = Model::new(about, extractors, fit.members.into_iter().map(member).collect(), doubt, seen)?;
    let model = model.with_origins(trainer.dataset.origins());
    Ok(Training {
        model,
        evaluation,
        alarm: None,
        trials,
        windows: experiment.windows().len(),
        notices,
        members: chosen,
    })
}

fn about(experiment: &Experiment, evaluation: Option<&Evaluation>, account: Explanation) -> Result<About> {
    let (trainer, recipe) = (experiment.trainer(), experiment.recipe());
    let target = trainer.target()?;
    let (name, answers) = (target.name.clone(), target.values.answers());
    let plain = trainer.about(recipe, name, answers, experiment.windowing(), experiment.labels());
    Ok(About {
        miss_costs: trainer.miss_costs()?,
        score: evaluation.map(|scored| scored.recordings.clone()),
        standing: evaluation.map(|scored| scored.standing),
        caveats: evaluation.map_or_else(|| experiment.caveats().to_vec(), |scored| scored.caveats.clone()),
        account,
        ..plain
    })
}

/// With the fingerprint of each recording.
fn doubt(experiment: &Experiment, fit: &Fit, held_out: Option<&HeldOut>) -> Result<(Doubt, Vec<u64>)> {
    let labels = experiment.labels();
    let (uncalibrated, seen) =
        fit_unfamiliar(experiment.trainer(), experiment.windows(), labels, experiment.windowing())?;
    // The inner folds chose the model, so they serve only where there are no outer ones.
    let outer = held_out.map(|(split, scored)| calibrate(labels, split, &scored.outputs));
    let inner = || {
        let (search, outputs) = fit.out_of_fold()?;
        let settings: usize = search.searches.iter().map(|one| one.surface.losses.len()).sum();
        // The blend chooses again, among sets of the candidates.
        Some(calibrate_after_search(&search.labels, &search.split, &outputs, settings * search.searches.len().pow(2)))
    };
    let (windows, recordings) = outer.or_else(inner).unzip();
    let range = match &labels.target {
        Target::Numbers(values) => Some([f64::min, f64::max].map(|end| values.iter().copied().fold(f64::NAN, end))),
        Target::Classes { .. } => None,
    };
    Ok((Doubt { windows, recordings, range, ..uncalibrated }, seen))
}

fn candidate_results(experiment: &Experiment, fit: &Fit) -> Vec<CandidateResult> {
    let searches = fit.search.iter().flat_map(|search| &search.searches);
    let result = |(candidate, (search, (spec, _))): (usize, (&Search, (&FeatureSpec, _)))| {
        let weight =
            fit.members.iter().find(|member| member.candidate == candidate).map_or(0.0, |member| member.weight);
        CandidateResult {
            choice: summary::of_pipeline(spec, &search.best, weight),
            loss: search.loss,
            surface: search.surface.clone(),
        }
    };
    let mut results: Vec<_> = searches.zip(experiment.candidates()).enumerate().map(result).collect();
    results.sort_by(|a, b| a.loss.total_cmp(&b.loss));
    results
}
