//! A Mosquitto of the test's own on 127.0.0.1, and a client that talks to it.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use std::{env, thread};

use rumqttc::{Client, Event, MqttOptions, Packet, Publish, QoS};
use serde_json::Value;

use super::running::{PATIENCE, Process, lines_of};
use crate::sandbox::Sandbox;

pub struct Broker {
    pub port: u16,
    command: Command,
    /// With its log, which has to be read for as long as it runs.
    process: Option<(Process, Receiver<String>)>,
}

pub struct Peer {
    client: Client,
    messages: Receiver<Packet>,
}

/// A program, or `None` after saying that the test is skipped.
pub fn tool(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain([PathBuf::from("/usr/sbin")]);
    let found = folders.map(|folder| folder.join(name)).find(|program| program.is_file());
    if found.is_none() {
        assert!(env::var_os("LOADSIFT_REQUIRE_TOOLS").is_none(), "{name} is not installed");
        eprintln!("skipped: {name} is not installed");
    }
    found
}

impl Broker {
    pub fn open(sandbox: &Sandbox) -> Option<Self> {
        Self::with(sandbox, "allow_anonymous true")
    }

    pub fn with(sandbox: &Sandbox, settings: &str) -> Option<Self> {
        Self::at(sandbox, "127.0.0.1", settings)
    }

    /// One on this loopback address.
    pub fn at(sandbox: &Sandbox, address: &str, settings: &str) -> Option<Self> {
        let mut command = Command::new(tool("mosquitto")?);
        command.args(["-c", "mosquitto.conf"]).current_dir(sandbox.path(""));
        let mut broker = Self { port: 0, command, process: None };
        // Another test may take a free port first.
        let started = (0..20).any(|_| {
            broker.port = TcpListener::bind((address, 0)).unwrap().local_addr().unwrap().port();
            // Started by root, it would otherwise become a user who cannot read the sandbox.
            let general = "user root\nmax_queued_messages 0\nlog_dest stderr";
            sandbox.write("mosquitto.conf", format!("{general}\nlistener {} {address}\n{settings}\n", broker.port));
            broker.start()
        });
        assert!(started, "mosquitto does not start");
        Some(broker)
    }

    /// Says whether it got its port.
    pub fn start(&mut self) -> bool {
        let mut process = Process::start(&mut self.command);
        let log = lines_of(process.0.stderr.take());
        let is_up = std::iter::from_fn(|| log.recv_timeout(PATIENCE).ok()).any(|line| line.ends_with(" running"));
        self.process = Some((process, log));
        is_up
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    pub fn url(&self) -> String {
        format!("mqtt://127.0.0.1:{}", self.port)
    }

    /// A new client that has subscribed to `filter`.
    pub fn peer(&self, filter: &str) -> Peer {
        static PEERS: AtomicUsize = AtomicUsize::new(0);
        let name = format!("peer{}", PEERS.fetch_add(1, Ordering::Relaxed));
        let mut options = MqttOptions::new(name, "127.0.0.1", self.port);
        options.set_max_packet_size(1 << 28, 1 << 28).set_keep_alive(Duration::ZERO);
        let ((client, mut connection), (sender, messages)) = (Client::new(options, 16), channel());
        connection.eventloop.network_options.set_connection_timeout(PATIENCE.as_secs());
        thread::spawn(move || {
            connection.iter().map_while(Result::ok).try_for_each(|event| match event {
                Event::Incoming(packet @ (Packet::Publish(_) | Packet::SubAck(_))) => sender.send(packet).ok(),
                _ => Some(()),
            })
        });
        client.subscribe(filter, QoS::AtMostOnce).unwrap();
        assert!(matches!(messages.recv_timeout(PATIENCE), Ok(Packet::SubAck(_))));
        Peer { client, messages }
    }
}

impl Peer {
    pub fn send(&self, topic: &str, payload: impl Into<Vec<u8>>) {
        self.client.publish(topic, QoS::AtMostOnce, false, payload).unwrap();
    }

    pub fn send_json(&self, topic: &str, block: Value) {
        self.send(topic, block.to_string());
    }

    pub fn retain(&self, topic: &str, payload: &str) {
        self.client.publish(topic, QoS::AtMostOnce, true, payload).unwrap();
    }

    #[track_caller]
    pub fn message(&self) -> Publish {
        match self.messages.recv_timeout(PATIENCE) {
            Ok(Packet::Publish(message)) => message,
            other => panic!("expected a message, but got {other:?}"),
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.message().payload).unwrap()
    }

    /// Passes over messages until this one comes.
    #[track_caller]
    pub fn awaits(&self, payload: &str) -> Publish {
        loop {
            let message = self.message();
            if message.payload == payload {
                return message;
            }
        }
    }
}
