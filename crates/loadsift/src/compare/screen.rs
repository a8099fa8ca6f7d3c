//! The screen paper's tables: the error by number of components, by training size, and by wavelet and level.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use loadsift_learn::reduce::Kpca;
use loadsift_learn::{Fold, Reduce, Stages};
use loadsift_runtime::Score;
use loadsift_signal::features::Family;

use super::protocol::{Protocol, plain_grnn, summary};
use super::runner::Run;
use super::study::{only_candidate, with_stages};
use super::table::{ChartKind, NumberStyle, StudyTable, TableColumn, TableRow, error, error_column, mean};
use crate::error::Result;
use crate::experiment::{CrossValidation, Schedule};
use crate::extraction::FeatureSet;
use crate::recipe::Recipe;
use crate::split::{WindowLabels, gather};
use crate::trainer::Trainer;

/// The paper's training sizes, in recordings.
const SIZES: RangeInclusive<usize> = 7..=25;
/// The table by size takes a whole nested search at each one, so those searches see fewer rows.
const MOST_ROWS_BY_SIZE: usize = 100;
const NO_KPCA: &str = "no KPCA";

/// Its Table 2.
pub(super) fn components(trainer: &Trainer, base: &Recipe, protocol: Option<&Protocol>) -> Result<Vec<StudyTable>> {
    let stages = &only_candidate(base)?.stages;
    let Some(Reduce::Kpca(kpca)) = &stages.reduce else { return Err(base.refuse("`components` needs a KPCA stage")) };
    // An inner fold learns from at least half of the training rows, which must outnumber the components.
    let fewest = Run::new(trainer, base)?.split.folds.iter().map(|fold| fold.train.len() / 2).min().unwrap_or(0);
    let counts = kpca.components.values().iter().filter(|&&count| count < fewest as f64);
    let fixed =
        |&count: &f64| (count.to_string(), Some(Reduce::Kpca(Kpca { components: count.into(), ..kpca.clone() })));
    let (mut columns, mut lines) = (Vec::new(), Vec::new());
    for (name, reduce) in [(NO_KPCA.to_owned(), None)].into_iter().chain(counts.map(fixed)) {
        let recipe = with_stages(base, Stages { reduce, ..stages.clone() });
        let run = Run::new(trainer, &recipe)?;
        run.begin(&format!("Scoring by components: {name}"), 1);
        let CrossValidation { evaluation, folds, .. } =
            run.validate(|fold| Ok(fold.fit.members[0].pipeline.contribution_rates()))?;
        let rates: Vec<Vec<f64>> = folds.into_iter().flatten().collect();
        let mut cells = vec![
            (NumberStyle::Share.column("contribution"), mean(rates.iter().filter_map(|rates| rates.last().copied()))),
            (NumberStyle::Share.column("cumulative"), mean(rates.iter().map(|rates| rates.iter().sum()))),
        ];
        cells.extend(measures(&evaluation.recordings));
        if let Some(protocol) = protocol {
            cells
                .extend(protocol.summary_columns().into_iter().zip(summary(&protocol.errors(&recipe.clone().into())?)));
        }
        let values: Vec<f64>;
        (columns, values) = cells.into_iter().unzip();
        lines.push(TableRow::new(name, values));
    }
    let mut note = "Contribution is the last component's share of the variance in the kernel's space, averaged over \
                    the outer folds. Each row searches its own kernel width."
        .to_owned();
    if let Some(protocol) = protocol {
        note += &format!(
            " The last two columns are the paper's protocol ({}), and are not scores.",
            protocol.measure().name
        );
    }
    Ok(vec![StudyTable::new("components", "Error by number of components", "components", columns, lines).noting(note)])
}

fn measures(score: &Score) -> Vec<(TableColumn, f64)> {
    let mut cells = vec![(error_column(score), error(score))];
    if let Score::Numbers(score) = score {
        let further = [
            (NumberStyle::Share.column("mean relative error"), score.mean_relative_error),
            (NumberStyle::Share.column("relative RMSE"), score.relative_rmse),
            (NumberStyle::Plain.column("r"), score.r),
        ];
        cells.extend(further.map(|(column, value)| (column, value.unwrap_or(f64::NAN))));
    }
    cells
}

