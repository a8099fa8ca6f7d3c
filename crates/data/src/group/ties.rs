//! Folders, columns and parts of file names that tie recordings together, as a bearing or a day does.
//!
//! A folder is taken at its word. A column or a name may be anything, so it counts only where it gives the target away.
//! Neither counts where it is the target under another name, which would leave nothing to hold out.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use loadsift_conventions::names::{key, quoted, same_column};
use loadsift_formats::parse_number;
use loadsift_runtime::condition::Condition;

use super::partition::Partition;
use crate::dataset::Recording;
use crate::label::{Values, is_no_label, spelling_key};
use crate::source::grouped;

/// A tie gives the target away if it explains this share of its variance, beyond chance.
const TELLING_SHARE: f64 = 0.5;
/// A few values that recur are chance. A tie leaves at most this share of the groups.
const MOST_LEFT: f64 = 0.75;
/// With fewer groups that each have their own range of a number, holding one out would test extrapolation.
const LEAST_RANGES: usize = 5;
/// The most fields of a name that are looked at.
const MOST_FIELDS: usize = 8;

/// Where a recording's kin may be named.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Place {
    /// At this depth of its path.
    Folder(usize),
    Column(String, Part),
    FileName(Part),
}

/// A part of a text such as `day3_run12`, whose fields are `day3` and `run12`.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Part {
    Whole,
    UpToField(usize),
    Field(usize),
}

/// A place, and each recording that has a name there.
pub(super) struct Tie<'a> {
    pub place: Place,
    pub names: Vec<(usize, &'a str)>,
}

impl Place {
    /// What the groups are then by.
    pub fn describe(&self) -> String {
        match self {
            Self::Folder(_) => "folder".to_owned(),
            Self::Column(column, Part::Whole) => format!("the {} column", quoted(column)),
            Self::Column(column, _) => format!("a part of the {} column", quoted(column)),
            Self::FileName(_) => "a part of the file's name".to_owned(),
        }
    }

    /// What `name` is known by in any data set. A folder may stand for a group of another set, but `3` in one column
    /// is not `3` in another.
    pub fn qualify(&self, name: &str) -> String {
        match self {
            Self::Folder(_) => spelling_key(name),
            Self::Column(column, _) => format!("{}={}", key(column), spelling_key(name)),
            Self::FileName(_) => format!("={}", spelling_key(name)),
        }
    }
}

/// Every name in a recording's `path` and `columns` that others may share.
pub(super) fn names<'a>(path: &'a str, columns: &'a [(String, String)]) -> Vec<(Place, &'a str)> {
    let mut steps: Vec<&str> = path.split(['/', '\\']).filter(|step| !["", ".", ".."].contains(step)).collect();
    let file = steps.pop().unwrap_or_default();
    let mut names: Vec<_> = steps.into_iter().enumerate().map(|(depth, name)| (Place::Folder(depth), name)).collect();
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    names.extend(parts(stem).into_iter().map(|(part, name)| (Place::FileName(part), name)));
    for (column, text) in columns.iter().filter(|(_, text)| !is_no_label(text)) {
        let parts = if parse_number(text, None).is_some() { vec![(Part::Whole, &**text)] } else { parts(text) };
        names.extend(parts.into_iter().map(|(part, name)| (Place::Column(column.clone(), part), name)));
    }
    names
}

/// A field ends at a separator, or after a number.
fn parts(text: &str) -> Vec<(Part, &str)> {
    let (mut parts, mut start, mut field) = (vec![(Part::Whole, text)], 0, 0);
    let mut letters = text.char_indices().peekable();
    while let Some((at, letter)) = letters.next().filter(|_| field < MOST_FIELDS) {
        let (end, next) = (at + letter.len_utf8(), letters.peek().map(|(_, next)| *next));
        if !letter.is_alphanumeric() {
            start = end;
        } else if next.is_none_or(|next| !next.is_alphanumeric() || (letter.is_numeric() && !next.is_numeric())) {
            parts.extend(next.map(|_| (Part::UpToField(field), &text[..end])));
            parts.extend((field > 0).then(|| (Part::Field(field), &text[start..end])));
            (start, field) = (end, field + 1);
        }
    }
    parts
}

