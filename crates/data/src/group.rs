//! Which recordings must stay on one side of every split.

use loadsift_conventions::names::quoted;
use regex::Regex;

use crate::check::{copies, overlaps};
use crate::dataset::Dataset;
use crate::error::{Cause, Error, Result};
use crate::find::Entry;
use crate::finding::{Finding, FindingKind};
use crate::label::Spellings;
use crate::options::Options;
use crate::source::grouped;
use crate::survey::Seen;

/// What the user said of the groups.
pub(crate) struct GroupRule<'a> {
    pattern: Option<Regex>,
    column: Option<&'a str>,
}

impl<'a> GroupRule<'a> {
    pub fn of(options: &'a Options) -> Result<Self> {
        let pattern = options.group_from.as_deref().map(Regex::new).transpose();
        let pattern = pattern.map_err(|cause| Error::unfit("the pattern for the groups", cause))?;
        Ok(Self { pattern, column: options.group_by.as_deref() })
    }

    /// Sets the groups from a pattern, a `group` column, or else the files.
    pub fn apply(&self, dataset: &mut Dataset, seen: &[Seen], entries: &[Entry]) -> Result<()> {
        let Some(first) = seen.first() else { return Ok(()) };
        let entry = &entries[first.entry];
        if let Some(pattern) = &self.pattern {
            dataset.grouping = format!("the pattern {} in the path", quoted(pattern.as_str()));
            let names = seen.iter().map(|seen| group_in_path(pattern, &entries[seen.entry]));
            name_groups(dataset, &names.collect::<Result<Vec<_>>>()?);
        } else if let Some(names) = seen.iter().map(|seen| seen.group.clone()).collect::<Option<Vec<_>>>() {
            let column = quoted(self.column.unwrap_or("group"));
            dataset.grouping = match entry {
                Entry { line: Some(_), .. } => format!("the manifest's {column} column"),
                Entry { given_alone: true, .. } => format!("the table's {column} column"),
                _ => "the groups given".to_owned(),
            };
            name_groups(dataset, &names);
        } else if let Some(column) = self.column {
            return Err(Error::unfit("the groups", Cause::NoGroupColumn(column.to_owned())));
        } else {
            let own = if entry.path.is_some() { "source file" } else { "recording" };
            dataset.grouping = if first.is_row { "row" } else { own }.to_owned();
            let origin = |(index, seen): (usize, &Seen)| (seen.recording.locator.source, seen.is_row.then_some(index));
            for (_, members) in grouped(seen.iter().enumerate().map(origin)) {
                let first = &seen[members[0]];
                members.iter().for_each(|&member| dataset.recordings[member].group = dataset.groups.len());
                dataset.groups.push(if first.is_row { &first.recording.name } else { &first.recording.file }.clone());
            }
        }
        Ok(())
    }
}

fn group_in_path(pattern: &Regex, entry: &Entry) -> Result<String> {
    let found = pattern.captures(&entry.inner_path).or_else(|| pattern.captures(&entry.file));
    let group = found.map(|found| found.get(1).unwrap_or(found.get_match()).as_str().to_owned());
    group.ok_or_else(|| entry.blame(Error::unfit(&entry.file, Cause::UnmatchedPath(pattern.to_string()))))
}

fn name_groups(dataset: &mut Dataset, names: &[String]) {
    let Spellings { names, indices, notices } =
        Spellings::of(&names.iter().map(String::as_str).collect::<Vec<_>>(), "group");
    dataset.recordings.iter_mut().zip(indices).for_each(|(recording, group)| recording.group = group);
    dataset.groups = names;
    dataset.notices.extend(notices);
}

/// Joins the groups that share samples, through overlapping stretches or copies, and says what it found.
pub(crate) fn join_those_that_share_samples(dataset: &mut Dataset) -> Vec<Finding> {
    let (overlaps, copies) = (overlaps(&dataset.recordings), copies(&dataset.recordings));
    let name = |index: usize| &dataset.recordings[index].name;
    let group = |index: usize| dataset.recordings[index].group;
    let apart = |pairs: &[(usize, usize)], what: &str| {
        let describe = |&(a, b): &(usize, usize)| {
            let groups = format!("{} and {}", quoted(&dataset.groups[group(a)]), quoted(&dataset.groups[group(b)]));
            format!("{} and {} {what}, so their groups {groups} were joined", name(a), name(b))
        };
        pairs.iter().filter(|&&(a, b)| group(a) != group(b)).map(describe).collect()
    };
    let mislabelled = copies.iter().filter_map(|&(a, b)| {
        let [one, other] = dataset.target.as_ref().map(|target| [a, b].map(|index| target.values.describe(index)))?;
        (one != other).then(|| format!("{} and {} are the same signal, labelled {one} and {other}", name(a), name(b)))
    });
    let findings = [
        Finding::of(FindingKind::Overlap, apart(&overlaps, "overlap")),
        Finding::of(FindingKind::Duplicate, apart(&copies, "are the same signal")),
        Finding::of(FindingKind::ConflictingLabels, mislabelled.collect()),
    ];

    let mut parents: Vec<usize> = (0..dataset.groups.len()).collect();
    for &(a, b) in overlaps.iter().chain(&copies) {
        let (a, b) = (root(&mut parents, group(a)), root(&mut parents, group(b)));
        parents[a.max(b)] = a.min(b);
    }
    let joined = grouped((0..dataset.groups.len()).map(|group| root(&mut parents, group)));
    for recording in &mut dataset.recordings {
        let own = root(&mut parents, recording.group);
        recording.group = joined.partition_point(|(root, _)| *root < own);
    }
    let name = |members: &[usize]| match members {
        [one] => dataset.groups[*one].clone(),
        [one, other] => format!("{} + {}", dataset.groups[*one], dataset.groups[*other]),
        _ => format!("{} + {} more", dataset.groups[members[0]], members.len() - 1),
    };
    dataset.groups = joined.iter().map(|(_, members)| name(members)).collect();
    findings.into_iter().flatten().collect()
}

/// The lowest of the groups that `group` has been joined with.
fn root(parents: &mut [usize], mut group: usize) -> usize {
    while parents[group] != group {
        parents[group] = parents[parents[group]];
        group = parents[group];
    }
    group
}
