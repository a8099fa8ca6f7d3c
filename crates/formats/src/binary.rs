//! Bounds-checked reading of binary files.

use crate::{Problem, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Endian {
    Little,
    Big,
}

impl Endian {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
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
    let mut value: [u8; N] = std::array::from_fn(|index| bytes[..N][index]);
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
    /// The extended precision of x86 processors.
    F80,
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
            Self::F80 => 10,
        }
    }

    /// Fills `values` with the number at the start of `bytes`, and those that follow at a distance of `stride` bytes.
    fn decode(self, bytes: &[u8], stride: usize, endian: Endian, values: &mut [f64]) {
        macro_rules! decode {
            ($number:ty) => {
                fill(bytes, stride, endian, values, |value| <$number>::from_le_bytes(value) as f64)
            };
        }
        let three_bytes = |[low, middle, high]: [u8; 3]| f64::from(i32::from_le_bytes([0, low, middle, high]) >> 8);
        match self {
            Self::I8 => decode!(i8),
            Self::I16 => decode!(i16),
            Self::I24 => fill(bytes, stride, endian, values, three_bytes),
            Self::I32 => decode!(i32),
            Self::I64 => decode!(i64),
            Self::U8 => decode!(u8),
            Self::U16 => decode!(u16),
            Self::U32 => decode!(u32),
            Self::U64 => decode!(u64),
            Self::F16 => fill(bytes, stride, endian, values, |value| half::f16::from_le_bytes(value).to_f64()),
            Self::F32 => decode!(f32),
            Self::F64 => decode!(f64),
            Self::F80 => fill(bytes, stride, endian, values, extended),
        }
    }

    /// The number at the start of `bytes`, and each whole one that lies `stride` bytes after the last.
    pub fn all_in(self, bytes: &[u8], stride: usize, endian: Endian) -> Vec<f64> {
        let mut values = vec![0.0; count_in(bytes.len(), self.size(), stride)];
        self.decode(bytes, stride, endian, &mut values);
        values
    }
}

/// How many whole values of a `size` some bytes hold at a distance of `stride`.
pub(crate) fn count_in(bytes: usize, size: usize, stride: usize) -> usize {
    bytes.checked_sub(size).map_or(0, |others| others / stride + 1)
}

/// How a sample is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coding {
    Number(Scalar),
    /// One line of a digital port.
    Bit(Scalar, u32),
    /// LabVIEW's: seconds in the upper half, and their fraction in the lower. It is read as the seconds since `zero`.
    Timestamp {
        zero: i64,
    },
    /// NumPy's: a signed count, of which the least stands for none. It is read as the count since `zero`.
    Ticks {
        zero: i64,
    },
}

impl Coding {
    pub fn size(self) -> usize {
        match self {
            Self::Number(scalar) | Self::Bit(scalar, _) => scalar.size(),
            Self::Timestamp { .. } => 16,
            Self::Ticks { .. } => 8,
        }
    }

    /// Fills `values` with the sample at the start of `bytes`, and those that follow at a distance of `stride` bytes.
    pub fn decode(self, bytes: &[u8], stride: usize, endian: Endian, values: &mut [f64]) {
        match self {
            Self::Number(scalar) => scalar.decode(bytes, stride, endian, values),
            Self::Bit(scalar, bit) => {
                scalar.decode(bytes, stride, endian, values);
                values.iter_mut().for_each(|port| *port = ((*port as i64 >> bit) & 1) as f64);
            }
            Self::Timestamp { zero } => fill(bytes, stride, endian, values, |stamp| {
                i128::from_le_bytes(stamp).wrapping_sub(i128::from(zero) << 64) as f64 / 2_f64.powi(64)
            }),
            Self::Ticks { zero } => fill(bytes, stride, endian, values, |ticks| match i64::from_le_bytes(ticks) {
                i64::MIN => f64::NAN,
                ticks => ticks.wrapping_sub(zero) as f64,
            }),
        }
    }
}

/// A sign, 15 bits of exponent, and 64 bits of significand with the leading one written out.
fn extended([significand @ .., low, high]: [u8; 10]) -> f64 {
    let significand = u64::from_le_bytes(significand);
    let size = match i32::from(u16::from_le_bytes([low, high & 0x7f])) {
        0x7fff if significand << 1 != 0 => f64::NAN,
        0x7fff => f64::INFINITY,
        exponent => significand as f64 * 2_f64.powi(-63) * 2_f64.powi(exponent - 16_383),
    };
    if high & 0x80 == 0 { size } else { -size }
}

/// The usual case, with nothing between the values and nothing to turn round, gets a loop that can be vectorised.
#[inline(always)]
fn fill<const N: usize>(
    bytes: &[u8],
    stride: usize,
    endian: Endian,
    values: &mut [f64],
    number: impl Fn([u8; N]) -> f64,
) {
    let Some((last, others)) = values.split_last_mut() else { return };
    *last = number(little(&bytes[others.len() * stride..][..N], endian));
    let rows = bytes.chunks_exact(stride.max(N));
    match endian {
        Endian::Little if stride == N => {
            others.iter_mut().zip(bytes.as_chunks().0).for_each(|(x, &own)| *x = number(own))
        }
        Endian::Little => others.iter_mut().zip(rows).for_each(|(x, row)| *x = number(little(row, Endian::Little))),
        Endian::Big => others.iter_mut().zip(rows).for_each(|(x, row)| *x = number(little(row, Endian::Big))),
    }
}
