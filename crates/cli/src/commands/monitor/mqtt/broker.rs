//! Where the broker is and how to reach it. No message here quotes the URL or the password.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rumqttc::{LastWill, MqttOptions, QoS, Transport};

use super::Args;
use super::topics::Topics;

const PASSWORD_VARIABLE: &str = "LOADSIFT_MQTT_PASSWORD";
const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// MQTT's own limit. At a lower one the client would hang up, and one oversized message would break every stream.
const MOST_PACKET_BYTES: usize = 1 << 28;
/// The most bytes in a user's name, a password or a client's name.
const MOST_FIELD_BYTES: usize = u16::MAX as usize;

pub struct Broker {
    pub options: MqttOptions,
    pub topics: Topics,
    pub max_streams: usize,
    pub sends_password_in_clear: bool,
}

struct Address<'a> {
    tls: bool,
    user: Option<&'a str>,
    host: &'a str,
    port: u16,
}

impl Broker {
    pub fn new(url: &str, args: &Args) -> Result<Self> {
        let (Address { tls, user, host, port }, topics) = (Address::parse(url)?, Topics::new(&args.topics)?);
        let client_id = args.client_id.clone().unwrap_or_else(|| client_id(&topics));
        let password = password(args.password_file.as_deref())?;
        let longest = [&client_id, user.unwrap_or(""), &password].map(str::len).into_iter().max();
        ensure!(longest <= Some(MOST_FIELD_BYTES), "a name or password may have {MOST_FIELD_BYTES} bytes in MQTT");

        let mut options = MqttOptions::new(client_id, host, port);
        options.set_keep_alive(KEEP_ALIVE).set_max_packet_size(MOST_PACKET_BYTES, MOST_PACKET_BYTES);
        match user {
            Some(user) => _ = options.set_credentials(user, &password),
            None => ensure!(password.is_empty(), "a password needs a user: give --mqtt mqtts://USER@HOST"),
        }
        if tls {
            options.set_transport(Transport::Tls(args.tls.configuration()?));
        } else {
            ensure!(!args.tls.is_given(), "certificates are for TLS, so the URL must start with mqtts://");
        }
        if let Some(status) = topics.status() {
            options.set_last_will(LastWill::new(status, "offline", QoS::AtLeastOnce, true));
        }
        let sends_password_in_clear = !tls && !password.is_empty();
        Ok(Self { options, topics, max_streams: args.max_streams.into(), sends_password_in_clear })
    }

    /// `HOST:PORT`.
    pub fn name(&self) -> String {
        let (host, port) = self.options.broker_address();
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

impl<'a> Address<'a> {
    fn parse(url: &'a str) -> Result<Self> {
        const EXPECTED: &str = "--mqtt: expected mqtt://[USER@]HOST[:PORT], or mqtts:// for TLS";
        let (scheme, rest) = url.split_once("://").unwrap_or(("mqtt", url));
        let (user, place) = rest.rsplit_once('@').map_or((None, rest), |(user, place)| (Some(user), place));
        if user.is_some_and(|user| user.contains(':')) {
            bail!(
                "--mqtt: the URL holds a password, which other users of this computer can see; \
                 put it in {PASSWORD_VARIABLE}, or in a file for --password-file"
            );
        }
        let tls = match scheme.to_lowercase().as_str() {
            "mqtt" | "tcp" => false,
            "mqtts" | "ssl" | "tls" => true,
            _ => bail!(EXPECTED),
        };
        let place = place.trim_end_matches('/');
        let (host, port) = match place.rsplit_once(':').filter(|_| !place.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok().context(EXPECTED)?),
            None => (place, if tls { 8883 } else { 1883 }),
        };
        let is_name = !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c));
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        ensure!(is_name || bracketed.is_some_and(|ip| ip.parse::<std::net::Ipv6Addr>().is_ok()), EXPECTED);
        // TLS compares the certificate with the bare address.
        Ok(Self { tls, user, host: bracketed.unwrap_or(host), port })
    }
}

/// A monitor with a will has the same name in every run. The broker then ends a dead run's connection as the new one
/// starts, where it would otherwise send that will later, over the new `online`.
fn client_id(topics: &Topics) -> String {
    let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let number = match topics.status() {
        Some(status) => status.bytes().fold(0xcbf2_9ce4_8422_2325, fnv),
        None => RandomState::new().hash_one(std::process::id()),
    };
    // Every broker takes 23 letters and digits.
    format!("loadsift{:015x}", number >> 4)
}

/// Empty if there is none.
fn password(file: Option<&Path>) -> Result<String> {
    match (file, std::env::var_os(PASSWORD_VARIABLE)) {
        (Some(file), _) => Ok(loadsift::formats::read_text(file)?.trim_end_matches(['\r', '\n']).to_owned()),
        (None, Some(text)) => text.into_string().ok().with_context(|| format!("{PASSWORD_VARIABLE} is not UTF-8")),
        (None, None) => Ok(String::new()),
    }
}
