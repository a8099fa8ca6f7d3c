//! The live view on a terminal: the last window's signal, and each stream's state and history.
//!
//! It is redrawn in place, below whatever was printed before, so faults scroll up above it.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use console::{Term, truncate_str};
use loadsift::live::{Frame, State, Update};
use loadsift::{About, Answer, rounded};

use super::line::{Event, Line};
use super::log::{self, Log};
use super::outlet::{Outlet, Text};
use crate::console::printable;
use crate::show;

const REDRAWN_EVERY: Duration = Duration::from_millis(100);
const WIDEST: usize = 120;
const MARGIN: usize = 11;
const TRACE_ROWS: usize = 6;
const MOST_TRACES: usize = 3;
const MOST_STREAMS: usize = 100;
const DIM: Style = Style::new().dimmed();
const WARNING: Style = AnsiColor::Red.on_default().bold();
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const COLOURS: [AnsiColor; 5] =
    [AnsiColor::Cyan, AnsiColor::Yellow, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Blue];

pub struct View<'a> {
    about: &'a About,
    frame: Option<Frame>,
    streams: BTreeMap<Option<String>, Track>,
    windows: usize,
    /// The rows that stand on the screen, and when they were drawn.
    drawn: Option<(Vec<String>, Instant)>,
}

/// What is shown of one stream.
#[derive(Default)]
struct Track {
    /// The last window, and its latency in milliseconds.
    last: Option<(Update, f64)>,
    history: VecDeque<State>,
}

impl<'a> View<'a> {
    pub fn new(about: &'a About) -> Self {
        Self { about, frame: None, streams: BTreeMap::new(), windows: 0, drawn: None }
    }

    pub fn signal(&mut self, frame: Frame) {
        self.frame = Some(frame);
        self.windows += 1;
    }

    pub fn follow(&mut self, line: &Line) {
        if self.streams.len() > MOST_STREAMS {
            self.streams.retain(|_, track| track.last.is_some());
        }
        let track = self.streams.entry(line.stream.map(str::to_owned)).or_default();
        if track.history.len() == WIDEST {
            track.history.pop_front();
        }
        track.history.push_back(line.event.state().clone());
        track.last = match &line.event {
            Event::Window { update, latency_ms, .. } => Some((update.clone(), *latency_ms)),
            Event::Silence { .. } => None,
        };
    }

    pub fn draw(&mut self, log: &Log, outlet: &mut Outlet) -> io::Result<()> {
        if self.drawn.as_ref().is_some_and(|(_, then)| then.elapsed() < REDRAWN_EVERY) {
            return Ok(());
        }
        let (height, width) = Term::stdout().size();
        // A row that wrapped, or scrolled off the top, could not be drawn over.
        let (height, width) = (usize::from(height).saturating_sub(1), usize::from(width).saturating_sub(1).min(WIDEST));
        let mut rows = self.rows(width.saturating_sub(MARGIN).max(1), height, log);
        rows.truncate(height);
        let rows: Vec<_> = rows.iter().map(|row| truncate_str(row, width, "…").into_owned()).collect();
        let before = self.drawn.as_ref().map_or(&[][..], |(rows, _)| rows);
        if rows == before || outlet.write(replacing(before.len(), &rows))? {
            self.drawn = Some((rows, Instant::now()));
        }
        Ok(())
    }

    pub fn erase(&mut self, outlet: &mut Outlet) -> io::Result<()> {
        self.drawn.take().map_or(Ok(()), |(rows, _)| outlet.write(replacing(rows.len(), &[])).map(drop))
    }

    fn rows(&self, width: usize, height: usize, log: &Log) -> Vec<String> {
        let About { target, recipe, sample_rate, simulated, .. } = self.about;
        let (windows, faults) = (show::counted(self.windows, "window"), log::in_words(&log.counts()));
        let (title, origin) = (plain(&format!("{target} by {recipe}")), if *simulated { ", simulated" } else { "" });
        let heading = format!("{DIM}{title} at {sample_rate} Hz{origin} · {windows} · {faults}{DIM:#}");
        let mut states = Vec::new();
        for (name, track) in &self.streams {
            states.push(String::new());
            states.extend(name.iter().map(|name| labelled("stream", &plain(name))));
            states.push(labelled("state", &self.state(track)));
            states.push(labelled("history", &self.history(track, width)));
        }
        if self.streams.is_empty() {
            states.extend([String::new(), labelled("state", &format!("{WARNING}{}{WARNING:#}", State::NoSignal))]);
        } else if !self.about.answers.classes().is_empty() {
            let key = |class: &String| format!("{} {}", self.mark(class), plain(class));
            states.push(labelled("", &self.about.answers.classes().iter().map(key).collect::<Vec<_>>().join("  ")));
        }

        let is_one_live_stream = self.streams.len() == 1 && self.streams.values().all(|track| track.last.is_some());
        let channels = self.frame.iter().filter(|_| is_one_live_stream).flat_map(|frame| &frame.channels);
        let room = height.saturating_sub(states.len() + 1) / (TRACE_ROWS + 1);
        let traces = self.about.channels.iter().zip(channels).take(room.min(MOST_TRACES));
        let traces = traces.flat_map(|(name, samples)| trace(name, samples, width));
        [heading].into_iter().chain(traces).chain(states).collect()
    }

