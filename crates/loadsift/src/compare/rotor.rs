//! The rotor paper's tables: the network by hidden size, and each recipe by class.

use std::collections::HashMap;

use loadsift_learn::learners::Bp;
use loadsift_learn::{Fold, Learner, Stages};

use super::runner::{Job, Runner};
use super::table::{Chart, Line, Table, Unit, error, error_column, mean};
use super::{Row, only_candidate, with_stages};
use crate::dataset::Values;
use crate::evaluation::Case;
use crate::insight::Kinds;
use crate::train::fit::Fit;
use crate::{Recipe, Result, Trainer};

/// Its Table 3.
pub(super) fn hidden_sizes(runner: &Runner, base: &Recipe) -> Result<Vec<Table>> {
    let candidate = only_candidate(base)?;
    let Learner::Bp(network) = &candidate.stages.model else {
        return Err(base.refuse("`hidden-sizes` needs a `bp` model"));
    };
    let (mut columns, mut lines) = (Vec::new(), Vec::new());
    for hidden in searched_sizes(&runner.prepare(base)?)? {
        let model = Learner::Bp(Bp { hidden: Some(hidden.into()), ..network.clone() });
        let recipe = with_stages(base, Stages { model, ..candidate.stages.clone() });
        let job = runner.prepare(&recipe)?;
        job.begin(&format!("Scoring {hidden} hidden units"), 1);
        let (evaluation, fits) = job.score_and_fits()?;
        let errors = fits.iter().zip(&job.split.folds).map(|(fit, fold)| training_error(&job, fit, fold));
        let epochs = fits.iter().filter_map(|fit| fit.winners[0].pipeline.epochs()).map(|epochs| epochs as f64);
        let values = [mean(errors.collect::<Result<Vec<_>>>()?), mean(epochs), error(&evaluation.recordings)];
        lines.push(Line::new(hidden, values));
        let held_out = error_column(&evaluation.recordings);
        let held_out = held_out.unit.column(format!("held-out {}", held_out.name));
        columns = vec![Unit::Plain.column("training MSE"), Unit::Count.column("epochs"), held_out];
    }
    let table = Table::new("hidden-sizes", "The BP network by hidden size", "hidden units", columns, lines);
    let note = "Means over the outer folds. The recipe chooses its size in inner folds, never from this table.";
    Ok(vec![table.noting(note)])
}

/// The default sizes depend on the shape of the data, so they are read from a search.
fn searched_sizes(job: &Job) -> Result<Vec<f64>> {
    job.prepared.trainer.observer.begin("Searching hidden sizes", job.prepared.steps_per_fit());
    let fit = job.prepared.fit(&(0..job.prepared.rows.len()).collect::<Vec<_>>())?;
    let mut axes = fit.inner.into_iter().flat_map(|inner| inner.searches).flat_map(|search| search.surface.axes);
    Ok(axes.find(|axis| axis.name == "model.hidden").map(|axis| axis.values).unwrap_or_default())
}

/// The mean squared error of every output on the training windows.
fn training_error(job: &Job, fit: &Fit, fold: &Fold) -> Result<f64> {
    let (outputs, truth) = (fit.outputs(&fold.train)?, job.prepared.rows.target.take(&fold.train).to_matrix());
    Ok(mean(outputs.as_slice().iter().zip(truth.as_slice()).map(|(output, truth)| (output - truth).powi(2))))
}

/// Each recipe's accuracy in each class, or its RMSE in each range of a number.
pub(super) fn by_class(trainer: &Trainer, rows: &[Row]) -> Result<Table> {
    let target = trainer.target()?;
    let (measure, unit, lines) = match &target.values {
        Values::Classes { names, .. } => {
            let rate = |row: &Row, class: usize| {
                let counts = &row.evaluation.confusion.as_ref()?.counts[class];
                Some(counts[class] as f64 / counts.iter().sum::<usize>() as f64)
            };
            let line = |(class, name)| Line::new(name, rows.iter().map(|row| rate(row, class)));
            ("Accuracy", Unit::Share, names.iter().enumerate().map(line).collect())
        }
        Values::Numbers(numbers) => {
            let kinds = Kinds::of(trainer.dataset);
            let range_of: HashMap<_, _> =
                numbers.iter().map(|number| number.to_bits()).zip(kinds.of_recording).collect();
            let squared = |case: &Case, range: usize| {
                let (truth, prediction) = (case.truth.number()?, case.prediction.number()?);
                (range_of.get(&truth.to_bits()) == Some(&Some(range))).then(|| (prediction - truth).powi(2))
            };
            let rmse =
                |row: &Row, range| mean(row.evaluation.cases.iter().filter_map(|case| squared(case, range))).sqrt();
            let line = |(range, name)| Line::new(name, rows.iter().map(|row| rmse(row, range)));
            ("RMSE", Unit::Plain, kinds.names.iter().enumerate().map(line).collect())
        }
    };
    let (title, columns) = (format!("{measure} by {}", target.name), rows.iter().map(|row| unit.column(&row.recipe)));
    let table = Table::new("by-class", &title, &target.name, columns.collect(), lines);
    Ok(table.noting("Of the held-out recordings.").drawn_as(Chart::Bars))
}
