//! Which recordings must stay on one side of every split.

use loadsift_formats::names::quoted;
use regex::Regex;

use super::checks::{Finding, Spoiler};
use super::listing::Entry;
use super::source::grouped;
use super::spelling::Spellings;
use super::survey::Seen;
use super::{Dataset, Error, Result};

impl Dataset {
    /// Sets the groups from a pattern, a `group` column, or else the files.
    pub(super) fn assign_groups(
        &mut self,
        seen: &[Seen],
        entries: &[Entry],
        pattern: Option<&Regex>,
        column: Option<&str>,
    ) -> Result<()> {
        let in_path = |pattern: &Regex, entry: &Entry| {
            let found = pattern.captures(&entry.inner_path).or_else(|| pattern.captures(&entry.file));
            let group = found.map(|found| found.get(1).unwrap_or(found.get_match()).as_str().to_owned());
            let cause = || format!("--group-from {} does not match its path", quoted(pattern.as_str()));
            group.ok_or_else(|| entry.blame(Error::unfit(&entry.file, cause())))
        };
        if let Some(pattern) = pattern {
            self.grouping = format!("the pattern {} in the path", quoted(pattern.as_str()));
            self.name_groups(
                &seen.iter().map(|seen| in_path(pattern, &entries[seen.entry])).collect::<Result<Vec<_>>>()?,
            );
        } else if let Some(names) = seen.iter().map(|seen| seen.group.clone()).collect::<Option<Vec<_>>>() {
            let table = if entries[0].line.is_some() { "manifest" } else { "table" };
            self.grouping = format!("the {table}'s {} column", quoted(column.unwrap_or("group")));
            self.name_groups(&names);
        } else if let Some(column) = column {
            return Err(Error::unfit(
                "--group-by",
                format!("there is no manifest or table with a column {}", quoted(column)),
            ));
        } else {
            self.grouping = if seen[0].is_row { "row" } else { "source file" }.to_owned();
            let origin = |(index, seen): (usize, &Seen)| (seen.recording.locator.source, seen.is_row.then_some(index));
            for (_, members) in grouped(seen.iter().enumerate().map(origin)) {
                let first = &seen[members[0]];
                members.iter().for_each(|&member| self.recordings[member].group = self.groups.len());
                self.groups.push(if first.is_row { &first.recording.name } else { &first.recording.file }.clone());
            }
        }
        Ok(())
    }

    pub(super) fn name_groups(&mut self, names: &[String]) {
        let Spellings { names, indices, notices } =
            Spellings::of(&names.iter().map(String::as_str).collect::<Vec<_>>(), "group");
        self.recordings.iter_mut().zip(indices).for_each(|(recording, group)| recording.group = group);
        self.groups = names;
        self.notices.extend(notices);
    }

    /// Joins the groups that share samples, through overlapping stretches or copies, and says what it found.
    pub(super) fn join_groups(&mut self) -> Vec<Finding> {
        let (overlaps, copies) = (self.overlaps(), self.copies());
        let name = |index: usize| &self.recordings[index].name;
        let group = |index: usize| self.recordings[index].group;
        let apart = |pairs: &[(usize, usize)], what: &str| {
            let describe = |&(a, b): &(usize, usize)| {
                let groups = format!("{} and {}", quoted(&self.groups[group(a)]), quoted(&self.groups[group(b)]));
                format!("{} and {} {what}, so their groups {groups} were joined", name(a), name(b))
            };
            pairs.iter().filter(|&&(a, b)| group(a) != group(b)).map(describe).collect()
        };
        let mislabelled = copies.iter().filter_map(|&(a, b)| {
            let [one, other] = self.target.as_ref().map(|target| [a, b].map(|index| target.values.describe(index)))?;
            (one != other)
                .then(|| format!("{} and {} are the same signal, labelled {one} and {other}", name(a), name(b)))
        });
        let findings = [
            Finding::of(Spoiler::Overlap, apart(&overlaps, "overlap")),
            Finding::of(Spoiler::Duplicate, apart(&copies, "are the same signal")),
            Finding::of(Spoiler::ConflictingLabels, mislabelled.collect()),
        ];

        let mut parents: Vec<usize> = (0..self.groups.len()).collect();
        for &(a, b) in overlaps.iter().chain(&copies) {
            let (a, b) = (root(&mut parents, group(a)), root(&mut parents, group(b)));
            parents[a.max(b)] = a.min(b);
        }
        let joined = grouped((0..self.groups.len()).map(|group| root(&mut parents, group)));
        for recording in &mut self.recordings {
            let own = root(&mut parents, recording.group);
            recording.group = joined.partition_point(|(root, _)| *root < own);
        }
        let name = |members: &[usize]| match members {
            [one] => self.groups[*one].clone(),
            [one, other] => format!("{} + {}", self.groups[*one], self.groups[*other]),
            _ => format!("{} + {} more", self.groups[members[0]], members.len() - 1),
        };
        self.groups = joined.iter().map(|(_, members)| name(members)).collect();
        findings.into_iter().flatten().collect()
    }

    /// Enough pairs of recordings to link all that share samples of a file's channel.
    fn overlaps(&self) -> Vec<(usize, usize)> {
        let mut stretches: Vec<_> = (self.recordings.iter().map(|recording| &recording.locator).enumerate())
            .flat_map(|(index, at)| {
                at.columns.iter().map(move |&column| ((at.source, column), at.span.start, at.span.end, index))
            })
            .collect();
        stretches.sort_unstable();
        let mut pairs = Vec::new();
        for channel in stretches.chunk_by(|a, b| a.0 == b.0) {
            let (mut furthest, mut reaching) = (0, 0);
            for &(_, start, end, index) in channel {
                pairs.extend((start < furthest).then_some((reaching, index)));
                (furthest, reaching) = (furthest, reaching).max((end, index));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// Each recording that repeats an earlier one, after that one.
    fn copies(&self) -> Vec<(usize, usize)> {
        let mut alike = grouped(self.recordings.iter().map(|recording| &recording.locator.fingerprints));
        alike.retain(|(channels, _)| !channels.iter().all(|channel| channel.is_constant));
        alike.iter().flat_map(|(_, members)| members[1..].iter().map(|&copy| (members[0], copy))).collect()
    }
}

/// The lowest of the groups that `group` has been joined with.
fn root(parents: &mut [usize], mut group: usize) -> usize {
    while parents[group] != group {
        parents[group] = parents[parents[group]];
        group = parents[group];
    }
    group
}
