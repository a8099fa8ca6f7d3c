//! Blocks of samples as JSON, one to a line or a message.
//!
//! ```text
//! [1.5, 1.6]                                  one channel; a bare number is one sample
//! [[1.5, 1.6], [0.1, 0.2]]                    a list for each channel, in the model's order
//! {"torque": [1.5, 1.6], "speed": [9, 9]}     by name
//! {"seq": 7, "samples": …}                    any of those, with "seq", "start" or "sample_rate"
//! ```

use loadsift::dataset::{match_channels, same_rate};
use loadsift::formats::names::quoted;
use loadsift::formats::{Channel, SignalFile};
use serde_json::{Map, Value};

use super::Block;
use crate::commands::monitor::feed::{Feed, Intake, Place};
use crate::commands::monitor::log::Fault;

/// The keys of a block that are not channels.
const SETTINGS: [&str; 3] = ["seq", "start", "sample_rate"];

/// Whether any of the first lines is a JSON object or a list of numbers, as no table's row is.
pub fn is_among(lines: &[u8]) -> bool {
    let is_block = |line: &[u8]| match line.trim_ascii() {
        [b'{', .., b'}'] => serde_json::from_slice::<Value>(line).is_ok_and(|value| holds_list(&value)),
        [b'[', .., b']'] => serde_json::from_slice::<Value>(line).is_ok(),
        _ => false,
    };
    let opens_object = matches!(lines.trim_ascii(), [b'{', .., b'}']);
    opens_object || lines.split(|&byte| byte == b'\n').take(8).any(is_block)
}

fn holds_list(value: &Value) -> bool {
    value.is_array() || value.as_object().is_some_and(|fields| fields.values().any(holds_list))
}

pub fn read(lines: &[u8], first_line: usize, feed: &mut Feed) {
    let numbered = (first_line..).zip(lines.split(|&byte| byte == b'\n'));
    for (line, text) in numbered.filter(|(_, text)| !text.trim_ascii().is_empty()) {
        let block = super::decode(text, feed.intake);
        let taken = block.and_then(|block| feed.push_message(&block.channels, block.place).map_err(|e| e.to_string()));
        if let Err(cause) = taken {
            feed.intake.log.fault(Fault::BadLine, || format!("line {line}: {cause}"));
            feed.interrupt();
        }
    }
}

pub fn decode(text: &[u8], intake: &Intake) -> Result<Block, String> {
    let value: Value = serde_json::from_slice(text).map_err(|error| {
        let start = String::from_utf8_lossy(&text[..text.len().min(40)]);
        let cause = error.to_string().replace("at line 1 column", "at byte");
        format!("expected a JSON block, but got {}: {cause}", quoted(&start))
    })?;
    let Some(fields) = value.as_object() else {
        return Ok(Block { channels: in_order(&value)?, place: Place::Unknown });
    };
    if let Some(rate) = fields.get("sample_rate").filter(|rate| !rate.is_null()) {
        let own = intake.about.sample_rate;
        if !rate.as_f64().is_some_and(|rate| same_rate(rate, own)) {
            return Err(format!("the sample rate is {}, but the model was trained at {own} Hz", shown(rate)));
        }
    }
    let place = count(fields, "start")?.map(Place::Start).or(count(fields, "seq")?.map(Place::Seq));
    let channels = match fields.get("samples").or(fields.get("channels").filter(|named| named.is_object())) {
        Some(Value::Object(named)) => by_name(named, intake)?,
        Some(samples) => in_order(samples)?,
        None => by_name(fields, intake)?,
    };
    Ok(Block { channels, place: place.unwrap_or(Place::Unknown) })
}

fn count(fields: &Map<String, Value>, key: &str) -> Result<Option<u64>, String> {
    let whole = |value: &Value| value.as_u64().ok_or_else(|| format!("`{key}` counts from 0, but is {}", shown(value)));
    fields.get(key).filter(|value| !value.is_null()).map(whole).transpose()
}

fn in_order(value: &Value) -> Result<Vec<Vec<f64>>, String> {
    match value {
        Value::Array(lists) if lists.first().is_some_and(Value::is_array) => lists.iter().map(samples).collect(),
        one => Ok(vec![samples(one)?]),
    }
}

/// Names are matched as a file's are. But the keys of an object have no order to fall back on.
fn by_name(fields: &Map<String, Value>, intake: &Intake) -> Result<Vec<Vec<f64>>, String> {
    let (given, own) = (intake.reading.channels.as_deref(), &intake.about.channels);
    if let Some(exact) = given.unwrap_or(own).iter().map(|name| fields.get(name)).collect::<Option<Vec<_>>>() {
        return exact.into_iter().map(samples).collect();
    }
    let has_lists = fields.values().any(Value::is_array);
    let is_channel = |(name, value): &(&String, &Value)| {
        !SETTINGS.contains(&name.as_str()) && if has_lists { value.is_array() } else { value.is_number() }
    };
    let (names, values): (Vec<_>, Vec<_>) = fields.iter().filter(is_channel).unzip();
    let channels = names.iter().map(|name| Channel::new(*name, Vec::new())).collect();
    let wanted = Some(given.unwrap_or(own));
    let (columns, _) = match_channels(&SignalFile { channels, ..SignalFile::default() }, wanted, own)
        .map_err(|cause| format!("{cause}; give the samples as `samples`, or name them with --channels"))?;
    columns.into_iter().map(|column| samples(values[column])).collect()
}

/// A null is a missing sample.
fn samples(value: &Value) -> Result<Vec<f64>, String> {
    let sample = |value: &Value| match value {
        Value::Null => Ok(f64::NAN),
        other => other.as_f64().ok_or_else(|| format!("expected a number, but got {}", shown(other))),
    };
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(sample).collect()
}

fn shown(value: &Value) -> String {
    quoted(&value.to_string())
}
