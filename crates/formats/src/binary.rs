//! Bounds-checked reading of binary files.

use crate::{Problem, Result, pages};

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

    pub fn u16(&mut self) -> Result<u16, Problem> {
        Ok(u16::from_le_bytes(little(self.take(2)?, self.endian)))
    }

    /// A length of 64 bits.
    pub fn length(&mut self) -> Result<usize, Problem> {
        Ok(u64::from_le_bytes(little(self.take(8)?, self.endian)).try_into().unwrap_or(usize::MAX))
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
    I24,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// By NumPy's letter for its kind, and its size in bytes.
    pub fn of(kind: &str, size: usize) -> Option<Self> {
        let sizes: &[Self] = match kind {
            "i" => &[Self::I8, Self::I16, Self::I32, Self::I64],
            "u" | "b" => &[Self::U8, Self::U16, Self::U32, Self::U64],
            "f" => &[Self::F16, Self::F32, Self::F64],
            _ => &[],
        };
        sizes.iter().copied().find(|scalar| scalar.size() == size)
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I24 => 3,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Appends the number at the start of `bytes`, and each whole one that lies `stride` bytes after the last.
    pub fn decode_into(self, samples: &mut Vec<f64>, bytes: &[u8], stride: usize, endian: Endian) {
        macro_rules! decode {
            ($number:ty) => {
                extend(samples, bytes, stride, endian, |value| <$number>::from_le_bytes(value) as f64)
            };
        }
        let three_bytes = |[low, middle, high]: [u8; 3]| f64::from(i32::from_le_bytes([0, low, middle, high]) >> 8);
        match self {
            Self::I8 => decode!(i8),
            Self::I16 => decode!(i16),
            Self::I24 => extend(samples, bytes, stride, endian, three_bytes),
            Self::I32 => decode!(i32),
            Self::I64 => decode!(i64),
            Self::U8 => decode!(u8),
            Self::U16 => decode!(u16),
            Self::U32 => decode!(u32),
            Self::U64 => decode!(u64),
            Self::F16 => extend(samples, bytes, stride, endian, |value| half::f16::from_le_bytes(value).to_f64()),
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

/// The usual case, with nothing between the values and nothing to turn round, gets a loop that can be vectorised.
fn extend<const N: usize>(
    samples: &mut Vec<f64>,
    bytes: &[u8],
    stride: usize,
    endian: Endian,
    number: impl Fn([u8; N]) -> f64,
) {
    pages::reserve(samples, bytes.len().div_ceil(stride));
    match endian {
        Endian::Little if stride == N => samples.extend(bytes.as_chunks().0.iter().map(|&value| number(value))),
        _ => samples.extend(bytes.windows(N).step_by(stride).map(|value| number(little(value, endian)))),
    }
}
