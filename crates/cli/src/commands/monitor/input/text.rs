//! Text with a line for each sample. Its first lines decide the layout, by the rules for files.

use anyhow::Result;
use loadsift::conventions::clock::is_near;
use loadsift::dataset::{BoundBlock, bind_file};
use loadsift::formats::{Problem, RowReader, Rows, SignalFile};
use loadsift::live::{Block, Place, Stamps};
use loadsift::runtime;

use super::lines;
use super::message::MOST_BYTES;
use crate::commands::monitor::intake::{Inlet, Intake};
use crate::commands::monitor::log::FaultKind;
use crate::hints;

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

    pub fn read(&mut self, bytes: &[u8], first_line: usize, inlet: &mut Inlet) -> Result<()> {
        if let Some(reader) = &mut self.reader {
            return pass_on(reader, bytes, first_line, inlet);
        }
        if self.top.is_empty() {
            self.first_line = first_line;
        }
        self.top.extend(bytes);
        let waiting = lines::count(&self.top);
        if waiting >= RowReader::TELLING_ROWS || self.top.len() > MOST_BYTES {
            return self.settle(inlet);
        }
        // No verdict is due before a window's worth of lines. If those leave a doubt, more may settle it.
        if waiting < inlet.intake.about.window.length() {
            return Ok(());
        }
        self.drop_fragment(inlet);
        if let Ok((reader, head)) = RowReader::open(&self.top, &inlet.intake.reading.read)
            && let Ok(bound) = bind(&head, inlet.intake)
        {
            return self.begin(reader, &head, &bound, inlet);
        }
        Ok(())
    }

    /// Decides the layout from the lines that wait, without any more.
    pub fn settle(&mut self, inlet: &mut Inlet) -> Result<()> {
        if self.top.trim_ascii().is_empty() {
            self.top.clear();
            return Ok(());
        }
        self.drop_fragment(inlet);
        match RowReader::open(&self.top, &inlet.intake.reading.read) {
            Ok((reader, head)) => self.begin(reader, &head, &bind(&head, inlet.intake)?, inlet),
            Err(Problem::Line { line, cause }) => Err(Problem::Line { line: self.first_line + line - 1, cause }.into()),
            Err(_) => {
                let (first, count) = (self.first_line, lines::count(&std::mem::take(&mut self.top)));
                inlet.intake.log.faults(FaultKind::BadLine, count as u64, || {
                    let last = first + count - 1;
                    format!("lines {first} to {last} are not rows of numbers; for raw samples, give --format")
                });
                Ok(())
            }
        }
    }

    /// A stream that is joined in mid-line begins with the end of a row, which is one bad line.
    fn drop_fragment(&mut self, inlet: &mut Inlet) {
        if self.first_line == 1
            && let Some(length) = RowReader::fragment(&self.top, &inlet.intake.reading.read)
        {
            self.top.drain(..length);
            self.first_line += 1;
            inlet.lose(1, FaultKind::BadLine, || "line 1 is only the end of a row".to_owned());
        }
    }

    fn begin(&mut self, mut reader: RowReader, head: &SignalFile, bound: &BoundBlock, inlet: &mut Inlet) -> Result<()> {
        head.notices.iter().chain(&bound.notice).for_each(|notice| inlet.intake.notice(notice));
        if inlet.intake.reading.ignore_time {
            reader.ignore_time();
        }
        reader.keep(bound.places.iter().map(|&column| &head.channels[column]))?;
        let slower = (0..bound.places.len()).filter(|&place| inlet.intake.gate().may_be_slower(place));
        slower.for_each(|place| reader.allow_empty(place));
        let top = std::mem::take(&mut self.top);
        let (preamble, rows) = top.split_at(reader.first_row());
        pass_on(self.reader.insert(reader), rows, self.first_line + lines::count(preamble), inlet)
    }
}

/// The channels of the text that the model takes. Text that begins at another rate is refused as a whole.
fn bind(head: &SignalFile, intake: &Intake) -> Result<BoundBlock> {
    let bound = bind_file(intake.gate(), head, &intake.reading)?;
    let wanted = intake.gate().sample_rate.unwrap_or(intake.about.sample_rate);
    let rate = head.channels[bound.places[0]].sample_rate;
    match (&head.timing, rate.filter(|_| !intake.reading.ignore_time)) {
        (Some(timing), Some(rate)) if !timing.doubtful && !is_near(rate, wanted) => {
            Err(runtime::Error::OtherTimedRate { start: 0, rate, wanted }.into())
        }
        (None, Some(stated)) => Ok(intake.gate().check_rate(stated).map(|()| bound)?),
        _ => Ok(bound),
    }
}

fn pass_on(reader: &mut RowReader, bytes: &[u8], first_line: usize, inlet: &mut Inlet) -> Result<()> {
    let (place, seconds) = (if reader.sees_gaps() { Place::Next } else { Place::Unknown }, reader.time_unit());
    reader.read(bytes, first_line, |rows| {
        let (lost, kind, problem) = match rows {
            Rows::Samples(channels, stamps) => {
                let stamps = stamps.map(|values| Stamps::new(values, seconds));
                return Ok(inlet.push(Block { channels, stamps, place, is_whole: false })?);
            }
            Rows::Bad(problem) => (1, FaultKind::BadLine, problem),
            Rows::Missing(problem) => (1, FaultKind::MissingSample, problem),
            Rows::Gap(problem) => (0, FaultKind::Gap, problem),
        };
        inlet.lose(lost, kind, || hints::explain(&problem));
        Ok(())
    })
}
