//! TLS, passwords and topics.

use std::process::Command;

use serde_json::json;

use super::broker::{Broker, tool};
use super::running::{Running, command};
use crate::sandbox::{Outcome, Sandbox};

const PASSWORD: &str = "s3cret:@word";

/// A broker that takes only TLS and the user `rig`. Its certificate names `subject`, and `ca.pem` signed it.
fn guarded(sandbox: &Sandbox, subject: &str) -> Option<Broker> {
    let (openssl, passwd) = (tool("openssl")?, tool("mosquitto_passwd")?);
    let run = |program, arguments: &str| {
        Outcome::of(Command::new(program).args(arguments.split_whitespace()).current_dir(sandbox.path(""))).succeeds();
    };
    let certificate = |name: &str, more: &str| {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
        run(&openssl, &format!("req -x509 {key} -days 2 -subj /CN={name} -keyout {name}.key -out {name}.pem {more}"));
    };
    certificate("ca", "");
    certificate("other", "");
    let extensions = format!("-addext subjectAltName={subject} -addext basicConstraints=CA:FALSE");
    certificate("broker", &format!("-CA ca.pem -CAkey ca.key {extensions}"));
    run(&passwd, &format!("-c -b passwords rig {PASSWORD}"));
    sandbox.write("secret", format!("{PASSWORD}\r\n"));
    Broker::with(sandbox, "certfile broker.pem\nkeyfile broker.key\npassword_file passwords")
}

fn over_tls(sandbox: &Sandbox, broker: &Broker, flags: &str) -> Command {
    command(sandbox, &format!("--mqtt mqtts://rig@127.0.0.1:{} --topic in {flags}", broker.port))
}

#[test]
fn tls_takes_a_password_from_a_file_or_the_environment() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = guarded(&sandbox, "IP:127.0.0.1") else { return };
    let mut monitor = Running::start(&mut over_tls(&sandbox, &broker, "--ca-file ca.pem --password-file secret"));
    monitor.says("connected");

    let url = format!("mqtts://rig@127.0.0.1:{}", broker.port);
    // Another monitor stands in for a sensor. Its verdicts are not samples, but they show that messages get through.
    let mut sender = command(&sandbox, &format!("--mqtt {url} --publish in --replay runs/low/0.csv --speed 100"));
    let sent = Outcome::of(sender.env("LOADSIFT_MQTT_PASSWORD", PASSWORD).env("SSL_CERT_FILE", "ca.pem")).succeeds();
    (0..8).for_each(|_| monitor.says("`in`: "));
    let ended = monitor.terminate();
    ended.reports(json!({ "bad_messages": 8 }), &[]);
    assert!(!(ended.stderr + &sent.stderr + &sent.stdout).contains("s3cret"));

    let refusal = |flags| Outcome::of(over_tls(&sandbox, &broker, flags).env("LOADSIFT_MQTT_PASSWORD", "s3cret!"));
    assert!(!refusal("--ca-file ca.pem").fails_saying(&["refused the user or the password"]).stderr.contains("s3cret"));
    refusal("--ca-file other.pem --password-file secret").fails_saying(&["certificate", "--ca-file"]);
    refusal("--ca-file secret").fails_saying(&["secret: expected certificates"]);
}

#[test]
fn a_certificate_for_another_name_is_refused() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = guarded(&sandbox, "DNS:broker.invalid") else { return };
    Outcome::of(&mut over_tls(&sandbox, &broker, "--ca-file ca.pem --password-file secret"))
        .fails_saying(&["not valid for name"]);
}

/// The sandbox has no model, so nothing could connect even if a refusal were missing.
#[test]
fn bad_urls_and_topics_are_refused_without_echoing_a_password() {
    let sandbox = Sandbox::new();
    let refusal = |flags: &str| Outcome::of(&mut command(&sandbox, flags));
    for (url, word) in [
        ("mqtt://rig:s3cret@127.0.0.1", "LOADSIFT_MQTT_PASSWORD"),
        ("rig:s3cret/@x@127.0.0.1", "--password-file"),
        ("mqtt://rig:s3cret", "expected mqtt://"),
        ("mqtt://127.0.0.1?password=s3cret", "expected mqtt://"),
        ("http://127.0.0.1", "expected mqtt://"),
    ] {
        assert!(!refusal(&format!("--mqtt {url} --topic in")).fails_saying(&[word]).stderr.contains("s3cret"));
    }
    let usage = refusal("--mqtt mqtt://rig:s3cret@127.0.0.1");
    assert!(usage.status == Some(2) && usage.stderr.contains("--topic") && !usage.stderr.contains("s3cret"));
    for (flags, word) in [
        ("--topic a/#/b", "whole level"),
        ("--topic in --publish out/+", "without + or #"),
        ("--topic out/state --publish out", "where the monitor publishes"),
        ("--topic in --ca-file ca.pem", "mqtts://"),
    ] {
        refusal(&format!("--mqtt mqtt://127.0.0.1 {flags}")).fails_saying(&[word]);
    }
}
