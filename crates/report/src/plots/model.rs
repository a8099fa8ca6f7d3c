//! A model's verdicts over time, and what it relies on.

use loadsift::runtime::Explanation;
use loadsift::{About, Answer, Answers, Prediction, WindowVerdict, Windowing, rounded};

use super::{Signal, bars};
use crate::chart::style::{self, Colour, Key};
use crate::chart::{Axis, EDGE, Mark, Panel, Plot, Row, extent};
use crate::page::WIDE;
use crate::text::percent;

const MOST_CHANNELS: usize = 12;
pub(super) const UNFAMILIAR: Colour = Colour(0xfb, 0xe3, 0xb8);
pub(super) const INTERVAL: Colour = Colour(0xbf, 0xdc, 0xec);
/// Of more classes than this, only those predicted have a row.
const MOST_CLASSES: usize = 16;

/// A recording and what a model made of it, to be drawn.
#[derive(Clone, Copy, Debug)]
pub struct Judged<'a> {
    /// The recording's name.
    pub name: &'a str,
    /// One of its channels.
    pub signal: Signal<'a>,
    /// The model's verdicts on it.
    pub prediction: &'a Prediction,
}

impl Plot {
    /// The verdict on each window above the signal, for `recordings`, which are the first of `total`.
    pub fn verdicts(about: &About, recordings: &[Judged], total: usize) -> Self {
        let rows = recordings
            .iter()
            .flat_map(|judged| [verdict_row(about, judged), Row::of(120.0, judged.signal.waveform(style::INK, true))]);
        let verdicts = || recordings.iter().flat_map(|judged| &judged.prediction.windows).map(|window| &window.verdict);
        let legend = [
            verdicts().any(|verdict| verdict.interval.is_some()).then(|| Key::area("90% interval", INTERVAL)),
            verdicts().any(|verdict| verdict.unfamiliar).then(|| Key::area("unlike the training data", UNFAMILIAR)),
        ];
        let plot = Self { legend: legend.into_iter().flatten().collect(), ..Self::new(WIDE, rows.collect()) };
        plot.showing(recordings.len(), total, "recordings").simulated(about.simulated)
    }

    /// The channels and frequency bands that a model's answers rest on.
    pub fn reliance(about: &About) -> Self {
        let panels = [Some(by_channel(&about.account)), by_band(&about.account)];
        Self::new(WIDE, panels.into_iter().flatten().map(Row::of_list).collect()).simulated(about.simulated)
    }
}

fn verdict_row(about: &About, Judged { name, signal, prediction }: &Judged) -> Row {
    let length = match about.window {
        Windowing::Fixed { length } => length,
        Windowing::Whole { .. } => signal.samples.len(),
    };
    let windows = &prediction.windows[..];
    let span = |run: &[WindowVerdict]| (signal.time(run[0].start), signal.time(run[run.len() - 1].start + length));
    let strange = windows.chunk_by(|a, b| a.verdict.unfamiliar == b.verdict.unfamiliar);
    let shade = |run| Mark::Area { x: span(run), y: (-EDGE, EDGE), colour: UNFAMILIAR };
    let mut marks: Vec<Mark> = strange.filter(|run| run[0].verdict.unfamiliar).map(shade).collect();

    let x = signal.time_axis().labelled_if(false);
    let verdict = format!("{}: {}", about.target, prediction.verdict.prediction);
    let Answers::Classes(classes) = &about.answers else {
        let mut steps = Vec::new();
        // Past a window to a pixel, neighbours share a step that spans all their answers.
        for run in windows.chunks(windows.len().div_ceil(WIDE as usize).max(1)) {
            let interval = extent(run.iter().filter_map(|window| window.verdict.interval).flatten());
            marks.extend(interval.map(|y| Mark::Area { x: span(run), y, colour: INTERVAL }));
            let answers = extent(run.iter().filter_map(|window| window.verdict.prediction.number()));
            steps.extend(answers.into_iter().flat_map(|(low, high)| [(span(run).0, low), (span(run).1, high)]));
        }
        marks.push(Mark::Line { points: steps, colour: style::BLUE, width: 1.75 });
        return Row::of(120.0, Panel::new(x, Axis::linear(&about.target), marks).titled(*name).noting(verdict));
    };

    let is_answer = |answer: &Answer, class: &str| matches!(answer, Answer::Class(name) if name == class);
    let has_row = |class: &&String| {
        classes.len() <= MOST_CLASSES || windows.iter().any(|window| is_answer(&window.verdict.prediction, class))
    };
    let shown: Vec<&String> = classes.iter().filter(has_row).collect();
    for run in windows.chunk_by(|a, b| a.verdict.prediction == b.verdict.prediction) {
        let row = shown.iter().position(|class| is_answer(&run[0].verdict.prediction, class)).unwrap_or_default();
        let y = (row as f64 - 0.35, row as f64 + 0.35);
        marks.push(Mark::Area { x: span(run), y, colour: Key::nth(row, "").colour });
    }
    Row::of_list(Panel::new(x, Axis::names("", shown), marks).titled(*name).noting(verdict))
}

/// The shares by channel and by band, where there is a choice of them.
pub fn reliance_panels(account: &Explanation) -> impl Iterator<Item = Panel> {
    (account.channels.len() > 1).then(|| by_channel(account)).into_iter().chain(by_band(account))
}

fn by_channel(account: &Explanation) -> Panel {
    let mut channels: Vec<_> = account.channels.iter().map(|one| (one.channel.clone(), one.share)).collect();
    channels.sort_by(|a, b| b.1.total_cmp(&a.1));
    channels.truncate(MOST_CHANNELS);
    shares(&channels).titled("Channels that carry the answer")
}

fn by_band(account: &Explanation) -> Option<Panel> {
    let parts = signal_parts(account);
    (!parts.is_empty()).then(|| shares(&parts).titled("Parts of the signal that carry the answer"))
}

/// The mean level and each band, by name, with its share of the answer.
pub fn signal_parts(account: &Explanation) -> Vec<(String, f64)> {
    let name = |from: f64, to: f64| format!("{} to {} Hz", rounded(from), rounded(to));
    let bands = account.bands.iter().map(|band| (name(band.from_hz, band.to_hz), band.share));
    account.level.map(|share| ("the mean level".to_owned(), share)).into_iter().chain(bands).collect()
}

fn shares(named: &[(String, f64)]) -> Panel {
    bars(named.iter().map(|(name, share)| (&**name, *share, percent(*share))), Axis::percent("share"))
}
