//! A table with a row for each recording.

use std::path::{Path, PathBuf};

use loadsift_conventions::Notice;
use loadsift_conventions::names::{fold, quoted};
use loadsift_conventions::units::{TimeUnit, split_unit};
use loadsift_formats::{ReadOptions, Row, Table, lists_files, parse_time, read_table_with};

use super::folder::children;
use super::listing::{Entry, Extent, Listing};
use crate::error::{Cause, Error, Result};
use crate::label::{Label, choose_column, is_no_label};
use crate::options::{Options, Purpose};

/// Lines to skip and the sheet are meant for the signal files.
pub(super) fn read_options(options: &Options) -> ReadOptions {
    ReadOptions { encoding: options.read.encoding.clone(), ..ReadOptions::default() }
}

pub(super) fn add(listing: &mut Listing, path: &Path, options: &Options, purpose: Purpose) -> Result<()> {
    let table = read_table_with(path, &read_options(options))?;
    let manifest = Manifest::new(path, &table, options)?;
    if table.rows.is_empty() {
        return Err(Error::unfit(path.display(), Cause::NoRecordings));
    }
    let candidates = manifest.possible_targets();
    let names: Vec<_> = candidates.iter().map(|&column| table.columns[column].clone()).collect();
    let target = match manifest.label_file {
        Some(_) => None,
        None => choose_column(&names, options, purpose).map_err(|cause| Error::unfit(path.display(), cause))?,
    };
    if target.is_none() && purpose == Purpose::Inspect && names.len() > 1 {
        listing.notices.push(Notice::of(&Cause::SeveralTargets(names.clone())));
    }
    listing.target = target.map(|index| names[index].clone());
    for row in &table.rows {
        let others = (0..names.len()).filter(|&index| Some(index) != target);
        let columns = others.map(|index| (names[index].clone(), row.cells[candidates[index]].clone())).collect();
        listing.entries.push(Entry { columns, ..manifest.entry(row, target.map(|index| candidates[index]), options)? });
    }
    let says_yes = |cell: &str| ["yes", "true", "1", "y"].contains(&fold(cell).as_str());
    listing.simulated |= manifest.simulated.is_some_and(|c| table.rows.iter().any(|row| says_yes(&row.cells[c])));
    Ok(())
}

/// A manifest, and where its columns are.
struct Manifest<'a> {
    path: &'a Path,
    table: &'a Table,
    file: usize,
    group: Option<usize>,
    simulated: Option<usize>,
    label_file: Option<usize>,
    /// `channels`, `sample_rate`, `start`, `length` and `end`.
    locators: [Option<usize>; 5],
}

impl<'a> Manifest<'a> {
    fn new(path: &'a Path, table: &'a Table, options: &Options) -> Result<Self> {
        let by_other_name = |error| table.columns.iter().position(|name| lists_files(name)).ok_or(error);
        let file = table.require("file").or_else(by_other_name)?;
        let named_group = options.group_by.as_deref().map(|name| table.require(name)).transpose()?;
        let group = named_group.or(table.column("group")).or(table.column("group id"));
        let extent = |names: &[&str]| {
            let is_named = |heading: &String| extent_heading(heading).is_some_and(|(name, _)| names.contains(&&*name));
            table.columns.iter().position(is_named)
        };
        let start = extent(&["start"]);
        // Without a start, these only describe the file.
        let [duration, end] = [&["duration"][..], &["end", "stop"]].map(|names| start.and(extent(names)));
        let locators =
            [table.column("channels"), table.column("sample_rate"), start, extent(&["length"]).or(duration), end];
        let (simulated, label_file) = (table.column("simulated"), table.column("label_file"));
        Ok(Self { path, table, file, group, simulated, label_file, locators })
    }

    fn possible_targets(&self) -> Vec<usize> {
        let Table { columns, rows, .. } = self.table;
        let reserved = [
            &[Some(self.file), self.group, self.simulated, self.label_file, self.table.column("group")],
            &self.locators[..],
        ]
        .concat();
        let is_filled =
            |column: usize| !columns[column].is_empty() && rows.iter().any(|row| !row.cells[column].is_empty());
        (0..columns.len()).filter(|&column| !reserved.contains(&Some(column)) && is_filled(column)).collect()
    }

