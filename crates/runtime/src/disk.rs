//! Model files on a disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use loadsift_conventions::saving;

use crate::error::{Error, Result};
use crate::file::MAGIC;
use crate::model::Model;

impl Model {
    /// Writes the model to `path`. A failure leaves any file already there as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_destination(path)?;
        let bytes = self.to_bytes().map_err(at(path))?;
        saving::replace(path, |out| out.write_all(&bytes)).map_err(Error::Io).map_err(at(path))
    }

    /// Refuses a path that holds anything but a model, so that a slip in a name cannot cost a recording.
    pub fn check_destination(path: &Path) -> Result<()> {
        if saving::would_replace_another_kind(path, &["loadsift"]) && !Self::is_model_file(path) {
            return Err(at(path)(Error::WouldOverwrite));
        }
        Ok(())
    }

    /// Reads a model that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read_if_model(path).map_err(Error::Io).and_then(|bytes| Self::from_bytes(&bytes)).map_err(at(path))
    }

    /// Whether `path` starts as a model file does.
    pub fn is_model_file(path: impl AsRef<Path>) -> bool {
        let mut start = [0; MAGIC.len()];
        // A pipe can be read only once, so it is not probed.
        path.as_ref().is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *MAGIC
    }
}

fn at(path: &Path) -> impl Fn(Error) -> Error {
    |cause| Error::File { path: path.to_owned(), cause: Box::new(cause) }
}

/// The whole file, or only its start if that shows it to be something else, such as a long recording.
fn read_if_model(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
