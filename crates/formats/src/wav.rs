//! WAV, with its big-endian (RIFX) and long (RF64) forms. Integers are scaled to the range from -1 to 1.

use crate::binary::{Bytes, Coding, Endian, Scalar};
use crate::contents::{Column, Contents, Heading, Reader};
use crate::storage::{Peeker, Storage};
use crate::stored::{Conversion, Run, Stored, StoredFile};
use crate::{Channel, Problem, ReadOptions, Result, names};

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// Stands for the size in the `ds64` chunk.
const LONG_SIZE: u32 = u32::MAX;

struct Format {
    channels: usize,
    sample_rate: u32,
    scalar: Scalar,
}

pub(crate) fn open(storage: &Storage, options: &ReadOptions) -> Result<Box<dyn Reader>, Problem> {
    let mut peeker = Peeker::new(storage);
    let endian = if peeker.bytes(0, 4)? == b"RIFX" { Endian::Big } else { Endian::Little };
    let (mut start, mut format, mut long_size) = (12, None, None);
    let declared = loop {
        let mut head = Bytes { rest: peeker.bytes(start, 8)?, endian };
        let (name, size) = (head.take(4)?.to_owned(), head.u32()?);
        start += 8;
        if name == b"data" {
            break long_size.filter(|_| size == LONG_SIZE).unwrap_or(u64::from(size));
        }
        let mut chunk = Bytes { rest: peeker.bytes(start, u64::from(size).min(64))?, endian };
        match &name[..] {
            b"fmt " => format = Some(Format::read(chunk)?),
            b"ds64" => long_size = Some(chunk.length().and_then(|_of_file| chunk.length())? as u64),
            _ => {}
        }
        start += u64::from(size).next_multiple_of(2);
    };
    let Format { channels, sample_rate, scalar } =
        format.ok_or_else(|| Problem::damaged("the samples have no format"))?;

    // Until it closes a file, a recorder leaves the size at 0, or at more than any file holds.
    let (mut contents, held) = (Contents::new("WAV"), storage.size() - start);
    let mut is_chunk =
        |start| peeker.bytes(start, 4).is_ok_and(|name| name.iter().all(|c| c.is_ascii_alphanumeric() || *c == b' '));
    contents.file.cut_short = declared > held || (declared == 0 && !is_chunk(start));
    if contents.file.cut_short {
        contents.file.notices.push("the file was never closed, or was cut off; it was read to its end".into());
    } else if held - declared > 4096 && !is_chunk(start + declared.next_multiple_of(2)) {
        contents
            .file
            .notices
            .push(format!("{} bytes after the declared samples were left out", held - declared).into());
    }
    let frame = channels * scalar.size();
    let frames = if contents.file.cut_short { held } else { declared } as usize / frame;
    let conversion = match scalar {
        Scalar::F32 | Scalar::F64 => Conversion::default(),
        Scalar::U8 => Conversion::linear(1.0 / 128.0, -1.0),
        _ => Conversion::linear(0.5_f64.powi(8 * scalar.size() as i32 - 1), 0.0),
    };
    let column = |index: usize| {
        let mut channel = Channel::new(names::unnamed(index), Vec::new());
        channel.state_rate((sample_rate > 0).then_some(f64::from(sample_rate)), "the header");
        let run = Run::new(start + (index * scalar.size()) as u64, frames, frame, Coding::Number(scalar), endian);
        (Column::new(Heading::Signal, channel), Stored::new(storage, Some(run), conversion.clone()))
    };
    StoredFile::reader(contents, (0..channels).map(column).collect(), options)
}

impl Format {
    fn read(mut chunk: Bytes) -> Result<Self, Problem> {
        let (mut coding, channels, sample_rate) = (chunk.u16()?, usize::from(chunk.u16()?), chunk.u32()?);
        let (_bytes_a_second, frame, bits) = (chunk.u32()?, usize::from(chunk.u16()?), usize::from(chunk.u16()?));
        if coding == EXTENSIBLE {
            chunk.take(8)?;
            coding = chunk.u32()? as u16;
        }
        let size = frame.checked_div(channels).unwrap_or(0);
        let scalar = match (coding, size) {
            (INTEGER | FLOAT, _) if size == 0 || size * channels != frame || bits > 8 * size => {
                return Err(Problem::Damaged(format!("{channels} channels of {bits} bits do not fill {frame} bytes")));
            }
            (INTEGER, 1) => Scalar::U8,
            (INTEGER, 2) => Scalar::I16,
            (INTEGER, 3) => Scalar::I24,
            (INTEGER, 4) => Scalar::I32,
            (FLOAT, 4) => Scalar::F32,
            (FLOAT, 8) => Scalar::F64,
            _ => {
                let name = match coding {
                    INTEGER | FLOAT => format!("with samples of {size} bytes"),
                    2 | 0x11 => "in ADPCM".to_owned(),
                    6 => "in A-law".to_owned(),
                    7 => "in µ-law".to_owned(),
                    0x55 => "in MP3".to_owned(),
                    _ => format!("in coding {coding:#x}"),
                };
                return Err(Problem::Unsupported(format!("WAV {name}; save it as PCM")));
            }
        };
        Ok(Self { channels, sample_rate, scalar })
    }
}
