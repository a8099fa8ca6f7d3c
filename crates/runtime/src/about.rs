//! What a model says of itself.

use serde::{Deserialize, Serialize};

use crate::condition::Condition;
use crate::decision::MissCosts;
use crate::gate::Gate;
use crate::score::{Score, Standing};
use crate::verdict::{Answers, Task};
use crate::window::Windowing;

/// What a model takes, what it answers, and where it came from.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct About {
    /// The name of its recipe.
    pub recipe: String,
    /// The recipe, as TOML.
    pub recipe_source: String,
    /// The seed that it was trained with.
    pub seed: u64,
    /// The version of loadsift that trained it.
    pub version: String,
    /// The name of what it predicts.
    pub target: String,
    /// The answers that it can give.
    pub answers: Answers,
    /// What it costs to miss each class, where the user said.
    #[serde(default, skip_serializing_if = "MissCosts::is_empty")]
    pub miss_costs: MissCosts,
    /// The type that its classes had before they were written as text, such as Python's `int`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_type: Option<String>,
    /// The channels that it takes, in order.
    pub channels: Vec<String>,
    /// The unit of each, where the training files stated one.
    pub units: Vec<Option<String>>,
    /// The rate that it takes, in Hz.
    pub sample_rate: f64,
    /// For each channel, its own rate if that is lower. Each of its values then holds until the next.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub slower_rates: Vec<Option<f64>>,
    /// Whether it was trained on resampled recordings, and so converts any rate to its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub resamples: bool,
    /// Its inputs that are not signals. In a window they follow the channels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// What it takes as a window.
    pub window: Windowing,
    /// How many recordings it was trained on.
    pub recordings: usize,
    /// Whether those were simulated.
    pub simulated: bool,
    /// Its score by recording on held-out groups, if it was scored.
    pub score: Option<Score>,
    /// How far that score beat guessing.
    #[serde(default)]
    pub standing: Option<Standing>,
    /// What limits the meaning of that score.
    #[serde(default)]
    pub caveats: Vec<String>,
    /// What it is made of, and what it relies on.
    pub account: Explanation,
    /// What an alarm was set for. Its classes are `normal` and `anomaly`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alarm: Option<Alarm>,
}

/// How an alarm's limit was set.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Alarm {
    /// The label of the recordings that it learnt from, if they had labels.
    pub healthy: Option<String>,
    /// The share of healthy windows that may score over the limit.
    pub false_alarms: f64,
    /// The share of held-out healthy windows that did.
    pub held_out_false_alarms: Option<f64>,
}

impl About {
    /// What it does.
    pub fn task(&self) -> Task {
        if self.alarm.is_some() { Task::Anomaly } else { self.answers.task() }
    }

    /// What an input must pass to reach the model.
    pub fn gate(&self) -> Gate {
        let (channels, units) = (self.channels.clone(), self.units.clone());
        let (sample_rate, slower_rates) = (Some(self.sample_rate), self.slower_rates.clone());
        Gate { channels, units, sample_rate, slower_rates, conditions: 0, owner: "the model".to_owned() }
    }

    /// The name of each slice of a window: the channels, and then the conditions.
    pub fn inputs(&self) -> Vec<String> {
        self.channels.iter().chain(self.conditions.iter().map(|condition| &condition.name)).cloned().collect()
    }
}

/// What a model is made of, and the importance of each channel and band.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Explanation {
    /// Its pipelines, heaviest first.
    pub members: Vec<MemberSummary>,
    /// Each channel's share; they sum to 1 unless nothing moves the answer.
    pub channels: Vec<ChannelShare>,
    /// The share that rests on the channels' mean levels. Models of format 1 do not know it.
    #[serde(default)]
    pub level: Option<f64>,
    /// Each octave's share; with the level's, they sum to 1 unless nothing moves the answer.
    pub bands: Vec<BandShare>,
}

/// One pipeline with its settings chosen.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct MemberSummary {
    /// Its features, in words.
    pub features: String,
    /// Its learning stages, in words.
    pub stages: String,
    /// Its weight in the model.
    pub weight: f64,
}

/// How much the answer rests on one channel.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ChannelShare {
    /// The channel. Models of format 1 may also have "between channels".
    pub channel: String,
    /// From 0 to 1.
    pub share: f64,
}

/// How much the answer rests on one band.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct BandShare {
    /// Its lower edge.
    pub from_hz: f64,
    /// Its upper edge.
    pub to_hz: f64,
    /// From 0 to 1.
    pub share: f64,
}
