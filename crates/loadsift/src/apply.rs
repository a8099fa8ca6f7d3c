//! A finished model on a data set: its verdicts, and its score.

mod caveats;

use loadsift_conventions::units::Heading;
use loadsift_data::{Dataset, Target, Values, place_of_class};
use loadsift_runtime::gate::{Order, check_unit};
use loadsift_runtime::{Answer, Model, Prediction};

use crate::error::{Error, Result};
use crate::evaluation::{Case, Evaluation, Judged, caveat_on_bias};
use crate::extraction::{Window, caveat_on_unused, map_recordings, map_windows, window_count};
use crate::miss_cost;
use crate::observer::Observer;

/// The recordings of `dataset` that `model` can judge, and why it can judge none of the others.
pub fn suitable(model: &Model, dataset: &Dataset) -> (Dataset, Vec<Error>) {
    let (mut kept, mut refusals) = (Vec::new(), Vec::new());
    for (index, recording) in dataset.recordings.iter().enumerate() {
        match model.windows(recording.length, &recording.clock) {
            Ok(_) => kept.push(index),
            Err(error) => refusals.push(Error::from(error).within(&recording.name)),
        }
    }
    (dataset.subset(&kept), refusals)
}

/// The verdicts of `model` on each recording of `dataset`.
///
/// A data set that was opened [for the model](loadsift_data::Options::for_model) has only the channels that it needs.
pub fn predict(model: &Model, dataset: &Dataset, observer: &dyn Observer) -> Result<Vec<Prediction>> {
    let offered =
        dataset.channels.iter().zip(&dataset.units).map(|(name, unit)| Heading { name, unit: unit.as_deref() });
    let binding = model.about().gate().bind(&offered.collect::<Vec<_>>(), Order::Columns);
    let binding = binding.map_err(|error| Error::from(error).within("the data set"))?;
    if dataset.conditions != model.about().conditions {
        return Err(Error::OtherConditions);
    }
    let within = |index: usize| move |error| Error::from(error).within(&dataset.recordings[index].name);

    let mut windows = 0;
    for (index, recording) in dataset.recordings.iter().enumerate() {
        windows += model.windows(recording.length, &recording.clock).map_err(within(index))?.len();
    }
    observer.begin("Predicting", windows);
    let go_on = || {
        observer.advance();
        observer.check().is_ok()
    };
    let conditions = (0..dataset.conditions.len()).map(|condition| dataset.channels.len() + condition);
    let places: Vec<usize> = binding.places.iter().copied().chain(conditions).collect();
    let whole = |index: usize, inputs: &[&[f64]]| {
        let inputs: Vec<&[f64]> = places.iter().map(|&place| inputs[place]).collect();
        model.predict_recording(&inputs, &dataset.recordings[index].clock, &go_on).map_err(within(index))
    };
    let by_windows = |index: usize| {
        let recording = &dataset.recordings[index];
        let spans = model.windows(recording.length, &recording.clock).map_err(within(index))?;
        let windows: Vec<Window> = spans.iter().map(|span| Window { recording: index, span: span.clone() }).collect();
        let judge =
            |inputs: &[&[f64]]| Ok(model.judge(&places.iter().map(|&place| inputs[place]).collect::<Vec<_>>())?);
        Ok(model.conclude(&spans, &map_windows(dataset, &windows, observer, judge)?, &recording.clock))
    };
    map_recordings(dataset, whole, by_windows)
}

/// Scores `model` on the labelled recordings of `dataset`.
pub fn evaluate(model: &Model, dataset: &Dataset, observer: &dyn Observer) -> Result<Evaluation> {
    if model.about().alarm.is_some() {
        return Err(Error::IsAnAlarm);
    }
    let window = model.about().window;
    let holds_window = |&index: &usize| window_count(window, &dataset.recordings[index]) > 0;
    let used: Vec<usize> = (0..dataset.recordings.len()).filter(holds_window).collect();
    let Some(caveat) = caveat_on_unused(window, dataset).filter(|_| !used.is_empty()) else {
        return evaluate_all(model, dataset, observer);
    };
    let mut evaluation = evaluate_all(model, &dataset.subset(&used), observer)?;
    evaluation.caveats.push(caveat);
    Ok(evaluation)
}

