//! The rotor paper's tables: the network by hidden size, and each recipe by class.

use std::collections::HashMap;

use loadsift_data::Values;
use loadsift_learn::learners::Bp;
use loadsift_learn::{Fold, Learner, Stages};

use super::runner::{RecipeScore, Run};
use super::study::{only_candidate, with_stages};
use super::table::{ChartKind, NumberStyle, StudyTable, TableRow, error, error_column, mean};
use crate::error::Result;
use crate::evaluation::Case;
use crate::experiment::{CrossValidation, Experiment, Fit, FoldResult};
use crate::insight::Kinds;
use crate::recipe::Recipe;
use crate::trainer::Trainer;

/// Its Table 3.
pub(super) fn hidden_sizes(trainer: &Trainer, base: &Recipe) -> Result<Vec<StudyTable>> {
    let candidate = only_candidate(base)?;
    let Learner::Bp(network) = &candidate.stages.model else {
        return Err(base.refuse("`hidden-sizes` needs a `bp` model"));
    };
    let (mut columns, mut lines) = (Vec::new(), Vec::new());
    for hidden in searched_sizes(&Run::new(trainer, base)?.experiment)? {
        let model = Learner::Bp(Bp { hidden: Some(hidden.into()), ..network.clone() });
        let recipe = with_stages(base, Stages { model, ..candidate.stages.clone() });
        let run = Run::new(trainer, &recipe)?;
        run.begin(&format!("Scoring {hidden} hidden units"), 1);
        let CrossValidation { evaluation, folds, .. } = run.validate(|FoldResult { fit, fold, .. }| {
            Ok((training_error(&run.experiment, &fit, fold)?, fit.members[0].pipeline.epochs()))
        })?;
        let epochs = folds.iter().filter_map(|(_, epochs)| *epochs).map(|epochs| epochs as f64);
        let values = [mean(folds.iter().map(|(error, _)| *error)), mean(epochs), error(&evaluation.recordings)];
        lines.push(TableRow::new(hidden, values));
        let held_out = error_column(&evaluation.recordings);
        let held_out = held_out.unit.column(format!("held-out {}", held_out.name));
        columns = vec![NumberStyle::Plain.column("training MSE"), NumberStyle::Count.column("epochs"), held_out];
    }
    let table = StudyTable::new("hidden-sizes", "The BP network by hidden size", "hidden units", columns, lines);
    let note = "Means over the outer folds. The recipe chooses its size in inner folds, never from this table.";
    Ok(vec![table.noting(note)])
}

/// The default sizes depend on the shape of the data, so they are read from a search.
fn searched_sizes(experiment: &Experiment) -> Result<Vec<f64>> {
    experiment.trainer().observer.begin("Searching hidden sizes", experiment.steps_per_fit());
    let searches = experiment.fit_on_all()?.search.into_iter().flat_map(|inner| inner.searches);
    let mut axes = searches.flat_map(|search| search.surface.axes);
    Ok(axes.find(|axis| axis.name == "model.hidden").map(|axis| axis.values).unwrap_or_default())
}

/// The mean squared error of every output on the training windows.
fn training_error(experiment: &Experiment, fit: &Fit, fold: &Fold) -> Result<f64> {
    let (outputs, truth) = (fit.outputs(&fold.train)?, experiment.labels().target.take(&fold.train).to_matrix());
    Ok(mean(outputs.as_slice().iter().zip(truth.as_slice()).map(|(output, truth)| (output - truth).powi(2))))
}

/// Each recipe's accuracy in each class, or its RMSE in each range of a number.
pub(super) fn by_class(trainer: &Trainer, rows: &[RecipeScore]) -> Result<StudyTable> {
    let target = trainer.target()?;
    let (measure, unit, lines) = match &target.values {
        Values::Classes { names, .. } => {
            let rate = |row: &RecipeScore, class: usize| {
                let counts = &row.evaluation.confusion.as_ref()?.counts[class];
                Some(counts[class] as f64 / counts.iter().sum::<usize>() as f64)
            };
            let line = |(class, name)| TableRow::new(name, rows.iter().map(|row| rate(row, class)));
            ("Accuracy", NumberStyle::Share, names.iter().enumerate().map(line).collect())
        }
        Values::Numbers(numbers) => {
            let kinds = Kinds::of(trainer.dataset);
            let range_of: HashMap<_, _> =
                numbers.iter().map(|number| number.to_bits()).zip(kinds.of_recording).collect();
            let squared = |case: &Case, range: usize| {
                let (truth, prediction) = (case.truth.number()?, case.prediction.number()?);
                (range_of.get(&truth.to_bits()) == Some(&Some(range))).then(|| (prediction - truth).powi(2))
            };
            let rmse = |row: &RecipeScore, range| {
                mean(row.evaluation.cases.iter().filter_map(|case| squared(case, range))).sqrt()
            };
            let line = |(range, name)| TableRow::new(name, rows.iter().map(|row| rmse(row, range)));
            ("RMSE", NumberStyle::Plain, kinds.names.iter().enumerate().map(line).collect())
        }
    };
    let (title, columns) = (format!("{measure} by {}", target.name), rows.iter().map(|row| unit.column(&row.recipe)));
    let table = StudyTable::new("by-class", &title, &target.name, columns.collect(), lines);
    Ok(table.noting("Of the held-out recordings.").drawn_as(ChartKind::Bars))
}
