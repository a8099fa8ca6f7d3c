//! The model file: data, never code; written atomically and checked on load.
//!
//! ```text
//! "LOADSIFT"   format version   CRC-32 of the body   body
//!  8 bytes      u32, little      u32, little          MessagePack, with named fields
//! ```

use std::io::Read;
use std::path::Path;

use loadsift_formats::{Problem, would_replace_another_kind};

use super::Model;
use crate::reader::Pieces;
use crate::recipe::Length;
use crate::verdict::Answers;
use crate::window::Windowing;
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"LOADSIFT";
const FORMAT: u32 = 1;

impl Model {
    /// Writes the model to `path`. A failure leaves any file already there as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_destination(path)?;
        let bytes = self.to_bytes().map_err(|cause| Error::ModelFile { path: path.to_owned(), cause })?;
        Ok(loadsift_formats::write_atomically(path, |out| out.write_all(&bytes))?)
    }

    /// Refuses a path that holds anything but a model, so that a slip in a name cannot cost a recording.
    pub fn check_destination(path: &Path) -> Result<()> {
        if would_replace_another_kind(path, &["loadsift"]) && !Self::is_model_file(path) {
            let cause = "exists and is not a model, so it will not be overwritten; give another name".to_owned();
            return Err(Error::ModelFile { path: path.to_owned(), cause });
        }
        Ok(())
    }

    /// Reads a model that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |error| loadsift_formats::Error { path: path.to_owned(), problem: Problem::Io(error) };
        let bytes = read_if_model(path).map_err(unreadable)?;
        Self::from_bytes(&bytes).map_err(|cause| Error::ModelFile { path: path.to_owned(), cause })
    }

    /// Whether `path` starts as a model file does.
    pub fn is_model_file(path: impl AsRef<Path>) -> bool {
        let mut start = [0; MAGIC.len()];
        // A pipe can be read only once, so it is not probed.
        path.as_ref().is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *MAGIC
    }

    /// The contents of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, String> {
        let body = rmp_serde::to_vec_named(self).map_err(|error| error.to_string())?;
        Ok([MAGIC, &FORMAT.to_le_bytes()[..], &crc32fast::hash(&body).to_le_bytes(), &body].concat())
    }

    /// The model in the contents of a model file, or what is wrong with them.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let damaged = |cause: &dyn std::fmt::Display| format!("the model file is damaged: {cause}");
        let rest = bytes.strip_prefix(MAGIC).ok_or("not a loadsift model file")?;
        let (format, rest) = rest.split_first_chunk().ok_or_else(|| damaged(&"it is cut short"))?;
        let (checksum, body) = rest.split_first_chunk().ok_or_else(|| damaged(&"it is cut short"))?;
        let format = u32::from_le_bytes(*format);
        if format != FORMAT {
            return Err(format!(
                "the model file has format {format}, but this loadsift reads format {FORMAT}; upgrade loadsift"
            ));
        }
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(damaged(&"its checksum does not match, so it was cut short or altered"));
        }
        let model: Self = rmp_serde::from_slice(body).map_err(|error| damaged(&error))?;
        model.check().map_err(|cause| damaged(&cause))?;
        Ok(model)
    }

    /// Makes sure of everything that prediction takes for granted.
    fn check(&self) -> Result<(), String> {
        let about = &self.about;
        let window = about.window;
        let ordered = match window {
            Windowing::Fixed { .. } => true,
            Windowing::Whole { shortest, median, longest } => shortest <= median && median <= longest,
        };
        let fitting = |pieces: Pieces| {
            pieces.length >= Length::MIN_SAMPLES && (1..=window.length() / pieces.length).contains(&pieces.count)
        };
        let faults = [
            (about.channels.is_empty(), "it has no channels"),
            (!(about.sample_rate.is_finite() && about.sample_rate > 0.0), "its sample rate is not positive"),
            (window.shortest() == 0 || !ordered, "its window is impossible"),
            (about.answers == Answers::Classes(Vec::new()), "it has no classes"),
            (self.members.is_empty(), "it has no pipeline"),
            (self.members.iter().any(|member| member.reader >= self.readers.len()), "a pipeline has no features"),
            (!self.readers.iter().filter_map(|reader| reader.pieces).all(fitting), "its pieces do not fit its window"),
        ];
        if let Some((_, fault)) = faults.iter().find(|(found, _)| *found) {
            return Err((*fault).to_owned());
        }
        self.members.iter().try_for_each(|member| member.pipeline.check()).map_err(|error| error.to_string())
    }
}

/// The whole file, or only its start if that shows it to be something else, such as a long recording.
fn read_if_model(path: &Path) -> std::io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