/// Each window of a recording as a case of its own, against the target's mean during it.
fn by_window(model: &Model, dataset: &Dataset, index: usize, prediction: Prediction) -> impl Iterator<Item = Judged> {
    let (recording, length) = (&dataset.recordings[index], model.about().window.length());
    prediction.windows.into_iter().filter_map(move |window| {
        let truth = dataset.truth(index, &(window.start..recording.length.min(window.start + length)))?;
        let (name, group) =
            (format!("{}, at {:.3} s", recording.file, window.time), dataset.groups[recording.group].clone());
        let prediction = window.verdict.prediction;
        Some(Judged {
            recording: index,
            windows: vec![prediction.clone()],
            case: Case { name, group, truth, prediction },
        })
    })
}

fn evaluate_all(model: &Model, dataset: &Dataset, observer: &dyn Observer) -> Result<Evaluation> {
    let (known, wanted) = (&model.about().answers, &model.about().target);
    let target = dataset.target.as_ref().filter(|target| target.values.task() == known.task());
    let Target { name, values } = target.ok_or_else(|| Error::OtherTarget(wanted.clone()))?;
    check_unit(Heading::of(name), Heading::of(wanted), "the model")?;
    if let Values::Classes { names, .. } = values
        && names.iter().all(|name| place_of_class(known.classes(), name).is_none())
    {
        return Err(Error::OtherClasses { labels: names.clone(), classes: known.classes().to_vec() });
    }
    let predictions = predict(model, dataset, observer)?;
    let trained_on: Vec<bool> = predictions.iter().map(|prediction| prediction.trained_on).collect();
    let is_by_window = dataset.has_varying_target();
    let unfamiliar = match is_by_window {
        true => predictions.iter().flat_map(|one| &one.windows).filter(|window| window.verdict.unfamiliar).count(),
        false => predictions.iter().filter(|prediction| prediction.verdict.unfamiliar).count(),
    };

    let mut classes = known.classes().to_vec();
    let mut as_the_model_spells = |truth: Answer| {
        let Answer::Class(name) = &truth else { return truth };
        let known = place_of_class(&classes, name).map(|at| classes[at].clone());
        classes.extend(known.is_none().then(|| name.clone()));
        known.map_or(truth, Answer::Class)
    };
    let mut judged = Vec::new();
    for (index, (recording, prediction)) in dataset.recordings.iter().zip(predictions).enumerate() {
        if is_by_window {
            judged.extend(by_window(model, dataset, index, prediction));
            continue;
        }
        let case = Case {
            name: recording.name.clone(),
            group: dataset.groups[recording.group].clone(),
            truth: as_the_model_spells(values.truth(index)),
            prediction: prediction.verdict.prediction,
        };
        let windows = prediction.windows.into_iter().map(|window| window.verdict.prediction).collect();
        judged.push(Judged { case, recording: index, windows });
    }

    let [trained_on, kin] = [trained_on, dataset.shares_origins(model.origins())]
        .map(|by_recording| judged.iter().map(|one| by_recording[one.recording]).collect::<Vec<_>>());
    let mut ordered = classes.clone();
    ordered.sort_by_cached_key(|class| dataset.order.as_ref().map(|order| place_of_class(order, class)));
    let mut evaluation = Evaluation::new(judged, &ordered, dataset);
    evaluation.caveats.extend(miss_cost::caveats(&model.about().miss_costs, &evaluation.cases));
    caveats::on_what_was_trained_on(&mut evaluation, &trained_on, &kin);
    caveats::on_drift(&mut evaluation, model, dataset, observer)?;
    caveats::on_unfamiliar(&mut evaluation, unfamiliar);
    evaluation.caveats.extend(caveat_on_bias(&evaluation.cases));
    if let strangers @ [_, ..] = &classes[known.classes().len()..] {
        evaluation
            .caveats
            .push(format!("The model has never seen `{}`, so those count as wrong.", strangers.join("`, `")));
    }
    Ok(evaluation)
}
