//! One stream for each topic, up to a limit.

use std::collections::HashMap;
use std::sync::Arc;

use loadsift::formats::names::quoted;
use rumqttc::Publish;

use super::broker::Broker;
use super::topics;
use crate::commands::monitor::feed::{Feed, Intake};
use crate::commands::monitor::input;
use crate::commands::monitor::log::Fault;

pub struct Streams<'a> {
    broker: &'a Broker,
    intake: &'a Intake,
    feeds: HashMap<Arc<str>, Feed<'a>>,
    told_of_retained: bool,
}

impl<'a> Streams<'a> {
    pub fn new(broker: &'a Broker, intake: &'a Intake) -> Self {
        Self { broker, intake, feeds: HashMap::new(), told_of_retained: false }
    }

    pub fn receive(&mut self, message: &Publish) {
        let topic = message.topic.as_str();
        if self.broker.topics.is_own(topic) {
            return;
        }
        if message.retain {
            if !std::mem::replace(&mut self.told_of_retained, true) {
                self.intake.log.notice(format!("retained messages, as on {}, are old and are left out", quoted(topic)));
            }
            return;
        }
        if let Err((kind, cause)) = self.take(topic, &message.payload) {
            self.intake.log.fault(kind, || format!("{}: {cause}", quoted(topic)));
            self.feeds.get_mut(topic).into_iter().for_each(Feed::interrupt);
        }
    }

    /// Says that messages may have been lost, on any topic.
    pub fn interrupt(&mut self) {
        self.feeds.values_mut().for_each(Feed::interrupt);
    }

    fn take(&mut self, topic: &str, payload: &[u8]) -> Result<(), (Fault, String)> {
        let block = input::decode(payload, self.intake).map_err(|cause| (Fault::BadMessage, cause))?;
        let feed = self.feed(topic).map_err(|cause| (Fault::RefusedMessage, cause))?;
        feed.push_message(&block.channels, block.place).map_err(|error| (Fault::BadMessage, error.to_string()))
    }

    fn feed(&mut self, topic: &str) -> Result<&mut Feed<'a>, String> {
        let most = self.broker.max_streams;
        let name = match self.feeds.get_key_value(topic) {
            Some((name, _)) => name.clone(),
            None if !topics::is_name(topic) => return Err("the topic is too long, or is not plain text".to_owned()),
            None => {
                if self.feeds.len() >= most {
                    self.feeds.retain(|_, feed| !feed.is_silent());
                }
                if self.feeds.len() >= most {
                    return Err(format!("the limit of {most} streams is reached; see --max-streams"));
                }
                topic.into()
            }
        };
        Ok(self.feeds.entry(name.clone()).or_insert_with(|| self.intake.feed(Some(name))))
    }
}
