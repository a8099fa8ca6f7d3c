//! Which recordings must stay on one side of every split.
//!
//! Groups that the user names are believed. Otherwise each file or row starts as a group, and those are joined that
//! share samples, continue one another's clock, or are tied by a folder, a column or a name.

mod clocks;
mod order;
mod origins;
mod partition;
mod ties;

use loadsift_conventions::names::{listed, quoted};
use loadsift_conventions::{Notice, Setting};
use regex::Regex;

pub use self::order::Chronology;
use self::partition::Partition;
use crate::check::{copies, near_copies, overlaps};
use crate::dataset::{Dataset, Kinship};
use crate::error::{Cause, Error, Result};
use crate::find::Entry;
use crate::finding::{Finding, FindingKind};
use crate::label::{Spellings, spelling_key};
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

    /// Sets the groups, and gives what was found of shared samples, if the data set `is_checked`.
    pub fn apply(
        &self,
        dataset: &mut Dataset,
        seen: &[Seen],
        entries: &[Entry],
        is_checked: bool,
    ) -> Result<Vec<Finding>> {
        self.start(dataset, seen, entries)?;
        let (mut partition, mut findings) = (Partition::of(dataset.groups.len()), Vec::new());
        if is_checked {
            findings = join_those_that_share_samples(dataset, seen, &mut partition);
        }
        if !dataset.kinship.is_named {
            let path = |seen: &Seen| if seen.is_row { "" } else { &*entries[seen.entry].inner_path };
            infer(dataset, &seen.iter().map(path).collect::<Vec<_>>(), &mut partition);
        }
        merge(dataset, partition);
        Ok(findings)
    }

    /// Sets the groups from a pattern, a `group` column, or else the files.
    fn start(&self, dataset: &mut Dataset, seen: &[Seen], entries: &[Entry]) -> Result<()> {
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
            dataset.kinship.names = vec![Vec::new(); dataset.groups.len()];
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
    dataset.kinship = Kinship { is_named: true, names: names.iter().map(|name| vec![spelling_key(name)]).collect() };
    dataset.groups = names;
    dataset.notices.extend(notices);
}

/// Joins the groups that share samples, through overlapping stretches or copies, and says what it found.
fn join_those_that_share_samples(dataset: &mut Dataset, seen: &[Seen], partition: &mut Partition) -> Vec<Finding> {
    let (overlaps, copies) = (overlaps(&dataset.recordings), copies(&dataset.recordings));
    let near_copies = near_copies(seen.iter().map(|seen| &seen.landmarks));
    let name = |index: usize| &dataset.recordings[index].name;
    let group = |index: usize| dataset.recordings[index].group;
    let mut join = |pairs: &[(usize, usize)], what: &str| {
        let describe = |&(a, b): &(usize, usize)| {
            let groups = [a, b].map(|index| quoted(&dataset.groups[group(index)])).join(" and ");
            let groups = if dataset.kinship.is_named { format!(" {groups}") } else { String::new() };
            format!("{} and {} {what}, so their groups{groups} were joined", name(a), name(b))
        };
        pairs.iter().filter(|&&(a, b)| partition.join(group(a), group(b))).map(describe).collect::<Vec<_>>()
    };
    let mislabelled = copies.iter().filter_map(|&(a, b)| {
        let [one, other] = dataset.target.as_ref().map(|target| [a, b].map(|index| target.values.describe(index)))?;
        (one != other).then(|| format!("{} and {} are the same signal, labelled {one} and {other}", name(a), name(b)))
    });
    let duplicates = join(&copies, "are the same signal");
    let findings = [
        Finding::of(FindingKind::Overlap, [join(&overlaps, "overlap"), join(&near_copies, "share samples")].concat()),
        Finding::of(FindingKind::Duplicate, duplicates),
        Finding::of(FindingKind::ConflictingLabels, mislabelled.collect()),
    ];
    if partition.count() < dataset.groups.len() {
        dataset.grouping += " and shared samples";
    }
    findings.into_iter().flatten().collect()
}

/// Joins the groups that the clocks, folders, columns or names tie together, and says so.
fn infer(dataset: &mut Dataset, paths: &[&str], partition: &mut Partition) {
    let Dataset { recordings, target: Some(target), groups, kinship, conditions, .. } = dataset else { return };
    let before = partition.count();
    for (one, next) in clocks::continuations(recordings) {
        partition.join(recordings[one].group, recordings[next].group);
    }
    let mut reasons = Vec::from_iter((partition.count() < before).then(|| "unbroken run of the clock".to_owned()));
    for tie in ties::infer(recordings, paths, &target.values, conditions, partition) {
        for (recording, name) in tie.names {
            let group = recordings[recording].group;
            if kinship.names[group].is_empty() {
                groups[group] = name.to_owned();
            }
            let known = &mut kinship.names[group];
            let is_whole = matches!(tie.place, ties::Place::Column(_, ties::Part::Whole));
            let names = [Some(tie.place.qualify(name)), is_whole.then(|| spelling_key(name))];
            known.extend(names.into_iter().flatten().filter(|name| !known.contains(name)).collect::<Vec<_>>());
        }
        reasons.push(tie.place.describe());
    }
    if reasons.is_empty() {
        return;
    }
    reasons.dedup();
    let names: Vec<_> =
        (0..groups.len()).filter(|&group| partition.root(group) == group).map(|at| &groups[at]).collect();
    let reasons = reasons.join(" and ");
    let notice =
        Notice::new(format!("no groups were given, so recordings were grouped by {reasons}: {}", listed(&names)));
    dataset.notices.push(notice.with(Setting::GroupFrom.hint_of(".+", "if each file is a separate trial")));
    dataset.grouping = reasons;
}

/// Makes one group of each set that has been joined.
fn merge(dataset: &mut Dataset, mut partition: Partition) {
    let joined = grouped((0..dataset.groups.len()).map(|group| partition.root(group)));
    for recording in &mut dataset.recordings {
        let own = partition.root(recording.group);
        recording.group = joined.partition_point(|(root, _)| *root < own);
    }
    let name = |members: &[usize]| match &grouped(members.iter().map(|&member| &dataset.groups[member]))[..] {
        [(one, _), (other, _)] => format!("{one} + {other}"),
        [(one, _), others @ ..] if !others.is_empty() => format!("{one} + {} more", others.len()),
        _ => dataset.groups[members[0]].clone(),
    };
    let known_as = |members: &[usize]| {
        let names = grouped(members.iter().flat_map(|&member| &dataset.kinship.names[member]));
        names.into_iter().map(|(name, _)| name.clone()).collect()
    };
    (dataset.groups, dataset.kinship.names) = joined.iter().map(|(_, all)| (name(all), known_as(all))).unzip();
}