/// Joins the groups by each tie that holds, and gives those ties. `paths` are those within the data set.
pub(super) fn infer<'a>(
    recordings: &'a [Recording],
    paths: &[&'a str],
    target: &Values,
    conditions: &[Condition],
    partition: &mut Partition,
) -> Vec<Tie<'a>> {
    let mut places: BTreeMap<Place, Vec<(usize, &str)>> = BTreeMap::new();
    for (index, (recording, path)) in recordings.iter().zip(paths).enumerate() {
        for (place, name) in names(path, &recording.columns) {
            places.entry(place).or_default().push((index, name));
        }
    }
    let is_condition = |column: &str| conditions.iter().any(|condition| same_column(&condition.name, column));
    places.retain(|place, _| !matches!(place, Place::Column(column, _) if is_condition(column)));
    let with_kin = |(place, names): (Place, Vec<(usize, &'a str)>)| {
        let kin = grouped(names.iter().map(|(_, name)| spelling_key(name)));
        let recordings_of = |(_, at): (_, Vec<usize>)| at.into_iter().map(|at| names[at].0).collect();
        let kin: Vec<Vec<usize>> = kin.into_iter().map(recordings_of).collect();
        let most_left = if matches!(place, Place::Folder(_)) { 1.0 } else { MOST_LEFT };
        ((kin.len() as f64) < most_left * names.len() as f64).then_some((Tie { place, names }, kin))
    };
    let mut candidates: Vec<_> = places.into_iter().filter_map(with_kin).collect();
    // What the user made for the purpose comes first, and then the wider tie, which is the more cautious.
    let rank = |place: &Place| match place {
        Place::Folder(depth) => (0, *depth),
        Place::Column(_, Part::Whole) => (1, 0),
        _ => (2, 0),
    };
    candidates.sort_by_key(|(tie, kin)| (rank(&tie.place), kin.len()));

    let mut taken: Vec<Tie> = Vec::new();
    for (tie, kin) in candidates {
        let is_folder = |tie: &Tie| matches!(tie.place, Place::Folder(_));
        // Among the few groups that a tie leaves, some part of a random name would go with the target by chance.
        if rank(&tie.place).0 == 2 && !taken.is_empty() {
            break;
        }
        let mut joined = partition.clone();
        for pair in kin.iter().flat_map(|members| members.windows(2)) {
            joined.join(recordings[pair[0]].group, recordings[pair[1]].group);
        }
        let most_left = if is_folder(&tie) { 1.0 } else { MOST_LEFT };
        if joined.count() as f64 >= most_left * partition.count() as f64
            || is_folder(&tie) && taken.iter().any(is_folder)
        {
            continue;
        }
        let [before, after] = [&mut *partition, &mut joined]
            .map(|partition| recordings.iter().map(|recording| partition.root(recording.group)).collect::<Vec<_>>());
        let is_telling = explained_share(&before, &after, target) >= TELLING_SHARE;
        let can_be_held_out = match target {
            Values::Classes { labels, .. } => spreads_classes(&after, labels),
            Values::Numbers(_) => joined.count() >= if is_telling { LEAST_RANGES } else { 2 },
        };
        if can_be_held_out && (is_telling || is_folder(&tie)) {
            *partition = joined;
            taken.push(tie);
        }
    }
    taken
}

/// Whether at least half of the classes lie in several of these groups.
fn spreads_classes(groups: &[usize], labels: &[usize]) -> bool {
    let cells: BTreeSet<(usize, usize)> = labels.iter().copied().zip(groups.iter().copied()).collect();
    let cells = Vec::from_iter(cells);
    let classes = cells.chunk_by(|a, b| a.0 == b.0);
    2 * classes.clone().filter(|groups| groups.len() > 1).count() >= classes.count()
}

/// The share of the target's variance that lies between the `wide` groups, less what chance would put there (ε²).
/// A value counts once in each of the `narrow` groups, however many recordings repeat it.
fn explained_share(narrow: &[usize], wide: &[usize], target: &Values) -> f64 {
    // A class is a 1 in a dimension of its own.
    let value = |recording: usize| match target {
        Values::Classes { labels, .. } => (labels[recording], 1.0),
        Values::Numbers(numbers) => (0, numbers[recording] - numbers[0]),
    };
    let scatter = |members: &[usize]| {
        let mut sums: BTreeMap<usize, f64> = BTreeMap::new();
        let mut squares = 0.0;
        for (dimension, value) in members.iter().map(|&member| value(member)) {
            *sums.entry(dimension).or_default() += value;
            squares += value * value;
        }
        squares - sums.values().map(|sum| sum * sum).sum::<f64>() / members.len() as f64
    };
    let mut known = HashSet::new();
    let mut counted: Vec<usize> =
        (0..narrow.len()).filter(|&at| known.insert((narrow[at], value(at).0, value(at).1.to_bits()))).collect();
    counted.sort_by_key(|&recording| wide[recording]);
    let groups = counted.chunk_by(|&a, &b| wide[a] == wide[b]);
    let within = groups.clone().map(scatter).sum::<f64>() / (counted.len() - groups.count()) as f64;
    1.0 - within / (scatter(&counted) / (counted.len() - 1) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_by_its_beginnings_and_its_fields() {
        let texts = |name| parts(name).into_iter().map(|(_, text)| text).collect::<Vec<_>>();
        assert_eq!(texts("día3run12_b"), ["día3run12_b", "día3", "día3run12", "run12", "b"]);
    }
}
