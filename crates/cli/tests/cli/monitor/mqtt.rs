//! The monitor against a real Mosquitto.

use std::io::Write;

use serde_json::json;

use super::broker::Broker;
use super::running::{Process, Running, command, eventually, piped};
use super::{WINDOW, field, high, low, raw};
use crate::sandbox::Sandbox;

const LOW: &str = r#"{"state":"low"}"#;
const HIGH: &str = r#"{"state":"high"}"#;
const NO_SIGNAL: &str = r#"{"state":"no signal"}"#;

/// A monitor that has subscribed, and publishes to `out`.
fn online(sandbox: &Sandbox, broker: &Broker, flags: &str) -> Running {
    let monitor = Running::start(&mut command(sandbox, &format!("--mqtt {} --publish out {flags}", broker.url())));
    broker.peer("out/status").awaits("online");
    monitor
}

/// Waits until a new subscriber is handed `payload` as the retained message.
#[track_caller]
fn assert_retained(broker: &Broker, topic: &str, payload: &str) {
    broker.peer(topic).awaits(payload);
    let message = broker.peer(topic).message();
    assert!(message.retain && message.payload == payload, "{:?}", message.payload);
}

#[test]
fn two_streams_keep_their_own_windows_and_states() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = Broker::open(&sandbox) else { return };
    // The wildcard takes in the monitor's own topics too.
    let (monitor, peer) = (online(&sandbox, &broker, "--topic #"), broker.peer("out"));
    for (low, high) in low(3).chunks(50).zip(high(3).chunks(50)) {
        peer.send_json("rigs/status", json!(low));
        peer.send_json("rigs/b \"é\"", json!({ "torque": high }));
    }
    let published: Vec<_> = (0..6).map(|_| peer.json()).collect();
    for (stream, class) in [("rigs/status", "low"), ("rigs/b \"é\"", "high")] {
        let own: Vec<_> = published.iter().filter(|line| line["stream"] == stream).cloned().collect();
        assert_eq!(field(&own, "start"), [0, WINDOW, 2 * WINDOW]);
        assert_eq!(field(&own, "prediction"), [class; 3]);
        assert_retained(&broker, &format!("out/state/{stream}"), &json!({ "state": class }).to_string());
    }
    let ended = monitor.terminate();
    assert_eq!(ended.lines, published);
    ended.reports(json!({ "windows": 6 }), &[]);
    assert_retained(&broker, "out/status", "offline");
    assert_retained(&broker, "out/state/rigs/status", NO_SIGNAL);
}

#[test]
fn a_broker_restart_is_a_gap_and_the_state_is_retained_again() {
    let sandbox = Sandbox::with_model();
    let Some(mut broker) = Broker::open(&sandbox) else { return };
    let (mut monitor, peer) = (online(&sandbox, &broker, "--topic in --format f64"), broker.peer("out"));
    peer.send("in", raw(&low(2)[..WINDOW + 30]));
    assert_eq!(peer.json()["start"], 0);

    broker.stop();
    monitor.says("trying again");
    monitor.says("refused");
    eventually("the broker has its port again", || broker.start().then_some(()));
    assert_retained(&broker, "out/status", "online");
    assert_retained(&broker, "out/state", LOW);
    let peer = broker.peer("out");
    peer.send("in", raw(&low(1)));
    assert_eq!(peer.json()["start"], WINDOW + 30);
    assert!(monitor.terminate().summary["failed_connections"].as_u64() >= Some(2));
}

#[test]
fn bad_messages_are_counted_and_the_streams_go_on() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = Broker::open(&sandbox) else { return };
    let (old, stale) = (broker.peer("in/old"), json!(high(1)).to_string());
    old.retain("in/old", &stale);
    old.awaits(&stale);
    let (monitor, peer) = (online(&sandbox, &broker, "--topic in/+ --max-streams 2"), broker.peer("out"));
    let part = json!(low(1)[..100]);
    peer.send_json("in/a", part.clone());
    peer.send_json("in/b", part.clone());
    peer.send_json("in/c", json!(low(1)));
    for bad in [&b"not json"[..], b"", b"\xff\xfe", b"[[1],[2]]", b"{\"seq\": -1}", &vec![b' '; 9 << 20]] {
        peer.send("in/a", bad);
    }
    peer.send_json("in/a", json!(low(1)));
    assert_eq!(field(&[peer.json()], "start"), [100]);
    peer.send_json("in/b", part);
    assert_eq!(field(&[peer.json()], "start"), [0]);
    monitor.terminate().reports(
        json!({ "windows": 2, "bad_messages": 6, "refused_messages": 1 }),
        &["`in/a`: expected a JSON block, but got `not json`", "8 MiB", "`in/c`: the limit of 2 streams", "`in/old`"],
    );
}

