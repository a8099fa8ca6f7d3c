//! Inputs that are not signals: a speed, a temperature or a crop, from a column, a slow channel or the user.

use loadsift_conventions::Notice;
use loadsift_conventions::names::{quoted, same_column};
use loadsift_formats::parse_number;
use loadsift_runtime::condition::{Condition, Levels, Request};
use serde::{Deserialize, Serialize};

use crate::course::Course;
use crate::error::{Cause, Error, Result};
use crate::label::Spellings;
use crate::options::Options;

/// What one recording says of one condition, before it is known whether that holds numbers or categories.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Stated {
    /// The sample from which each text holds.
    Texts(Vec<(usize, String)>),
    Numbers(Course),
}

/// What a recording says of each condition.
pub(crate) struct Statement<'a> {
    pub name: &'a str,
    pub length: usize,
    pub stated: &'a [Stated],
}

/// The conditions that the model or the user asks for, each with the value that the user gave it.
pub(crate) fn requested(options: &Options) -> Result<Vec<Request>> {
    let unfit = |cause: Cause| Error::unfit("the conditions", cause);
    if let Some(model) = &options.expect {
        return Request::for_model(&model.conditions, &options.conditions).map_err(|refusal| unfit(refusal.into()));
    }
    let requests: Vec<Request> = options.conditions.iter().map(|text| Request::parse(text)).collect();
    for (index, Request { name, .. }) in requests.iter().enumerate() {
        let earlier = requests[..index].iter().map(|request| &request.name);
        let mut taken = earlier.chain(&options.target).chain(options.channels.iter().flatten());
        if taken.any(|other| same_column(other, name)) {
            return Err(unfit(Cause::TwoRoles(name.clone())));
        }
    }
    Ok(requests)
}

/// Settles the condition at `place`, which a `model` may know already, and gives its course through each recording.
pub(crate) fn settle(
    name: &str,
    place: usize,
    recordings: &[Statement],
    model: Option<&Condition>,
    notices: &mut Vec<Notice>,
) -> Result<(Condition, Vec<Course>)> {
    let stated = || recordings.iter().map(|recording| &recording.stated[place]);
    let texts: Vec<&str> = stated().flat_map(Stated::texts).collect();
    let numbers = texts.iter().filter(|text| parse_number(text, None).is_some()).count();
    let levels = match model {
        Some(model) => model.levels.clone(),
        // A number with a typing error must not turn all the others into categories.
        None if 5 * numbers < 4 * texts.len() => {
            let spellings = Spellings::of(&texts, "category");
            notices.extend(spellings.notices);
            Levels::Categories(spellings.names)
        }
        None => Levels::Numbers { low: 0.0, high: 0.0 },
    };
    let mut condition = Condition { name: name.to_owned(), levels };
    let course = |recording: &Statement| {
        recording.stated[place]
            .course(&condition, recording.length)
            .map_err(|cause| Error::unfit(recording.name, cause))
    };
    let courses = recordings.iter().map(course).collect::<Result<Vec<_>>>()?;
    if let (Levels::Numbers { low, high }, None) = (&mut condition.levels, model) {
        let values = || courses.iter().flat_map(Course::values);
        (*low, *high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    }
    Ok((condition, courses))
}

impl Stated {
    fn texts(&self) -> impl Iterator<Item = &str> {
        let runs = if let Self::Texts(runs) = self { &runs[..] } else { &[] };
        runs.iter().map(|run| run.1.as_str())
    }

    fn course(&self, condition: &Condition, length: usize) -> Result<Course, Cause> {
        match (self, &condition.levels) {
            (Self::Numbers(course), Levels::Numbers { .. }) => Ok(course.clone()),
            (Self::Numbers(_), Levels::Categories(_)) => Err(Cause::NumbersForCategories(quoted(&condition.name))),
            (Self::Texts(runs), _) => {
                let step =
                    |(start, text): &(usize, String)| Ok((*start, condition.value_of(text, parse_number(text, None))?));
                Ok(Course::exact(runs.iter().map(step).collect::<Result<_, Cause>>()?, length))
            }
        }
    }
}
