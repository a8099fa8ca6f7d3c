//! Each trial's white noise and its EMD modes, computed when first asked for.
//!
//! Nothing here waits on rayon while it holds a lock, so signals that share a plan cannot deadlock.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::emd::take_mode;
use super::sift::Sifter;
use crate::moments::Moments;
use crate::{Error, Result};

/// The most values kept between signals: 256 MiB.
const MOST_KEPT: usize = 1 << 25;
/// Unit noise stays far below this, and noise far above it would overflow.
const LARGEST_GIVEN: f64 = 1e6;

/// Where a plan's noise comes from, and what it keeps for signals of one length.
pub(super) struct Noise {
    source: Source,
    kept_length: usize,
    /// As many of the first trials as fit.
    kept: Vec<Mutex<Trial>>,
}

enum Source {
    Drawn { seed: u64 },
    Given(Vec<Vec<f64>>),
}

/// How far one trial's noise has been decomposed.
#[derive(Default)]
struct Trial {
    /// The noise less its modes so far; empty before it is drawn and after its last mode.
    residue: Vec<f64>,
    /// How many modes have been asked for, counting the noise itself as mode 0.
    reached: usize,
    /// In a kept trial, each of those that exists, with its standard deviation.
    modes: Vec<(Vec<f64>, f64)>,
}

/// The noise for one signal.
pub(super) struct SignalNoise<'a> {
    source: &'a Source,
    length: usize,
    kept: &'a [Mutex<Trial>],
    /// The other trials, which hold only their residue.
    own: Vec<Mutex<Trial>>,
}

impl Noise {
    pub(super) fn drawn(seed: u64) -> Self {
        Self { source: Source::Drawn { seed }, kept_length: 0, kept: Vec::new() }
    }

    pub(super) fn given(rows: Vec<Vec<f64>>) -> Result<Self> {
        for (trial, row) in rows.iter().enumerate() {
            if let Some(index) = row.iter().position(|value| value.is_nan() || value.abs() > LARGEST_GIVEN) {
                let received = format!("{:e} in row {trial}, sample {index}", row[index]);
                return Err(Error::setting("noise", received, "finite, with a standard deviation near 1"));
            }
        }
        Ok(Self { source: Source::Given(rows), ..Self::drawn(0) })
    }

    pub(super) fn check_length(&self, length: usize) -> Result<()> {
        let Source::Given(rows) = &self.source else { return Ok(()) };
        rows.iter().find(|row| row.len() != length).map_or(Ok(()), |row| {
            Err(Error::setting(
                "noise",
                format!("{} samples long", row.len()),
                format!("as long as the signal, {length}"),
            ))
        })
    }

    /// Keeps the noise of this length, and up to `modes` modes of it.
    pub(super) fn keep(&mut self, length: usize, trials: usize, modes: usize) {
        let fitting = MOST_KEPT / length.max(1) / (modes + 2);
        self.kept_length = length;
        self.kept = fresh(trials.min(fitting));
    }

    pub(super) fn for_signal(&self, length: usize, trials: usize) -> SignalNoise<'_> {
        let kept = if length == self.kept_length { &self.kept[..] } else { &[] };
        SignalNoise { source: &self.source, length, kept, own: fresh(trials - kept.len()) }
    }
}

impl fmt::Debug for Noise {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.source {
            Source::Drawn { seed } => write!(formatter, "Drawn {{ seed: {seed} }}"),
            Source::Given(rows) => write!(formatter, "Given {{ rows: {} }}", rows.len()),
        }
    }
}

impl Source {
    fn white(&self, trial: usize, length: usize) -> Vec<f64> {
        match self {
            Self::Given(rows) => rows[trial].clone(),
            Self::Drawn { seed } => {
                let mut random = ChaCha8Rng::seed_from_u64(*seed);
                random.set_stream(trial as u64);
                (0..length).map(|_| random.sample(StandardNormal)).collect()
            }
        }
    }
}

impl SignalNoise<'_> {
    /// A trial's white noise, for a method that needs none of its modes.
    pub(super) fn white(&self, trial: usize) -> Vec<f64> {
        let Some(mut kept) = self.kept.get(trial).map(lock) else { return self.source.white(trial, self.length) };
        if kept.residue.is_empty() {
            kept.residue = self.source.white(trial, self.length);
        }
        kept.residue.clone()
    }

    /// Puts mode `index` of a trial's noise into the sifter and gives its standard deviation, if it has that mode.
    /// Mode 0 is the noise itself. A signal asks for its modes in rising order.
    pub(super) fn load_mode(&self, trial: usize, index: usize, sifter: &mut Sifter) -> Result<Option<f64>> {
        let is_kept = trial < self.kept.len();
        let mut state = lock(if is_kept { &self.kept[trial] } else { &self.own[trial - self.kept.len()] });
        if state.reached > index {
            let Some((mode, deviation)) = state.modes.get(index) else { return Ok(None) };
            sifter.samples_mut().copy_from_slice(mode);
            return Ok(Some(*deviation));
        }
        let mut found = None;
        while state.reached <= index {
            if state.reached == 0 {
                state.residue = self.source.white(trial, self.length);
                sifter.samples_mut().copy_from_slice(&state.residue);
            } else if state.residue.is_empty() || take_mode(&mut state.residue, sifter)?.is_none() {
                state.residue = Vec::new();
                return Ok(None);
            }
            let deviation = Moments::of(sifter.samples()).std();
            if is_kept {
                state.modes.push((sifter.samples().to_vec(), deviation));
            }
            state.reached += 1;
            found = Some(deviation);
        }
        Ok(found)
    }
}

fn fresh(trials: usize) -> Vec<Mutex<Trial>> {
    (0..trials).map(|_| Mutex::default()).collect()
}

fn lock(trial: &Mutex<Trial>) -> MutexGuard<'_, Trial> {
    trial.lock().unwrap_or_else(PoisonError::into_inner)
}
