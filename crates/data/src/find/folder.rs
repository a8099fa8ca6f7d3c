//! Class folders, and plain folders of recordings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use loadsift_conventions::names::{listed, quoted};
use loadsift_formats::Problem;

use super::listing::{Entry, Listing};
use crate::error::{Cause, Error, Result};
use crate::label::{DEFAULT_TARGETS, Label, natural_order};
use crate::options::{Layout, Options, Purpose};

/// Files that lie beside recordings, and are none.
const NOT_SIGNALS: &str =
    "bmp db doc docx gif htm html ini jpeg jpg loadsift m md pdf png py svg tdms_index toml xml yaml yml";

/// Adds the files of a folder, which holds `children`.
pub(super) fn add(
    listing: &mut Listing,
    root: &Path,
    children: Vec<PathBuf>,
    options: &Options,
    purpose: Purpose,
) -> Result<()> {
    let has_classes = children.iter().any(|child| child.is_dir());
    let labelled = match purpose {
        Purpose::Study => true,
        Purpose::Apply => options.target.is_some(),
        Purpose::Inspect => has_classes,
    };
    // Each file then holds its own labels.
    let of_tables = options.layout.is_some() || (!has_classes && options.wanted_target(purpose).is_some());
    // Tables of rows in class folders need no labels of their own.
    let of_classes = has_classes && options.layout == Some(Layout::Rows) && options.target.is_none();
    let labelled = labelled && (!of_tables || of_classes);
    if labelled && !has_classes {
        return Err(Error::unfit(root.display(), Cause::NoClassFolders));
    }
    let (first, mut passed_over, mut seen) = (listing.entries.len(), Vec::new(), HashSet::new());
    let mut contents = vec![Vec::new(); children.len()];
    children.iter().zip(&mut contents).try_for_each(|(child, files)| collect_files(child.clone(), files, &mut seen))?;
    // Beside other recordings, JSON describes them.
    let is_json = |file: &Path| file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let is_all_json = contents.iter().flatten().all(|file| is_json(file) || !may_be_signal(file));
    for (child, files) in children.iter().zip(contents) {
        let is_class = child.is_dir();
        let (signals, others): (Vec<_>, _) = files
            .into_iter()
            .partition(|f| may_be_signal(f) && (is_all_json || !is_json(f)) && (is_class || !labelled));
        passed_over.extend(others.iter().map(|file| Entry::of_file(file, root).inner_path));
        let class = child.file_name().unwrap_or_default().to_string_lossy();
        if labelled && is_class && signals.is_empty() {
            listing
                .notices
                .push(format!("the folder {} holds no recordings, so it is no class", quoted(&class)).into());
        }
        let label = labelled.then(|| Label::of_folder(class.trim(), &child.display().to_string(), options.task));
        listing.entries.extend(signals.iter().map(|file| Entry {
            label: label.clone(),
            given_alone: of_tables,
            ..Entry::of_file(file, root)
        }));
    }
    if listing.entries.len() == first {
        return Err(Error::unfit(root.display(), Cause::NoRecordings));
    }
    if !passed_over.is_empty() {
        listing
            .notices
            .push(format!("passed over as not being recordings of a class: {}", listed(&passed_over)).into());
    }
    if labelled {
        listing.target = Some(options.wanted_target(purpose).unwrap_or(DEFAULT_TARGETS[0]).to_owned());
    }
    Ok(())
}

/// What a folder holds, in natural order, without what systems and editors hide there.
pub(super) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let inside = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let names = inside.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = names.map_err(|error| Problem::Io(error).at(folder))?;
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
