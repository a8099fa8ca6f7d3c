//! The objects of a TDMS file, their properties, and where in a chunk their samples lie.

use std::collections::HashMap;
use std::ops::Range;

use crate::binary::{Bytes, Coding, Scalar};
use crate::{Problem, Result, limits};

const NO_DATA: u32 = u32::MAX;
const AS_BEFORE: u32 = 0;
const DAQMX_ANALOGUE: u32 = 0x1269;
const DAQMX_DIGITAL: u32 = 0x126a;
const STRING: u32 = 0x20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Samples(Coding),
    Other { what: &'static str, size: usize },
}

pub(super) enum Value {
    Number(f64),
    Text(String),
}

pub(super) type Properties = HashMap<String, Value>;

/// The file, a group or a channel.
#[derive(Default)]
pub(super) struct Object {
    /// Empty for the file, then the group, then the channel.
    pub path: Vec<String>,
    pub properties: Properties,
    pub kind: Option<Kind>,
    has_data: bool,
    is_listed: bool,
    /// Values and bytes in one chunk.
    count: usize,
    bytes: usize,
    daqmx: Option<Daqmx>,
}

/// Where a DAQmx channel lies in the raw buffers, each of which has rows of a fixed width.
struct Daqmx {
    buffer: usize,
    offset: usize,
    widths: Vec<usize>,
}

/// The samples of one channel within a chunk.
pub(super) struct Slot {
    pub object: usize,
    pub bytes: Range<usize>,
    pub stride: usize,
}

/// The layout of the samples of a segment, which repeats.
#[derive(Default)]
pub(super) struct Chunk {
    pub slots: Vec<Slot>,
    pub bytes: usize,
    /// Whether each channel's samples lie together, one channel after another.
    pub is_contiguous: bool,
}

#[derive(Default)]
pub(super) struct Objects {
    pub all: Vec<Object>,
    by_path: HashMap<Vec<String>, usize>,
    /// Those of the current segment, in the order of their samples.
    list: Vec<usize>,
}

