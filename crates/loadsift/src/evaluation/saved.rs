//! Scoring a saved model on new, labelled recordings.

use loadsift_formats::names::{listed, split_unit};

use super::{Case, Evaluation, Judged};
use crate::dataset::{Dataset, Target, Values, check_unit, spelling_key};
use crate::verdict::{Answer, Answers};
use crate::{Error, Model, Observer, Result};

impl Model {
    /// Scores the model on `dataset`, which should be opened with [`Model::open_labelled`].
    pub fn evaluate(&self, dataset: &Dataset, observer: &dyn Observer) -> Result<Evaluation> {
        let window = self.about.window;
        let is_long_enough = |&index: &usize| window.count(dataset.recordings[index].length) > 0;
        let long_enough: Vec<usize> = (0..dataset.recordings.len()).filter(is_long_enough).collect();
        let Some(caveat) = window.caveat_on_short(dataset).filter(|_| !long_enough.is_empty()) else {
            return self.evaluate_all(dataset, observer);
        };
        let mut evaluation = self.evaluate_all(&dataset.subset(&long_enough), observer)?;
        evaluation.caveats.push(caveat);
        Ok(evaluation)
    }

    fn evaluate_all(&self, dataset: &Dataset, observer: &dyn Observer) -> Result<Evaluation> {
        let (known, wanted) = (&self.about.answers, &self.about.target);
        let target = dataset.target.as_ref().filter(|target| Answers::of(&target.values).task() == known.task());
        let missing = || Error::Unsuitable(format!("the data set has no target like the model's `{wanted}`"));
        let Target { name, values } = target.ok_or_else(missing)?;
        check_unit(name, split_unit(name).1, split_unit(wanted).1, "the model").map_err(Error::Unsuitable)?;
        let position =
            |classes: &[String], name: &str| classes.iter().position(|class| spelling_key(class) == spelling_key(name));
        if let Values::Classes { names, .. } = values
            && names.iter().all(|name| position(known.classes(), name).is_none())
        {
            let (theirs, own) = (listed(names), listed(known.classes()));
            return Err(Error::Unsuitable(format!("the labels are {theirs}, but the model's classes are {own}")));
        }
        let predictions = self.predict(dataset, observer)?;
        let seen = predictions.iter().filter(|prediction| prediction.trained_on).count();

        let mut classes = known.classes().to_vec();
        let mut as_the_model_spells = |truth: Answer| {
            let Answer::Class(name) = &truth else { return truth };
            let known = position(&classes, name).map(|at| classes[at].clone());
            classes.extend(known.is_none().then(|| name.clone()));
            known.map_or(truth, Answer::Class)
        };
        let mut judged = Vec::new();
        for (index, (recording, prediction)) in dataset.recordings.iter().zip(predictions).enumerate() {
            let case = Case {
                name: recording.name.clone(),
                group: dataset.groups[recording.group].clone(),
                truth: as_the_model_spells(Answers::truth(values, index)),
                prediction: prediction.verdict.prediction,
            };
            let windows = prediction.windows.into_iter().map(|window| window.verdict.prediction).collect();
            judged.push(Judged { case, windows });
        }

        let mut evaluation = Evaluation::new(judged, &classes, dataset);
        if seen > 0 {
            let all = dataset.recordings.len();
            evaluation
                .caveats
                .push(format!("The model was trained on {seen} of these {all} recordings, so this score flatters it."));
        }
        if let strangers @ [_, ..] = &classes[known.classes().len()..] {
            evaluation
                .caveats
                .push(format!("The model has never seen `{}`, so those count as wrong.", strangers.join("`, `")));
        }
        Ok(evaluation)
    }
}
