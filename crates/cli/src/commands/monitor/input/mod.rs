//! The ways in which samples are written, and reading them from standard input.

mod json;
mod lines;
mod message;
mod raw;
mod text;

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use loadsift::formats;

use self::lines::{Chunk, Lines};
use self::message::{MOST_BYTES, Message};
use self::raw::Raw;
use super::args::Format;
use super::intake::{Inlet, Intake};
use super::log::FaultKind;

/// The block in a message, or what is wrong with the message.
pub fn decode(message: &[u8], intake: &Intake) -> Result<Message, String> {
    message::check_size(message)?;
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
    let mut inlet = intake.inlet(None);
    match Raw::of(intake) {
        Some(raw) => raw.read(io::stdin(), &mut inlet),
        None => read_lines(&mut inlet),
    }
    .context("standard input")
}

fn read_lines(inlet: &mut Inlet) -> Result<()> {
    let options = &inlet.intake.reading.read;
    let mut lines = Lines::new(formats::decoded(io::stdin(), options.encoding.as_deref())?, options.skip_lines);
    let (mut format, mut text) = (inlet.intake.format, text::Text::default());
    while let Some(chunk) = lines.next()? {
        let (first_line, bytes) = match chunk {
            Chunk::Whole { first_line, bytes } => (first_line, bytes),
            Chunk::TooLong { line } => {
                text.settle(inlet)?;
                let lost = u64::from(format == Some(Format::Text));
                inlet.lose(lost, FaultKind::BadLine, || format!("line {line} is longer than {} MiB", MOST_BYTES >> 20));
                continue;
            }
        };
        // Until the text shows a table, it may be what is left of a JSON line that was joined halfway.
        if inlet.intake.format.is_none() && !text.has_begun() && format != Some(Format::Json) {
            format = Some(if json::is_among(bytes) { Format::Json } else { Format::Text });
        }
        match format {
            Some(Format::Json) => json::read(bytes, first_line, inlet),
            _ => text.read(bytes, first_line, inlet)?,
        }
    }
    text.settle(inlet)
}
