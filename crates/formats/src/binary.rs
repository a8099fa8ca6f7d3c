//! Bounds-checked reading of binary files.

use crate::{Problem, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Endian {
    Little,
    Big,
}

/// The bytes of a file that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a> {
    pub rest: &'a [u8],
    pub endian: Endian,
}

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Problem> {
        let held = self.rest.len();
        self.rest
            .split_off(..count)
            .ok_or_else(|| Problem::Damaged(format!("{count} bytes are due, but {held} remain")))
    }

    pub fn u32(&mut self) -> Result<u32, Problem> {
        Ok(u32::from_le_bytes(little(self.take(4)?, self.endian)))
    }
}

/// The first `N` bytes, least significant first.
#[inline(always)]
fn little<const N: usize>(bytes: &[u8], endian: Endian) -> [u8; N] {
    let mut value: [u8; N] = std::array::from_fn(|index| bytes[index]);
    if endian == Endian::Big {
        value.reverse();
    }
    value
}

/// How one number is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Appends the number at the start of `bytes`, and each whole one that lies `stride` bytes after the last.
    pub fn decode_into(self, samples: &mut Vec<f64>, bytes: &[u8], stride: usize, endian: Endian) {
        macro_rules! decode {
            ($number:ty) => {{
                let values = bytes.windows(self.size()).step_by(stride);
                samples.extend(values.map(|value| <$number>::from_le_bytes(little(value, endian)) as f64))
            }};
        }
        match self {
            Self::I8 => decode!(i8),
            Self::I16 => decode!(i16),
            Self::I32 => decode!(i32),
            Self::I64 => decode!(i64),
            Self::U8 => decode!(u8),
            Self::U16 => decode!(u16),
            Self::U32 => decode!(u32),
            Self::U64 => decode!(u64),
            Self::F32 => decode!(f32),
            Self::F64 => decode!(f64),
        }
    }

    pub fn decode(self, bytes: &[u8], endian: Endian) -> Vec<f64> {
        let mut samples = Vec::new();
        self.decode_into(&mut samples, bytes, self.size(), endian);
        samples
    }
}
