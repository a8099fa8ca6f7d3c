//! Laws that hold for any signal.

use loadsift_signal::decompose::{Emd, Ensemble, Method, Plan, StopRule};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_close, assert_sums_to, decompose, ensemble, every_method, noise, noisy_tones, peak};

/// Noise, tones, a random walk, or coarse counts full of ties.
fn signals() -> impl Strategy<Value = Vec<f64>> {
    (1..500_usize, any::<u64>(), 0..4).prop_map(|(length, seed, kind)| {
        let walk = noise(length, seed).into_iter().scan(0.0, |level, step| {
            *level += step;
            Some(*level)
        });
        match kind {
            0 => noise(length, seed),
            1 => noisy_tones(length, seed),
            2 => walk.collect(),
            _ => walk.map(|level: f64| (level / 3.0).round()).collect(),
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn parts_sum_to_the_signal(signal in signals()) {
        for method in every_method(4) {
            assert_sums_to(&decompose(method, &signal), &signal, method);
        }
        for rule in ["sd", "s-number", "rilling"] {
            let method = Method::Emd(Emd { stop: rule.parse::<StopRule>().unwrap(), ..Emd::default() });
            assert_sums_to(&decompose(method, &signal), &signal, method);
        }
    }

    #[test]
    fn a_power_of_two_carries_through_exactly(signal in signals(), exponent in -900..990) {
        let scaled = |values: &[f64]| values.iter().map(|value| value * 2f64.powi(exponent)).collect::<Vec<_>>();
        for method in every_method(4) {
            let expected: Vec<_> = decompose(method, &signal).parts().map(scaled).collect();
            prop_assert!(decompose(method, &scaled(&signal)).parts().eq(expected.iter().map(Vec::as_slice)));
        }
    }

    #[test]
    fn any_scale_carries_through(length in 50..500_usize, seed: u64) {
        let signal = noisy_tones(length, seed);
        for method in every_method(4) {
            let expected = decompose(method, &signal);
            for scale in [1e-300, 1e-9, 1e9, 1e300] {
                let found = decompose(method, &signal.iter().map(|sample| sample * scale).collect::<Vec<_>>());
                prop_assert_eq!(found.modes().len(), expected.modes().len());
                for (found, expected) in found.parts().zip(expected.parts()) {
                    let unscaled: Vec<f64> = found.iter().map(|sample| sample / scale).collect();
                    assert_close(&unscaled, expected, 1e-9 * peak(&signal), (method, scale));
                }
            }
        }
    }

    #[test]
    fn without_noise_an_ensemble_is_emd(length in 50..500_usize, seed: u64) {
        let (signal, max_imfs) = (noise(length, seed), Some(2));
        let expected = decompose(Method::Emd(Emd { max_imfs, ..Emd::default() }), &signal);
        let settings = Ensemble { noise_std: 0.0, max_imfs, ..ensemble(3) };
        for method in [Method::Eemd(settings), Method::Ceemdan(settings), Method::Iceemdan(settings)] {
            let found = Plan::new(method, seed).unwrap().decompose(&signal).unwrap();
            for (found, expected) in found.parts().zip(expected.parts()) {
                assert_close(found, expected, 1e-10, method);
            }
        }
    }
}