    fn state(&self, track: &Track) -> String {
        let last = track.last.as_ref().filter(|(update, _)| update.state != State::NoSignal);
        let Some((Update { time, verdict, state, .. }, latency)) = last else {
            return format!("{WARNING}{}{WARNING:#}", State::NoSignal);
        };
        let bold = if *state == State::Unfamiliar { WARNING } else { self.class_style(&state.to_string()).1.bold() };
        let doubt = show::doubt(verdict.score, verdict.confidence, verdict.interval);
        let (state, prediction) = (plain(&state.to_string()), plain(&verdict.prediction.to_string()));
        let seconds = time;
        let remarks = Some(plain(&verdict.remarks())).filter(|remarks| !remarks.is_empty());
        let warning = remarks.map(|remarks| format!("  {WARNING}{remarks}{WARNING:#}")).unwrap_or_default();
        format!(
            "{bold}{state}{bold:#}{warning}  {DIM}window at {seconds:.1} s: {prediction} ({doubt}), in {latency} ms{DIM:#}"
        )
    }

    /// One bar for each window. Its height tells the class too, for terminals without colour.
    fn history(&self, track: &Track, width: usize) -> String {
        let shown = || track.history.iter().skip(track.history.len().saturating_sub(width));
        let numbers = shown().filter_map(State::number);
        let scale = Scale::of(numbers, BARS.len());
        let bar = |state: &State| match state {
            State::NoSignal => "·".to_owned(),
            State::Unfamiliar => format!("{WARNING}?{WARNING:#}"),
            State::Known(Answer::Class(class)) => self.mark(class),
            State::Known(Answer::Number(number)) => BARS[scale.step(*number)].to_string(),
        };
        shown().map(bar).collect()
    }

    fn mark(&self, class: &str) -> String {
        let (bar, style) = self.class_style(class);
        format!("{style}{bar}{style:#}")
    }

    fn class_style(&self, class: &str) -> (char, Style) {
        let classes = self.about.answers.classes();
        let index = classes.iter().position(|known| known == class).unwrap_or(0);
        (BARS[((index + 1) * BARS.len() - 1) / classes.len().max(1)], COLOURS[index % COLOURS.len()].on_default())
    }
}

/// Maps a range of values onto a number of steps.
struct Scale {
    low: f64,
    high: f64,
    steps: usize,
}

impl Scale {
    fn of(values: impl Iterator<Item = f64>, steps: usize) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        Self { low, high, steps }
    }

    fn step(&self, value: f64) -> usize {
        let share = if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        ((share * self.steps as f64) as usize).min(self.steps - 1)
    }
}

/// A channel in Braille dots, two columns and four rows of them to a character, under a row with its name.
fn trace(name: &str, samples: &[f64], width: usize) -> Vec<String> {
    const DOTS: [[u32; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];
    let scale = Scale::of(samples.iter().copied(), 4 * TRACE_ROWS);
    let mut cells = vec![vec![0x2800; width]; TRACE_ROWS];
    for column in 0..2 * width {
        let [from, to] = [column, column + 1].map(|edge| edge * (samples.len() - 1) / (2 * width));
        let covered = Scale::of(samples[from..=to].iter().copied(), 1);
        for depth in (scale.step(covered.low)..=scale.step(covered.high)).map(|step| scale.steps - 1 - step) {
            cells[depth / 4][column / 2] |= DOTS[column % 2][depth % 4];
        }
    }
    let row = |(index, cells): (usize, Vec<u32>)| {
        let edge = [(0, scale.high), (TRACE_ROWS - 1, scale.low)].into_iter().find(|(at, _)| *at == index);
        let label = edge.map(|(_, value)| rounded(value)).unwrap_or_default();
        labelled(&label, &cells.into_iter().filter_map(char::from_u32).collect::<String>())
    };
    [labelled("", &plain(name))].into_iter().chain(cells.into_iter().enumerate().map(row)).collect()
}

fn labelled(label: &str, text: &str) -> String {
    format!("{DIM}{label:>width$}{DIM:#} {text}", width = MARGIN - 1)
}

/// Users' text, on one line and unable to act on the terminal.
fn plain(text: &str) -> String {
    printable(text).replace('\n', " ")
}

/// What draws `rows` over the last `old` rows of the terminal.
fn replacing(old: usize, rows: &[String]) -> Text {
    let has_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let mut text = if old > 0 { format!("\r\x1b[{old}A") } else { String::new() };
    for row in rows {
        text += &if has_colour { row.into() } else { console::strip_ansi_codes(row) };
        text += "\x1b[K\n";
    }
    Text::Results(format!("{text}\x1b[J").into_bytes())
}
