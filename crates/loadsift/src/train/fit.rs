//! One whole fit on some windows: search every candidate on inner folds, blend the winners, and fit those.
//!
//! Outer folds and the final model both go through [`Prepared::fit`], so the outer score covers every choice.

use std::sync::Arc;

use loadsift_learn::{Fold, Loss, Matrix, Pipeline, Samples, Search, SearchPlan, Stages, Target, search};
use rayon::prelude::*;

use super::plan::Plan;
use super::{Trainer, blend};
use crate::Result;
use crate::observer::StopOnly;
use crate::reader::{Reader, pool, pool_pieces};
use crate::recipe::Recipe;
use crate::split::{Rows, Split};
use crate::window::Window;

/// A reader, and its features of every window in the plan.
#[derive(Clone)]
pub(crate) struct Table {
    pub reader: Reader,
    pub values: Arc<Matrix>,
}

/// A recipe with its features made, ready to be fitted on any of its windows.
pub(crate) struct Prepared<'a> {
    pub trainer: &'a Trainer<'a>,
    pub recipe: &'a Recipe,
    pub plan: Plan,
    pub rows: Rows,
    /// For each source, its table, unless that depends on the training windows.
    pub tables: Vec<Option<Table>>,
}

/// A fitted candidate.
pub(crate) struct Winner {
    pub candidate: usize,
    pub table: usize,
    pub weight: f64,
    pub stages: Stages,
    pub pipeline: Pipeline,
}

/// What the inner folds showed.
pub(crate) struct Inner {
    /// The windows that the searches saw, and their split.
    pub rows: Rows,
    pub split: Split,
    /// One for each candidate, with one row of outputs for each window.
    pub searches: Vec<Search>,
}

pub(crate) struct Fit {
    pub tables: Vec<Table>,
    pub winners: Vec<Winner>,
    /// `None` where the training windows could not be split, so that default settings were used.
    pub inner: Option<Inner>,
}

impl Table {
    /// The feature rows of `windows`.
    pub fn take(&self, windows: &[usize]) -> Matrix {
        self.values.take_rows(&self.rows_of(windows))
    }

    fn rows_of(&self, windows: &[usize]) -> Vec<usize> {
        let pieces = self.reader.rows_per_window();
        windows.iter().flat_map(|window| window * pieces..(window + 1) * pieces).collect()
    }

    /// Each of `windows` once for each of its pieces.
    fn repeat(&self, windows: impl IntoIterator<Item = usize>) -> Vec<usize> {
        windows.into_iter().flat_map(|window| std::iter::repeat_n(window, self.reader.rows_per_window())).collect()
    }
}

