//! From TOML to a checked [`Recipe`], with messages that give the line and the nearest valid name.

use std::ops::Range;
use std::path::Path;

use loadsift_learn::Stages;
use loadsift_signal::features::{Denoise, Family};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use super::alternatives::{alternatives, product, within_limit};
use super::length::Length;
use super::settings::{Candidate, DistanceSettings, Recipe, SearchSettings, View, WindowSettings};
use crate::error::{Error, Result};

type Stage = Option<Spanned<Value>>;

/// The top of the file, or one `[[candidates]]` entry, which inherits from the top what it leaves out.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    name: Option<String>,
    description: Option<String>,
    window: Option<Window>,
    max_channels: Option<usize>,
    denoise: Stage,
    features: Option<Vec<Spanned<Value>>>,
    select: Stage,
    scale: Stage,
    reduce: Stage,
    model: Stage,
    extrapolates: Option<bool>,
    search: Option<SearchSettings>,
    #[serde(default)]
    candidates: Vec<Spanned<Section>>,
    #[serde(default)]
    distances: Vec<Spanned<DistanceSettings>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Window {
    length: Spanned<Value>,
    per_recording: Option<usize>,
    total: Option<usize>,
}

struct Parser<'a> {
    source: &'a str,
    origin: &'a str,
}

pub(super) fn recipe(source: &str, origin: &str) -> Result<Recipe> {
    let parser = Parser { source, origin };
    let top: Section = toml::from_str(source).map_err(|error| parser.refuse(error.span(), error.message()))?;
    let window = top.window.as_ref().ok_or_else(|| parser.missing("[window]"))?;
    let window = WindowSettings {
        lengths: parser.options(&window.length)?,
        per_recording: window.per_recording.unwrap_or(20),
        total: window.total.unwrap_or(usize::MAX),
    };
    let search = top.search.clone().unwrap_or_default();
    let sections = top.candidates.iter().map(Spanned::get_ref).chain([&top]);
    for (key, value, least) in [
        ("per_recording", window.per_recording, 1),
        ("total", window.total, 1),
        ("folds", search.folds, 2),
        ("max_rows", search.max_rows, 10),
        ("members", search.members, 1),
        ("max_channels", sections.filter_map(|section| section.max_channels).min().unwrap_or(1), 1),
    ] {
        if value < least {
            return Err(parser.refuse(Some(0..0), &format!("`{key}` is {value}, but must be at least {least}")));
        }
    }
    if !(search.offered > 0.0 && search.offered <= 1.0) {
        let cause = format!("`offered` is {}, but must be above 0 and at most 1", search.offered);
        return Err(parser.refuse(Some(0..0), &cause));
    }

    let distances = parser.distances(&top)?;
    let is_one_pipeline = top.candidates.is_empty() && distances.is_empty();
    let mut candidates = if is_one_pipeline { parser.candidates(&top, &top)? } else { Vec::new() };
    for entry in &top.candidates {
        if entry.get_ref().has_keys_of_the_top() {
            let cause = "a candidate sets stages, `window.length`, `max_channels` and `extrapolates` only; other keys \
                         belong at the top of the recipe";
            return Err(parser.refuse(Some(entry.span()), cause));
        }
        candidates.extend(parser.candidates(entry.get_ref(), &top)?);
        within_limit(candidates.len()).map_err(|cause| parser.refuse(None, &cause))?;
    }
    let stem = || Path::new(origin).file_stem().map_or(origin.into(), |stem| stem.to_string_lossy()).into_owned();
    let (name, description) = (top.name.unwrap_or_else(stem), top.description.unwrap_or_default());
    Ok(Recipe { name, description, source: source.to_owned(), window, search, candidates, distances })
}

impl Section {
    fn has_keys_of_the_top(&self) -> bool {
        let caps = self.window.as_ref().is_some_and(|window| window.per_recording.or(window.total).is_some());
        caps || self.name.is_some()
            || self.search.is_some()
            || !self.candidates.is_empty()
            || !self.distances.is_empty()
    }
}

