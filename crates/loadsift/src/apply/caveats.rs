//! What limits the meaning of a saved model's score.

use loadsift_conventions::names::listed;
use loadsift_data::{Dataset, Values};
use loadsift_learn::Target;
use loadsift_runtime::window::evenly;
use loadsift_runtime::{Model, Standing};

use crate::drift::Claim;
use crate::error::Result;
use crate::evaluation::Evaluation;
use crate::extraction::{Extraction, Sampler, Window};
use crate::observer::Observer;
use crate::split::{Split, WindowLabels};

/// The most recordings in which drift is looked for.
const MOST_RECORDINGS: usize = 200;

/// Only recordings that are new to the model can prove it. Each case may be one that it was `trained_on`, or `kin` to
/// one by its file or its group.
pub(super) fn on_what_was_trained_on(evaluation: &mut Evaluation, trained_on: &[bool], kin: &[bool]) {
    let (all, seen) = (trained_on.len(), trained_on.iter().filter(|seen| **seen).count());
    let related = evaluation.cases.iter().zip(trained_on.iter().zip(kin)).filter(|(_, (seen, kin))| **kin && !**seen);
    let mut groups: Vec<&str> = related.map(|(case, _)| &*case.group).collect();
    let count = groups.len();
    groups.sort_unstable();
    groups.dedup();
    let finding = match (seen, count) {
        (0, 0) => return,
        (_, 0) => format!("{seen} of these {all} recordings"),
        (0, _) => format!("the groups or files of {count} of these {all} recordings ({})", listed(&groups)),
        _ => format!(
            "{seen} of these {all} recordings, and on the groups or files of {count} more ({})",
            listed(&groups)
        ),
    };
    let others = evaluation.of_some(|at| !trained_on[at] && !kin[at]);
    let rest = match &others {
        Some((score, _)) => format!("On the other {}, its {} is {score}.", score.count(), score.measure()),
        None => "Test it on other groups.".to_owned(),
    };
    let caveat = format!("The model was trained on {finding}, so this score flatters it. {rest}");
    match others {
        Some((_, Standing::ClearlyBetter)) => evaluation.caveats.insert(0, caveat),
        _ => evaluation.set_aside(caveat),
    }
}

/// Two classes in one stretch of time each are two pieces of evidence, however many files they fill.
pub(super) fn on_drift(
    evaluation: &mut Evaluation,
    model: &Model,
    dataset: &Dataset,
    observer: &dyn Observer,
) -> Result<()> {
    let Some(Values::Classes { names, labels }) = dataset.target.as_ref().map(|target| &target.values) else {
        return Ok(());
    };
    if evaluation.standing != Standing::ClearlyBetter || names.len() > 2 || dataset.channels != model.about().channels {
        return Ok(());
    }
    let spread = Window::spread(dataset, model.about().window, 1);
    let windows: Vec<Window> = evenly(spread.len(), MOST_RECORDINGS).map(|at| spread[at].clone()).collect();
    let recordings: Vec<usize> = windows.iter().map(|window| window.recording).collect();
    let labels = WindowLabels {
        target: Target::Classes { labels: labels.clone(), count: names.len() }.take(&recordings),
        groups: recordings.iter().map(|&recording| dataset.recordings[recording].group).collect(),
        recordings,
        overlap: 0,
        is_by_window: false,
    };
    let claim = Claim { dataset, labels: &labels, split: &Split::unsplit(&labels), skill: evaluation.skill() };
    let extraction = Extraction { dataset, executor: None, observer, is_counted: false };
    let features = || extraction.sets(&windows, model.extractors().iter().cloned().map(Sampler::complete).collect());
    if let Some(objection) = claim.objection(features)? {
        evaluation.set_aside(objection);
    }
    Ok(())
}

/// About one ordinary recording in twenty is unfamiliar, so only more than twice that is remarked on.
pub(super) fn on_unfamiliar(evaluation: &mut Evaluation, unfamiliar: usize) {
    let all = evaluation.cases.len();
    evaluation.unfamiliar = Some(unfamiliar);
    if 10 * unfamiliar > all {
        evaluation.caveats.push(format!(
            "{unfamiliar} of these {all} recordings are unlike anything that the model was trained on. Check the sensor, \
             its mounting and its unit, or train again with some like them."
        ));
    }
}
