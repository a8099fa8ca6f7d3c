//! Keeps the connection to the broker, and makes it again with back-off.
//!
//! Each attempt has a client of its own, so nothing stale is sent after an outage. If the broker refuses the user or
//! fails verification before it was ever reached, the settings are wrong, and that ends the monitor.

use std::error::Error;
use std::sync::mpsc::SyncSender;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use loadsift::conventions::names::quoted;
use rumqttc::{Client, ConnectReturnCode, ConnectionError, Event, Outgoing, Packet, QoS, SubscribeReasonCode};

use super::broker::Broker;
use super::streams::Streams;
use super::tls;
use crate::commands::monitor::intake::Intake;
use crate::commands::monitor::log::FaultKind;

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(16);
const MOST_UNSENT: usize = 1024;

/// How a connection ended.
enum End {
    /// The monitor said goodbye.
    Closed,
    Failed(String),
    /// Trying again would give the same.
    Refused(String),
}

/// Sends each new connection's client to `clients`, and returns when one of them disconnects.
pub fn keep(broker: &Broker, intake: &Intake, clients: &SyncSender<Client>) -> Result<()> {
    let (mut streams, name) = (Streams::new(broker, intake), broker.name());
    let (mut wait, mut was_reached) = (FIRST_WAIT, false);
    loop {
        let mut ready_since = None;
        let on_ready = |client: &Client| {
            ready_since = Some(Instant::now());
            intake.log.notice(format!("connected to {name}"));
            clients.send(client.clone()).is_ok()
        };
        let end = serve(broker, &mut streams, on_ready);
        was_reached |= ready_since.is_some();
        // A connection that fails at once, as when two clients share a name, must not be made again at once.
        if ready_since.is_some_and(|since| since.elapsed() > wait) {
            wait = FIRST_WAIT;
        }
        match end {
            End::Closed => return Ok(()),
            End::Refused(cause) if !was_reached => bail!("{name}: {cause}"),
            End::Failed(cause) | End::Refused(cause) => {
                intake.log.fault(FaultKind::FailedConnection, || format!("{name}: {cause}; trying again in {wait:?}"));
            }
        }
        streams.interrupt();
        thread::sleep(wait);
        wait = LONGEST_WAIT.min(2 * wait);
    }
}

/// One connection. `on_ready` says whether it is still wanted.
fn serve(broker: &Broker, streams: &mut Streams, mut on_ready: impl FnMut(&Client) -> bool) -> End {
    let (client, mut connection) = Client::new(broker.options.clone(), MOST_UNSENT);
    connection.eventloop.network_options.set_tcp_nodelay(true);
    let filter = broker.topics.samples.as_deref();
    for event in connection.iter() {
        let is_wanted = match (event, filter) {
            (Err(error), _) => return explain(error),
            (Ok(Event::Incoming(Packet::Publish(message))), _) => {
                streams.receive(&message);
                true
            }
            (Ok(Event::Incoming(Packet::ConnAck(_))), Some(filter)) => {
                client.subscribe(filter, QoS::AtMostOnce).is_ok()
            }
            (Ok(Event::Incoming(Packet::SubAck(reply))), Some(filter))
                if reply.return_codes.contains(&SubscribeReasonCode::Failure) =>
            {
                return End::Refused(format!("the broker refused the subscription to {}", quoted(filter)));
            }
            (Ok(Event::Incoming(Packet::ConnAck(_) | Packet::SubAck(_))), _) => on_ready(&client),
            (Ok(event), _) => event != Event::Outgoing(Outgoing::Disconnect),
        };
        if !is_wanted {
            break;
        }
    }
    // To close with replies unread would reset the connection, and the broker might lose the last messages.
    while let Ok(Ok(_)) = connection.recv_timeout(FIRST_WAIT) {}
    End::Closed
}

fn explain(error: ConnectionError) -> End {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    if let Some(refusal) = causes.find_map(|cause| tls::refusal(cause.downcast_ref()?)) {
        return End::Refused(refusal);
    }
    match error {
        ConnectionError::ConnectionRefused(
            ConnectReturnCode::BadUserNamePassword | ConnectReturnCode::NotAuthorized,
        ) => End::Refused("the broker refused the user or the password".to_owned()),
        ConnectionError::Io(error) => End::Failed(error.to_string()),
        ConnectionError::MqttState(error) => End::Failed(format!("the connection was lost ({error})")),
        other => End::Failed(other.to_string()),
    }
}
