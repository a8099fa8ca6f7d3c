//! Training, comparisons, and a recipe's features.

use std::sync::Arc;

use loadsift::compare::{self, Study};
use loadsift::train::Options;
use loadsift::{Recipe, Trainer};
use pyo3::prelude::*;
use serde_json::json;

use crate::data::{Dataset, Keywords};
use crate::exchange::{Table, to_json, to_table};
use crate::job::{self, Link, exception};
use crate::model::Model;
use crate::report::Report;
use crate::settings::{Argument, keyword, miss_costs, parsed, value_error};

/// A finished training, with what its report needs.
#[pyclass(frozen, module = "loadsift._native")]
pub struct Training {
    training: loadsift::Training,
    dataset: Arc<loadsift::Dataset>,
    recipe: Recipe,
    options: Options,
}

#[pymethods]
impl Training {
    #[new]
    fn new(dataset: &Dataset, recipe: &str, keywords: Keywords, job: Argument) -> PyResult<Self> {
        let (recipe, options) = (find_recipe(recipe)?, options(keywords)?);
        if recipe.is_alarm() != keyword(keywords, "is_alarm")?.unwrap_or(false) {
            return Err(value_error("an alarm needs task=\"anomaly\", and a recipe with [[distances]]"));
        }
        let mut training = job::run(job, |link| trainer(&dataset.0, &options, link).train(&recipe))?;
        if training.model.about().task() == loadsift::runtime::Task::Classify {
            training.model.set_label_type(keyword(keywords, "label_type")?);
        }
        Ok(Self { training, dataset: dataset.0.clone(), recipe, options })
    }

    /// Extracts the features again, since keeping them for a report that few ask for could hold gigabytes.
    fn report(&self, job: Argument) -> PyResult<Report> {
        job::run(job, |link| {
            let insight = || trainer(&self.dataset, &self.options, link).insight(&self.recipe, &self.training);
            let insight = (!self.recipe.is_alarm()).then(insight).transpose()?;
            Ok(Report(loadsift_report::Report::of_training(&self.training, insight.as_ref(), &self.dataset.notices)))
        })
    }

    fn model(&self) -> Model {
        Model(Arc::new(self.training.model.clone()))
    }

    fn results(&self) -> PyResult<String> {
        let alarm = self.training.alarm.as_ref().map(|alarm| (alarm, alarm.lines()));
        to_json(&json!({"evaluation": self.training.evaluation, "alarm": alarm, "trials": self.training.trials}))
    }
}

#[pyclass(frozen, module = "loadsift._native")]
pub struct Comparison {
    comparison: compare::Comparison,
    report: loadsift_report::Report,
}

#[pymethods]
impl Comparison {
    /// Runs the study in `keywords`, or varies the first recipe as they say, or else compares the recipes.
    #[new]
    fn new(dataset: &Dataset, recipes: Vec<String>, keywords: Keywords, job: Argument) -> PyResult<Self> {
        let study = match keyword::<String>(keywords, "study")? {
            Some(name) => Study::find(&name),
            None => Study::of(recipes.iter().map(|recipe| find_recipe(recipe)).collect::<PyResult<_>>()?),
        };
        let (study, options) = (study.map_err(exception)?, options(keywords)?);
        let extras = compare::Options { paper_protocol: keyword(keywords, "paper_protocol")?.unwrap_or(false) };
        let varied = keyword::<Vec<String>>(keywords, "vary")?.unwrap_or_default();
        let variations = varied.iter().map(|text| text.parse()).collect::<Result<Vec<_>, String>>();
        let variations = variations.map_err(|cause| value_error(format!("`vary`: {cause}")))?;
        job::run(job, |link| {
            let trainer = trainer(&dataset.0, &options, link);
            let comparison = match study.recipes().next().filter(|_| !variations.is_empty()) {
                Some(recipe) => trainer.vary(recipe, &variations)?,
                None => trainer.compare(&study, &extras)?,
            };
            let recipes: Vec<_> = study.recipes().collect();
            let report = loadsift_report::Report::of_comparison(&comparison, &dataset.0, &recipes, options.seed);
            Ok(Self { comparison, report })
        })
    }

    fn report(&self) -> Report {
        Report(self.report.clone())
    }

    fn results(&self) -> PyResult<String> {
        to_json(&(&self.comparison, compare::TIMES))
    }
}

/// The columns' names, each row's recording, first sample and target, and the features.
#[pyfunction]
pub fn features<'py>(
    dataset: &Dataset,
    recipe: &str,
    keywords: Keywords,
    job: Argument<'_, 'py>,
) -> PyResult<(String, Table<'py>)> {
    let (dataset, recipe, options) = (&*dataset.0, find_recipe(recipe)?, options(keywords)?);
    let table = job::run(job, |link| trainer(dataset, &options, link).features(&recipe))?;
    let windows: Vec<_> = table.windows.iter().map(|window| (window.recording, window.span.start)).collect();
    let truths: Option<Vec<_>> = table.windows.iter().map(|one| dataset.truth(one.recording, &one.span)).collect();
    Ok((to_json(&(table.columns, windows, truths))?, to_table(job.py(), table.values)?))
}

fn trainer<'a>(dataset: &'a loadsift::Dataset, options: &Options, link: &'a Link) -> Trainer<'a> {
    Trainer::new(dataset, options.clone(), link).with_executor(link.executor())
}

/// A name, a path, or the text of a recipe, which has several lines.
fn find_recipe(recipe: &str) -> PyResult<Recipe> {
    if recipe.contains('\n') { Recipe::parse(recipe, "recipe") } else { Recipe::find(recipe) }.map_err(exception)
}

fn options(keywords: Keywords) -> PyResult<Options> {
    Ok(Options {
        seed: keyword(keywords, "seed")?.unwrap_or(0),
        evaluate: keyword(keywords, "evaluate")?.unwrap_or(true),
        window: parsed(keywords, "window")?,
        miss_costs: miss_costs(keywords)?,
        false_alarms: parsed(keywords, "false_alarms")?,
        healthy: keyword(keywords, "healthy")?,
    })
}
