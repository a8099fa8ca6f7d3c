//! Which column holds the target.

use loadsift_conventions::names::{fold, same_column};
use loadsift_formats::parse_number;
use loadsift_runtime::Answers;
use loadsift_runtime::condition::Request;

use crate::error::Cause;
use crate::options::{Expected, Options, Purpose};

/// What the target is called where class folders hold it, and where a program gives it.
pub(crate) const DEFAULT_TARGETS: [&str; 2] = ["class", "label"];

/// Which of the `candidates` is the target, if one is needed or named.
pub(crate) fn choose_column(
    candidates: &[String],
    options: &Options,
    purpose: Purpose,
) -> Result<Option<usize>, Cause> {
    let is_condition = |name: &str| options.conditions.iter().any(|text| same_column(&Request::parse(text).name, name));
    let places: Vec<usize> = (0..candidates.len()).filter(|&place| !is_condition(&candidates[place])).collect();
    let names: Vec<String> = places.iter().map(|&place| candidates[place].clone()).collect();
    Ok(choose_among(&names, options, purpose)?.map(|index| places[index]))
}

fn choose_among(candidates: &[String], options: &Options, purpose: Purpose) -> Result<Option<usize>, Cause> {
    let Some(name) = options.wanted_target(purpose) else {
        return match (purpose, candidates) {
            (Purpose::Apply, _) => Ok(None),
            (_, [_]) => Ok(Some(0)),
            (Purpose::Inspect, _) => Ok(None),
            (Purpose::Study, []) => Err(Cause::NoTarget),
            (Purpose::Study, _) => Err(Cause::SeveralTargets(candidates.to_vec())),
        };
    };
    let exact = candidates.iter().position(|column| fold(column) == fold(name));
    let found = exact.or_else(|| candidates.iter().position(|column| same_column(name, column)));
    let stands_in = match (&options.target, &options.expect, candidates) {
        (None, Some(model), [only]) => may_stand_in(only, model),
        _ => false,
    };
    let missing = || Cause::NoSuchTarget { name: name.to_owned(), possible: candidates.to_vec() };
    found.or(stands_in.then_some(0)).map(Some).ok_or_else(missing)
}

/// Whether a target's name could be that of any.
pub(crate) fn says_nothing(name: &str) -> bool {
    DEFAULT_TARGETS.iter().chain(&["target"]).any(|word| same_column(word, name))
}

/// A column of another name serves a model only where one of the names says nothing, or where the classes are words,
/// which no other quantity would hold.
fn may_stand_in(column: &str, model: &Expected) -> bool {
    let are_words = matches!(&model.answers, Answers::Classes(names) if names.iter().all(|name| parse_number(name, None).is_none()));
    says_nothing(column) || says_nothing(&model.target) || are_words
}
