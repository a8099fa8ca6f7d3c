//! The judge's end of the connection: publishes verdicts, and keeps the retained states true.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use anyhow::Result;
use loadsift::live::State;
use rumqttc::{Client, QoS};
use serde_json::json;

use super::broker::Broker;
use super::connection;
use super::topics::Topics;
use crate::commands::monitor::intake::Intake;
use crate::commands::monitor::line::Line;
use crate::commands::monitor::log::FaultKind;

/// How long the last messages may take to leave.
const GOODBYE: Duration = Duration::from_secs(5);
/// Silent streams whose state is restored after an outage, as a multiple of the streams that may be live.
const REMEMBERED_PER_STREAM: usize = 4;

pub struct Link {
    intake: Arc<Intake>,
    topics: Topics,
    most_states: usize,
    clients: Receiver<Client>,
    client: Option<Client>,
    /// A broker that restarts may forget what it retained, so each new connection is told again.
    states: BTreeMap<Option<String>, State>,
}

impl Link {
    pub fn open(broker: Broker, intake: &Arc<Intake>) -> Result<Self> {
        if broker.sends_password_in_clear {
            intake.log.notice("the password goes to the broker unencrypted; use mqtts:// to prevent that");
        }
        let (sender, clients) = sync_channel(1);
        let (topics, most_states) = (broker.topics.clone(), REMEMBERED_PER_STREAM * broker.max_streams);
        let states = topics.only_stream().map(|name| (name.map(str::to_owned), State::NoSignal)).into_iter().collect();
        intake.fill_from(move |intake| connection::keep(&broker, intake, &sender))?;
        let mut link = Self { intake: intake.clone(), topics, most_states, clients, client: None, states };
        // A short input could otherwise end before there was anywhere to publish it.
        if link.topics.samples.is_none()
            && let Ok(client) = link.clients.recv_timeout(GOODBYE)
        {
            link.greet(client);
        }
        Ok(link)
    }

    /// Takes up a new connection, if there is one.
    pub fn attend(&mut self) {
        while let Ok(client) = self.clients.try_recv() {
            self.greet(client);
        }
    }

    pub fn publish(&mut self, line: &Line) -> Result<()> {
        self.attend();
        let Some(topic) = self.topics.verdicts.clone() else { return Ok(()) };
        if line.event.changed() {
            if self.states.len() >= self.most_states {
                self.states.retain(|_, state| *state != State::NoSignal);
            }
            self.states.insert(line.stream.map(str::to_owned), line.event.state().clone());
            self.retain_state(line.stream, line.event.state());
        }
        let verdict = serde_json::to_vec(line)?;
        if self.client.as_ref().is_none_or(|client| client.publish(topic, QoS::AtMostOnce, false, verdict).is_err()) {
            self.intake.log.fault(FaultKind::UnsentVerdict, || "a verdict was not published: no connection".to_owned());
        }
        Ok(())
    }

    /// Leaves no state standing, and disconnects.
    pub fn close(mut self) {
        self.attend();
        for (stream, _) in self.states.iter().filter(|(_, state)| **state != State::NoSignal) {
            self.retain_state(stream.as_deref(), &State::NoSignal);
        }
        self.retain(self.topics.status(), "offline".to_owned());
        if self.client.as_ref().is_some_and(|client| client.disconnect().is_ok()) {
            // The connection's thread drops its end of the channel when it has finished.
            let _ = self.clients.recv_timeout(GOODBYE);
        }
    }

    fn greet(&mut self, client: Client) {
        self.client = Some(client);
        self.states.iter().for_each(|(stream, state)| self.retain_state(stream.as_deref(), state));
        self.retain(self.topics.status(), "online".to_owned());
    }

    fn retain_state(&self, stream: Option<&str>, state: &State) {
        self.retain(self.topics.state(stream), json!({ "state": state }).to_string());
    }

    /// What fails here is sent again on the next connection.
    fn retain(&self, topic: Option<String>, payload: String) {
        if let Some((client, topic)) = self.client.as_ref().zip(topic) {
            let _ = client.publish(topic, QoS::AtLeastOnce, true, payload);
        }
    }
}
