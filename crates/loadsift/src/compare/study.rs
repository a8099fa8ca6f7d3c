//! Studies: a base recipe, rows that each replace some of its stages, and the further tables to make.

use std::collections::HashSet;
use std::path::Path;

use loadsift_learn::{Grid, Stages};
use loadsift_signal::features::{Family, VmdEntropy};
use serde::Deserialize;
use toml::Value;

use crate::error::{Error, Result};
use crate::recipe::{Candidate, Recipe};

const BUILT_IN: &[(&str, &str)] = &[
    ("drum", include_str!("../../studies/drum.toml")),
    ("rotor", include_str!("../../studies/rotor.toml")),
    ("screen", include_str!("../../studies/screen.toml")),
];

/// Recipes to score on the same folds.
#[derive(Clone, Debug)]
pub struct Study {
    /// `None` for a plain list of recipes.
    pub name: Option<String>,
    /// What it compares, in a line.
    pub description: String,
    pub(super) entries: Vec<StudyRow>,
    /// The recipe that the further tables look into.
    pub(super) base: Recipe,
    pub(super) topics: Vec<Topic>,
}

/// One row of a study.
#[derive(Clone, Debug)]
pub(super) struct StudyRow {
    pub recipe: Recipe,
    /// For VMD entropy, the alphas to try once the number of modes is chosen.
    then_alphas: Option<Grid>,
}

/// What a study's `tables` may name.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Topic {
    Denoising,
    Features,
    Embeddings,
    HiddenSizes,
    ByClass,
    Components,
    TrainingSizes,
    Wavelets,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    name: Option<String>,
    #[serde(default)]
    description: String,
    base: String,
    #[serde(default)]
    tables: Vec<Topic>,
    /// Models that rows share, by name.
    #[serde(default)]
    models: toml::Table,
    rows: Vec<RowFile>,
}

#[derive(Deserialize)]
struct RowFile {
    name: String,
    then_alphas: Option<Grid>,
    #[serde(flatten)]
    stages: toml::Table,
}

impl Study {
    /// The names of the built-in studies.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// The built-in study of this name, or else the TOML file at this path.
    pub fn find(name: &str) -> Result<Self> {
        match BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((name, source)) => Self::parse(source, name),
            None if Path::new(name).exists() => Self::parse(&loadsift_formats::read_text(Path::new(name))?, name),
            None => {
                let choices = Self::built_in().collect::<Vec<_>>().join(", ");
                Err(refuse(name, format!("no such study or file; the studies are {choices}")))
            }
        }
    }

    /// A plain list of recipes. One that repeats an earlier name is numbered.
    pub fn of(recipes: Vec<Recipe>) -> Result<Self> {
        Self::of_entries(recipes.into_iter().map(StudyRow::from).collect())
    }

    /// Reads a study from TOML. `origin` names it in messages, and a `base` file is sought beside it.
    pub fn parse(source: &str, origin: &str) -> Result<Self> {
        let file: StudyFile = toml::from_str(source).map_err(|error| refuse(origin, error.to_string().trim_end()))?;
        let beside = Path::new(origin).with_file_name(&file.base);
        let is_file = beside.is_file() && !Recipe::built_in().any(|name| name == file.base);
        let base = Recipe::find(&if is_file { beside.to_string_lossy() } else { file.base.as_str().into() })?;
        let entries = file.rows.into_iter().map(|row| row.over(&base, &file.models, origin));
        let stem = Path::new(origin).file_stem().map(|stem| stem.to_string_lossy().into_owned());
        let list = Self::of_entries(entries.collect::<Result<_>>()?)?;
        Ok(Self { name: file.name.or(stem), description: file.description, base, topics: file.tables, ..list })
    }

    /// Its recipes, in the order of the results.
    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.entries.iter().map(|entry| &entry.recipe)
    }

    fn of_entries(mut entries: Vec<StudyRow>) -> Result<Self> {
        let mut names = HashSet::new();
        for (index, StudyRow { recipe, .. }) in entries.iter_mut().enumerate() {
            while !names.insert(recipe.name.clone()) {
                recipe.name = format!("{} ({})", recipe.name, index + 1);
            }
        }
        let first = entries.first().ok_or(Error::NoRecipes)?;
        Ok(Self { name: None, description: String::new(), base: first.recipe.clone(), entries, topics: Vec::new() })
    }
}

