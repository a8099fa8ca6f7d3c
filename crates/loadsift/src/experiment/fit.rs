//! The members of a blend, fitted on some windows, and their answers on others.

use loadsift_learn::{Matrix, Pipeline, Samples, Stages, Target};
use loadsift_runtime::features::{Contribution, blend, pool_pieces};
use rayon::prelude::*;

use super::plan::TrainingPlan;
use super::search::InnerSearch;
use crate::error::Result;
use crate::extraction::{FeatureSet, FeatureSpec, Sampler, Window};
use crate::split::WindowLabels;
use crate::trainer::Trainer;

/// Pieces that training passed over are read for at most about this many values at a time.
const MOST_FRESH_VALUES: usize = 5_000_000;

/// A candidate that was chosen and fitted.
pub(crate) struct FittedMember {
    pub candidate: usize,
    pub spec: FeatureSpec,
    /// Its features of every window of the experiment.
    pub set: FeatureSet,
    pub weight: f64,
    /// The least and greatest numbers trained on, if it takes over the answer beyond them.
    pub leads_beyond: Option<[f64; 2]>,
    pub stages: Stages,
    pub pipeline: Pipeline,
}

pub(crate) struct Fit<'a> {
    /// Heaviest first.
    pub members: Vec<FittedMember>,
    /// `None` where the training windows could not be split, so that default settings were used.
    pub search: Option<InnerSearch>,
    /// The time that the features shared by all folds took, for all windows.
    pub feature_seconds: f64,
    /// The time to search and fit, with the features of the training windows.
    pub seconds: f64,
    trainer: &'a Trainer<'a>,
    windows: Vec<Window>,
    reads_unsampled_pieces: bool,
}

impl FittedMember {
    pub fn contribution(&self, outputs: Matrix) -> Contribution {
        Contribution { weight: self.weight, leads_beyond: self.leads_beyond, outputs }
    }
}

fn range(target: &Target) -> Option<[f64; 2]> {
    let Target::Numbers(values) = target else { return None };
    Some([values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?])
}

impl<'a> Fit<'a> {
    pub(super) fn new(
        trainer: &'a Trainer<'a>,
        plan: &TrainingPlan,
        labels: &WindowLabels,
        sets: Vec<FeatureSet>,
        search: Option<InnerSearch>,
        train: &[usize],
    ) -> Result<Self> {
        let member = |&(candidate, weight): &(usize, f64)| {
            let (spec, unsearched) = &plan.candidates[candidate];
            let stages = search.as_ref().map_or(unsearched, |search| &search.searches[candidate].best).clone();
            let (spec, set) = (plan.specs[*spec].clone(), sets[*spec].clone());
            let (x, rows) = (set.take(train), labels.take(&set.repeat(train.to_vec())));
            let pipeline =
                stages.fit(&Samples { x: &x, y: &rows.target, groups: &rows.groups }, trainer.options.seed)?;
            let leads = search.as_ref().is_some_and(|search| search.leader == Some(candidate));
            let leads_beyond = range(&rows.target).filter(|_| leads);
            Ok(FittedMember { candidate, spec, set, weight, leads_beyond, stages, pipeline })
        };
        let weights = search.as_ref().map_or(&[(0, 1.0)][..], |search| &search.weights);
        let members = weights.par_iter().map(member).collect::<Result<_>>()?;
        let (windows, reads_unsampled_pieces) = (plan.windows.clone(), plan.reads_unsampled_pieces);
        Ok(Self { members, search, feature_seconds: 0.0, seconds: 0.0, trainer, windows, reads_unsampled_pieces })
    }

    /// One row of outputs for each of `windows`, which are in rising order, as the finished model would give it.
    pub fn outputs(&self, windows: &[usize]) -> Result<Matrix> {
        let lacking: Vec<&FittedMember> = self.distinct_members().filter(|member| self.lacks_pieces(member)).collect();
        let samplers: Vec<_> = lacking.iter().map(|one| Sampler::complete(one.set.sampler.extractor.clone())).collect();
        let values: usize = samplers.iter().map(|sampler| sampler.rows_per_window * sampler.width()).sum();
        let mut parts = Vec::new();
        for some in windows.chunks((MOST_FRESH_VALUES / values.max(1)).max(1)) {
            let spans: Vec<Window> = some.iter().map(|&window| self.windows[window].clone()).collect();
            let fresh = self.trainer.extraction().sets(&spans, samplers.clone())?;
            let answer = |member: &FittedMember| {
                let (outputs, rows) = match lacking.iter().position(|other| other.spec == member.spec) {
                    Some(place) => (member.pipeline.predict(&fresh[place].values)?, fresh[place].rows_per_window()),
                    None => (member.pipeline.predict(&member.set.take(some))?, member.set.rows_per_window()),
                };
                Ok(member.contribution(pool_pieces(&outputs, rows)))
            };
            parts.push(blend(self.members.par_iter().map(answer).collect::<Result<_>>()?));
        }
        Ok(Matrix::from_rows(self.members[0].pipeline.outputs(), parts.iter().flat_map(Matrix::iter_rows)))
    }

    /// The time that was spent beforehand on the features with which [`Self::outputs`] answers so many windows.
    pub fn prepaid_seconds(&self, windows: usize) -> f64 {
        let at_hand = self.distinct_members().filter(|member| !self.lacks_pieces(member));
        at_hand.map(|member| member.set.seconds).sum::<f64>() * windows as f64 / self.windows.len() as f64
    }

    /// The blend's outputs on the inner folds.
    pub fn out_of_fold(&self) -> Option<(&InnerSearch, Matrix)> {
        let search = self.search.as_ref()?;
        let part = |member: &FittedMember| member.contribution(search.searches[member.candidate].out_of_fold.clone());
        Some((search, blend(self.members.iter().map(part).collect())))
    }

    /// The first member with each set of features.
    pub fn distinct_members(&self) -> impl Iterator<Item = &FittedMember> {
        let is_first =
            |&(at, member): &(usize, &FittedMember)| self.members[..at].iter().all(|other| other.spec != member.spec);
        self.members.iter().enumerate().filter(is_first).map(|(_, member)| member)
    }

    /// Whether the member learnt from only some of each window's pieces. A model reads them all.
    fn lacks_pieces(&self, member: &FittedMember) -> bool {
        self.reads_unsampled_pieces && member.set.rows_per_window() < member.set.sampler.extractor.piece_count()
    }
}
