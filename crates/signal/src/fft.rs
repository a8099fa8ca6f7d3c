//! Real Fourier transforms, with plans shared between calls and threads.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use realfft::num_complex::Complex64;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::moments::{ratio, sum_by};

/// The cache starts afresh once the lengths of its plans sum to this, as uneven windows would otherwise fill memory.
const CACHED_SAMPLES: usize = 1 << 20;

static PLANS: Mutex<BTreeMap<usize, Arc<Fft>>> = Mutex::new(BTreeMap::new());

/// The transforms and the taper of one length, each made on first use.
///
/// Every plan gets a planner of its own: a shared planner builds on what it planned before, so the last bits of a
/// result would depend on the order of calls.
#[derive(Default)]
pub(crate) struct Fft {
    length: usize,
    forward: OnceLock<Arc<dyn RealToComplex<f64>>>,
    inverse: OnceLock<Arc<dyn ComplexToReal<f64>>>,
    hann: OnceLock<Vec<f64>>,
}

impl Fft {
    pub fn of_length(length: usize) -> Arc<Self> {
        let mut plans = PLANS.lock().unwrap_or_else(PoisonError::into_inner);
        if !plans.contains_key(&length) && plans.keys().sum::<usize>() > CACHED_SAMPLES {
            plans.clear();
        }
        Arc::clone(plans.entry(length).or_insert_with(|| Arc::new(Self { length, ..Self::default() })))
    }

    /// The periodic Hann taper, scaled so that its squares sum to 1.
    pub fn hann(&self) -> &[f64] {
        self.hann.get_or_init(|| {
            let taper: Vec<f64> = (0..self.length).map(|i| 1.0 - (TAU * i as f64 / self.length as f64).cos()).collect();
            let gain = ratio(1.0, sum_by(&taper, |weight| weight * weight).sqrt());
            taper.into_iter().map(|weight| gain * weight).collect()
        })
    }

    /// Bins 0 to length / 2 of the transform. `samples` is used as scratch.
    pub fn forward(&self, samples: &mut [f64]) -> Vec<Complex64> {
        let plan = self.forward.get_or_init(|| RealFftPlanner::new().plan_fft_forward(self.length));
        let mut bins = plan.make_output_vec();
        plan.process(samples, &mut bins).expect("the buffers have the plan's length");
        bins
    }

    /// The inverse of [`forward`](Self::forward), times the length. `bins` is used as scratch.
    pub fn inverse(&self, bins: &mut [Complex64]) -> Vec<f64> {
        let plan = self.inverse.get_or_init(|| RealFftPlanner::new().plan_fft_inverse(self.length));
        let mut samples = plan.make_output_vec();
        // The plan refuses anything else here, even the NaN of an overflow.
        bins[0].im = 0.0;
        if self.length.is_multiple_of(2) {
            bins[self.length / 2].im = 0.0;
        }
        plan.process(bins, &mut samples).expect("the buffers have the plan's length");
        samples
    }
}
