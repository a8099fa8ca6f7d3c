//! Data sets of generated recordings, for every suite here.

use loadsift::dataset::{Options, Task};
use loadsift::{Clip, Dataset};

/// The class or the number of each recording.
pub struct Labels(Task, Vec<String>);

impl Labels {
    pub fn classes(names: &[impl ToString]) -> Self {
        Self(Task::Classify, names.iter().map(ToString::to_string).collect())
    }

    pub fn numbers(numbers: Vec<f64>) -> Self {
        Self(Task::Regress, numbers.iter().map(f64::to_string).collect())
    }
}

/// Recordings at 1 kHz, each a list of samples for each of `channels`, whose target is `load`.
pub fn dataset_of(
    recordings: Vec<Vec<Vec<f64>>>,
    channels: &[&str],
    labels: Labels,
    groups: Option<Vec<String>>,
) -> Dataset {
    let mut clips: Vec<_> =
        recordings.into_iter().zip(labels.1).map(|(one, label)| Clip::of_array(one).labelled(label)).collect();
    clips.iter_mut().zip(groups.into_iter().flatten()).for_each(|(clip, group)| clip.group = Some(group));
    let channels = Some(channels.iter().map(ToString::to_string).collect());
    let options = Options {
        channels,
        sample_rate: Some(1000.0),
        task: Some(labels.0),
        target: Some("load".into()),
        ..Options::default()
    };
    Dataset::from_clips(clips, &options).unwrap()
}
