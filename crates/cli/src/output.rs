//! Checks on an output path, made before the work that would fill it.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Result, bail};
use loadsift::conventions::saving;
use loadsift::{Dataset, Model};

/// Refuses an output that cannot be made.
pub fn check_place(output: &Path) -> Result<()> {
    let shown = output.display();
    if output.is_dir() {
        bail!("{shown}: is a folder; give the name of a file to write");
    }
    if let Some(folder) = output.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        bail!("{shown}: the folder {} does not exist", folder.display());
    }
    // Opening a pipe would tell its reader that all has been written.
    if output.exists() && !output.is_file() {
        return Ok(());
    }
    // Only trying shows whether a file can be made. Giving up at once leaves everything as it was.
    match saving::replace(output, |_| Err(ErrorKind::Interrupted.into())) {
        Err(error) if error.kind() != ErrorKind::Interrupted => bail!("{shown}: cannot be written: {error}"),
        _ => Ok(()),
    }
}

/// Also refuses one that would replace a model, or one of `inputs`.
pub fn check<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    check_place(output)?;
    let shown = output.display();
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
        bail!("{shown}: is one of the inputs, and will not be overwritten; give another name");
    }
    if Model::is_model_file(output) {
        bail!("{shown}: is a model, and will not be overwritten; give another name");
    }
    Ok(())
}

/// The same, for a job on the data set at `path`.
pub fn check_beside(output: &Path, path: &Path, dataset: &Dataset) -> Result<()> {
    let manifest = path.join("manifest.csv");
    check(output, [path, &manifest].into_iter().chain(dataset.paths()))
}

/// Also refuses one of the command's `others` files, which need not exist yet.
pub fn check_apart<'a>(path: &Path, others: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let place = |path: &Path| {
        let to_be = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(to_be)
    };
    if place(path).is_some_and(|own| others.into_iter().any(|other| place(other).as_ref() == Some(&own))) {
        bail!("{}: the command has another use for this file; give another name", path.display());
    }
    check(path, [])
}
