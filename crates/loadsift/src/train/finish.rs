//! The last fit, on every window, and the model made from it.

use loadsift_conventions::Notice;
use loadsift_conventions::names::rounded;
use loadsift_learn::{Search, Stages};
use loadsift_runtime::doubt::{BandLevels, Doubt};
use loadsift_runtime::{About, Explanation, Member, MemberSummary, Model};

use super::importance::importance;
use super::result::{CandidateResult, Training};
use crate::doubt::{calibrate, fit_novelty};
use crate::error::Result;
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

    let digests = trainer.extraction().digests(experiment.windows(), experiment.windowing())?;
    let (seen, levels): (Vec<u64>, Vec<Vec<BandLevels>>) = digests.into_iter().unzip();
    let doubt = doubt(experiment, &fit, held_out.as_ref(), &levels.into_iter().flatten().collect::<Vec<_>>())?;
    let evaluation = held_out.map(|(_, scored)| scored.evaluation);
    let about =
        About { score: evaluation.as_ref().map(|scored| scored.recordings.clone()), ..about(experiment, &fit)? };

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
    Ok(Training { model, evaluation, trials, windows: experiment.windows().len(), notices, members: chosen })
}

fn about(experiment: &Experiment, fit: &Fit) -> Result<About> {
    let (trainer, recipe) = (experiment.trainer(), experiment.recipe());
    let (dataset, target) = (trainer.dataset, trainer.target()?);
    let (channels, bands) = importance(experiment, fit)?;
    let members = fit.members.iter().map(member_summary).collect();
    Ok(About {
        recipe: recipe.name.clone(),
        recipe_source: recipe.source.clone(),
        seed: trainer.options.seed,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        target: target.name.clone(),
        answers: target.values.answers(),
        miss_costs: trainer.miss_costs()?,
        label_type: None,
        channels: dataset.channels.clone(),
        units: dataset.units.clone(),
        sample_rate: dataset.sample_rate,
        slower_rates: dataset.slower_rates.clone(),
        resamples: dataset.resamples,
        conditions: dataset.conditions.clone(),
        window: experiment.windowing(),
        recordings: experiment.labels().recordings.chunk_by(|a, b| a == b).count(),
        simulated: dataset.simulated,
        score: None,
        account: Explanation { members, channels, bands },
    })
}

fn doubt(experiment: &Experiment, fit: &Fit, held_out: Option<&HeldOut>, levels: &[BandLevels]) -> Result<Doubt> {
    let novelty = fit_novelty(levels, experiment.labels(), experiment.trainer().options.seed)?;
    // The inner folds chose the model, so they flatter it. They serve only where there are no outer ones.
    let outer = held_out.map(|(split, scored)| calibrate(experiment.labels(), split, &scored.outputs));
    let inner = || fit.out_of_fold().map(|(search, outputs)| calibrate(&search.labels, &search.split, &outputs));
    let (windows, recordings) = outer.or_else(inner).unzip();
    Ok(Doubt { windows, recordings, novelty })
}

fn candidate_results(experiment: &Experiment, fit: &Fit) -> Vec<CandidateResult> {
    let searches = fit.search.iter().flat_map(|search| &search.searches);
    let result = |(candidate, (search, (spec, _))): (usize, (&Search, (&FeatureSpec, _)))| {
        let weight =
            fit.members.iter().find(|member| member.candidate == candidate).map_or(0.0, |member| member.weight);
        CandidateResult {
            choice: summary(spec, &search.best, weight),
            loss: search.loss,
            surface: search.surface.clone(),
        }
    };
    let mut results: Vec<_> = searches.zip(experiment.candidates()).enumerate().map(result).collect();
    results.sort_by(|a, b| a.loss.total_cmp(&b.loss));
    results
}

fn member_summary(member: &FittedMember) -> MemberSummary {
    let mut summary = summary(&member.spec, &member.stages, member.weight);
    if let Some([low, high]) = member.leads_beyond {
        summary.stages += &format!(", leading outside {} to {}", rounded(low), rounded(high));
    }
    summary
}

fn summary(spec: &FeatureSpec, stages: &Stages, weight: f64) -> MemberSummary {
    let stages = toml::Table::try_from(stages).unwrap_or_default();
    let stages: Vec<String> = stages.values().filter_map(toml::Value::as_table).map(describe_stage).collect();
    MemberSummary { features: spec.describe(), stages: stages.join(" → "), weight }
}

/// `svm (c 61.58, gamma 0.4833)`.
fn describe_stage(stage: &toml::Table) -> String {
    let setting = |(key, value): (&String, &toml::Value)| match value {
        toml::Value::Float(number) => format!("{key} {}", rounded(*number)),
        toml::Value::String(text) => format!("{key} {text}"),
        toml::Value::Boolean(true) if key == "compact" => key.clone(),
        other => format!("{key} {other}"),
    };
    let method = stage.get("method").and_then(toml::Value::as_str).unwrap_or_default();
    let settings: Vec<String> = stage.iter().filter(|(key, _)| *key != "method").map(setting).collect();
    if settings.is_empty() { method.to_owned() } else { format!("{method} ({})", settings.join(", ")) }
}
