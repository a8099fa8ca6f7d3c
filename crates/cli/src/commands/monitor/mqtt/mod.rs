//! MQTT 3.1.1: blocks of samples in, verdicts and retained states out.
//!
//! A thread of its own keeps the connection. It never waits for the judge, so the broker is always served.

mod broker;
mod connection;
mod link;
mod streams;
mod tls;
mod topics;

use std::path::PathBuf;

pub use self::link::Link;

#[derive(clap::Args)]
#[group(id = "broker")]
#[command(next_help_heading = "MQTT")]
pub struct Args {
    // The URL is parsed later, because clap would echo one that holds a password.
    /// The broker: mqtt://[USER@]HOST[:PORT], or mqtts:// for TLS
    #[arg(long, value_name = "URL", requires = "topics")]
    mqtt: Option<String>,
    #[command(flatten)]
    topics: topics::Args,
    /// File that holds the user's password [default: the variable LOADSIFT_MQTT_PASSWORD]
    #[arg(long, value_name = "FILE", requires = "mqtt")]
    password_file: Option<PathBuf>,
    #[command(flatten)]
    tls: tls::Args,
    /// Name by which the broker knows this monitor [default: one made from --publish, or a random one]
    #[arg(long, value_name = "NAME", requires = "mqtt")]
    client_id: Option<String>,
    /// Most topics to follow at once
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..=4096))]
    max_streams: u16,
}

impl Args {
    /// Whether the samples come from the broker.
    pub fn subscribes(&self) -> bool {
        self.topics.topic.is_some()
    }

    /// Whether the verdicts go to the broker.
    pub fn publishes(&self) -> bool {
        self.topics.publish.is_some()
    }

    pub fn broker(&self) -> anyhow::Result<Option<broker::Broker>> {
        self.mqtt.as_deref().map(|url| broker::Broker::new(url, self)).transpose()
    }
}
