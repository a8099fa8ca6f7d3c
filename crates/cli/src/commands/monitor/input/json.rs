//! Blocks of samples as JSON, one to a line or a message.
//!
//! ```text
//! [1.5, 1.6]                                  one channel; a bare number is one sample
//! [[1.5, 1.6], [0.1, 0.2]]                    a list for each channel, in the model's order
//! {"torque": [1.5, 1.6], "speed": [9, 9]}     by name, with a list of times or without
//! {"seq": 7, "samples": …}                    any of those, with "seq", "start" or "sample_rate"
//! ```

use loadsift::conventions::names::{quoted, same_column};
use loadsift::dataset::bind_block;
use loadsift::formats::Channel;
use loadsift::live::Place;
use loadsift::runtime::gate::Order;
use serde_json::{Map, Value};

use super::message::{Message, check_size};
use crate::commands::monitor::intake::{Inlet, Intake};
use crate::commands::monitor::log::FaultKind;
use crate::hints;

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

pub fn read(lines: &[u8], first_line: usize, inlet: &mut Inlet) {
    let numbered = (first_line..).zip(lines.split(|&byte| byte == b'\n'));
    for (line, text) in numbered.filter(|(_, text)| !text.trim_ascii().is_empty()) {
        let message = check_size(text).and_then(|()| decode(text, inlet.intake));
        let taken = message.and_then(|one| one.push(inlet, inlet.intake.takes_recordings).map_err(|e| e.to_string()));
        if let Err(cause) = taken {
            inlet.intake.log.fault(FaultKind::BadLine, || format!("line {line}: {cause}"));
            inlet.interrupt();
        }
    }
}

pub fn decode(text: &[u8], intake: &Intake) -> Result<Message, String> {
    let value: Value = serde_json::from_slice(text).map_err(|error| {
        let start = String::from_utf8_lossy(&text[..text.len().min(40)]);
        let cause = error.to_string().replace("at line 1 column", "at byte");
        format!("expected a JSON block, but got {}: {cause}", quoted(&start))
    })?;
    let Some(fields) = value.as_object() else {
        return Ok(Message::of(in_order(&value)?));
    };
    if let Some(rate) = fields.get("sample_rate").filter(|rate| !rate.is_null()) {
        let rate = rate.as_f64().ok_or_else(|| format!("`sample_rate` is in Hz, but is {}", shown(rate)))?;
        intake.gate().check_rate(rate).map_err(|refusal| refusal.to_string())?;
    }
    let place = count(fields, "start")?.map(Place::Start).or(count(fields, "seq")?.map(Place::Seq));
    let message = match fields.get("samples").or(fields.get("channels").filter(|named| named.is_object())) {
        Some(Value::Object(named)) => by_name(named, intake)?,
        Some(samples) => Message::of(in_order(samples)?),
        None => by_name(fields, intake)?,
    };
    Ok(Message { place: place.unwrap_or(Place::Unknown), ..message })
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

/// Keys have no order to fall back on. One that the model does not need may hold anything.
fn by_name(fields: &Map<String, Value>, intake: &Intake) -> Result<Message, String> {
    let has_lists = fields.values().any(Value::is_array);
    let is_column = |(name, value): &(&String, &Value)| {
        // Beside lists, one value may be that of a slow channel or a condition.
        let may_be_single = !has_lists || intake.gate().channels.iter().any(|input| same_column(input, name));
        !SETTINGS.contains(&name.as_str())
            && (value.is_array() || (may_be_single && (value.is_number() || value.is_null())))
    };
    let (mut columns, mut flaws) = (Vec::new(), Vec::new());
    for (name, value) in fields.iter().filter(is_column) {
        let parsed = samples(value);
        flaws.push(parsed.as_ref().err().cloned());
        columns.push(Channel::new(name, parsed.unwrap_or_default()));
    }
    let bound =
        bind_block(intake.gate(), &columns, Order::Keys, &intake.reading).map_err(|cause| hints::explain(&cause))?;
    if let Some(flaw) = bound.places.iter().find_map(|&place| flaws[place].take()) {
        return Err(flaw);
    }
    let mut take = |place: usize| std::mem::take(&mut columns[place].samples);
    let channels: Vec<_> = bound.places.iter().map(|&place| take(place)).collect();
    // A time that is not one for each sample is the block's own.
    let stamps = bound.time.map(|(place, seconds)| (take(place), seconds));
    let length = channels.iter().map(Vec::len).max();
    Ok(Message { stamps: stamps.filter(|(values, _)| Some(values.len()) == length), ..Message::of(channels) })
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