impl RowFile {
    /// The base recipe, with this row's tables in place of its own.
    fn over(self, base: &Recipe, models: &toml::Table, origin: &str) -> Result<StudyRow> {
        let place = format!("{origin}, row `{}`", self.name);
        let mut recipe: toml::Table = base.source.parse().map_err(|error| refuse(&place, error))?;
        recipe.remove("description");
        recipe.insert("name".to_owned(), self.name.into());
        recipe.extend(self.stages);
        if let Some(Value::String(name)) = recipe.get("model") {
            let model = models.get(name).ok_or_else(|| refuse(&place, format!("there is no [models.{name}]")))?;
            recipe.insert("model".to_owned(), model.clone());
        }
        let recipe = Recipe::parse(&recipe.to_string(), origin).map_err(|error| match error {
            // Its line would be one of the merged text, which nobody sees.
            Error::Recipe { cause, .. } => refuse(&place, cause),
            other => other,
        })?;
        let entry = StudyRow { recipe, then_alphas: self.then_alphas };
        if entry.then_alphas.is_some() && entry.second_round(0).is_none() {
            return Err(refuse(&place, "`then_alphas` needs a `select` stage, and `vmd-entropy` as the only features"));
        }
        Ok(entry)
    }
}

impl From<Recipe> for StudyRow {
    fn from(recipe: Recipe) -> Self {
        Self { recipe, then_alphas: None }
    }
}

impl StudyRow {
    /// The recipe that searches on from the first round's best column, if this row has two rounds.
    pub fn second_round(&self, best_column: usize) -> Option<Recipe> {
        let alphas = self.then_alphas.as_ref()?.values().to_vec();
        let mut recipe = self.recipe.clone();
        let [candidate] = &mut recipe.candidates[..] else { return None };
        let ([Family::VmdEntropy(first)], Some(_)) = (&mut candidate.view.families[..], &candidate.stages.select)
        else {
            return None;
        };
        let modes = first.mode_counts[best_column / first.alphas.len() % first.mode_counts.len()];
        *first = VmdEntropy { mode_counts: vec![modes], alphas };
        Some(recipe)
    }
}

/// The one pipeline of the recipe that a study's tables look into.
pub(super) fn only_candidate(base: &Recipe) -> Result<&Candidate> {
    match &base.candidates[..] {
        [only] => Ok(only),
        all => Err(base.refuse(format!("a study's tables need a base with one pipeline, but it has {}", all.len()))),
    }
}

pub(super) fn with_stages(base: &Recipe, stages: Stages) -> Recipe {
    let mut recipe = base.clone();
    recipe.candidates.iter_mut().for_each(|candidate| candidate.stages = stages.clone());
    recipe
}

fn refuse(place: &str, cause: impl ToString) -> Error {
    Error::Recipe { place: place.to_owned(), cause: cause.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_round_takes_the_mode_count_of_the_best_column_in_any_channel() {
        let study = Study::find("screen").unwrap();
        let entry = study.entries.iter().find(|entry| entry.then_alphas.is_some()).unwrap();
        for column in [3, 15 + 3] {
            let alphas = (0..20).map(|step| f64::from(1 + 10 * step)).collect();
            let expected = Family::VmdEntropy(VmdEntropy { mode_counts: vec![4], alphas });
            assert_eq!(entry.second_round(column).unwrap().candidates[0].view.families, [expected]);
        }
    }
}
