//! Which sections each kind of report has.

use std::path::Path;

use loadsift::alarm::AlarmEvaluation;
use loadsift::compare::Comparison;
use loadsift::formats::write_atomically;
use loadsift::insight::{Insight, Samples};
use loadsift::{About, Dataset, Evaluation, Notice, Recipe, Training};

use crate::page::{Block, Page, Section, listed};
use crate::plots::Timeline;
use crate::sections::{comparison, conditions, features, model, results, search, signals, summary, timeline};
use crate::text::counted;
use crate::{Result, alarm};

const MOST_RECIPES: usize = 12;

/// One self-contained page. A section appears only where it applies.
#[derive(Clone, Debug)]
pub struct Report {
    page: Page,
    /// The last section, less the command.
    reproduction: Vec<Block>,
    command: Option<Block>,
}

impl Report {
    /// The report on a training run. `notices` are those of its data set.
    pub fn of_training(training: &Training, insight: Option<&Insight>, notices: &[Notice]) -> Self {
        if let Some(evaluation) = &training.alarm {
            return Self::of_alarm(training.model.about(), evaluation, notices);
        }
        let notices = &texts(notices);
        let about = training.model.about();
        let mut page = model_page(about);
        match &training.evaluation {
            Some(evaluation) => describe_score(&mut page, evaluation, &about.target, notices),
            None => (page.answers, page.attention) = (vec![summary::stored_score(about)], listed(notices)),
        }
        page.sections.extend(insight.and_then(|insight| search::sizes(insight.sizes.as_ref()?, about)));
        page.sections.extend(insight.into_iter().flat_map(|insight| data_sections(insight, &about.target)));
        page.sections.extend(model::section(about, &texts(&training.notices)));
        page.sections.extend(search::section(&training.trials));
        Self { page, reproduction: model::reproduction(about), command: None }
    }

    /// The report on an alarm, after training or on a data set of which `notices` tell.
    pub fn of_alarm(about: &About, evaluation: &AlarmEvaluation, notices: &[Notice]) -> Self {
        let mut page = alarm::page(about, evaluation, &texts(notices));
        page.sections.extend(model::section(about, &[]));
        Self { page, reproduction: model::reproduction(about), command: None }
    }

    /// What a saved model says of itself.
    pub fn of_model(about: &About) -> Self {
        let mut page = model_page(about);
        page.answers = vec![alarm::stored_answer(about).unwrap_or_else(|| summary::stored_score(about))];
        page.answers.extend(about.standing.map(|standing| summary::standing(standing, "")));
        page.attention = listed(&about.caveats);
        page.sections.extend(model::section(about, &[]));
        Self { page, reproduction: model::reproduction(about), command: None }
    }

    /// The report on a saved model's score on a data set, of which `samples` and `notices` tell.
    pub fn of_evaluation(about: &About, evaluation: &Evaluation, samples: &Samples, notices: &[Notice]) -> Self {
        let subtitle = format!(
            "A saved model of recipe {}, scored on {}",
            about.recipe,
            counted(evaluation.cases.len(), "recording")
        );
        let title = format!("Test of a model of {}", about.target);
        let mut page = Page::new(&title, &subtitle, evaluation.simulated);
        let origin = "the model was trained on simulated recordings".to_owned();
        let notices: Vec<String> = about.simulated.then_some(origin).into_iter().chain(texts(notices)).collect();
        describe_score(&mut page, evaluation, &about.target, &notices);
        page.sections.extend(signals::samples(samples, &about.target));
        page.sections.extend(model::section(about, &[]));
        Self { page, reproduction: model::reproduction(about), command: None }
    }

    /// The report on what a model made of some files. `notices` tell of those.
    pub fn of_timelines(about: &About, timelines: &[Timeline], notices: &[Notice]) -> Self {
        let mut page = timeline::page(about, timelines, &texts(notices));
        page.sections.extend(model::section(about, &[]));
        Self { page, reproduction: model::reproduction(about), command: None }
    }

    /// Says on the page that its recordings are simulated, if they are.
    pub fn simulated(mut self, simulated: bool) -> Self {
        self.page.simulated |= simulated;
        self
    }

