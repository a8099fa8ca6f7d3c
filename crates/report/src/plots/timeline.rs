//! States over time. What lies within a pixel is drawn as one, so a day takes no more room than a minute.

use loadsift::live::State;
use loadsift::timeline::Stretch;
use loadsift::{About, Answer};

use super::model::{INTERVAL, UNFAMILIAR};
use crate::chart::style::{self, Colour, Key};
use crate::chart::{Axis, EDGE, Mark, Panel, Plot, Row, extent};
use crate::page::WIDE;

/// How many parts of the time axis are told apart. No bar is narrower than one, so a short overload shows.
const COLUMNS: f64 = 600.0;
/// Of more states than this, those that last longest have a lane.
const MOST_LANES: usize = 12;
const MOST_FILES: usize = 8;

/// The stretches of one file.
#[derive(Clone, Copy, Debug)]
pub struct Timeline<'a> {
    /// The file's name.
    pub name: &'a str,
    /// Its stretches.
    pub stretches: &'a [Stretch],
}

/// The time axis of one file.
struct Times {
    first: f64,
    last: f64,
    /// What the axis counts from, and in how many seconds.
    origin: f64,
    unit: f64,
    label: String,
}

impl Plot {
    /// For each of the first 8 files, a lane for each class, or a number in its interval, over time.
    pub fn timelines(about: &About, timelines: &[Timeline]) -> Self {
        let mut all = Self::new(WIDE, Vec::new());
        for timeline in timelines.iter().take(MOST_FILES) {
            let times = Times::of(timeline.stretches);
            let (row, keys) = match about.answers.classes() {
                [] => series(&about.target, *timeline, &times),
                classes => (lanes(classes, *timeline, &times), Vec::new()),
            };
            all.rows.push(row);
            all.legend.extend(keys);
        }
        all.legend.sort_by(|a, b| a.name.cmp(&b.name));
        all.legend.dedup_by(|a, b| a.name == b.name);
        all.showing(MOST_FILES, timelines.len(), "files").simulated(about.simulated)
    }
}

fn lanes(classes: &[String], Timeline { name, stretches }: Timeline, times: &Times) -> Row {
    let known = classes.iter().enumerate();
    let known = known.map(|(at, class)| (State::Known(Answer::Class(class.clone())), Key::nth(at, class).colour));
    let unknown = [(State::Unfamiliar, style::QUIET), (State::NoSignal, style::GREY)];
    let time_in =
        |state: &State| stretches.iter().filter(|one| one.state == *state).map(|one| one.seconds).sum::<f64>();
    let mut lanes: Vec<_> = known.chain(unknown).map(|(state, colour)| (time_in(&state), state, colour)).collect();
    let shows_all = classes.len() + 2 <= MOST_LANES;
    lanes.retain(|(seconds, state, _)| *seconds > 0.0 || (shows_all && matches!(state, State::Known(_))));
    let count = lanes.len();
    while lanes.len() > MOST_LANES {
        let shortest = (0..lanes.len()).min_by(|&a, &b| lanes[a].0.total_cmp(&lanes[b].0));
        lanes.remove(shortest.unwrap_or_default());
    }

    let mut marks = Vec::new();
    for (row, (_, state, colour)) in (0..).map(f64::from).zip(&lanes) {
        marks.extend(times.bars(stretches, state, (row - 0.38, row + 0.38), *colour));
    }
    let names = Axis::names("", lanes.iter().map(|(_, state, _)| state));
    let note = if count > MOST_LANES { format!("{MOST_LANES} of {count} states") } else { String::new() };
    Row::of_list(Panel::new(times.axis(), names, marks).titled(name).noting(note))
}

fn series(target: &str, Timeline { name, stretches }: Timeline, times: &Times) -> (Row, Vec<Key>) {
    let (mut marks, mut legend) = (Vec::new(), Vec::new());
    for (state, colour) in [(State::Unfamiliar, UNFAMILIAR), (State::NoSignal, style::GREY)] {
        let shades = times.bars(stretches, &state, (-EDGE, EDGE), colour);
        legend.extend((!shades.is_empty()).then(|| Key::area(&state.to_string(), colour)));
        marks.extend(shades);
    }
    let mut known: Vec<&Stretch> = stretches.iter().filter(|one| one.state.number().is_some()).collect();
    known.sort_by(|a, b| a.from.total_cmp(&b.from));
    let (mut points, mut reached) = (Vec::new(), times.first);
    let column = |time: f64| ((time - times.first) / times.column()).floor();
    for run in known.chunk_by(|a, b| column(a.from) == column(b.from) && column(b.from) == column(b.to)) {
        let (from, to) = (run[0].from, run[run.len() - 1].to);
        let interval = extent(run.iter().filter_map(|one| one.interval).flatten());
        marks.extend(interval.map(|y| Mark::Area { x: times.span(from, to), y, colour: INTERVAL }));
        points.extend((from - reached > times.column()).then_some((f64::NAN, f64::NAN)));
        let ((left, right), numbers) = (times.span(from, to), run.iter().filter_map(|one| one.state.number()));
        points.extend(extent(numbers).into_iter().flat_map(|(low, high)| [(left, low), (right, high)]));
        reached = to;
    }
    marks.push(Mark::Line { points, colour: style::BLUE, width: 1.5 });
    legend.extend(known.iter().any(|one| one.interval.is_some()).then(|| Key::area("90% interval", INTERVAL)));
    let panel = Panel::new(times.axis(), Axis::linear(target), marks).titled(name);
    (Row::of(180.0, panel), legend)
}

impl Times {
    fn of(stretches: &[Stretch]) -> Self {
        let (first, last) = extent(stretches.iter().flat_map(|one| [one.from, one.to])).unwrap_or((0.0, 1.0));
        let (unit, name) = match last - first {
            10_800.0.. => (3600.0, "h"),
            1200.0.. => (60.0, "min"),
            _ => (1.0, "s"),
        };
        // A clock that counts from 1970 leaves no room for its digits.
        let origin = if first.abs() > 100.0 * (last - first) { first.floor() } else { 0.0 };
        let label = if origin == 0.0 { format!("time ({name})") } else { format!("time ({name}) after {origin} s") };
        Self { first, last, origin, unit, label }
    }

    fn column(&self) -> f64 {
        (self.last - self.first) / COLUMNS
    }

    fn span(&self, from: f64, to: f64) -> (f64, f64) {
        ((from - self.origin) / self.unit, (to - self.origin) / self.unit)
    }

    fn axis(&self) -> Axis {
        let (first, last) = self.span(self.first, self.last);
        Axis::linear(&self.label).spanning(first, last)
    }

    /// A bar for each stretch in `state`. Those less than a column apart are joined.
    fn bars(&self, stretches: &[Stretch], state: &State, y: (f64, f64), colour: Colour) -> Vec<Mark> {
        let widened = |one: &Stretch| {
            let from = one.from.min(self.last - self.column());
            (from, one.to.max(from + self.column()))
        };
        let mut spans: Vec<(f64, f64)> = stretches.iter().filter(|one| one.state == *state).map(widened).collect();
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        spans.dedup_by(|next, kept| {
            let is_near = next.0 - kept.1 < self.column();
            if is_near {
                kept.1 = kept.1.max(next.1);
            }
            is_near
        });
        spans.into_iter().map(|(from, to)| Mark::Area { x: self.span(from, to), y, colour }).collect()
    }
}
