//! The screen paper's tables: the error by number of components, by training size, and by wavelet and level.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use loadsift_learn::learners::Grnn;
use loadsift_learn::reduce::Kpca;
use loadsift_learn::{Fold, Learner, Reduce, Scale, Stages};
use loadsift_signal::features::Family;

use super::protocol::{Protocol, summary};
use super::runner::Runner;
use super::table::{Chart, Column, Line, Table, Unit, error, error_column, mean};
use super::{only_candidate, with_stages};
use crate::evaluation::Score;
use crate::split::{Rows, gather};
use crate::train::fit::Fit;
use crate::{Recipe, Result};

/// The paper's training sizes, in recordings.
const SIZES: RangeInclusive<usize> = 7..=25;
/// The table by size takes a whole nested search at each one, so those searches see fewer rows.
const MOST_ROWS_BY_SIZE: usize = 100;
const NO_KPCA: &str = "no KPCA";

/// A GRNN on columns as they are, by which single features are judged.
pub(super) fn plain_grnn() -> Stages {
    let scale = Some(Scale::Range { low: 0.0, high: 1.0 });
    Stages { select: None, scale, reduce: None, model: Learner::Grnn(Grnn::default()) }
}

/// Its Table 2.
pub(super) fn components(runner: &Runner, base: &Recipe, protocol: Option<&Protocol>) -> Result<Vec<Table>> {
    let stages = &only_candidate(base)?.stages;
    let Some(Reduce::Kpca(kpca)) = &stages.reduce else { return Err(base.refuse("`components` needs a KPCA stage")) };
    // An inner fold learns from at least half of the training rows, which must outnumber the components.
    let fewest = runner.prepare(base)?.split.folds.iter().map(|fold| fold.train.len() / 2).min().unwrap_or(0);
    let counts = kpca.components.values().iter().filter(|&&count| count < fewest as f64);
    let fixed =
        |&count: &f64| (count.to_string(), Some(Reduce::Kpca(Kpca { components: count.into(), ..kpca.clone() })));
    let (mut columns, mut lines) = (Vec::new(), Vec::new());
    for (name, reduce) in [(NO_KPCA.to_owned(), None)].into_iter().chain(counts.map(fixed)) {
        let recipe = with_stages(base, Stages { reduce, ..stages.clone() });
        let job = runner.prepare(&recipe)?;
        job.begin(&format!("Scoring by components: {name}"), 1);
        let (evaluation, fits) = job.score_and_fits()?;
        let rates = |fit: &Fit| fit.winners[0].pipeline.contribution_rates();
        let rates: Vec<Vec<f64>> = fits.iter().filter_map(rates).collect();
        let mut cells = vec![
            (Unit::Share.column("contribution"), mean(rates.iter().filter_map(|rates| rates.last().copied()))),
            (Unit::Share.column("cumulative"), mean(rates.iter().map(|rates| rates.iter().sum()))),
        ];
        cells.extend(measures(&evaluation.recordings));
        if let Some(protocol) = protocol {
            cells
                .extend(protocol.summary_columns().into_iter().zip(summary(&protocol.errors(&recipe.clone().into())?)));
        }
        let values: Vec<f64>;
        (columns, values) = cells.into_iter().unzip();
        lines.push(Line::new(name, values));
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
    Ok(vec![Table::new("components", "Error by number of components", "components", columns, lines).noting(note)])
}

fn measures(score: &Score) -> Vec<(Column, f64)> {
    let mut cells = vec![(error_column(score), error(score))];
    if let Score::Numbers(score) = score {
        let further = [
            (Unit::Share.column("mean relative error"), score.mean_relative_error),
            (Unit::Share.column("relative RMSE"), score.relative_rmse),
            (Unit::Plain.column("r"), score.r),
        ];
        cells.extend(further.map(|(column, value)| (column, value.unwrap_or(f64::NAN))));
    }
    cells
}

/// Its Figure 8, on the outer folds.
pub(super) fn training_sizes(runner: &Runner, base: &Recipe) -> Result<Vec<Table>> {
    let mut full = base.clone();
    full.search.max_rows = full.search.max_rows.min(MOST_ROWS_BY_SIZE);
    let plain = with_stages(&full, Stages { reduce: None, ..only_candidate(base)?.stages.clone() });
    let jobs = [runner.prepare(&plain)?, runner.prepare(&full)?];
    let (rows, folds) = (&jobs[0].prepared.rows, &jobs[0].split.folds);
    let recordings = |fold: &Fold| fold.train.iter().map(|&row| rows.recordings[row]).collect::<BTreeSet<_>>().len();
    let sizes = *SIZES.start()..=folds.iter().map(recordings).fold(*SIZES.end(), usize::min);
    jobs[0].begin("Scoring by training size", jobs.len() * sizes.clone().count());

    let (mut measure, mut lines) = (None, Vec::new());
    for size in sizes {
        let mut errors = Vec::new();
        for job in &jobs {
            let score = job.score(|fold| job.prepared.fit(&of_some(rows, &fold.train, size))?.outputs(&fold.test))?;
            measure = Some(error_column(&score.recordings));
            errors.push(error(&score.recordings));
        }
        lines.push(Line::new(size, errors));
    }
    let Some(Column { name, unit }) = measure else { return Ok(Vec::new()) };
    let (title, columns) = (format!("Error by training size: {name}"), [NO_KPCA, &base.name].map(|n| unit.column(n)));
    let table = Table::new("training-sizes", &title, "N", columns.to_vec(), lines).noting(format!(
        "Each outer fold trains on N of its recordings, spread evenly, with a search on at most {} windows.",
        full.search.max_rows
    ));
    Ok(vec![table.with_mean_and_least().drawn_as(Chart::Lines)])
}

/// Those of `windows` that belong to `count` of their recordings, spread evenly over classes and groups.
fn of_some(rows: &Rows, windows: &[usize], count: usize) -> Vec<usize> {
    let recordings: Vec<_> = gather(windows.iter().copied(), |row| rows.recordings[row]).into_values().collect();
    let firsts: Vec<usize> = recordings.iter().map(|windows| windows[0]).collect();
    rows.take(&firsts).thin(count).into_iter().flat_map(|at| recordings[at].iter().copied()).collect()
}

/// Its Figures 2 and 7.
pub(super) fn wavelets(runner: &Runner, base: &Recipe) -> Result<Vec<Table>> {
    let [Family::PacketEntropy(grid)] = &only_candidate(base)?.view.families[..] else {
        return Err(base.refuse("`wavelets` needs `packet-entropy` as the only features"));
    };
    let recipe = with_stages(base, plain_grnn());
    let mut job = runner.prepare(&recipe)?;
    let Some(mut table) = job.prepared.tables[0].clone() else { return Ok(Vec::new()) };
    let (all, per_channel) = (table.values.clone(), grid.wavelets.len() * grid.levels.len());
    job.begin("Scoring each wavelet and level", per_channel);

    let (mut entropies, mut errors, mut measure) = (Vec::new(), Vec::new(), Unit::Plain.column(""));
    for first in 0..per_channel {
        table.values = all.take_columns(&(first..all.cols()).step_by(per_channel).collect::<Vec<_>>()).into();
        job.prepared.tables[0] = Some(table.clone());
        let score = job.score_and_fits()?.0.recordings;
        entropies.push(mean(table.values.as_slice().iter().copied()));
        errors.push(error(&score));
        measure = error_column(&score);
    }
    let by_level = |id: &str, title: &str, unit: Unit, values: Vec<f64>| {
        let columns = grid.levels.iter().map(|level| unit.column(format!("level {level}"))).collect();
        let lines = grid.wavelets.iter().zip(values.chunks(grid.levels.len()));
        let lines = lines.map(|(wavelet, values)| Line::new(wavelet, values.iter().copied())).collect();
        Table::new(id, title, "wavelet", columns, lines).drawn_as(Chart::Profiles)
    };
    let title = format!("Error by wavelet and level: {}", measure.name);
    Ok(vec![
        by_level("wavelet-entropy", "Energy entropy by wavelet and level", Unit::Plain, entropies)
            .noting("The mean over all windows and channels."),
        by_level("wavelet-error", &title, measure.unit, errors).noting(
            "A GRNN on that one entropy of each channel, on the outer folds. The least of so many errors flatters.",
        ),
    ])
}
