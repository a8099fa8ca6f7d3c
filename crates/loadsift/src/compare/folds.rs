//! Making sure that the rows of a comparison are tested alike.

use std::collections::BTreeSet;

use loadsift_learn::Fold;

use crate::error::{Error, Result};
use crate::experiment::Experiment;
use crate::split::SplitUnit;

/// What each outer fold of a recipe tests.
///
/// Groups are dealt by recording, so the folds agree whatever the windows, unless a class has one group and some
/// recipe cannot cut it into as many blocks of time.
pub(super) struct Folds {
    recipe: String,
    tested: Vec<BTreeSet<Option<SplitUnit>>>,
    recordings: BTreeSet<String>,
}

impl Folds {
    pub fn of(experiment: &Experiment) -> Result<Self> {
        let (split, recordings) = (experiment.outer_split()?, &experiment.trainer().dataset.recordings);
        let tested = |fold: &Fold| fold.test.iter().map(|&row| split.units[row]).collect();
        Ok(Self {
            recipe: experiment.recipe().name.clone(),
            tested: split.folds.iter().map(tested).collect(),
            recordings: experiment.labels().recordings.iter().map(|&at| recordings[at].name.clone()).collect(),
        })
    }

    pub fn match_with(&self, first: &Self) -> Result<()> {
        let other = first.recipe.clone();
        match self.recordings.symmetric_difference(&first.recordings).next() {
            Some(short) => Err(Error::OtherRecordings { other, recording: short.clone() }),
            None if self.tested != first.tested => Err(Error::OtherFolds { other }),
            None => Ok(()),
        }
    }
}
