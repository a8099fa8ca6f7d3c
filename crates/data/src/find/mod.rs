//! Lists the recordings of a data set, without reading any of them.

mod folder;
mod listing;
mod manifest;

use std::path::{Path, PathBuf};

use loadsift_formats::is_manifest;

pub(crate) use self::listing::{Entry, Extent, Listing};
use crate::error::Result;
use crate::options::{Options, Purpose};

/// Whether a path is a folder or a manifest, as opposed to a signal file.
pub fn lists_recordings(path: &Path, options: &Options) -> bool {
    path.is_dir() || is_manifest(path, &manifest::read_options(options))
}

/// The signal files that a path stands for, whether or not they can be read.
pub fn listed_files(path: &Path, options: &Options) -> Result<Vec<PathBuf>> {
    let mut listing = Listing::default();
    add(&mut listing, path, options, Purpose::Apply)?;
    Ok(listing.entries.into_iter().filter_map(|entry| entry.path).collect())
}

/// Adds what a folder or a manifest lists, or one signal file.
pub(crate) fn add(listing: &mut Listing, path: &Path, options: &Options, purpose: Purpose) -> Result<()> {
    if path.is_dir() {
        let children = folder::children(path)?;
        let named = |name| children.iter().find(|c| c.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)));
        match named("manifest.csv").or_else(|| named("manifest.xlsx")) {
            Some(path) => manifest::add(listing, path, options, purpose),
            None => folder::add(listing, path, children, options, purpose),
        }
    } else if is_called_manifest(path) || (options.layout.is_none() && lists_recordings(path, options)) {
        manifest::add(listing, path, options, purpose)
    } else {
        listing.entries.push(Entry { given_alone: true, ..Entry::of_file(path, Path::new("")) });
        Ok(())
    }
}

fn is_called_manifest(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("manifest"))
}