    /// The report on a comparison of `recipes` on `dataset`.
    pub fn of_comparison(comparison: &Comparison, dataset: &Dataset, recipes: &[&Recipe], seed: u64) -> Self {
        let (ranked, target) =
            (comparison::ranked(comparison), dataset.target.as_ref().map_or("", |target| &target.name));
        let title = match &comparison.study {
            Some(study) => format!("The {study} study: models of {target}"),
            None => format!("Models of {target} compared"),
        };
        let subtitle =
            format!("{} on {}", counted(ranked.len(), "recipe"), counted(dataset.recordings.len(), "recording"));
        let mut page = Page::new(&title, &subtitle, dataset.simulated);
        page.sections.extend(comparison::leaderboard(&ranked));
        if let [best, others @ ..] = &ranked[..] {
            let first = page.sections.len();
            describe_score(&mut page, &best.evaluation, target, &texts(&dataset.notices));
            page.answers[0] = comparison::winner(best, others);
            page.sections[first..].iter_mut().for_each(|section| section.title += " (the best recipe)");
        }
        page.sections.extend(comparison.insight.iter().flat_map(|insight| data_sections(insight, target)));
        page.sections.extend(comparison.tables.iter().filter_map(comparison::further));

        let made = format!("Compared by loadsift {} with seed {seed}.", env!("CARGO_PKG_VERSION"));
        let mut reproduction = [vec![Block::text(&made)], model::notes(&texts(&comparison.notices))].concat();
        for recipe in recipes.iter().take(MOST_RECIPES) {
            reproduction.extend([Block::text(&format!("The recipe {}:", recipe.name)), Block::code(&recipe.source)]);
        }
        Self { page, reproduction, command: None }
    }

    /// Adds the command line that made the results.
    pub fn with_command(self, command: &str) -> Self {
        Self { command: Some(Block::code(command)), ..self }
    }

    /// Replaces the title, and adds a note below it, where those are given.
    pub fn headed(mut self, title: Option<&str>, note: Option<&str>) -> Self {
        self.page.head(title, note);
        self
    }

    /// The whole page.
    pub fn html(&self) -> String {
        let mut page = self.page.clone();
        let blocks = self.command.iter().chain(&self.reproduction).cloned();
        page.sections.extend(Section::new("reproduce", "How to reproduce it", blocks));
        page.to_string()
    }

    /// Writes the page atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_destination(path.as_ref())?;
        let html = self.html();
        Ok(write_atomically(path, |out| out.write_all(html.as_bytes()))?)
    }

    /// Refuses a path that holds anything but a page.
    pub fn check_destination(path: &Path) -> Result<()> {
        if loadsift::conventions::saving::would_replace_another_kind(path, &["html", "htm"]) {
            return Err(crate::Error::Occupied(path.to_owned()));
        }
        Ok(())
    }
}

fn model_page(about: &About) -> Page {
    let subtitle = format!("Recipe {}, trained on {}", about.recipe, counted(about.recordings, "recording"));
    Page::new(&format!("A model of {} from {}", about.target, about.channels.join(", ")), &subtitle, about.simulated)
}

/// A report's reader has no command line at hand, so the hints are left out.
fn texts(notices: &[Notice]) -> Vec<String> {
    notices.iter().map(|notice| notice.text.clone()).collect()
}

fn describe_score(page: &mut Page, evaluation: &Evaluation, target: &str, notices: &[String]) {
    page.answers = summary::answers(evaluation, target);
    page.attention = summary::attention(evaluation, notices);
    page.sections.extend([results::answers(evaluation, target), results::groups(evaluation)].into_iter().flatten());
    page.sections.extend([conditions::columns(evaluation), conditions::robustness(evaluation)].into_iter().flatten());
}

fn data_sections(insight: &Insight, target: &str) -> impl Iterator<Item = Section> {
    let samples = &insight.samples;
    let sections = [
        signals::samples(samples, target),
        insight.denoising.as_ref().and_then(|denoising| signals::denoising(denoising, samples)),
        features::section(&insight.features, &samples.kinds, target),
        features::embedding(&insight.embedding, &samples.kinds, target),
    ];
    sections.into_iter().flatten()
}