impl Parser<'_> {
    fn distances(&self, top: &Section) -> Result<Vec<DistanceSettings>> {
        let has_stages =
            [&top.denoise, &top.select, &top.scale, &top.reduce, &top.model].iter().any(|one| one.is_some());
        let learns = has_stages || top.features.is_some() || top.search.is_some() || !top.candidates.is_empty();
        let checked = |entry: &Spanned<DistanceSettings>| {
            let alone =
                if learns { Err("beside [[distances]], a recipe has only a [window]".to_owned()) } else { Ok(()) };
            alone.and_then(|()| entry.get_ref().check()).map_err(|cause| self.refuse(Some(entry.span()), &cause))?;
            Ok(entry.get_ref().clone())
        };
        top.distances.iter().map(checked).collect()
    }

    fn candidates(&self, own: &Section, top: &Section) -> Result<Vec<Candidate>> {
        let window = own.window.as_ref().or(top.window.as_ref()).ok_or_else(|| self.missing("[window]"))?;
        let lengths: Vec<Length> = self.options(&window.length)?;
        let entries = own.features.as_ref().or(top.features.as_ref()).filter(|entries| !entries.is_empty());
        let entries = entries.ok_or_else(|| self.missing("[[features]]"))?;
        let entries = entries
            .iter()
            .map(|entry| self.checked(entry, self.options(entry)?, Family::check))
            .collect::<Result<Vec<_>>>()?;
        let feature_sets = product(&entries).map_err(|cause| self.refuse(None, &cause))?;
        let denoisers = self.optional(&own.denoise, &top.denoise)?;
        if let Some(entry) = own.denoise.as_ref().or(top.denoise.as_ref()) {
            self.checked(entry, denoisers.iter().flatten().collect(), |denoise| Denoise::check(denoise))?;
        }
        let selectors = self.optional(&own.select, &top.select)?;
        let scalers = self.optional(&own.scale, &top.scale)?;
        let reducers = self.optional(&own.reduce, &top.reduce)?;
        let models = self.options(own.model.as_ref().or(top.model.as_ref()).ok_or_else(|| self.missing("[model]"))?)?;

        let counts =
            [lengths.len(), denoisers.len(), feature_sets.len(), selectors.len(), scalers.len(), reducers.len()];
        let axes: Vec<Vec<usize>> = counts.into_iter().chain([models.len()]).map(|n| (0..n).collect()).collect();
        let picks = product(&axes).map_err(|cause| self.refuse(None, &cause))?;
        let candidate = |pick: Vec<usize>| {
            let view = View {
                length: lengths[pick[0]],
                max_channels: own.max_channels.or(top.max_channels).unwrap_or(usize::MAX),
                denoise: denoisers[pick[1]].clone(),
                families: feature_sets[pick[2]].clone(),
            };
            let stages = Stages {
                select: selectors[pick[3]].clone(),
                scale: scalers[pick[4]].clone(),
                reduce: reducers[pick[5]].clone(),
                model: Clone::clone(&models[pick[6]]),
            };
            stages.check().map_err(|error| self.refuse(Some(0..0), &error.to_string()))?;
            Ok(Candidate { view, stages, extrapolates: own.extrapolates.or(top.extrapolates).unwrap_or(false) })
        };
        picks.into_iter().map(candidate).collect()
    }

    /// The alternatives for a stage that may be left out, or be given as `"none"`.
    fn optional<T: DeserializeOwned>(&self, own: &Stage, top: &Stage) -> Result<Vec<Option<T>>> {
        let Some(stage) = own.as_ref().or(top.as_ref()) else { return Ok(vec![None]) };
        let items = stage.get_ref().as_array().filter(|items| !items.is_empty());
        let mut all = Vec::new();
        for item in items.map_or(std::slice::from_ref(stage.get_ref()), Vec::as_slice) {
            if item.as_str() == Some("none") {
                all.push(None);
            } else {
                all.extend(self.options(&Spanned::new(stage.span(), item.clone()))?.into_iter().map(Some));
            }
        }
        Ok(all)
    }

    fn options<T: DeserializeOwned>(&self, value: &Spanned<Value>) -> Result<Vec<T>> {
        alternatives(value.get_ref()).map_err(|cause| self.refuse(Some(value.span()), &cause))
    }

    fn checked<T>(
        &self,
        entry: &Spanned<Value>,
        all: Vec<T>,
        check: impl Fn(&T) -> loadsift_signal::Result<()>,
    ) -> Result<Vec<T>> {
        all.iter().try_for_each(check).map_err(|error| self.refuse(Some(entry.span()), &error.to_string()))?;
        Ok(all)
    }

    fn missing(&self, table: &str) -> Error {
        self.refuse(None, &format!("the recipe has no {table}"))
    }

    /// An error at the first line, from the start of `span` on, that holds the name quoted in `complaint`.
    fn refuse(&self, span: Option<Range<usize>>, complaint: &str) -> Error {
        let mut names = complaint.split('`').skip(1).step_by(2);
        let culprit = names.next().unwrap_or_default();
        let cause = match complaint.split('`').next() {
            Some("unknown field ") => format!("unknown key `{culprit}`; {}", suggest(culprit, names.collect())),
            Some("unknown variant ") => {
                let valid = complaint.split(" in `").next().unwrap_or(complaint).split('`').skip(3).step_by(2);
                format!("unknown name `{culprit}`; {}", suggest(culprit, valid.collect()))
            }
            _ => complaint.to_owned(),
        };
        let line = span.and_then(|span| {
            let first = self.source.get(..span.start)?.matches('\n').count();
            let is_word = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
            let holds = |line: &str| line.split(|letter| !is_word(letter)).any(|word| word == culprit);
            let lines = self.source.lines().skip(first).map(|line| line.split('#').next().unwrap_or(line));
            let offset = lines.into_iter().position(|line| !culprit.is_empty() && holds(line));
            offset.or((span.end > 0).then_some(0)).map(|offset| first + offset + 1)
        });
        let place = line.map_or(self.origin.to_owned(), |line| format!("{}, line {line}", self.origin));
        Error::Recipe { place, cause }
    }
}

/// The valid name nearest to `given`, if any is near, and then all of them.
pub(super) fn suggest(given: &str, valid: Vec<&str>) -> String {
    if valid.is_empty() {
        return "none is taken here".to_owned();
    }
    let likeness = |name: &str| strsim::jaro_winkler(&given.to_lowercase(), name);
    let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > 0.7);
    let choices = valid.join(", ");
    match nearest {
        Some(name) => format!("did you mean `{name}`? The choices are {choices}"),
        None => format!("the choices are {choices}"),
    }
}
