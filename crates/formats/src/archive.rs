//! Zip archives, which npz files and workbooks are.

use std::io::{self, Cursor, Read, Write};

use zip::ZipArchive;

use crate::limits::Budget;
use crate::{Problem, Result};

pub(crate) struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        ZipArchive::new(Cursor::new(bytes)).map(Self).map_err(Problem::damaged)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.file_names().map(|name| name.unwrap_or_default().into_owned()).collect()
    }

    /// Unpacks a member, which may hold no more than it declares.
    pub fn unpack(&mut self, index: usize, out: &mut impl Write, budget: &mut Budget) -> Result<(), Problem> {
        let member = self.0.by_index(index).map_err(Problem::damaged)?;
        let declared = member.size();
        budget.spend(declared)?;
        if io::copy(&mut member.take(declared + 1), out).map_err(Problem::damaged)? != declared {
            return Err(Problem::Damaged(format!("a member does not hold the {declared} bytes that it declares")));
        }
        Ok(())
    }
}
