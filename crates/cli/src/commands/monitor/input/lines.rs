//! Hands on whole lines as soon as they arrive, in bounded memory.

use std::io::{self, Read};

use super::message::MOST_BYTES;

pub const READ_BYTES: usize = 64 << 10;

pub enum Chunk<'a> {
    /// One line or more, each ended by a line feed. Lines are counted from 1.
    Whole { first_line: usize, bytes: &'a [u8] },
    /// A line that was passed over.
    TooLong { line: usize },
}

pub struct Lines<R> {
    input: R,
    skipped: usize,
    scratch: Vec<u8>,
    /// What has been read, with every line end as a line feed.
    held: Vec<u8>,
    /// The bytes at the start of `held` that were handed on, and those that are known to hold no line end.
    handed: usize,
    searched: usize,
    lines_handed: usize,
    after_return: bool,
    too_long: bool,
}

impl<R: Read> Lines<R> {
    /// The first `skipped` lines are passed over.
    pub fn new(input: R, skipped: usize) -> Self {
        let (scratch, held) = (vec![0; READ_BYTES], Vec::new());
        let (after_return, too_long) = (false, false);
        Self { input, skipped, scratch, held, handed: 0, searched: 0, lines_handed: 0, after_return, too_long }
    }

    pub fn next(&mut self) -> io::Result<Option<Chunk<'_>>> {
        loop {
            self.held.drain(..std::mem::take(&mut self.handed));
            let one_by_one = self.too_long || self.lines_handed < self.skipped;
            let mut ends = (self.searched..self.held.len()).filter(|&at| self.held[at] == b'\n');
            let Some(end) = (if one_by_one { ends.next() } else { ends.next_back() }) else {
                if self.held.len() > MOST_BYTES {
                    self.too_long = true;
                    self.held.clear();
                }
                self.searched = self.held.len();
                if !self.fill()? {
                    return Ok(None);
                }
                continue;
            };
            let first_line = self.lines_handed + 1;
            (self.handed, self.searched) = (end + 1, 0);
            self.lines_handed += count(&self.held[..=end]);
            if std::mem::take(&mut self.too_long) {
                return Ok(Some(Chunk::TooLong { line: first_line }));
            } else if !one_by_one {
                return Ok(Some(Chunk::Whole { first_line, bytes: &self.held[..=end] }));
            }
        }
    }

    /// Says whether there was more to read.
    fn fill(&mut self) -> io::Result<bool> {
        let new = read_some(&mut self.input, &mut self.scratch)?;
        if new.is_empty() {
            let is_unended = self.too_long || !self.held.is_empty();
            self.held.extend(is_unended.then_some(b'\n'));
            return Ok(is_unended);
        }
        if !self.after_return && !new.contains(&b'\r') {
            self.held.extend(new);
            return Ok(true);
        }
        for &byte in new {
            if !(self.after_return && byte == b'\n') {
                self.held.push(if byte == b'\r' { b'\n' } else { byte });
            }
            self.after_return = byte == b'\r';
        }
        Ok(true)
    }
}

pub fn count(lines: &[u8]) -> usize {
    lines.iter().filter(|&&byte| byte == b'\n').count()
}

/// Whatever has arrived, or nothing at the end of the input.
pub fn read_some<'a>(input: &mut impl Read, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    loop {
        match input.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return Ok(&buffer[..outcome?]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_of_every_kind_may_be_split_between_reads() {
        let text = b"title\r\n1\r\n2\r3\n\n4";
        for cut in 0..text.len() {
            let (mut lines, mut seen) = (Lines::new(text[..cut].chain(&text[cut..]), 1), Vec::new());
            while let Some(Chunk::Whole { first_line, bytes }) = lines.next().unwrap() {
                assert_eq!(first_line, count(&seen) + 2);
                seen.extend(bytes);
            }
            assert_eq!(seen, b"1\n2\n3\n\n4\n", "cut at {cut}");
        }
    }
}