#[test]
fn overload_drops_the_oldest_whole_windows_and_says_how_many() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = Broker::open(&sandbox) else { return };
    let flags = "--topic in --format f64 --backlog 4 --hop 1 --threads 1";
    let (mut monitor, samples) = (online(&sandbox, &broker, flags), low(200));
    // Cutting a window is a copy, so the judge cannot keep up with one message that holds this many.
    broker.peer("unused").send("in", raw(&samples));
    let (windows, mut next, mut judged) = ((samples.len() - WINDOW + 1) as u64, 0, 0);
    while next < windows {
        let line = monitor.line();
        next += line["dropped"].as_u64().unwrap_or(0);
        assert_eq!((&line["start"], &line["prediction"]), (&json!(next), &json!("low")));
        (next, judged) = (next + 1, judged + 1);
    }
    monitor.terminate().reports(json!({ "windows": judged, "dropped_windows": windows - judged }), &["overloaded"]);
}

#[test]
fn silence_and_a_crash_both_show_at_the_broker() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = Broker::open(&sandbox) else { return };
    let flags = "--topic in/+ --timeout 0.2 --max-streams 1";
    let (monitor, peer) = (online(&sandbox, &broker, flags), broker.peer("out/state/+/+"));
    peer.send_json("in/a", json!(low(1)));
    assert_eq!(peer.awaits(LOW).topic, "out/state/in/a");
    assert_retained(&broker, "out/state/in/a", NO_SIGNAL);

    // A silent stream gives up its place.
    peer.send_json("in/b", json!(high(1)));
    assert_eq!(peer.awaits(HIGH).topic, "out/state/in/b");

    monitor.process.signal("KILL");
    assert_retained(&broker, "out/status", "offline");
}

#[test]
fn standard_input_can_be_published() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = Broker::open(&sandbox) else { return };
    let peer = broker.peer("out");
    let ended = piped(&sandbox, &format!("--format f64 --mqtt {} --publish out", broker.url()), raw(&low(300)));
    ended.reports(json!({ "windows": 300 }), &[]);
    assert_eq!((0..300).map(|_| peer.json()).collect::<Vec<_>>(), ended.lines);
    assert_retained(&broker, "out/state", NO_SIGNAL);
}

#[test]
fn the_will_of_a_dead_run_does_not_mark_the_next_one_offline() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = Broker::open(&sandbox) else { return };
    let dead = online(&sandbox, &broker, "--topic in");
    // Its connection stays open, as after a loss of power, until the broker finds it gone.
    dead.process.signal("STOP");
    let mut restarted = online(&sandbox, &broker, "--topic in");
    restarted.says("connected");
    drop(dead);
    let peer = broker.peer("out");
    peer.send_json("in", json!(low(1)));
    peer.json();
    assert_eq!(broker.peer("out/status").message().payload, "online");
}

#[test]
fn a_blocked_output_does_not_leave_the_state_stale() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = Broker::open(&sandbox) else { return };
    let flags = format!("--mqtt {} --publish out --format f64 --hop 8 --backlog 4", broker.url());
    let (mut monitor, peer) = (Process::start(&mut command(&sandbox, &flags)), broker.peer("out/state"));
    // These lines are far more than a pipe and the monitor hold, and nobody reads them.
    let mut input = monitor.0.stdin.take().unwrap();
    let writer = std::thread::spawn(move || input.write_all(&raw(&[low(300), high(4)].concat())).map(|()| input));
    peer.awaits(HIGH);
    drop(writer.join());
    let lines = super::running::lines_of(monitor.0.stdout.take());
    let summary = super::running::lines_of(monitor.0.stderr.take()).iter().last().unwrap();
    let summary: serde_json::Value = serde_json::from_str(&summary).unwrap();
    let unprinted = summary["unprinted_lines"].as_u64().unwrap();
    assert!(unprinted > 0 && summary["windows"] == unprinted + lines.iter().count() as u64, "{summary}");
}

#[test]
fn a_shared_subscription_has_the_state_of_its_topic() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = Broker::open(&sandbox) else { return };
    let (_monitor, peer) = (online(&sandbox, &broker, "--topic $share/team/rig/torque"), broker.peer("out/state/#"));
    peer.send_json("rig/torque", json!(low(1)));
    assert_eq!(peer.awaits(LOW).topic, "out/state");

    let amplified: Vec<f64> = low(3).iter().map(|sample| 100.0 * sample).collect();
    peer.send_json("rig/torque", json!(amplified));
    assert_eq!(peer.message().payload, r#"{"state":"unfamiliar"}"#);
}
