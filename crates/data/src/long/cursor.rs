//! Moves forward through a long file, holding only the samples that were last asked for.

use std::ops::Range;
use std::path::Path;

use loadsift_formats::{Blocks, read_blocks_from};

use super::{BLOCK, Index};
use crate::error::{Cause, Error, Result};
use crate::fingerprint::Fingerprint;

pub(crate) struct Cursor<'a> {
    path: &'a Path,
    index: &'a Index,
    blocks: Option<Blocks>,
    /// The samples of the file that `channels` hold. They end where a block does.
    held: Range<usize>,
    channels: Vec<Vec<f64>>,
}

impl<'a> Cursor<'a> {
    pub fn new(path: &'a Path, index: &'a Index) -> Self {
        Self { path, index, blocks: None, held: 0..0, channels: vec![Vec::new(); index.channels.len()] }
    }

    /// The samples in `span` of each channel. No span may start before the last one did.
    pub fn read(&mut self, span: &Range<usize>) -> Result<Vec<&[f64]>> {
        let block = span.start / BLOCK;
        if self.blocks.is_none() || block * BLOCK > self.held.end {
            let bookmark = &self.index.bookmarks[block];
            match &mut self.blocks {
                Some(blocks) => blocks.seek(bookmark)?,
                None => self.blocks = Some(read_blocks_from(self.path, &self.index.read, bookmark)?),
            }
            self.channels.iter_mut().for_each(Vec::clear);
            self.held = block * BLOCK..block * BLOCK;
        }
        let spare = span.start.min(self.held.end) - self.held.start;
        self.channels.iter_mut().for_each(|samples| drop(samples.drain(..spare)));
        self.held.start += spare;
        while self.held.end < span.end {
            self.read_block()?;
        }
        Ok(self.channels.iter().map(|samples| &samples[span.start - self.held.start..][..span.len()]).collect())
    }

    fn read_block(&mut self) -> Result<()> {
        let changed = || Error::unfit(self.path.display(), Cause::Changed);
        let block = self.blocks.as_mut().and_then(Iterator::next).ok_or_else(changed)??;
        let number = block.first_sample / BLOCK;
        for ((name, fingerprints), held) in self.index.channels.iter().zip(&mut self.channels) {
            let channel = block.file.channels.iter().find(|channel| channel.name == *name);
            let is_same = |samples: &&[f64]| fingerprints.get(number) == Some(&Fingerprint::of(samples));
            held.extend(channel.map(|channel| &channel.samples[..]).filter(is_same).ok_or_else(changed)?);
        }
        self.held.end = self.held.start + self.channels.iter().map(Vec::len).min().unwrap_or(0);
        Ok(())
    }
}
