//! The drum paper's tables: what denoising keeps and gains, the features by class, and the time of each embedding.

use loadsift_conventions::clock::same_rate;
use loadsift_data::Dataset;
use loadsift_runtime::window::evenly;
use loadsift_signal::features::Denoiser;

use super::runner::Run;
use super::table::{ChartKind, NumberStyle, StudyTable, TableRow, mean};
use crate::error::Result;
use crate::extraction::{Window, map_windows};
use crate::insight::{Feature, Insight, Kinds};
use crate::recipe::Recipe;
use crate::simulate::clean_twin;
use crate::split::gather;
use crate::trainer::Trainer;

/// Windows of each kind that are decomposed again for these tables.
const SAMPLED: usize = 10;

/// One channel of one window, denoised.
struct DenoisedWindow {
    /// The correlation, variance share and verdict (1 if kept) of each mode, and then of the residue.
    parts: Vec<[f64; 3]>,
    before: Vec<f64>,
    after: Vec<f64>,
}

/// Its Table 4 where the clean signal is known, and the verdicts on the parts.
pub(super) fn denoising(trainer: &Trainer, base: &Recipe) -> Result<Vec<StudyTable>> {
    let (run, dataset, observer) = (Run::new(trainer, base)?, trainer.dataset, trainer.observer);
    let denoiser = run.experiment.shared_sets().find_map(|set| set.sampler.extractor.extractor.denoiser());
    let denoiser = denoiser.ok_or_else(|| base.refuse("`denoising` needs a [denoise] stage"))?;
    let (kinds, all) = (Kinds::of(dataset), run.experiment.windows());

    let (mut gains, mut parts) = (Vec::new(), Vec::new());
    for (kind, own) in gather(0..all.len(), |window| kinds.of_recording[all[window].recording]) {
        let Some(name) = kind.map(|kind| &kinds.names[kind]) else { continue };
        let windows: Vec<Window> = evenly(own.len(), SAMPLED).map(|at| all[own[at]].clone()).collect();
        observer.begin(&format!("Denoising {name}"), windows.len());
        let denoise =
            |channels: &[&[f64]]| channels.iter().map(|samples| DenoisedWindow::new(denoiser, samples)).collect();
        let trials: Vec<Vec<DenoisedWindow>> = map_windows(dataset, &windows, observer, denoise)?;
        gains.extend(signal_to_noise(dataset, &windows, &trials).map(|decibels| TableRow::new(name, decibels)));
        parts.extend(part_lines(name, &trials.into_iter().flatten().collect::<Vec<_>>()));
    }

    let note = format!("Means over the channels of at most {SAMPLED} windows of each.");
    let corner = &trainer.target()?.name;
    let columns = ["before (dB)", "after (dB)", "gain (dB)"].map(|name| NumberStyle::Plain.column(name)).to_vec();
    let snr = StudyTable::new("snr", "Signal-to-noise ratio before and after denoising", corner, columns, gains);
    let snr = snr.noting(format!("Against the simulated signal without its sensor's noise. {note}"));
    let columns = vec![
        NumberStyle::Plain.column("correlation"),
        NumberStyle::Share.column("variance"),
        NumberStyle::Share.column("kept in"),
    ];
    let parts = StudyTable::new("parts", "Each part against its window", corner, columns, parts).noting(note);
    Ok(vec![snr.drawn_as(ChartKind::Bars), parts])
}

impl DenoisedWindow {
    fn new(denoiser: &Denoiser, samples: &[f64]) -> Result<Self> {
        let denoised = denoiser.apply(samples)?;
        let parts = denoised.parts.iter().map(|part| [part.correlation, part.variance_share, part.kept.into()]);
        Ok(Self { parts: parts.collect(), before: samples.to_vec(), after: denoised.rebuilt })
    }
}

fn part_lines(kind: &str, trials: &[DenoisedWindow]) -> Vec<TableRow> {
    let split: Vec<_> = trials.iter().filter_map(|trial| trial.parts.split_last()).collect();
    let line = |part: &str, found: Vec<&[f64; 3]>| {
        TableRow::new(format!("{kind}: {part}"), (0..3).map(|at| mean(found.iter().map(|values| values[at]))))
    };
    let of_mode = |mode: usize| split.iter().filter_map(|(_, modes)| modes.get(mode)).collect();
    let count = split.iter().map(|(_, modes)| modes.len()).max().unwrap_or(0);
    let modes = (0..count).map(|mode| line(&format!("mode {}", mode + 1), of_mode(mode)));
    modes.chain([line("residue", split.iter().map(|(residue, _)| *residue).collect())]).collect()
}

/// The mean decibels before and after, and the gain, if every window has a clean twin.
fn signal_to_noise(dataset: &Dataset, windows: &[Window], trials: &[Vec<DenoisedWindow>]) -> Option<[f64; 3]> {
    let mut found = Vec::new();
    for (window, channels) in windows.iter().zip(trials) {
        let [trial] = &channels[..] else { return None };
        let clean = clean_window(dataset, window)?;
        found.push([&trial.before, &trial.after].map(|noisy| decibels(&clean, noisy)));
    }
    let [before, after] = [0, 1].map(|at| mean(found.iter().map(|pair| pair[at])));
    Some([before, after, after - before])
}

/// A rig has one channel, and keeps it without noise in a file of the same name.
fn clean_window(dataset: &Dataset, window: &Window) -> Option<Vec<f64>> {
    let alone = dataset.simulated.then(|| dataset.subset(&[window.recording]))?;
    let file = loadsift_formats::read(clean_twin(alone.paths().next()?), &Default::default()).ok()?;
    let channel =
        file.channels.first().filter(|one| one.sample_rate.is_some_and(|hz| same_rate(hz, alone.sample_rate)))?;
    Some(channel.samples.get(alone.recordings[0].start..)?.get(window.span.clone())?.to_vec())
}

fn decibels(clean: &[f64], noisy: &[f64]) -> f64 {
    let noise = mean(clean.iter().zip(noisy).map(|(clean, noisy)| (noisy - clean).powi(2)));
    10.0 * (mean(clean.iter().map(|clean| clean * clean)) / noise).log10()
}

/// Its Tables 5 to 7, and the rotor paper's mode energies by class.
pub(super) fn features(insight: &Insight, target: &str) -> StudyTable {
    let (features, names) = (&insight.features, &insight.samples.kinds.names);
    let are_shares = features.listed.iter().all(|feature| feature.is_mode_energy);
    let (unit, chart) =
        if are_shares { (NumberStyle::Share, ChartKind::Bars) } else { (NumberStyle::Plain, ChartKind::None) };
    let line = |one: &Feature| TableRow::new(&one.name, one.by_kind.iter().map(|spread| Some(spread.as_ref()?.mean)));
    let (columns, lines) = (names.iter().map(|name| unit.column(name)), features.listed.iter().map(line));
    StudyTable::new("features", &format!("Mean features by {target}"), "feature", columns.collect(), lines.collect())
        .noting(format!("Over {} windows.", insight.embedding.kinds.len()))
        .drawn_as(chart)
}

/// Its Table 8.
pub(super) fn embeddings(insight: &Insight) -> StudyTable {
    let lines = insight.embedding.maps.iter().map(|map| TableRow::new(map.method, [map.seconds])).collect();
    StudyTable::new(
        "embeddings",
        "Time to reduce to two dimensions",
        "method",
        vec![NumberStyle::Seconds.column("seconds")],
        lines,
    )
    .noting(format!("For {} windows.", insight.embedding.kinds.len()))
}
