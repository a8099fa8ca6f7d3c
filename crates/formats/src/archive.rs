//! Zip archives, which npz files and workbooks are.

use std::io::{self, Read, Write};

use zip::{CompressionMethod, ZipArchive};

use crate::storage::{Cursor, Storage};
use crate::{Problem, Result};

#[derive(Clone)]
pub(crate) struct Archive(ZipArchive<Cursor>);

/// What the archive declares of a member.
pub(crate) struct Member {
    pub size: u64,
    /// Where it lies in the file, if it is not compressed.
    pub start: Option<u64>,
}

impl Archive {
    pub fn open(storage: &Storage) -> Result<Self, Problem> {
        ZipArchive::new(storage.cursor(0)).map(Self).map_err(Problem::damaged)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.file_names().map(|name| name.unwrap_or_default().into_owned()).collect()
    }

    pub fn member(&mut self, index: usize) -> Result<Member, Problem> {
        let member = self.0.by_index(index).map_err(Problem::damaged)?;
        let is_plain = member.compression() == CompressionMethod::Stored;
        Ok(Member { size: member.size(), start: member.data_start().filter(|_| is_plain) })
    }

    pub fn stream(&mut self, index: usize) -> Result<impl Read, Problem> {
        self.0.by_index(index).map_err(Problem::damaged)
    }

    /// Unpacks a member, which may hold no more than it declares.
    pub fn unpack(&mut self, index: usize, out: &mut impl Write) -> Result<(), Problem> {
        let declared = self.member(index)?.size;
        if io::copy(&mut self.stream(index)?.take(declared + 1), out).map_err(Problem::damaged)? != declared {
            return Err(Problem::Damaged(format!("a member does not hold the {declared} bytes that it declares")));
        }
        Ok(())
    }
}
