//! Lists the files of class folders and manifests, without reading any of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use loadsift_formats::names::{fold, listed, quoted, same_column};
use loadsift_formats::{Problem, ReadOptions, Row, Table, is_manifest, read_table_with};
use serde::{Deserialize, Serialize};

use super::options::Purpose;
use super::spelling::natural_order;
use super::target::{self, Label};
use super::{Error, Options, Result};

/// The columns of a manifest that are never a target.
const RESERVED: [&str; 7] = ["file", "channels", "sample_rate", "start", "length", "group", "simulated"];
/// Files that lie beside recordings, and are none.
const NOT_SIGNALS: &str =
    "bmp db doc docx gif htm html ini jpeg jpg json loadsift m md pdf png py svg tdms_index toml xml yaml yml";

/// A file, or a stretch of one, and what is said about it.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    /// As the user gave it.
    pub file: String,
    pub path: PathBuf,
    /// The path within the data set, in which `--group-from` looks first.
    pub inner_path: String,
    /// The manifest and its line.
    pub line: Option<String>,
    pub channels: Option<Vec<String>>,
    pub sample_rate: Option<f64>,
    pub start: Option<usize>,
    pub length: Option<usize>,
    pub group: Option<String>,
    pub label: Option<Label>,
    /// Whether the file was given by itself, and so may be a table of many recordings.
    pub given_alone: bool,
}

impl Entry {
    fn of_file(path: &Path, root: &Path) -> Self {
        let inner_path = path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        Self { file: path.display().to_string(), path: path.to_owned(), inner_path, ..Self::default() }
    }

    /// Adds the manifest's line to an error about this entry.
    pub fn blame(&self, error: Error) -> Error {
        match &self.line {
            Some(line) => Error::Listed { line: line.clone(), error: Box::new(error) },
            None => error,
        }
    }
}

#[derive(Default)]
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    pub target: Option<String>,
    pub simulated: bool,
    pub notices: Vec<String>,
}

/// Whether a path is a folder or a manifest, as opposed to a signal file.
pub fn lists_recordings(path: &Path, options: &Options) -> bool {
    path.is_dir() || is_manifest(path, &table_options(options))
}

/// Lines to skip and the sheet are meant for the signal files.
fn table_options(options: &Options) -> ReadOptions {
    ReadOptions { encoding: options.read.encoding.clone(), ..ReadOptions::default() }
}

impl Listing {
    pub fn add(&mut self, path: &Path, options: &Options, purpose: Purpose) -> Result<()> {
        if path.is_dir() {
            let children = children(path)?;
            let named =
                |name| children.iter().find(|c| c.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)));
            match named("manifest.csv").or_else(|| named("manifest.xlsx")) {
                Some(manifest) => self.add_manifest(manifest, options, purpose),
                None => self.add_folder(path, children, options, purpose),
            }
        } else if is_called_manifest(path) || (options.layout.is_none() && lists_recordings(path, options)) {
            self.add_manifest(path, options, purpose)
        } else {
            self.entries.push(Entry { given_alone: true, ..Entry::of_file(path, Path::new("")) });
            Ok(())
        }
    }

    fn add_folder(&mut self, root: &Path, children: Vec<PathBuf>, options: &Options, purpose: Purpose) -> Result<()> {
        let has_classes = children.iter().any(|child| child.is_dir());
        let labelled = match purpose {
            Purpose::Study => true,
            Purpose::Apply => options.target.is_some(),
            Purpose::Inspect => has_classes,
        };
        if labelled && !has_classes {
            return Err(Error::unfit(root.display(), "expected a manifest.csv, or one subfolder for each class"));
        }
        let (first, mut passed_over, mut seen) = (self.entries.len(), Vec::new(), HashSet::new());
        for child in children {
            let (mut files, is_class) = (Vec::new(), child.is_dir());
            collect_files(child.clone(), &mut files, &mut seen)?;
            let (signals, others): (Vec<_>, _) =
                files.into_iter().partition(|f| may_be_signal(f) && (is_class || !labelled));
            passed_over.extend(others.iter().map(|file| Entry::of_file(file, root).inner_path));
            let class = child.file_name().unwrap_or_default().to_string_lossy();
            if labelled && is_class && signals.is_empty() {
                self.notices.push(format!("the folder {} holds no recordings, so it is no class", quoted(&class)));
            }
            let label = labelled.then(|| Label::of_folder(class.trim(), &child.display().to_string(), options.task));
            self.entries
                .extend(signals.iter().map(|file| Entry { label: label.clone(), ..Entry::of_file(file, root) }));
        }
        if self.entries.len() == first {
            return Err(Error::unfit(root.display(), "the folder holds no recordings"));
        }
        if !passed_over.is_empty() {
            self.notices.push(format!("passed over as not being recordings of a class: {}", listed(&passed_over)));
        }
        if labelled {
            self.target = Some(options.target.clone().unwrap_or_else(|| "class".to_owned()));
        }
        Ok(())
    }

    fn add_manifest(&mut self, path: &Path, options: &Options, purpose: Purpose) -> Result<()> {
        let table = read_table_with(path, &table_options(options))?;
        let file = table.require("file")?;
        if table.rows.is_empty() {
            return Err(Error::unfit(path.display(), "the manifest lists no recordings"));
        }
        let free = |name: &&String| !name.is_empty() && !RESERVED.iter().any(|reserved| same_column(reserved, name));
        let filled =
            |name: &&String| table.column(name).is_some_and(|c| table.rows.iter().any(|r| !r.cells[c].is_empty()));
        let candidates: Vec<_> = table.columns.iter().filter(free).filter(filled).cloned().collect();
        let target =
            target::choose(&candidates, options, purpose).map_err(|cause| Error::unfit(path.display(), cause))?;
        if target.is_none() && purpose == Purpose::Inspect && candidates.len() > 1 {
            self.notices.push(format!("to count by class, give --target: one of {}", listed(&candidates)));
        }
        let target = target.and_then(|index| table.column(&candidates[index]));
        self.target = target.map(|column| table.columns[column].clone());
        let manifest = Manifest::new(path, &table, file, target, options);
        for row in &table.rows {
            self.entries.push(manifest.entry(row)?);
        }
        let says_yes = |cell: &str| ["yes", "true", "1", "y"].contains(&fold(cell).as_str());
        self.simulated |=
            table.column("simulated").is_some_and(|c| table.rows.iter().any(|row| says_yes(&row.cells[c])));
        Ok(())
    }
}

