//! Text with a line for each sample. Its first lines decide the layout, by the rules for files.

use anyhow::{Result, anyhow, bail};
use loadsift::dataset::{check_unit, match_channels, same_rate};
use loadsift::formats::names::listed;
use loadsift::formats::{Problem, RowReader, Rows, SignalFile};

use super::{MOST_BYTES, lines};
use crate::commands::monitor::feed::{Feed, Place};
use crate::commands::monitor::log::Fault;

/// A time column's first rows give its rate only roughly, so only a rate this far from the model's is refused.
const RATE_TOLERANCE: f64 = 0.05;

#[derive(Default)]
pub struct Text {
    reader: Option<RowReader>,
    /// The lines that wait for the layout to be known, and the number of the first.
    top: Vec<u8>,
    first_line: usize,
}

impl Text {
    pub fn has_begun(&self) -> bool {
        self.reader.is_some()
    }

    pub fn read(&mut self, bytes: &[u8], first_line: usize, feed: &mut Feed) -> Result<()> {
        if let Some(reader) = &mut self.reader {
            return pass_on(reader, bytes, first_line, feed);
        }
        if self.top.is_empty() {
            self.first_line = first_line;
        }
        self.top.extend(bytes);
        let waiting = lines::count(&self.top);
        if waiting >= RowReader::TELLING_ROWS || self.top.len() > MOST_BYTES {
            return self.settle(feed);
        }
        // No verdict is due before a window's worth of lines. If those leave a doubt, more may settle it.
        if waiting >= feed.intake.about.window.length()
            && let Ok((reader, head)) = RowReader::open(&self.top, &feed.intake.reading.read)
            && let Ok(columns) = choose(&head, feed)
        {
            return self.begin(reader, &head, &columns, feed);
        }
        Ok(())
    }

    /// Decides the layout from the lines that wait, without any more.
    pub fn settle(&mut self, feed: &mut Feed) -> Result<()> {
        if self.top.trim_ascii().is_empty() {
            self.top.clear();
            return Ok(());
        }
        match RowReader::open(&self.top, &feed.intake.reading.read) {
            Ok((reader, head)) => self.begin(reader, &head, &choose(&head, feed)?, feed),
            Err(Problem::Line { line, cause }) => bail!("line {}: {cause}", self.first_line + line - 1),
            Err(_) => {
                let (first, count) = (self.first_line, lines::count(&std::mem::take(&mut self.top)));
                feed.intake.log.faults(Fault::BadLine, count as u64, || {
                    let last = first + count - 1;
                    format!("lines {first} to {last} are not rows of numbers; for raw samples, give --format")
                });
                Ok(())
            }
        }
    }

    fn begin(&mut self, mut reader: RowReader, head: &SignalFile, choice: &Choice, feed: &mut Feed) -> Result<()> {
        head.notices.iter().chain(&choice.notices).for_each(|notice| feed.intake.log.notice(notice));
        if feed.intake.ignore_time {
            reader.ignore_gaps();
        }
        reader.keep(choice.columns.iter().map(|&column| &head.channels[column]))?;
        let top = std::mem::take(&mut self.top);
        let (preamble, rows) = top.split_at(reader.first_row());
        pass_on(self.reader.insert(reader), rows, self.first_line + lines::count(preamble), feed)
    }
}

/// The channels of the text that the model takes, and what was assumed.
struct Choice {
    columns: Vec<usize>,
    notices: Vec<String>,
}

fn choose(head: &SignalFile, feed: &Feed) -> Result<Choice> {
    let (about, reading) = (&feed.intake.about, &feed.intake.reading);
    let matched = match_channels(head, reading.channels.as_deref(), &about.channels);
    let (columns, by_position) = matched.map_err(|cause| anyhow!(cause))?;
    for (&column, unit) in columns.iter().zip(&about.units).filter(|_| reading.channels.is_none()) {
        let channel = &head.channels[column];
        check_unit(&channel.name, channel.unit.as_deref(), unit.as_deref(), "the model")
            .map_err(|cause| anyhow!(cause))?;
    }
    let mut notices = Vec::new();
    if by_position && reading.channels.is_none() {
        let names: Vec<_> = columns.iter().map(|&column| &head.channels[column].name).collect();
        notices.push(format!("taking {} for the model's {}, by position", listed(&names), listed(&about.channels)));
    }
    let own = about.sample_rate;
    let stated =
        head.channels[columns[0]].sample_rate.filter(|&rate| !same_rate(rate, own) && !feed.intake.ignore_time);
    if let Some(rate) = stated {
        let differs = format!("the first lines give a sample rate of {rate} Hz, but the model was trained at {own} Hz");
        let is_doubtful = head.timing.as_ref().is_some_and(|timing| timing.doubtful);
        if (rate / own - 1.0).abs() > RATE_TOLERANCE && !is_doubtful {
            bail!("{differs}; if the time column is wrong, give --ignore-time");
        }
        notices.push(differs);
    }
    Ok(Choice { columns, notices })
}

fn pass_on(reader: &mut RowReader, bytes: &[u8], first_line: usize, feed: &mut Feed) -> Result<()> {
    let place = if reader.sees_gaps() { Place::Next } else { Place::Unknown };
    reader.read(bytes, first_line, |rows| {
        let (lost, kind, text) = match rows {
            Rows::Samples(channels) => return Ok(feed.push(channels, place)?),
            Rows::Bad(problem) => (1, Fault::BadLine, problem),
            Rows::Missing(problem) => (1, Fault::MissingSample, problem),
            Rows::Gap(problem) => (0, Fault::Gap, problem),
        };
        feed.lose(lost, kind, || text.to_string());
        Ok(())
    })
}
