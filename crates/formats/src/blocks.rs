//! A signal file, whole or a block at a time.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use loadsift_conventions::{Notice, Setting};
use serde::{Deserialize, Serialize};

use crate::contents::{Position, Reader};
use crate::read::Source;
use crate::roles::Roles;
use crate::timing::TELLING_STEPS;
use crate::{Problem, ReadOptions, Result, SignalFile, long_form};

/// A table of at least so many columns is refused if it is this many times as wide as it is long.
const WIDE: (usize, usize) = (32, 2);

/// Reads the signals of a file in any known format.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<SignalFile> {
    Ok(read_blocks(path, options, usize::MAX)?.waiting.swap_remove(0))
}

/// Reads a file in blocks of `samples_per_block`, of which only the last may be shorter.
///
/// Delimited text, WAV, TDMS, and arrays that are not compressed are read as the blocks are asked for, so that memory
/// does not grow with the file. The other formats are read whole first.
///
/// Every block has the same channels, with the same units and rates. The first 100,000 samples, or the first block if
/// that is longer, decide the rate and which columns are channels. A channel that is shorter than the others runs out
/// sooner, and is then empty. Each notice comes once.
pub fn read_blocks(path: impl AsRef<Path>, options: &ReadOptions, samples_per_block: usize) -> Result<Blocks> {
    let path = path.as_ref();
    Blocks::open(path, options, samples_per_block.max(1)).map_err(|problem| problem.at(path))
}

/// The blocks that [`read_blocks`] gave with these options, from the one of a bookmark on.
///
/// Little before that block is read. But a file that is read whole is read whole again, and a text in another encoding
/// than UTF-8 is decoded up to there.
pub fn read_blocks_from(path: impl AsRef<Path>, options: &ReadOptions, bookmark: &Bookmark) -> Result<Blocks> {
    let path = path.as_ref();
    Blocks::resume(path, options, bookmark).map_err(|problem| problem.at(path))
}

/// The way back to a block, for [`read_blocks_from`] and [`Blocks::seek`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bookmark {
    first_sample: usize,
    size: usize,
    /// Small blocks are read several at a time. This is how things stood before those, unless they were the first.
    before: Option<(Position, Roles)>,
}

/// Some samples of each channel of a file.
#[derive(Debug, Clone)]
pub struct Block {
    /// Where it starts in the file.
    pub first_sample: usize,
    /// Its samples, labels and gaps, counted from its own start. Its clock keeps the file's times.
    pub file: SignalFile,
    /// The way back to it.
    pub bookmark: Bookmark,
}

/// The blocks of a file.
pub struct Blocks {
    path: PathBuf,
    options: ReadOptions,
    reader: Box<dyn Reader>,
    roles: Roles,
    /// Blocks that have been read, with the next one last.
    waiting: Vec<SignalFile>,
    /// That of the next block.
    next: Bookmark,
    said: HashSet<Notice>,
    has_failed: bool,
}

impl Blocks {
    /// Goes on with the block of a bookmark from this file, without opening the file again.
    pub fn seek(&mut self, bookmark: &Bookmark) -> Result<()> {
        let moved = match &bookmark.before {
            Some(before) => self.return_to(bookmark, before),
            None => Self::resume(&self.path, &self.options, bookmark).map(|blocks| *self = blocks),
        };
        moved.map_err(|problem| problem.at(&self.path))
    }

    fn new(path: &Path, options: &ReadOptions, reader: Box<dyn Reader>, roles: Roles, next: Bookmark) -> Self {
        let (path, options) = (path.to_owned(), options.clone());
        Self { path, options, reader, roles, waiting: Vec::new(), next, said: HashSet::new(), has_failed: false }
    }

    fn open(path: &Path, options: &ReadOptions, size: usize) -> Result<Self, Problem> {
        let mut reader = Source::open(path)?.reader(options)?;
        let mut contents = reader.next(TELLING_STEPS.next_multiple_of(size))?;
        long_form::turn_into_columns(&mut contents, options);
        let (roles, file) = Roles::first(contents, options)?;
        if !reader.has_more() {
            check_shape(&file, options)?;
        }
        let mut blocks = Self::new(path, options, reader, roles, Bookmark { first_sample: 0, size, before: None });
        blocks.cut(file);
        Ok(blocks)
    }

    fn resume(path: &Path, options: &ReadOptions, bookmark: &Bookmark) -> Result<Self, Problem> {
        let Some(before) = &bookmark.before else {
            let mut blocks = Self::open(path, options, bookmark.size.max(1))?;
            blocks.drop_before(bookmark.first_sample);
            return Ok(blocks);
        };
        let mut blocks =
            Self::new(path, options, Source::open(path)?.reader(options)?, before.1.clone(), bookmark.clone());
        blocks.return_to(bookmark, before).map(|()| blocks)
    }

    fn return_to(&mut self, bookmark: &Bookmark, (position, roles): &(Position, Roles)) -> Result<(), Problem> {
        self.reader.seek(position)?;
        (self.roles, self.has_failed) = (roles.clone(), false);
        self.next = Bookmark { first_sample: position.row, size: bookmark.size.max(1), before: None };
        self.read_more()?;
        self.drop_before(bookmark.first_sample);
        Ok(())
    }

    fn drop_before(&mut self, sample: usize) {
        while self.next.first_sample < sample && self.waiting.pop().is_some() {
            self.next.first_sample += self.next.size;
        }
    }

    fn cut(&mut self, mut file: SignalFile) {
        file.notices.retain(|notice| self.said.insert(notice.clone()));
        let (length, size) = (file.channels.iter().map(|one| one.samples.len()).max().unwrap_or(0), self.next.size);
        self.waiting = (1..length.div_ceil(size)).rev().map(|block| file.split_off(block * size)).collect();
        self.waiting.extend((length > 0).then_some(file));
    }

    fn read_more(&mut self) -> Result<(), Problem> {
        self.next.before = Some((self.reader.position(), self.roles.clone()));
        let contents = self.reader.next(TELLING_STEPS.next_multiple_of(self.next.size))?;
        self.roles.next(contents, &self.options).map(|file| self.cut(file))
    }
}

impl Iterator for Blocks {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.waiting.is_empty()
            && self.reader.has_more()
            && !self.has_failed
            && let Err(problem) = self.read_more()
        {
            self.has_failed = true;
            return Some(Err(problem.at(&self.path)));
        }
        let block =
            Block { first_sample: self.next.first_sample, file: self.waiting.pop()?, bookmark: self.next.clone() };
        self.next.first_sample = self.next.first_sample.saturating_add(self.next.size);
        Some(Ok(block))
    }
}

/// A table with a signal in each row would give a channel for each instant.
fn check_shape(file: &SignalFile, options: &ReadOptions) -> Result<(), Problem> {
    let (columns, rows) = (file.channels.len(), file.channels[0].samples.len());
    let is_table = file.channels.iter().all(|one| one.samples.len() == rows && one.variable.is_none());
    let is_settled = options.signals_in_rows.is_some() || options.channels.is_some() || !file.labels.is_empty();
    if is_settled || !is_table || file.channels[0].sample_rate.is_some() || columns < WIDE.0.max(WIDE.1 * rows) {
        return Ok(());
    }
    let cause = Notice::new(format!("the table is far wider than it is long: {columns} columns by {rows}"));
    Err(Problem::Unsettled(
        cause
            .with(Setting::Layout.hint_of("rows", "if each row is a signal"))
            .with(Setting::Layout.hint_of("log", "if each column is one")),
    ))
}
