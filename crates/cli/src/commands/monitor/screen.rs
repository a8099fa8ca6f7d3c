//! What the monitor writes: JSON lines or the view on standard output, and faults and a summary on standard error.

use std::io::{self, IsTerminal, Write};

use anstyle::AnsiColor;
use loadsift::About;
use loadsift::live::Frame;
use serde_json::{Map, Value};

use super::args::Args;
use super::line::Line;
use super::log::{Entry, FaultKind, Log};
use super::outlet::{Outlet, Text};
use super::view::View;
use crate::console::{Console, printable};
use crate::show::counted;

pub struct Screen<'a> {
    console: &'a Console,
    only_changes: bool,
    view: Option<View<'a>>,
    unwritten: Vec<u8>,
    outlet: Outlet,
}

impl<'a> Screen<'a> {
    pub fn new(about: &'a About, args: &Args, console: &'a Console) -> io::Result<Self> {
        let can_draw = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let view = (can_draw && !console.json && !args.changes).then(|| View::new(about));
        let outlet = if args.mqtt.publishes() { Outlet::queued()? } else { Outlet::Direct };
        Ok(Self { console, only_changes: args.changes, view, unwritten: Vec::new(), outlet })
    }

    /// Takes the samples of the window whose line comes next.
    pub fn signal(&mut self, frame: Frame) {
        if let Some(view) = &mut self.view {
            view.signal(frame);
        }
    }

    pub fn show(&mut self, line: &Line) -> io::Result<()> {
        if let Some(view) = &mut self.view {
            view.follow(line);
        } else if line.event.changed() || !self.only_changes {
            serde_json::to_writer(&mut self.unwritten, line)?;
            self.unwritten.push(b'\n');
        }
        Ok(())
    }

    pub fn flush(&mut self, log: &Log) -> io::Result<()> {
        let entries = log.take();
        if let Some(view) = self.view.as_mut().filter(|_| !entries.is_empty()) {
            view.erase(&mut self.outlet)?;
        }
        entries.iter().try_for_each(|entry| self.tell(entry))?;
        if let Some(view) = &mut self.view {
            return view.draw(log, &mut self.outlet);
        }
        let lines = self.unwritten.iter().filter(|&&byte| byte == b'\n').count();
        if lines > 0 && !self.outlet.write(Text::Results(std::mem::take(&mut self.unwritten)))? {
            let text = || "standard output is blocked, so lines are published but not printed".to_owned();
            log.faults(FaultKind::UnprintedLine, lines as u64, text);
        }
        Ok(())
    }

    /// Leaves the view up to date, with the cursor below it.
    pub fn close(&mut self, log: &Log) -> io::Result<()> {
        let drained = self.outlet.drain();
        // The output may be what failed.
        let _ = self.view.as_mut().map_or(Ok(()), |view| view.erase(&mut self.outlet));
        let _ = self.flush(log);
        drained
    }

    pub fn summary(&self, windows: u64, samples: u64, log: &Log) {
        let counts = log.counts();
        let text = if self.console.json {
            let all = [("window", windows), ("sample", samples)].into_iter().chain(counts);
            let keyed = all.map(|(noun, count)| (format!("{}s", noun.replace(' ', "_")), count.into()));
            Value::Object(keyed.collect::<Map<_, _>>()).to_string()
        } else if self.console.quiet && counts.iter().all(|(_, count)| *count == 0) {
            return;
        } else {
            let (windows, samples) = (counted(windows as usize, "window"), counted(samples as usize, "sample"));
            format!("{windows} from {samples}; {}", super::log::in_words(&counts))
        };
        let _ = writeln!(io::stderr(), "{text}");
    }

    /// Unlike the console's notices these may repeat, so none is remembered.
    fn tell(&mut self, entry: &Entry) -> io::Result<()> {
        let (style, kind, text) = match entry {
            Entry::Notice(_) if self.console.quiet => return Ok(()),
            Entry::Notice(text) => (AnsiColor::Cyan.on_default(), "note", text),
            Entry::Fault(text) => (AnsiColor::Yellow.on_default(), "fault", text),
        };
        self.outlet.write(Text::Remark(format!("{style}{kind}:{style:#} {}", printable(text)))).map(drop)
    }
}
