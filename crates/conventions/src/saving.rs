//! A file is written whole or not at all, and never over something else by a slip in its name.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Writes a file so that `path` holds either what it held before or all of the new contents, even after a crash.
///
/// A file that is replaced keeps its permissions, and a link to it stays a link. A device or pipe, such as
/// `/dev/stdout`, is written to directly.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffered).and_then(|()| buffered.flush())
    };
    let existing = fs::metadata(path).ok();
    // Standard output may be redirected to an ordinary file, which is not ours to replace.
    let is_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name));
    if is_stream || existing.as_ref().is_some_and(|file| !file.is_file()) {
        return fill(&File::options().append(true).open(path)?);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    if !folder.is_dir() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist"));
    }
    // Opened here, so that the file has ordinary permissions and an error does not name it.
    let draft = tempfile::Builder::new().prefix(".loadsift-").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    fill(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    // Not every system can sync a folder, and the contents are safe either way.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Whether `path` holds a file with contents, whose name ends in none of `extensions`.
pub fn would_replace_another_kind(path: &Path, extensions: &[&str]) -> bool {
    let is_alike = path.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)));
    !is_alike && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}
