//! A file that is too long to hold is read a block at a time: once to survey it, and then where its windows lie.

mod cursor;
mod skim;

use loadsift_formats::{Bookmark, ReadOptions};
use serde::{Deserialize, Serialize};

pub(crate) use self::cursor::Cursor;
pub(crate) use self::skim::Skim;
use crate::fingerprint::Fingerprint;

/// The samples of each channel in a block.
const BLOCK: usize = 1 << 17;

/// The way back to each block of a long file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Index {
    /// Those with which the bookmarks were made.
    read: ReadOptions,
    bookmarks: Vec<Bookmark>,
    /// Each channel's name, and the fingerprint of each of its blocks.
    channels: Vec<(String, Vec<Fingerprint>)>,
}