impl Prepared<'_> {
    /// How many times a fit advances its observer.
    pub fn steps_per_fit(&self) -> usize {
        self.plan.candidates.len()
    }

    pub fn fit(&self, train: &[usize]) -> Result<Fit> {
        let tables = self.tables_fitted_on(train)?;
        let inner = self.search(&tables, train)?;
        let weights = match &inner {
            Some(inner) => inner.weights(self.recipe.search.members),
            None => vec![(0, 1.0)],
        };
        let winner = |&(candidate, weight): &(usize, f64)| {
            let (table, unsearched) = &self.plan.candidates[candidate];
            let stages = inner.as_ref().map_or(unsearched, |inner| &inner.searches[candidate].best).clone();
            let (x, rows) = (tables[*table].take(train), self.rows.take(&tables[*table].repeat(train.to_vec())));
            let pipeline = stages.fit(&Samples { x: &x, y: &rows.target, groups: &rows.groups }, self.seed())?;
            Ok(Winner { candidate, table: *table, weight, stages, pipeline })
        };
        let winners = weights.par_iter().map(winner).collect::<Result<_>>()?;
        Ok(Fit { tables, winners, inner })
    }

    fn seed(&self) -> u64 {
        self.trainer.options.seed
    }

    pub fn tables_fitted_on(&self, train: &[usize]) -> Result<Vec<Table>> {
        let (dataset, windows) = (self.trainer.dataset, &self.plan.windows);
        let training: Vec<Window> = train.iter().map(|&window| windows[window].clone()).collect();
        let missing = self.plan.sources.iter().zip(&self.tables).filter(|(_, table)| table.is_none());
        let readers = missing.map(|(source, _)| source.reader(dataset, &training, self.seed()));
        let readers = readers.collect::<Result<Vec<_>>>()?;
        let values = self.trainer.read_tables(windows, &readers, &StopOnly(self.trainer.observer))?;
        let mut fresh = readers.into_iter().zip(values).map(|(reader, values)| Table { reader, values: values.into() });
        Ok(self.tables.iter().filter_map(|table| table.clone().or_else(|| fresh.next())).collect())
    }

    fn search(&self, tables: &[Table], train: &[usize]) -> Result<Option<Inner>> {
        let (settings, observer) = (&self.recipe.search, self.trainer.observer);
        let windows: Vec<usize> =
            self.rows.take(train).thin(settings.max_rows).into_iter().map(|at| train[at]).collect();
        let rows = self.rows.take(&windows);
        let Ok(split) = rows.split(settings.folds, self.seed()) else { return Ok(None) };
        let loss = match (&rows.target, settings.loss) {
            (Target::Classes { .. }, None | Some(Loss::Relative)) => Loss::Errors,
            (Target::Numbers(_), None | Some(Loss::Errors)) => Loss::Squared,
            (_, Some(loss)) => loss,
        };
        let search_one = |(table, stages): &(usize, Stages)| {
            observer.check()?;
            let table = &tables[*table];
            let pools = table.repeat(0..windows.len());
            let (x, labelled) = (table.take(&windows), rows.take(&pools));
            let in_pieces = |fold: &Fold| Fold { train: table.rows_of(&fold.train), test: table.rows_of(&fold.test) };
            let folds: Vec<Fold> = split.folds.iter().map(in_pieces).collect();
            let pieces = table.reader.rows_per_window();
            let pools = (pieces > 1).then_some(&pools[..]);
            let plan = SearchPlan { folds: &folds, loss, pools, seed: self.seed(), stop: observer.stop_flag() };
            let found = search(stages, &Samples { x: &x, y: &labelled.target, groups: &labelled.groups }, &plan)?;
            observer.advance();
            Ok(Search { out_of_fold: pool_pieces(&found.out_of_fold, pieces), ..found })
        };
        let searches = self.plan.candidates.par_iter().map(search_one).collect::<Result<_>>()?;
        Ok(Some(Inner { rows, split, searches }))
    }
}

impl Inner {
    /// The candidates to keep and their weights, heaviest first.
    fn weights(&self, members: usize) -> Vec<(usize, f64)> {
        let mut ranked: Vec<usize> = (0..self.searches.len()).collect();
        ranked.sort_by(|&a, &b| self.searches[a].loss.total_cmp(&self.searches[b].loss));
        if members == 1 || ranked.len() == 1 {
            return vec![(ranked[0], 1.0)];
        }
        ranked.truncate(blend::MAX_CANDIDATES);
        let cases = self.split.cases(&self.rows);
        let by_case =
            |&candidate: &usize| pool(&self.searches[candidate].out_of_fold, cases.iter().map(|(_, rows)| &rows[..]));
        let (units, firsts): (Vec<_>, Vec<_>) = cases.iter().map(|(unit, rows)| (*unit, rows[0])).unzip();
        let weights =
            blend::weights(ranked.iter().map(by_case).collect(), &self.rows.target.take(&firsts), &units, members);
        weights.into_iter().map(|(rank, weight)| (ranked[rank], weight)).collect()
    }
}

impl Fit {
    /// One row of outputs for each of `windows`, as the finished model would give it.
    pub fn outputs(&self, windows: &[usize]) -> Result<Matrix> {
        let answer = |winner: &Winner| {
            let table = &self.tables[winner.table];
            let outputs = winner.pipeline.predict(&table.take(windows))?;
            Ok((winner.weight, pool_pieces(&outputs, table.reader.rows_per_window())))
        };
        Ok(blend::mix(self.winners.par_iter().map(answer).collect::<Result<_>>()?))
    }

    /// The blend's outputs on the inner folds.
    pub fn out_of_fold(&self) -> Option<(&Inner, Matrix)> {
        let inner = self.inner.as_ref()?;
        let part = |winner: &Winner| (winner.weight, inner.searches[winner.candidate].out_of_fold.clone());
        Some((inner, blend::mix(self.winners.iter().map(part).collect())))
    }
}
