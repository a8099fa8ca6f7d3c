//! National Instruments TDMS: either byte order, contiguous, interleaved or raw DAQmx data, with scaling.
//!
//! A file is a chain of segments. Each says how its [`metadata`] differ from the last one's, and then repeats one chunk
//! of samples any number of times. A channel is named `group.channel`.

mod metadata;
mod scaling;
mod segments;

use self::metadata::{Kind, Object, Objects, Value};
use self::segments::Segments;
use crate::binary::Coding;
use crate::contents::{Column, Contents, Heading, Reader};
use crate::moment::{LABVIEW_EPOCH, Origin};
use crate::storage::Storage;
use crate::stored::{Stored, StoredFile};
use crate::{Channel, Problem, ReadOptions, Result, TimeUnit, names, rate};

pub(crate) fn open(storage: &Storage, options: &ReadOptions) -> Result<Box<dyn Reader>, Problem> {
    let Segments { objects, stored, first_midnight, cut_short, .. } = Segments::read(storage)?;
    let (mut contents, mut columns) = (Contents::new("TDMS"), Vec::new());
    if cut_short {
        contents.file.cut_short = true;
        contents.file.notices.push("the last segment was cut off; its whole samples were read".into());
    }
    let origin = Origin::date(first_midnight.unwrap_or(0) as f64 + LABVIEW_EPOCH as f64);
    let mut channels: Vec<_> = objects.all.iter().zip(stored).filter(|(object, _)| object.path.len() == 2).collect();
    channels.sort_by_key(|(object, _)| objects.group_of(object));
    for (object, stored) in channels {
        let described = match object.kind {
            None => continue,
            Some(Kind::Other { what, .. }) => Err(what.to_owned()),
            Some(Kind::Samples(Coding::Timestamp { .. })) => column(object, &objects, Heading::Clock(origin), stored),
            Some(Kind::Samples(_)) => column(object, &objects, Heading::Variable, stored),
        };
        match described {
            Ok(column) => columns.push(column),
            Err(what) => contents.pass_over(object.path.join("."), what),
        }
    }
    StoredFile::reader(contents, columns, options)
}

/// An error says what the channel holds.
fn column(
    object: &Object,
    objects: &Objects,
    heading: Heading,
    mut stored: Stored,
) -> Result<(Column, Stored), String> {
    let text = |name| object.properties.get(name).and_then(Value::text).filter(|text| !text.is_empty());
    if [text("wf_xname"), text("wf_xunit_string")].into_iter().flatten().any(names::is_frequency) {
        return Err(names::SPECTRUM.to_owned());
    }
    stored.conversion = scaling::conversion(objects.lineage(object))?;
    let seconds =
        text("wf_xunit_string").map_or(Some(1.0), |unit| unit.parse().ok().map(|unit: TimeUnit| unit.seconds));
    let interval = object.properties.get("wf_increment").and_then(Value::number).zip(seconds);
    let unit = text("unit_string").or(text("NI_UnitDescription")).map(str::to_owned);
    let mut channel = Channel { unit, ..Channel::new(object.path.join("."), Vec::new()) };
    channel.state_rate(interval.and_then(|(steps, seconds)| rate::rate_of(steps * seconds)), "`wf_increment`");
    let (scope, own_name) = (object.path[0].clone(), object.path[1].clone());
    Ok((Column { scope, own_name, ..Column::new(heading, channel) }, stored))
}
