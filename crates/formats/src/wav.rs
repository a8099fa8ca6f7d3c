//! WAV, with its big-endian (RIFX) and long (RF64) forms. Integers are scaled to the range from -1 to 1.

use rayon::prelude::*;

use crate::binary::{Bytes, Endian, Scalar};
use crate::{Channel, Problem, ReadOptions, Result, Role, SignalFile, names};

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// What a recorder writes for the size until it closes the file.
const UNKNOWN_SIZE: u32 = u32::MAX;

struct Format {
    channels: usize,
    sample_rate: u32,
    scalar: Scalar,
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<SignalFile, Problem> {
    let mut bytes =
        Bytes { rest: bytes, endian: if bytes.starts_with(b"RIFX") { Endian::Big } else { Endian::Little } };
    bytes.take(12)?;
    let (mut file, mut format, mut long_size) = (SignalFile::new("WAV"), None, None);
    let data = loop {
        let (name, size) = (bytes.take(4)?, bytes.u32()?);
        let size = match (name, size, long_size) {
            (b"data", UNKNOWN_SIZE, Some(size)) => size,
            (b"data", UNKNOWN_SIZE, None) => {
                file.notices.push("the recorder did not close this file; it was read to its end".into());
                bytes.rest.len()
            }
            _ => size as usize,
        };
        let mut chunk = Bytes { rest: bytes.take(size)?, ..bytes };
        match name {
            b"data" => break chunk,
            b"fmt " => format = Some(Format::read(chunk)?),
            b"ds64" => long_size = Some(chunk.length().and_then(|_of_file| chunk.length())?),
            _ => {}
        }
        bytes.take(size % 2)?;
    };
    let Format { channels, sample_rate, scalar } =
        format.ok_or_else(|| Problem::damaged("the samples have no format"))?;
    let frame = channels * scalar.size();
    let frames = &data.rest[..data.rest.len() / frame * frame];
    let (zero, scale) = match scalar {
        Scalar::F32 | Scalar::F64 => (0.0, 1.0),
        Scalar::U8 => (128.0, 1.0 / 128.0),
        _ => (0.0, 0.5_f64.powi(8 * scalar.size() as i32 - 1)),
    };
    let (wanted, others): (Vec<_>, Vec<_>) = (0..channels).partition(|&index| options.may_want(&names::unnamed(index)));
    others.into_iter().for_each(|index| file.set_aside(names::unnamed(index), Role::Unwanted));
    let channel = |index: usize| {
        let mut samples = Vec::new();
        scalar.decode_into(&mut samples, frames.get(index * scalar.size()..).unwrap_or_default(), frame, data.endian);
        samples.iter_mut().for_each(|sample| *sample = (*sample - zero) * scale);
        let sample_rate = (sample_rate > 0).then_some(f64::from(sample_rate));
        Channel { sample_rate, ..Channel::new(names::unnamed(index), samples) }
    };
    file.channels = wanted.into_par_iter().map(channel).collect();
    Ok(file)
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