    fn entry(&self, row: &Row, target: Option<usize>, options: &Options) -> Result<Entry> {
        let [channels, rate, start, length, end] =
            self.locators.map(|column| column.filter(|&c| !row.cells[c].is_empty()));
        let names = |column: usize| {
            row.cells[column].split(';').map(str::trim).filter(|n| !n.is_empty()).map(String::from).collect()
        };
        let hertz = |column: usize| {
            let unit = if fold(&self.table.columns[column]).contains("khz") { 1e3 } else { 1.0 };
            self.number(row, column, "a rate above 0", |rate| rate > 0.0).map(|rate| rate * unit)
        };
        let label = |column: usize| {
            let number = self.table.number(row, column);
            let number = number.map_err(|error| (self.path.display().to_string(), Notice::of(&error.problem)));
            Ok::<_, Error>(Label { text: self.text(row, column, "a label or a number")?, number, course: None })
        };
        let group = self.group.filter(|_| options.group_from.is_none());
        let file = self.text(row, self.file, "a file name")?;
        let beside = |file: &str| locate(self.path.parent().unwrap_or(Path::new("")), file);
        let label_file = self.label_file.map(|column| self.text(row, column, "the name of a table of labels"));
        let mut paths: Vec<PathBuf> = match beside(&file) {
            whole if whole.exists() => vec![whole],
            _ => file.split(';').map(|part| beside(part.trim())).collect(),
        };
        Ok(Entry {
            companions: paths.split_off(1),
            path: paths.pop(),
            label_file: label_file.transpose()?.as_deref().map(beside),
            inner_path: file.replace('\\', "/"),
            file,
            line: Some(format!("{}, line {}", self.path.display(), row.line)),
            channels: channels.map(names).filter(|names: &Vec<_>| !names.is_empty()),
            sample_rate: rate.map(hertz).transpose()?,
            start: start.map(|column| self.extent(row, column, 0.0)).transpose()?,
            length: length.map(|column| self.extent(row, column, 1.0)).transpose()?,
            end: end.map(|column| self.extent(row, column, 1.0)).transpose()?,
            group: group.map(|column| self.text(row, column, "the name of a group")).transpose()?,
            label: target.map(label).transpose()?,
            ..Entry::default()
        })
    }

    fn extent(&self, row: &Row, column: usize, least: f64) -> Result<Extent> {
        let unit = extent_heading(&self.table.columns[column]).and_then(|(_, unit)| unit);
        if let Some(moment) = parse_time(&row.cells[column], None, None)
            .filter(|_| self.table.number(row, column).is_err() && row.cells[column].contains(':'))
        {
            return Ok(Extent::Moment(moment));
        }
        Ok(match unit {
            Some(unit) => {
                Extent::Seconds(unit.seconds * self.number(row, column, "a time", |t| t >= 0.0 || least == 0.0)?)
            }
            None => {
                let expected = format!("a whole number from {least}");
                Extent::Samples(self.number(row, column, &expected, |n| n >= least && n.fract() == 0.0)? as usize)
            }
        })
    }

    fn text(&self, row: &Row, column: usize, expected: &str) -> Result<String> {
        let cell = &row.cells[column];
        if is_no_label(cell) { Err(self.wrong(row, column, expected)) } else { Ok(cell.clone()) }
    }

    fn number(&self, row: &Row, column: usize, expected: &str, is_sound: impl Fn(f64) -> bool) -> Result<f64> {
        let value = self.table.number(row, column)?;
        if is_sound(value) { Ok(value) } else { Err(self.wrong(row, column, expected)) }
    }

    fn wrong(&self, row: &Row, column: usize, expected: &str) -> Error {
        let (name, cell) = (quoted(&self.table.columns[column]), &row.cells[column]);
        let found = if cell.is_empty() { "an empty cell".to_owned() } else { quoted(cell) };
        self.table.error_at(row, format!("expected {expected} in column {name}, but found {found}")).into()
    }
}

/// The name in `Start`, `start_s` or `Start time (ms)`, and its unit of time. `Length (mm)` is the workpiece's.
fn extent_heading(heading: &str) -> Option<(String, Option<TimeUnit>)> {
    let (name, bracketed) = split_unit(heading);
    let (name, unit) = (fold(name), bracketed.map(fold));
    let words: Vec<&str> = name.split([' ', '_']).chain(unit.as_deref()).collect();
    let unit = match words[1..] {
        [] | ["samples" | "sample" | "points" | "index" | "n" | "#"] => None,
        [unit] | ["time", unit] => Some(unit.parse().ok()?),
        _ => return None,
    };
    Some((words[0].to_owned(), unit))
}

/// Where a manifest's `file` is. A manifest made on Windows has backslashes, may differ from the disk in letter
/// case, and may name a drive, in which case the longest ending that exists beside the manifest is meant.
fn locate(folder: &Path, file: &str) -> PathBuf {
    let as_given = folder.join(file);
    if as_given.exists() {
        return as_given;
    }
    let parts: Vec<_> = file.split(['/', '\\']).collect();
    let step = |folder: PathBuf, part: &&str| {
        let same_name =
            |child: &PathBuf| child.file_name().is_some_and(|name| fold(&name.to_string_lossy()) == fold(part));
        let alike =
            || <[_; 1]>::try_from(children(&folder).ok()?.into_iter().filter(same_name).collect::<Vec<_>>()).ok();
        Some(folder.join(part)).filter(|exact| exact.exists()).or_else(|| alike().map(|[only]| only))
    };
    let from_other_machine = parts[0].ends_with(':') || file.starts_with(r"\\");
    let starts = 0..if from_other_machine { parts.len() } else { usize::from(!file.starts_with('/')) };
    starts.into_iter().find_map(|start| parts[start..].iter().try_fold(folder.to_owned(), step)).unwrap_or(as_given)
}
