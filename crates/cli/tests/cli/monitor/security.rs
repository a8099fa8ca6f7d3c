//! TLS, passwords and topics.

use std::process::Command;

use serde_json::json;

use super::broker::{Broker, tool};
use super::running::{Running, command};
use crate::sandbox::{Outcome, Sandbox};

const PASSWORD: &str = "s3cret:@word";

const NEW_KEY: &str = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
const SERVED: &str = "certfile broker.pem\nkeyfile broker.key";

fn run(sandbox: &Sandbox, program: &str, arguments: &str) -> Option<()> {
    let mut command = Command::new(tool(program)?);
    Outcome::of(command.args(arguments.split_whitespace()).current_dir(sandbox.path(""))).succeeds();
    Some(())
}

/// Writes `NAME.pem` and `NAME.key`. It is self-signed unless `more` names an authority.
fn certificate(sandbox: &Sandbox, name: &str, more: &str) -> Option<()> {
    let files = format!("-keyout {name}.key -out {name}.pem");
    run(sandbox, "openssl", &format!("req -x509 {NEW_KEY} -days 2 -subj /CN={name} {files} {more}"))
}

/// The same for one that `ca.pem` signed, with no extensions, which is of version 1 before OpenSSL 3.2.
fn bare_certificate(sandbox: &Sandbox, name: &str) -> Option<()> {
    run(sandbox, "openssl", &format!("req {NEW_KEY} -subj /CN={name} -keyout {name}.key -out {name}.csr"))?;
    run(sandbox, "openssl", &format!("x509 -req -in {name}.csr -CA ca.pem -CAkey ca.key -days 2 -out {name}.pem"))
}

/// A broker that takes only TLS and the user `rig`. Its certificate names `subject`, and `ca.pem` signed it.
fn guarded(sandbox: &Sandbox, subject: &str) -> Option<Broker> {
    certificate(sandbox, "ca", "")?;
    certificate(sandbox, "other", "")?;
    let extensions = format!("-addext subjectAltName={subject} -addext basicConstraints=CA:FALSE");
    certificate(sandbox, "broker", &format!("-CA ca.pem -CAkey ca.key {extensions}"))?;
    run(sandbox, "mosquitto_passwd", &format!("-c -b passwords rig {PASSWORD}"))?;
    sandbox.write("secret", format!("{PASSWORD}\r\n"));
    Broker::with(sandbox, &format!("{SERVED}\npassword_file passwords"))
}

/// A broker at `address` that is open to all, with a self-signed certificate for `subject`.
fn self_signed(sandbox: &Sandbox, address: &str, subject: &str, more: &str) -> Option<Broker> {
    certificate(sandbox, "ca", "")?;
    certificate(sandbox, "broker", &format!("-addext subjectAltName={subject}"))?;
    Broker::at(sandbox, address, &format!("{SERVED}\nallow_anonymous true\n{more}"))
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

#[test]
fn a_self_signed_certificate_is_trusted_only_as_itself_and_for_its_name() {
    let sandbox = Sandbox::with_model();
    let Some(broker) = self_signed(&sandbox, "127.0.0.1", "IP:127.0.0.1", "") else { return };
    Running::start(&mut over_tls(&sandbox, &broker, "--ca-file broker.pem")).says("connected");
    Outcome::of(&mut over_tls(&sandbox, &broker, "--ca-file ca.pem")).fails_saying(&["self-signed", "--ca-file"]);

    let Some(misnamed) = self_signed(&sandbox, "127.0.0.1", "DNS:broker.invalid", "") else { return };
    Outcome::of(&mut over_tls(&sandbox, &misnamed, "--ca-file broker.pem")).fails_saying(&["not valid for name"]);
}

#[test]
fn a_certificate_that_names_no_host_is_refused_with_its_cure() {
    let sandbox = Sandbox::with_model();
    let made = certificate(&sandbox, "ca", "").and_then(|()| bare_certificate(&sandbox, "broker"));
    let Some(broker) = made.and_then(|()| Broker::with(&sandbox, SERVED)) else { return };
    Outcome::of(&mut over_tls(&sandbox, &broker, "--ca-file ca.pem")).fails_saying(&["subjectAltName"]);
}

#[test]
fn tls_reaches_an_ipv6_address() {
    if std::net::TcpListener::bind("[::1]:0").is_err() {
        return eprintln!("skipped: there is no IPv6 loopback");
    }
    let sandbox = Sandbox::with_model();
    let Some(broker) = self_signed(&sandbox, "::1", "IP:::1", "") else { return };
    let flags = format!("--mqtt mqtts://[::1]:{} --topic in --ca-file broker.pem", broker.port);
    Running::start(&mut command(&sandbox, &flags)).says(&format!("connected to [::1]:{}", broker.port));
}

#[test]
fn a_broker_that_asks_for_a_client_certificate_is_shown_one() {
    let sandbox = Sandbox::with_model();
    let asking = "cafile ca.pem\nrequire_certificate true";
    let Some(broker) = self_signed(&sandbox, "127.0.0.1", "IP:127.0.0.1", asking) else { return };
    bare_certificate(&sandbox, "rig").and(certificate(&sandbox, "stranger", "")).unwrap();
    let with = |flags: &str| over_tls(&sandbox, &broker, &format!("--ca-file broker.pem {flags}"));
    Running::start(&mut with("--cert-file rig.pem --key-file rig.key")).says("connected");
    for (flags, words) in [
        ("", "asks for a client certificate"),
        ("--cert-file stranger.pem --key-file stranger.key", "refused the certificate"),
        ("--cert-file stranger.pem --key-file rig.key", "not the key of stranger.pem"),
        ("--cert-file rig.pem", "--key-file"),
    ] {
        Outcome::of(&mut with(flags)).fails_saying(&[words]);
    }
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
