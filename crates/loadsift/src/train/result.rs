//! What training gives.

use loadsift_conventions::Notice;
use loadsift_learn::{Stages, Surface};
use loadsift_runtime::{MemberSummary, Model};
use serde::Serialize;

use crate::alarm::AlarmEvaluation;
use crate::evaluation::Evaluation;
use crate::extraction::FeatureSpec;

/// The result of training.
#[derive(Clone, Debug)]
pub struct Training {
    /// The model, fitted on every recording.
    pub model: Model,
    /// How the whole procedure does on groups that it has not seen.
    pub evaluation: Option<Evaluation>,
    /// The same for an alarm.
    pub alarm: Option<AlarmEvaluation>,
    /// Every pipeline that the final search tried, best first.
    pub trials: Vec<CandidateResult>,
    /// The windows trained on.
    pub windows: usize,
    /// What the user should know; each was also sent to the observer.
    pub notices: Vec<Notice>,
    /// Each member's features and chosen settings, heaviest first.
    pub(crate) members: Vec<(FeatureSpec, Stages)>,
}

/// One pipeline's result on the inner folds. These losses chose the model, so they are not scores.
#[derive(Clone, Debug, Serialize)]
pub struct CandidateResult {
    /// Its features and best settings, and its weight in the model.
    pub choice: MemberSummary,
    /// Its least loss.
    pub loss: f64,
    /// Its loss at every setting.
    pub surface: Surface,
}
