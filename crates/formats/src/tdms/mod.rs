//! National Instruments TDMS: either byte order, contiguous, interleaved or raw DAQmx data, with scaling.
//!
//! A file is a chain of segments. Each says how its [`metadata`] differ from the last one's, and then repeats one chunk
//! of samples any number of times. A channel is named `group.channel`.

mod metadata;
mod scaling;

use self::metadata::{Kind, Object, Objects, Value};
use crate::axis::{self, Heading};
use crate::binary::{Bytes, Endian};
use crate::limits::Budget;
use crate::{Channel, Problem, ReadOptions, Result, Role, SignalFile, TimeUnit, names};

const LEAD_IN_BYTES: usize = 28;
const HAS_METADATA: u32 = 1 << 1;
const NEW_OBJECT_LIST: u32 = 1 << 2;
const HAS_DATA: u32 = 1 << 3;
const INTERLEAVED: u32 = 1 << 5;
const BIG_ENDIAN: u32 = 1 << 6;

pub(crate) fn read(mut rest: &[u8], options: &ReadOptions) -> Result<SignalFile, Problem> {
    let (mut objects, mut budget) = (Objects::default(), Budget::for_file_of(rest.len()));
    let mut file = SignalFile::new("TDMS");
    while !rest.is_empty() && !file.cut_short {
        file.cut_short = !segment(&mut rest, &mut objects, &mut budget, options)?;
    }
    if file.cut_short {
        file.notices.push("the last segment was cut off; its whole samples were read".into());
    }
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    for index in 0..objects.all.len() {
        let samples = std::mem::take(&mut objects.all[index].samples);
        let object = &objects.all[index];
        let (Some(name), Some(kind)) = (object.name(), object.kind) else { continue };
        let channel = match kind {
            Kind::Other { what, .. } => Err(Role::Unreadable(what.to_owned())),
            _ if names::is_label(&object.path[1]) || options.calls_label(&name) => Err(Role::Label),
            _ if !is_needed(object, options) => Err(Role::Unwanted),
            _ => channel(object, &objects, samples).map_err(Role::Unreadable),
        };
        match channel {
            Ok(channel) => {
                groups.entry(objects.group_of(object)).or_default().push((heading(object, &channel), channel))
            }
            Err(role) => file.set_aside(name, role),
        }
    }
    for ((_, group), columns) in groups {
        let first = file.channels.len();
        file.add_columns(columns, options);
        file.channels[first..].iter_mut().for_each(|channel| channel.name = format!("{group}.{}", channel.name));
    }
    Ok(file)
}

fn is_needed(object: &Object, options: &ReadOptions) -> bool {
    let may_be_time =
        object.kind == Some(Kind::Timestamp) || object.path.last().is_some_and(|n| names::time_name(n).is_some());
    may_be_time || object.name().is_some_and(|name| options.may_want(&name))
}

fn heading(object: &Object, channel: &Channel) -> Heading {
    if object.kind == Some(Kind::Timestamp) { Heading::Clock } else { Heading::of_variable(&channel.name) }
}

fn channel(object: &Object, objects: &Objects, mut samples: Vec<f64>) -> Result<Channel, String> {
    scaling::apply(objects.lineage(object), &mut samples)?;
    let text = |name| object.properties.get(name).and_then(Value::text).filter(|text| !text.is_empty());
    let seconds = match text("wf_xunit_string") {
        Some(unit) => unit.parse().map(|unit: TimeUnit| unit.seconds).ok(),
        None => Some(1.0),
    };
    let increment = object.properties.get("wf_increment").and_then(Value::number);
    Ok(Channel {
        unit: text("unit_string").or(text("NI_UnitDescription")).map(str::to_owned),
        sample_rate: increment.zip(seconds).and_then(|(increment, seconds)| axis::rate_of(increment * seconds)),
        ..Channel::new(&object.path[1], samples)
    })
}

/// Reads the next segment, and says whether it was whole.
fn segment(
    rest: &mut &[u8],
    objects: &mut Objects,
    budget: &mut Budget,
    options: &ReadOptions,
) -> Result<bool, Problem> {
    let Some(lead_in) = rest.split_off(..LEAD_IN_BYTES) else { return Ok(false) };
    let mut lead_in = Bytes { rest: lead_in, endian: Endian::Little };
    if lead_in.take(4)? != b"TDSm" {
        return Err(Problem::damaged("a segment does not start where the last one ends"));
    }
    let contents = lead_in.u32()?;
    let endian = if contents & BIG_ENDIAN == 0 { Endian::Little } else { Endian::Big };
    lead_in.endian = endian;
    let (_version, length, metadata_length) = (lead_in.u32()?, lead_in.length()?, lead_in.length()?);
    if metadata_length > length {
        return Err(Problem::damaged("a segment is shorter than its own metadata"));
    }
    let whole = length <= rest.len();
    let mut data = rest.split_off(..length.min(rest.len())).unwrap_or_default();
    let Some(metadata) = data.split_off(..metadata_length) else { return Ok(false) };
    if contents & HAS_METADATA != 0 {
        objects.update(Bytes { rest: metadata, endian }, contents & NEW_OBJECT_LIST != 0, |object| {
            is_needed(object, options)
        })?;
    }
    if contents & HAS_DATA == 0 || data.is_empty() {
        return Ok(whole);
    }

    budget.spend_on_samples(objects.listed() as u64)?;
    let (runs, chunk_bytes) = objects.chunk(contents & INTERLEAVED != 0)?;
    if chunk_bytes == 0 || (whole && chunk_bytes > data.len() && !rest.is_empty()) {
        return Err(Problem::Damaged(format!(
            "a segment claims {chunk_bytes} bytes of samples, but holds {}",
            data.len()
        )));
    }
    for run in runs {
        let object = &mut objects.all[run.object];
        if !object.needed {
            continue;
        }
        for chunk in data.chunks(chunk_bytes) {
            let bytes = &chunk[run.bytes.start.min(chunk.len())..run.bytes.end.min(chunk.len())];
            budget.spend_on_samples((bytes.len() / run.stride).max(1) as u64)?;
            object.decode(Bytes { rest: bytes, endian }, run.stride);
        }
    }
    Ok(whole && (data.len() % chunk_bytes == 0 || !rest.is_empty()))
}
