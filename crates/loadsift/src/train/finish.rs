//! The last fit, on every window, and the model made from it.

use super::account::{Account, Choice};
use super::fit::{Fit, Prepared};
use super::nested::HeldOut;
use super::{Training, Trial};
use crate::Result;
use crate::doubt::{Calibration, Doubt, Familiarity, Portrait};
use crate::model::{About, Member, Model};
use crate::reader::pool;
use crate::verdict::Answers;

impl Prepared<'_> {
    pub(crate) fn finish(&self, held_out: Option<HeldOut>) -> Result<Training> {
        let evaluation = held_out.as_ref().map(|outer| self.score(&outer.split, &outer.outputs)).transpose()?;
        let (dataset, target, observer) = (self.trainer.dataset, self.trainer.target()?, self.trainer.observer);
        observer.begin("Fitting on all recordings", self.steps_per_fit());
        let fit = self.fit(&(0..self.rows.len()).collect::<Vec<_>>())?;

        let mut notices: Vec<String> = fit.winners.iter().flat_map(|winner| winner.pipeline.notices()).collect();
        notices.dedup();
        if fit.inner.is_none() {
            notices.push("too few groups for a search: default settings were used".to_owned());
        }
        notices.iter().for_each(|notice| observer.notice(notice));

        let about = About {
            recipe: self.recipe.name.clone(),
            recipe_source: self.recipe.source.clone(),
            seed: self.trainer.options.seed,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            target: target.name.clone(),
            answers: Answers::of(&target.values),
            label_type: None,
            channels: dataset.channels.clone(),
            units: dataset.units.clone(),
            sample_rate: dataset.sample_rate,
            window: self.plan.windowing,
            recordings: self.rows.recordings.chunk_by(|a, b| a == b).count(),
            simulated: dataset.simulated,
            score: evaluation.as_ref().map(|evaluation| evaluation.recordings.clone()),
            account: Account::new(self, &fit)?,
        };
        let (seen, portraits) = self.trainer.remember(&self.plan.windows, self.plan.windowing)?;
        let (trials, doubt) = (self.trials(&fit), self.doubt(&fit, held_out, &portraits)?);

        let chosen = fit.winners.iter().map(|winner| (winner.table, winner.stages.clone())).collect();
        let mut used: Vec<usize> = fit.winners.iter().map(|winner| winner.table).collect();
        used.sort_unstable();
        used.dedup();
        let readers = used.iter().map(|&table| fit.tables[table].reader.clone()).collect();
        let members = fit.winners.into_iter().map(|winner| Member {
            reader: used.partition_point(|&table| table < winner.table),
            weight: winner.weight,
            pipeline: winner.pipeline,
        });
        let model = Model { about, readers, members: members.collect(), doubt, seen };
        let notices = [self.plan.notices.clone(), notices].concat();
        Ok(Training { model, evaluation, trials, windows: self.rows.len(), notices, members: chosen })
    }

    fn doubt(&self, fit: &Fit, held_out: Option<HeldOut>, portraits: &[Portrait]) -> Result<Doubt> {
        let familiarity = Familiarity::fit(portraits, &self.rows, self.trainer.options.seed)?;
        // The inner folds chose the model, so they flatter it. They serve only where there are no outer ones.
        let outer = held_out.map(|outer| (&self.rows, outer.split, outer.outputs));
        let inner = || fit.out_of_fold().map(|(inner, outputs)| (&inner.rows, inner.split.clone(), outputs));
        let Some((rows, split, outputs)) = outer.or_else(inner) else {
            return Ok(Doubt { windows: None, recordings: None, familiarity });
        };
        let cases = split.cases(rows);
        let calibrate = |sets: Vec<&[usize]>| {
            let firsts: Vec<usize> = sets.iter().map(|rows| rows[0]).collect();
            Calibration::fit(&pool(&outputs, sets), &rows.target.take(&firsts), cases.len())
        };
        let windows = calibrate(cases.iter().flat_map(|(_, rows)| rows.chunks(1)).collect());
        let recordings = calibrate(cases.iter().map(|(_, rows)| &rows[..]).collect());
        Ok(Doubt { windows: Some(windows), recordings: Some(recordings), familiarity })
    }

    fn trials(&self, fit: &Fit) -> Vec<Trial> {
        let searches = fit.inner.iter().flat_map(|inner| &inner.searches);
        let trial = |(candidate, search): (usize, &loadsift_learn::Search)| {
            let weight = fit.winners.iter().find(|winner| winner.candidate == candidate).map_or(0.0, |w| w.weight);
            let choice = Choice::new(&self.plan.sources[self.plan.candidates[candidate].0], &search.best, weight);
            Trial { choice, loss: search.loss, surface: search.surface.clone() }
        };
        let mut trials: Vec<Trial> = searches.enumerate().map(trial).collect();
        trials.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        trials
    }
}