/// A manifest, and where its columns are.
struct Manifest<'a> {
    path: &'a Path,
    table: &'a Table,
    file: usize,
    target: Option<usize>,
    group: Option<usize>,
    /// `channels`, `sample_rate`, `start` and `length`.
    locators: [Option<usize>; 4],
}

impl<'a> Manifest<'a> {
    fn new(path: &'a Path, table: &'a Table, file: usize, target: Option<usize>, options: &Options) -> Self {
        let group = table.column("group").filter(|_| options.group_from.is_none());
        let locators = ["channels", "sample_rate", "start", "length"].map(|name| table.column(name));
        Self { path, table, file, target, group, locators }
    }

    fn entry(&self, row: &Row) -> Result<Entry> {
        let table = self.table;
        let wrong = |column: usize, expected: &str| {
            let (name, cell) = (quoted(&table.columns[column]), &row.cells[column]);
            let found = if cell.is_empty() { "an empty cell".to_owned() } else { quoted(cell) };
            Error::from(table.error_at(row, format!("expected {expected} in column {name}, but found {found}")))
        };
        let text = |column: usize, expected| {
            Some(row.cells[column].clone()).filter(|c| !c.is_empty()).ok_or_else(|| wrong(column, expected))
        };
        let number = |column: Option<usize>, expected, sound: fn(f64) -> bool| {
            let read = |column| {
                table
                    .number(row, column)
                    .map_err(Error::from)
                    .and_then(|value| if sound(value) { Ok(value) } else { Err(wrong(column, expected)) })
            };
            column.map(read).transpose()
        };
        let label = |column: usize| {
            let number = table.number(row, column).map_err(|error| error.problem.to_string());
            let number = number.map_err(|cause| (self.path.display().to_string(), cause));
            Ok::<_, Error>(Label { text: text(column, "a label or a number")?, number })
        };
        let [channels, rate, start, length] = self.locators.map(|column| column.filter(|&c| !row.cells[c].is_empty()));
        let names = |column: usize| {
            row.cells[column].split(';').map(str::trim).filter(|n| !n.is_empty()).map(String::from).collect()
        };
        let kilo = rate.is_some_and(|column| fold(&table.columns[column]).contains("khz"));

        let file = text(self.file, "a file name")?;
        Ok(Entry {
            path: locate(self.path.parent().unwrap_or(Path::new("")), &file),
            inner_path: file.replace('\\', "/"),
            file,
            line: Some(format!("{}, line {}", self.path.display(), row.line)),
            channels: channels.map(names).filter(|names: &Vec<_>| !names.is_empty()),
            sample_rate: number(rate, "a rate above 0", |rate| rate > 0.0)?
                .map(|rate| if kilo { rate * 1e3 } else { rate }),
            start: number(start, "a whole number from 0", |n| n >= 0.0 && n.fract() == 0.0)?.map(|n| n as usize),
            length: number(length, "a whole number from 1", |n| n >= 1.0 && n.fract() == 0.0)?.map(|n| n as usize),
            group: self.group.map(|column| text(column, "the name of a group")).transpose()?,
            label: self.target.map(label).transpose()?,
            given_alone: false,
        })
    }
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

fn is_called_manifest(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("manifest"))
}

/// What a folder holds, in natural order, without what systems and editors hide there.
fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let inside = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let names = inside.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> =
        names.map_err(|error| loadsift_formats::Error { path: folder.to_owned(), problem: Problem::Io(error) })?;
    names.retain(|name| ![".", "~$", "__MACOSX"].iter().any(|start| name.to_string_lossy().starts_with(start)));
    names.sort_by_cached_key(|name| natural_order(&name.to_string_lossy()));
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

/// `seen` holds the folders that have been entered, since links can make a loop.
fn collect_files(path: PathBuf, files: &mut Vec<PathBuf>, seen: &mut HashSet<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        files.push(path);
    } else if seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
        children(&path)?.into_iter().try_for_each(|child| collect_files(child, files, seen))?;
    }
    Ok(())
}

fn may_be_signal(file: &Path) -> bool {
    let is = |part: Option<&std::ffi::OsStr>, words: &str| {
        part.is_some_and(|p| words.split(' ').any(|w| p.eq_ignore_ascii_case(w)))
    };
    !is(file.extension(), NOT_SIGNALS) && !is(file.file_stem(), "readme license licence notes")
}
