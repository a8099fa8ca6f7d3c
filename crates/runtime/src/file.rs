//! The model file: data, never code, and checked on load.
//!
//! ```text
//! "LOADSIFT"   format version   CRC-32 of the body   body
//!  8 bytes      u32, little      u32, little          MessagePack, with named fields
//! ```
//!
//! Format 1 is migrated as it is decoded: a field that was renamed keeps its old name as an alias, and one that was
//! added has a default under which the model answers as it did.

use crate::error::{Error, Result};
use crate::model::Model;

pub(crate) const MAGIC: &[u8; 8] = b"LOADSIFT";
const FORMAT: u32 = 2;

impl Model {
    /// The contents of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let body = rmp_serde::to_vec_named(self).map_err(|error| Error::Damaged(error.to_string()))?;
        Ok([MAGIC, &FORMAT.to_le_bytes()[..], &crc32fast::hash(&body).to_le_bytes(), &body].concat())
    }

    /// The model in the contents of a model file, of this format or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let cut_short = || Error::Damaged("it is cut short".to_owned());
        let rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotAModel)?;
        let (format, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let (checksum, body) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let format = u32::from_le_bytes(*format);
        if !(1..=FORMAT).contains(&format) {
            return Err(Error::NewerFormat { format, newest: FORMAT });
        }
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(Error::Damaged("its checksum does not match, so it was cut short or altered".to_owned()));
        }
        let model: Self = rmp_serde::from_slice(body).map_err(|error| Error::Damaged(error.to_string()))?;
        model.check()?;
        Ok(model)
    }
}
