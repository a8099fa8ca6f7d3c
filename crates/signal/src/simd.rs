//! The choice of vector instructions, and buffers laid out for them.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::{Error, Result};

const CAP_VARIABLE: &str = "LOADSIFT_SIMD";

static CHOICE: LazyLock<Result<(&str, Level)>> = LazyLock::new(|| {
    let levels = levels();
    let cap = std::env::var(CAP_VARIABLE).unwrap_or_default();
    let first = if cap.is_empty() { Some(0) } else { levels.iter().position(|(name, _)| *name == cap) };
    let names = || levels.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let first = first.ok_or_else(|| Error::setting(CAP_VARIABLE, &cap, format!("unset or one of {}", names())))?;
    let widest = levels[first..].iter().find_map(|&(name, level)| Some((name, level?)));
    Ok(widest.unwrap_or(("baseline", Level::baseline())))
});

/// The levels of this architecture, widest first, each with its proof if this processor has it.
fn levels() -> Vec<(&'static str, Option<Level>)> {
    vec![
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", Level::new().as_avx512().map(Level::Avx512)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", Level::new().as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", Level::new().as_sse4_2().map(Level::Sse4_2)),
        #[cfg(target_arch = "aarch64")]
        ("neon", Level::new().as_neon().map(Level::Neon)),
        ("baseline", Some(Level::baseline())),
    ]
}

/// Names the vector instructions in use: the widest that the processor has and the environment variable
/// `LOADSIFT_SIMD` allows. Fails if that variable names no instruction set.
pub fn instruction_set() -> Result<&'static str> {
    CHOICE.clone().map(|(name, _)| name)
}

/// The level to dispatch on.
pub(crate) fn level() -> Level {
    CHOICE.as_ref().map_or(Level::baseline(), |&(_, level)| level)
}

/// Sets each of `target` to `update` of itself and its partner in `other`, on the widest vectors.
#[inline(always)]
pub(crate) fn combine(target: &mut [f64], other: &[f64], update: impl Fn(f64, f64) -> f64) {
    dispatch!(level(), _ => {
        for (target, &other) in target.iter_mut().zip(other) {
            *target = update(*target, other);
        }
    });
}

/// Values in a block: one cache line, and the widest vector.
pub(crate) const BLOCK: usize = 8;

/// The vector that starts at index `at`.
#[inline(always)]
pub(crate) fn load<S: Simd, V: SimdFloat<S, Element = f64>>(simd: S, values: &[f64], at: usize) -> V {
    V::from_slice(simd, &values[at..at + V::LEN])
}

/// The vector that starts `lanes` before `latest`, which follows `earlier`. `lanes` is meant to be a constant.
#[inline(always)]
pub(crate) fn slide<S: Simd, V: SimdFloat<S, Element = f64>>(earlier: V, latest: V, lanes: usize) -> V {
    match V::LEN - lanes {
        0 => earlier,
        1 => earlier.slide::<1>(latest),
        2 => earlier.slide::<2>(latest),
        3 => earlier.slide::<3>(latest),
        4 => earlier.slide::<4>(latest),
        5 => earlier.slide::<5>(latest),
        6 => earlier.slide::<6>(latest),
        7 => earlier.slide::<7>(latest),
        _ => latest,
    }
}

/// A buffer that starts on a cache line.
pub(crate) struct Aligned {
    storage: Vec<f64>,
    start: usize,
}

impl Aligned {
    pub(crate) fn zeros(length: usize) -> Self {
        let mut storage = vec![0.0; length + BLOCK];
        let start = storage.as_ptr().align_offset(BLOCK * size_of::<f64>()).min(BLOCK);
        storage.truncate(start + length);
        Self { storage, start }
    }
}

impl Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..]
    }
}
