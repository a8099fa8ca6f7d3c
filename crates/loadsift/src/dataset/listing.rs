//! Lists the files of a data set, without reading any of them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use loadsift_formats::names::{listed, quoted};
use loadsift_formats::{Problem, ReadOptions, is_manifest};
use serde::{Deserialize, Serialize};

use super::manifest::Extent;
use super::options::Purpose;
use super::spelling::natural_order;
use super::target::Label;
use super::{Error, Options, Result};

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
    pub start: Option<Extent>,
    pub length: Option<Extent>,
    pub end: Option<Extent>,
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
pub(super) fn table_options(options: &Options) -> ReadOptions {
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
        // Each file then holds its own labels.
        let of_tables = options.layout.is_some() || (!has_classes && options.target.is_some());
        let labelled = labelled && !of_tables;
        if labelled && !has_classes {
            let cause = "expected a manifest.csv, or one subfolder for each class; for a folder of logs, give --target";
            return Err(Error::unfit(root.display(), cause));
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
            self.entries.extend(signals.iter().map(|file| Entry {
                label: label.clone(),
                given_alone: of_tables,
                ..Entry::of_file(file, root)
            }));
        }
        if self.entries.len() == first {
            return Err(Error::unfit(root.display(), "the folder holds no recordings"));
        }
        if !passed_over.is_empty() {
            self.notices.push(format!("passed over as not being recordings of a class: {}", listed(&passed_over)));
        }
        let nested =
            self.entries[first..].iter().filter_map(|entry| entry.inner_path.split_once('/')?.1.split_once('/'));
        let inner_folders: BTreeSet<&str> = nested.map(|(folder, _)| folder).collect();
        if labelled && inner_folders.len() > 1 && options.group_from.is_none() {
            self.notices.push(format!(
                "the classes have the folders {}, but each file is a group of its own. If the files of a folder \
                 belong together, as those of one day do, the score flatters: give --group-from '/(.+)/'",
                listed(&Vec::from_iter(inner_folders))
            ));
        }
        if labelled {
            self.target = Some(options.target.clone().unwrap_or_else(|| "class".to_owned()));
        }
        Ok(())
    }
}

fn is_called_manifest(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("manifest"))
}

/// What a folder holds, in natural order, without what systems and editors hide there.
pub(super) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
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
