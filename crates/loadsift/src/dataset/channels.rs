//! Decides which channels of a file a recording has, and in what order.

use loadsift_formats::names::{listed, quoted, same_column};
use loadsift_formats::{Channel, SignalFile};
use serde::{Deserialize, Serialize};

/// Beside a longer variable, one shorter than this is a setting and not a signal.
const SHORTEST_SIGNAL: usize = 32;

/// The channels that others must match: a model's, or those of the first recording.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Reference {
    pub names: Vec<String>,
    /// Whose they are, as in "the model".
    pub owner: String,
}

/// Indices into the channels of a file.
pub(super) struct Choice {
    pub columns: Vec<usize>,
    /// Whether their names differ from the reference's, so that their order was all there was to go by.
    pub by_position: bool,
}

pub(super) fn choose(
    file: &SignalFile,
    given: Option<&[String]>,
    reference: Option<&Reference>,
) -> Result<Choice, String> {
    let find = |names: &[String]| {
        let found: Result<Vec<_>, _> = names.iter().map(|name| file.find(name)).collect();
        found.map(|found| found.concat()).map_err(|problem| problem.to_string())
    };
    let by_name =
        |reference: &Reference| find(&reference.names).ok().filter(|found| found.len() == reference.names.len());
    let (named, columns) = match (given, reference.and_then(by_name)) {
        (Some(names), by_name) => find(names).map(|columns| (by_name.as_ref() == Some(&columns), columns))?,
        (None, Some(columns)) => (true, columns),
        (None, None) => (false, all_signals(file)?),
    };
    let channels: Vec<_> = columns.iter().map(|&column| &file.channels[column]).collect();
    check_alike(&channels, file.cut_short)?;
    let Some(reference) = reference.filter(|_| !named) else { return Ok(Choice { columns, by_position: false }) };

    let names: Vec<_> = channels.iter().map(|channel| channel.name.as_str()).collect();
    let (has, needs) = (listed(&names), listed(&reference.names));
    let Reference { owner, .. } = reference;
    if names.len() != reference.names.len() {
        let (count, needed) = (names.len(), reference.names.len());
        return Err(format!(
            "it has {}, {has}, but {owner} has {needed}, {needs}; name them with --channels",
            counted(count)
        ));
    }
    if given.is_none()
        && let Some(name) = misplaced(&names, &reference.names)
    {
        let name = quoted(name);
        return Err(format!(
            "it has {has} and {owner} has {needs}, with {name} in another place; give their order with --channels"
        ));
    }
    Ok(Choice { columns, by_position: true })
}

fn counted(channels: usize) -> String {
    format!("{channels} channel{}", if channels == 1 { "" } else { "s" })
}

/// A real name that both lists have, in different places. Position would then be plainly wrong.
fn misplaced<'a>(names: &[&'a str], reference: &[String]) -> Option<&'a str> {
    let is_unnamed = |name: &str| name.strip_prefix("ch").is_some_and(|number| number.parse::<usize>().is_ok());
    let elsewhere = |(name, there): &(&&str, &String)| {
        !is_unnamed(name) && !same_column(name, there) && reference.iter().any(|other| same_column(name, other))
    };
    names.iter().zip(reference).find(elsewhere).map(|(name, _)| *name)
}

/// Every channel, unless the file has several unrelated variables, of which any could be the signal.
fn all_signals(file: &SignalFile) -> Result<Vec<usize>, String> {
    let longest = file.channels.iter().map(|channel| channel.samples.len()).max().unwrap_or(0);
    let fits = |channel: &Channel| channel.variable.is_none() || channel.samples.len() >= longest.min(SHORTEST_SIGNAL);
    let columns: Vec<_> = (0..file.channels.len()).filter(|&column| fits(&file.channels[column])).collect();
    let mut variables: Vec<_> = columns.iter().filter_map(|&column| file.channels[column].variable.as_ref()).collect();
    variables.dedup();
    if variables.len() > 1 {
        return Err(format!(
            "it holds {} signals: {}; say which to use with --channels",
            variables.len(),
            listed(&variables)
        ));
    }
    Ok(columns)
}

/// Channels of one recording were sampled together, though writing may have stopped between two of them.
fn check_alike(channels: &[&Channel], cut_short: bool) -> Result<(), String> {
    let first = channels.first().ok_or("no channels were named")?;
    let rates_differ =
        |other: &Channel| first.sample_rate.zip(other.sample_rate).is_some_and(|(a, b)| !super::same_rate(a, b));
    let describe = |channel: &Channel| {
        let rate = channel.sample_rate.map(|rate| format!(" at {rate} Hz")).unwrap_or_default();
        format!("{} has {} samples{rate}", quoted(&channel.name), channel.samples.len())
    };
    match channels
        .iter()
        .find(|other| (other.samples.len() != first.samples.len() && !cut_short) || rates_differ(other))
    {
        Some(other) => {
            Err(format!("{}, but {}; choose channels that agree with --channels", describe(first), describe(other)))
        }
        None => Ok(()),
    }
}

/// The channels of `file` that a model with the channels `names` takes, and whether only their order decided that.
pub fn match_channels(
    file: &SignalFile,
    given: Option<&[String]>,
    names: &[String],
) -> Result<(Vec<usize>, bool), String> {
    let reference = Reference { names: names.to_vec(), owner: "the model".to_owned() };
    choose(file, given, Some(&reference)).map(|choice| (choice.columns, choice.by_position))
}
