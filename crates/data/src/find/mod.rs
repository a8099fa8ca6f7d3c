//! Lists the recordings of a data set, without reading any of them.

mod folder;
mod listing;
mod manifest;
mod pattern;

use std::path::{Path, PathBuf};

use loadsift_conventions::names::same_column;
use loadsift_conventions::units::Heading;
use loadsift_formats::is_manifest;
use loadsift_runtime::gate::check_unit;

pub(crate) use self::listing::{Entry, Extent, Listing};
use self::pattern::ColumnPattern;
use crate::error::{Cause, Error, Result};
use crate::label::says_nothing;
use crate::options::{Options, Purpose};

/// Whether a path is a folder or a manifest, as opposed to a signal file.
pub fn lists_recordings(path: &Path, options: &Options) -> bool {
    path.is_dir() || is_manifest(path, &manifest::read_options(options))
}

/// The signal files that a path stands for, whether or not they can be read.
pub fn listed_files(path: &Path, options: &Options) -> Result<Vec<PathBuf>> {
    let mut listing = Listing::default();
    add(&mut listing, path, options, Purpose::Apply)?;
    Ok(listing
        .entries
        .into_iter()
        .flat_map(|entry| entry.path.into_iter().chain(entry.companions))
        .chain(options.companions.clone())
        .collect())
}

/// Lists the recordings of one data set or of several, which are then pooled.
pub(crate) fn list(paths: &[PathBuf], options: &Options, purpose: Purpose) -> Result<Listing> {
    let pattern = ColumnPattern::of(options, purpose)?;
    let in_name = pattern.as_ref().and_then(|pattern| pattern.target.clone());
    // Folders and manifests need no target of their own where it comes from elsewhere.
    let unlabelled =
        (in_name.is_some() || options.label_file.is_some()).then(|| Options { target: None, ..options.clone() });
    let (own_options, own_purpose) =
        unlabelled.as_ref().map_or((options, purpose), |options| (options, Purpose::Apply));

    let mut listing = Listing { name: paths.first().map(|path| path.display().to_string()), ..Listing::default() };
    let mut pool_of_files = None;
    for path in paths {
        let (first, target) = (listing.entries.len(), listing.target.take());
        add(&mut listing, path, own_options, own_purpose)?;
        let is_file = matches!(&listing.entries[first..], [only] if only.path.as_ref() == Some(path));
        let pool = if is_file { *pool_of_files.get_or_insert(listing.pooled.len()) } else { listing.pooled.len() };
        match listing.pooled.get_mut(pool) {
            Some(name) => "the files".clone_into(name),
            None => listing.pooled.push(path.display().to_string()),
        }
        listing.entries[first..].iter_mut().for_each(|entry| entry.pool = pool);
        listing.target = common_target(target, &listing).map_err(|cause| Error::unfit(path.display(), cause))?;
    }
    listing.target = in_name.or(listing.target);

    if !options.companions.is_empty() {
        let [only] = &mut listing.entries[..] else {
            return Err(Error::unfit("the recordings", Cause::CompanionsOfSeveral));
        };
        only.companions.extend(options.companions.iter().cloned());
    }
    for entry in &mut listing.entries {
        pattern.as_ref().map_or(Ok(()), |pattern| pattern.fill(entry))?;
        let is_labelled = purpose != Purpose::Apply || options.target.is_some() || options.label_file.is_some();
        entry.label_file = options.label_file.clone().or(entry.label_file.take()).filter(|_| is_labelled);
    }
    // The groups that one data set names must not be lost because another names none.
    if listing.pooled.len() > 1 && listing.entries.iter().any(|entry| entry.group.is_some()) {
        for entry in listing.entries.iter_mut().filter(|entry| entry.group.is_none()) {
            entry.group = Some(listing.pooled[entry.pool].clone());
        }
    }
    Ok(listing)
}

/// The target of the data sets so far and of the one that was just added, which must be the same.
fn common_target(earlier: Option<String>, listing: &Listing) -> Result<Option<String>, Cause> {
    let (Some(wanted), Some(name)) = (earlier.clone(), listing.target.clone()) else {
        return Ok(earlier.or(listing.target.clone()));
    };
    let other = listing.pooled[0].clone();
    if says_nothing(&wanted) {
        Ok(Some(name))
    } else if says_nothing(&name) || same_column(&name, &wanted) {
        check_unit(Heading::of(&name), Heading::of(&wanted), &other)?;
        Ok(Some(wanted))
    } else {
        Err(Cause::OtherTarget { name, other, wanted })
    }
}

/// Adds what a folder or a manifest lists, or one signal file.
fn add(listing: &mut Listing, path: &Path, options: &Options, purpose: Purpose) -> Result<()> {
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
