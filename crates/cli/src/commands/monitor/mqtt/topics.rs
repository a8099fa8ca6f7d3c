//! The topics that the monitor reads and writes.
//!
//! ```text
//! PUBLISH                 each verdict
//! PUBLISH/state           the state, retained; under a wildcard, PUBLISH/state/TOPIC
//! PUBLISH/status          "online" or "offline", retained, and the last will
//! ```
//!
//! Classes never go into a topic, and a stream's name goes only at the end, so neither can stand for another topic.

use anyhow::{Result, ensure};
use loadsift::conventions::names::quoted;

const MOST_BYTES: usize = 1024;

#[derive(clap::Args)]
#[group(id = "topics", requires = "mqtt")]
pub struct Args {
    /// Topic of the samples; with + or #, each topic that matches is a stream [default: read standard input]
    #[arg(long, value_name = "TOPIC")]
    pub topic: Option<String>,
    /// Topic for the verdicts; the state and the monitor's status are retained below it
    #[arg(long, value_name = "TOPIC")]
    pub publish: Option<String>,
}

#[derive(Clone)]
pub struct Topics {
    pub samples: Option<String>,
    pub verdicts: Option<String>,
}

impl Topics {
    pub fn new(Args { topic, publish }: &Args) -> Result<Self> {
        let topics = Self { samples: topic.clone(), verdicts: publish.clone() };
        if let Some(name) = publish {
            ensure!(is_name(name), "--publish {}: expected a topic without + or #, such as rigs/load", quoted(name));
        }
        if let Some(filter) = topic {
            let (is_filter, shown) = (is_text(filter) && rumqttc::valid_filter(filter), quoted(filter));
            ensure!(is_filter, "--topic {shown}: + must stand for one whole level, and # for the last");
            ensure!(
                !topics.is_own(unshared(filter)),
                "--topic {shown} is where the monitor publishes; give --publish another"
            );
        }
        Ok(topics)
    }

    pub fn status(&self) -> Option<String> {
        self.verdicts.as_ref().map(|base| format!("{base}/status"))
    }

    pub fn state(&self, stream: Option<&str>) -> Option<String> {
        let base = self.verdicts.as_ref()?;
        Some(match stream.filter(|&topic| self.samples.as_deref().map(unshared) != Some(topic)) {
            Some(topic) => format!("{base}/state/{topic}"),
            None => format!("{base}/state"),
        })
    }

    /// The one stream, if there can be no other.
    pub fn only_stream(&self) -> Option<Option<&str>> {
        Some(self.samples.as_deref().map(unshared)).filter(|topic| topic.is_none_or(is_name))
    }

    /// Whether the monitor itself publishes to `topic`.
    pub fn is_own(&self, topic: &str) -> bool {
        let below = self.verdicts.as_ref().and_then(|base| topic.strip_prefix(base.as_str()));
        below.is_some_and(|below| ["", "/status", "/state"].contains(&below) || below.starts_with("/state/"))
    }
}

/// What a filter matches: the messages of `$share/GROUP/FILTER` come under their own topics.
fn unshared(filter: &str) -> &str {
    filter.strip_prefix("$share/").and_then(|rest| rest.split_once('/')).map_or(filter, |(_, filter)| filter)
}

/// Whether a message could be published to `topic`.
pub fn is_name(topic: &str) -> bool {
    is_text(topic) && !rumqttc::has_wildcards(topic)
}

/// Brokers close the connection at a control character.
fn is_text(topic: &str) -> bool {
    (1..=MOST_BYTES).contains(&topic.len()) && !topic.contains(char::is_control)
}
