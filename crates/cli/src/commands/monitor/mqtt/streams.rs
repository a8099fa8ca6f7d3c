//! One stream for each topic, up to a limit.

use std::collections::HashMap;
use std::sync::Arc;

use loadsift::conventions::names::quoted;
use rumqttc::Publish;

use super::broker::Broker;
use super::topics;
use crate::commands::monitor::input;
use crate::commands::monitor::intake::{Inlet, Intake};
use crate::commands::monitor::log::FaultKind;

pub struct Streams<'a> {
    broker: &'a Broker,
    intake: &'a Intake,
    inlets: HashMap<Arc<str>, Inlet<'a>>,
    told_of_retained: bool,
}

impl<'a> Streams<'a> {
    pub fn new(broker: &'a Broker, intake: &'a Intake) -> Self {
        Self { broker, intake, inlets: HashMap::new(), told_of_retained: false }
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
            self.inlets.get_mut(topic).into_iter().for_each(Inlet::interrupt);
        }
    }

    /// Says that messages may have been lost, on any topic.
    pub fn interrupt(&mut self) {
        self.inlets.values_mut().for_each(Inlet::interrupt);
    }

    fn take(&mut self, topic: &str, payload: &[u8]) -> Result<(), (FaultKind, String)> {
        let block = input::decode(payload, self.intake).map_err(|cause| (FaultKind::BadMessage, cause))?;
        let inlet = self.inlet(topic).map_err(|cause| (FaultKind::RefusedMessage, cause))?;
        block.push(inlet, inlet.intake.takes_recordings).map_err(|error| (FaultKind::BadMessage, error.to_string()))
    }

    fn inlet(&mut self, topic: &str) -> Result<&mut Inlet<'a>, String> {
        let most = self.broker.max_streams;
        let name = match self.inlets.get_key_value(topic) {
            Some((name, _)) => name.clone(),
            None if !topics::is_name(topic) => return Err("the topic is too long, or is not plain text".to_owned()),
            None => {
                if self.inlets.len() >= most {
                    self.inlets.retain(|_, inlet| !inlet.is_silent());
                }
                if self.inlets.len() >= most {
                    return Err(format!("the limit of {most} streams is reached; see --max-streams"));
                }
                topic.into()
            }
        };
        Ok(self.inlets.entry(name.clone()).or_insert_with(|| self.intake.inlet(Some(name))))
    }
}