/// Its Figure 8, on the outer folds.
pub(super) fn training_sizes(trainer: &Trainer, base: &Recipe) -> Result<Vec<StudyTable>> {
    let mut full = base.clone();
    full.search.max_rows = full.search.max_rows.min(MOST_ROWS_BY_SIZE);
    let plain = with_stages(&full, Stages { reduce: None, ..only_candidate(base)?.stages.clone() });
    let runs = [Run::new(trainer, &plain)?, Run::new(trainer, &full)?];
    let (rows, folds) = (runs[0].experiment.labels(), &runs[0].split.folds);
    let recordings = |fold: &Fold| fold.train.iter().map(|&row| rows.recordings[row]).collect::<BTreeSet<_>>().len();
    let sizes = *SIZES.start()..=folds.iter().map(recordings).fold(*SIZES.end(), usize::min);
    runs[0].begin("Scoring by training size", runs.len() * sizes.clone().count());

    let (mut measure, mut lines) = (None, Vec::new());
    for size in sizes {
        let mut errors = Vec::new();
        for run in &runs {
            let fit = |fold: &Fold| run.experiment.fit(&of_some(rows, &fold.train, size));
            let score = run.validate_with(Schedule::SideBySide, fit, |_| Ok(()))?.evaluation;
            measure = Some(error_column(&score.recordings));
            errors.push(error(&score.recordings));
        }
        lines.push(TableRow::new(size, errors));
    }
    let Some(TableColumn { name, unit }) = measure else { return Ok(Vec::new()) };
    let (title, columns) = (format!("Error by training size: {name}"), [NO_KPCA, &base.name].map(|n| unit.column(n)));
    let table = StudyTable::new("training-sizes", &title, "N", columns.to_vec(), lines).noting(format!(
        "Each outer fold trains on N of its recordings, spread evenly, with a search on at most {} windows.",
        full.search.max_rows
    ));
    Ok(vec![table.with_mean_and_least().drawn_as(ChartKind::Lines)])
}

/// Those of `windows` that belong to `count` of their recordings, spread evenly over classes and groups.
fn of_some(rows: &WindowLabels, windows: &[usize], count: usize) -> Vec<usize> {
    let recordings: Vec<_> = gather(windows.iter().copied(), |row| rows.recordings[row]).into_values().collect();
    let firsts: Vec<usize> = recordings.iter().map(|windows| windows[0]).collect();
    rows.take(&firsts).thin(count).into_iter().flat_map(|at| recordings[at].iter().copied()).collect()
}

/// Its Figures 2 and 7.
pub(super) fn wavelets(trainer: &Trainer, base: &Recipe) -> Result<Vec<StudyTable>> {
    let [Family::PacketEntropy(grid)] = &only_candidate(base)?.view.families[..] else {
        return Err(base.refuse("`wavelets` needs `packet-entropy` as the only features"));
    };
    let recipe = with_stages(base, plain_grnn());
    let run = Run::new(trainer, &recipe)?;
    let (Some(all), Some((spec, stages))) = (run.experiment.shared_sets().next(), run.experiment.candidates().next())
    else {
        return Ok(Vec::new());
    };
    let (windows, per_channel): (Vec<_>, _) =
        ((0..run.experiment.windows().len()).collect(), grid.wavelets.len() * grid.levels.len());
    run.begin("Scoring each wavelet and level", per_channel);

    let (mut entropies, mut errors, mut measure) = (Vec::new(), Vec::new(), NumberStyle::Plain.column(""));
    for first in 0..per_channel {
        let values = all.values.take_columns(&(first..all.values.cols()).step_by(per_channel).collect::<Vec<_>>());
        entropies.push(mean(values.as_slice().iter().copied()));
        let experiment =
            run.experiment.narrowed(&windows, spec, FeatureSet { values: values.into(), ..all.clone() }, stages);
        let score = Run { experiment, split: run.split.clone() }.validate(|_| Ok(()))?.evaluation.recordings;
        errors.push(error(&score));
        measure = error_column(&score);
    }
    let by_level = |id: &str, title: &str, unit: NumberStyle, values: Vec<f64>| {
        let columns = grid.levels.iter().map(|level| unit.column(format!("level {level}"))).collect();
        let lines = grid.wavelets.iter().zip(values.chunks(grid.levels.len()));
        let lines = lines.map(|(wavelet, values)| TableRow::new(wavelet, values.iter().copied())).collect();
        StudyTable::new(id, title, "wavelet", columns, lines).drawn_as(ChartKind::Profiles)
    };
    let title = format!("Error by wavelet and level: {}", measure.name);
    Ok(vec![
        by_level("wavelet-entropy", "Energy entropy by wavelet and level", NumberStyle::Plain, entropies)
            .noting("The mean over all windows and channels."),
        by_level("wavelet-error", &title, measure.unit, errors).noting(
            "A GRNN on that one entropy of each channel, on the outer folds. The least of so many errors flatters.",
        ),
    ])
}
