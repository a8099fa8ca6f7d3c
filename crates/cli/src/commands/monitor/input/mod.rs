//! The ways in which samples are written, and reading them from standard input.

mod json;
mod lines;
mod raw;
mod text;

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use loadsift::formats;

use self::lines::{Chunk, Lines};
use self::raw::Raw;
use super::feed::{Feed, Intake, Place};
use super::log::Fault;

/// The most bytes in a line or a message.
pub const MOST_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A line for each sample, as in a CSV file
    Text,
    /// A block of samples in each line or message
    Json,
    /// Little-endian floats, with the channels interleaved
    F32,
    /// The same with doubles
    F64,
    /// The same with 16-bit integers
    I16,
}

/// The samples of one message, for each of the model's channels.
pub struct Block {
    pub channels: Vec<Vec<f64>>,
    pub place: Place,
}

impl Format {
    pub fn is_raw(self) -> bool {
        !matches!(self, Self::Text | Self::Json)
    }
}

/// The block in a message, or what is wrong with the message.
pub fn decode(message: &[u8], intake: &Intake) -> Result<Block, String> {
    if message.len() > MOST_BYTES {
        return Err(format!("it has {} bytes, and the limit is {} MiB", message.len(), MOST_BYTES >> 20));
    }
    match Raw::of(intake) {
        Some(raw) => raw.decode(message),
        None => json::decode(message, intake),
    }
}

/// Reads standard input to its end.
pub fn read(intake: &Intake) -> Result<()> {
    if io::stdin().is_terminal() {
        intake.log.notice("reading samples from the keyboard; pipe them in, or give --replay FILE or --mqtt URL");
    }
    let mut feed = intake.feed(None);
    match Raw::of(intake) {
        Some(raw) => raw.read(io::stdin(), &mut feed),
        None => read_lines(&mut feed),
    }
    .context("standard input")
}

fn read_lines(feed: &mut Feed) -> Result<()> {
    let options = &feed.intake.reading.read;
    let mut lines = Lines::new(formats::decoded(io::stdin(), options.encoding.as_deref())?, options.skip_lines);
    let (mut format, mut text) = (feed.intake.format, text::Text::default());
    while let Some(chunk) = lines.next()? {
        let (first_line, bytes) = match chunk {
            Chunk::Whole { first_line, bytes } => (first_line, bytes),
            Chunk::TooLong { line } => {
                text.settle(feed)?;
                let lost = u64::from(format == Some(Format::Text));
                feed.lose(lost, Fault::BadLine, || format!("line {line} is longer than {} MiB", MOST_BYTES >> 20));
                continue;
            }
        };
        // Until the text shows a table, it may be what is left of a JSON line that was joined halfway.
        if feed.intake.format.is_none() && !text.has_begun() && format != Some(Format::Json) {
            format = Some(if json::is_among(bytes) { Format::Json } else { Format::Text });
        }
        match format {
            Some(Format::Json) => json::read(bytes, first_line, feed),
            _ => text.read(bytes, first_line, feed)?,
        }
    }
    text.settle(feed)
}
