//! Bytes that can be read at any place and from any thread: a file, or what a pipe or a packed member held.
//!
//! Files are not mapped into memory, since a logger that shortens one meanwhile would then end the process.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use crate::{Problem, Result};

#[derive(Clone)]
pub(crate) enum Storage {
    File(Arc<File>, u64),
    Memory(Arc<Vec<u8>>),
}

impl From<Vec<u8>> for Storage {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Memory(Arc::new(bytes))
    }
}

impl Storage {
    pub fn size(&self) -> u64 {
        match self {
            Self::File(_, size) => *size,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// The same for all clones of one storage.
    pub fn identity(&self) -> usize {
        match self {
            Self::File(file, _) => Arc::as_ptr(file).addr(),
            Self::Memory(bytes) => Arc::as_ptr(bytes).addr(),
        }
    }

    /// Refuses bytes that lie past the end.
    pub fn check(&self, start: u64, length: u64) -> Result<(), Problem> {
        match self.size().checked_sub(start) {
            Some(held) if length <= held => Ok(()),
            held => Err(Problem::Damaged(format!("{length} bytes are due, but {} remain", held.unwrap_or(0)))),
        }
    }

    pub fn fill(&self, start: u64, buffer: &mut [u8]) -> Result<(), Problem> {
        self.check(start, buffer.len() as u64)?;
        Ok(self.cursor(start).read_exact(buffer)?)
    }

    pub fn bytes(&self, start: u64, length: u64) -> Result<Cow<'_, [u8]>, Problem> {
        self.check(start, length)?;
        if let Self::Memory(bytes) = self {
            return Ok(Cow::Borrowed(&bytes[start as usize..][..length as usize]));
        }
        let mut bytes = crate::pages::zeros(length as usize)?;
        self.fill(start, &mut bytes).map(|()| Cow::Owned(bytes))
    }

    /// [`Self::bytes`] without a new buffer each time.
    pub fn view<'a>(&'a self, start: u64, length: usize, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], Problem> {
        self.check(start, length as u64)?;
        if let Self::Memory(bytes) = self {
            return Ok(&bytes[start as usize..][..length]);
        }
        buffer.resize(length.max(buffer.len()), 0);
        self.fill(start, &mut buffer[..length]).map(|()| &buffer[..length])
    }

    pub fn all(&self) -> Result<Cow<'_, [u8]>, Problem> {
        self.bytes(0, self.size())
    }

    pub fn cursor(&self, position: u64) -> Cursor {
        Cursor { storage: self.clone(), position }
    }
}

/// A storage as a stream.
#[derive(Clone)]
pub(crate) struct Cursor {
    storage: Storage,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.storage {
            #[cfg(unix)]
            Storage::File(file, _) => std::os::unix::fs::FileExt::read_at(&**file, buffer, self.position)?,
            #[cfg(windows)]
            Storage::File(file, _) => std::os::windows::fs::FileExt::seek_read(&**file, buffer, self.position)?,
            Storage::Memory(bytes) => bytes.get(self.position as usize..).unwrap_or_default().read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.storage.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Reads the small parts of a storage, which mostly lie close together, with few calls to the system.
pub(crate) struct Peeker {
    storage: Storage,
    start: u64,
    bytes: Vec<u8>,
}

impl Peeker {
    const AHEAD: u64 = 4096;

    pub fn new(storage: &Storage) -> Self {
        Self { storage: storage.clone(), start: 0, bytes: Vec::new() }
    }

    pub fn bytes(&mut self, start: u64, length: u64) -> Result<&[u8], Problem> {
        self.storage.check(start, length)?;
        if start < self.start || start + length > self.start + self.bytes.len() as u64 {
            self.bytes.resize(length.max(Self::AHEAD).min(self.storage.size() - start) as usize, 0);
            self.start = start;
            self.storage.fill(start, &mut self.bytes)?;
        }
        Ok(&self.bytes[(start - self.start) as usize..][..length as usize])
    }
}
