//! The limits past which a file is refused. They lie far above real use.

use crate::{Problem, Result};

/// How deeply structs, cells and groups may nest.
pub const NESTING: usize = 32;
/// The most channels in a file, or cells in a row.
pub const CHANNELS: usize = 250_000;
/// The most bytes in one row of text.
pub const ROW_BYTES: usize = 64 << 20;
/// The most bytes in a manifest or trial table.
pub const TABLE_BYTES: usize = 256 << 20;
/// Any file may unpack to this many bytes.
pub const UNPACKED_BYTES: u64 = 512 << 20;
/// A larger file may unpack to this many times its size.
pub const EXPANSION: u64 = 200;

/// What one file may still unpack to. Readers spend from it before they allocate.
pub(crate) struct Budget {
    allowed: u64,
    spent: u64,
}

impl Budget {
    pub fn for_file_of(bytes: u64) -> Self {
        Self { allowed: UNPACKED_BYTES.max(EXPANSION.saturating_mul(bytes)), spent: 0 }
    }

    pub fn spend(&mut self, bytes: u64) -> Result<(), Problem> {
        self.check(bytes).map(|()| self.spent += bytes)
    }

    /// For bytes that are needed only for a moment.
    pub fn check(&self, bytes: u64) -> Result<(), Problem> {
        let total = self.spent.saturating_add(bytes);
        if total > self.allowed {
            return Err(Problem::TooLarge(format!(
                "the file would unpack to {} MiB or more, and one of its size may unpack to {} MiB",
                total >> 20,
                self.allowed >> 20
            )));
        }
        Ok(())
    }

    pub fn spend_on_samples(&mut self, count: u64) -> Result<(), Problem> {
        self.spend(count.saturating_mul(size_of::<f64>() as u64))
    }
}

pub(crate) fn check_nesting(depth: usize) -> Result<(), Problem> {
    if depth > NESTING {
        return Err(Problem::TooLarge(format!("variables nest more than {NESTING} deep")));
    }
    Ok(())
}

pub(crate) fn check_channels(count: usize) -> Result<(), Problem> {
    if count > CHANNELS {
        return Err(Problem::TooLarge(format!("more than {CHANNELS} columns or variables")));
    }
    Ok(())
}

pub(crate) fn check_table(bytes: usize) -> Result<(), Problem> {
    if bytes > TABLE_BYTES {
        return Err(Problem::TooLarge(format!("a table or recipe may hold {} MiB", TABLE_BYTES >> 20)));
    }
    Ok(())
}