impl Kind {
    fn of(code: u32) -> Result<Self, Problem> {
        use Scalar::*;
        let number = |scalar| Self::Samples(Coding::Number(scalar));
        Ok(match code {
            1..=11 => number([I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, F80][code as usize - 1]),
            0x19..=0x1b => number([F32, F64, F80][code as usize - 0x19]),
            0x21 => number(U8),
            0x44 => Self::Samples(Coding::Timestamp { zero: 0 }),
            0 => Self::Other { what: "nothing", size: 0 },
            STRING => Self::Other { what: "text", size: 0 },
            0x08000c => Self::Other { what: "complex numbers", size: 8 },
            0x10000d => Self::Other { what: "complex numbers", size: 16 },
            _ => return Err(Problem::Unsupported(format!("TDMS values of type {code:#x}"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::Samples(coding) => coding.size(),
            Self::Other { size, .. } => size,
        }
    }
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

fn string(bytes: &mut Bytes) -> Result<String, Problem> {
    let length = bytes.u32()? as usize;
    Ok(String::from_utf8_lossy(bytes.take(length)?).into_owned())
}

/// The names in `/'group'/'channel'`, where a quote in a name is doubled.
fn split_path(path: &str) -> Vec<String> {
    let inner = path.strip_prefix("/'").and_then(|path| path.strip_suffix('\''));
    inner.map(|inner| inner.splitn(2, "'/'").map(|name| name.replace("''", "'")).collect()).unwrap_or_default()
}

impl Object {
    fn read_index(&mut self, bytes: &mut Bytes) -> Result<(), Problem> {
        let header = bytes.u32()?;
        self.has_data = header != NO_DATA;
        if matches!(header, NO_DATA | AS_BEFORE) {
            return Ok(());
        }
        let (code, _dimension) = (bytes.u32()?, bytes.u32()?);
        self.count = bytes.length()?;
        let kind = if matches!(header, DAQMX_ANALOGUE | DAQMX_DIGITAL) {
            self.read_daqmx(bytes, header == DAQMX_DIGITAL)?
        } else {
            let kind = Kind::of(code)?;
            self.bytes = if code == STRING { bytes.length()? } else { self.count.saturating_mul(kind.size()) };
            self.daqmx = None;
            kind
        };
        self.kind = Some(kind);
        Ok(())
    }

    fn read_daqmx(&mut self, bytes: &mut Bytes, digital: bool) -> Result<Kind, Problem> {
        use Scalar::*;
        let mut scalers = Vec::new();
        for _ in 0..bytes.u32()? {
            scalers.push((bytes.u32()? as usize, bytes.u32()? as usize, bytes.u32()?));
            // The sample format, and the number of the scale that this feeds.
            bytes.take(if digital { 5 } else { 8 })?;
        }
        let widths = (0..bytes.u32()?).map(|_| Ok(bytes.u32()? as usize)).collect::<Result<Vec<_>, Problem>>()?;
        let &(code, buffer, offset) =
            scalers.first().ok_or_else(|| Problem::damaged("a DAQmx channel has no scaler"))?;
        let kind = match [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64].get(code) {
            Some(&scalar) if scalers.len() == 1 && digital => Kind::Samples(Coding::Bit(scalar, offset % 8)),
            Some(&scalar) if scalers.len() == 1 => Kind::Samples(Coding::Number(scalar)),
            _ => Kind::Other { what: "DAQmx data that combine several raw values", size: 1 },
        };
        let offset = if digital { offset / 8 } else { offset } as usize;
        if widths.len() > limits::NESTING || widths.get(buffer).is_none_or(|&width| offset + kind.size() > width) {
            return Err(Problem::damaged("a DAQmx channel lies outside its buffer"));
        }
        self.daqmx = Some(Daqmx { buffer, offset, widths });
        Ok(kind)
    }

    fn read_properties(&mut self, bytes: &mut Bytes) -> Result<(), Problem> {
        for _ in 0..bytes.u32()? {
            let (name, code) = (string(bytes)?, bytes.u32()?);
            let kind = Kind::of(code)?;
            let stored = bytes.take(kind.size())?;
            match kind {
                _ if code == STRING => self.properties.insert(name, Value::Text(string(bytes)?)),
                Kind::Samples(Coding::Number(scalar)) => {
                    self.properties.insert(name, Value::Number(scalar.all_in(stored, scalar.size(), bytes.endian)[0]))
                }
                _ => None,
            };
        }
        Ok(())
    }
}

impl Objects {
    pub fn update(&mut self, mut bytes: Bytes, new_list: bool) -> Result<(), Problem> {
        if new_list {
            self.list.drain(..).for_each(|index| self.all[index].is_listed = false);
        }
        for _ in 0..bytes.u32()? {
            let path = split_path(&string(&mut bytes)?);
            let index = *self.by_path.entry(path.clone()).or_insert(self.all.len());
            if index == self.all.len() {
                limits::check_channels(index)?;
                self.all.push(Object { path, ..Object::default() });
            }
            let object = &mut self.all[index];
            if !std::mem::replace(&mut object.is_listed, true) {
                self.list.push(index);
            }
            object.read_index(&mut bytes)?;
            object.read_properties(&mut bytes)?;
        }
        Ok(())
    }

    pub fn listed(&self) -> usize {
        self.list.len()
    }

    /// A key that sorts channels by the order of their groups in the file.
    pub fn group_of<'a>(&self, channel: &'a Object) -> (Option<usize>, &'a str) {
        (self.by_path.get(&channel.path[..1]).copied(), &channel.path[0])
    }

    /// The properties of a channel, its group and the file.
    pub fn lineage(&self, channel: &Object) -> impl Iterator<Item = &Properties> {
        [2, 1, 0]
            .map(|depth| self.by_path.get(&channel.path[..depth]))
            .into_iter()
            .flatten()
            .map(|&i| &self.all[i].properties)
    }

    /// Where each channel lies in a chunk of the current segment.
    pub fn chunk(&self, interleaved: bool) -> Result<Chunk, Problem> {
        let stored = self.list.iter().filter_map(|&index| {
            let object = &self.all[index];
            Some((index, object, object.kind?.size())).filter(|_| object.has_data && object.count > 0)
        });
        let stored: Vec<_> = stored.collect();
        if let Some(daqmx) = stored.iter().find_map(|(_, object, _)| object.daqmx.as_ref()) {
            return daqmx_chunk(&stored, &daqmx.widths);
        }
        let total = stored.iter().fold(0_usize, |total, (_, object, _)| total.saturating_add(object.bytes));
        let row: usize = stored.iter().map(|(.., size)| size).sum();
        let interleaved = interleaved && stored.len() > 1;
        if interleaved && stored.iter().any(|(_, object, size)| *size == 0 || object.count != stored[0].1.count) {
            return Err(Problem::damaged("interleaved channels differ in length"));
        }
        let mut start = 0_usize;
        let slot = |&(object, Object { bytes, .. }, size): &(usize, &Object, usize)| {
            let own = start;
            start = start.saturating_add(if interleaved { size } else { *bytes });
            Slot {
                object,
                bytes: own..if interleaved { total } else { start },
                stride: if interleaved { row } else { size.max(1) },
            }
        };
        Ok(Chunk { slots: stored.iter().map(slot).collect(), bytes: total, is_contiguous: !interleaved })
    }
}

fn daqmx_chunk(stored: &[(usize, &Object, usize)], widths: &[usize]) -> Result<Chunk, Problem> {
    let mut places = Vec::new();
    let mut rows = vec![0; widths.len()];
    for &(index, object, _) in stored {
        let daqmx = object.daqmx.as_ref().filter(|daqmx| daqmx.widths == widths);
        let daqmx =
            daqmx.ok_or_else(|| Problem::damaged("the channels of a DAQmx segment disagree about its buffers"))?;
        rows[daqmx.buffer] = object.count.max(rows[daqmx.buffer]);
        places.push((index, daqmx));
    }
    let mut edges = vec![0_usize];
    for (rows, &width) in rows.iter().zip(widths) {
        edges.push(edges[edges.len() - 1].saturating_add(rows.saturating_mul(width)));
    }
    let slot = |(object, &Daqmx { buffer, offset, .. }): (usize, &Daqmx)| Slot {
        object,
        bytes: edges[buffer].saturating_add(offset)..edges[buffer + 1],
        stride: widths[buffer],
    };
    Ok(Chunk { slots: places.into_iter().map(slot).collect(), bytes: edges[widths.len()], is_contiguous: false })
}
