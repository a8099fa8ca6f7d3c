use std::collections::BTreeMap;

use loadsift_signal::wavelet::{Extension, PacketTree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::oracle::{assert_close, stored, test_signal};

const MODES: [&str; 2] = ["periodization", "symmetric"];
const FEJER_KOROVKIN: [&str; 5] = ["fk4", "fk6", "fk8", "fk14", "fk22"];

fn tree(wavelet: &str, level: usize, mode: &str) -> PacketTree {
    PacketTree::new(wavelet, level, mode.parse().unwrap()).unwrap()
}

#[test]
fn every_wavelet_gives_the_energies_of_pywavelets() {
    for mode in MODES {
        let energies: BTreeMap<String, Vec<f64>> = stored(&format!("/energies/{mode}"));
        assert_eq!(energies.len(), 106);
        for (wavelet, expected) in energies {
            assert_close(&tree(&wavelet, 2, mode).energies(&test_signal(101)).unwrap(), &expected, 1e-11, &wavelet);
        }
        let levels = tree("db3", 6, mode).level_energies(&test_signal(3001)).unwrap();
        assert_close(&levels[5], &stored::<Vec<f64>>(&format!("/deep_energies/{mode}")), 1e-11, mode);
        assert_eq!(levels[2], tree("db3", 3, mode).energies(&test_signal(3001)).unwrap());
    }
}

#[test]
fn nodes_and_parts_match_pywavelets() {
    for mode in MODES {
        let nodes = tree("bior2.2", 3, mode).nodes(&test_signal(21)).unwrap();
        assert_close(&nodes.concat(), &stored::<Vec<Vec<f64>>>(&format!("/nodes/{mode}")).concat(), 1e-11, mode);
        let parts = tree("db3", 2, mode).parts(&test_signal(24)).unwrap();
        assert_close(&parts.concat(), &stored::<Vec<Vec<f64>>>(&format!("/parts/{mode}")).concat(), 1e-11, mode);
    }
}

#[test]
fn reconstruction_returns_the_signal_at_any_length() {
    for wavelet in ["sym1", "db7", "coif2", "bior3.5", "rbio2.2"].into_iter().chain(FEJER_KOROVKIN) {
        for (mode, length) in MODES.into_iter().flat_map(|mode| [1, 2, 3, 59, 600].map(|length| (mode, length))) {
            let (tree, signal) = (tree(wavelet, 4, mode), test_signal(length));
            let rebuilt = tree.reconstruct(&tree.nodes(&signal).unwrap(), length).unwrap();
            assert_close(&rebuilt, &signal, 1e-7, wavelet);
            let parts = tree.parts(&signal).unwrap();
            let sum: Vec<f64> = (0..length).map(|i| parts.iter().map(|part| part[i]).sum()).collect();
            assert_close(&sum, &signal, 1e-7, wavelet);
        }
    }
}

#[test]
fn a_tone_lands_in_the_node_labelled_with_its_frequency() {
    for wavelet in FEJER_KOROVKIN {
        let tree = tree(wavelet, 3, "periodization");
        for node in 0..8 {
            let (low, high) = tree.band_hz(node, 1000.0);
            let step = std::f64::consts::PI * (low + high) / 1000.0;
            let energies = tree.energies(&(0..1024).map(|i| (step * f64::from(i)).sin()).collect::<Vec<_>>()).unwrap();
            assert!(energies.iter().all(|&energy| energy <= energies[node]), "{wavelet}, node {node}");
            assert_close(&[energies.iter().sum()], &[512.0], 1e-7, wavelet);
        }
    }
}

#[test]
fn bad_settings_name_the_choices() {
    let message = |wavelet, level| PacketTree::new(wavelet, level, Extension::Symmetric).unwrap_err().to_string();
    assert!(message("db39", 3).contains("db1 to db38"));
    assert_eq!(message("db3", 0), "`level` is 0, but must be from 1 to 12");
    assert!("zero".parse::<Extension>().unwrap_err().to_string().contains("periodization or symmetric"));
    assert!(tree("db3", 1, "symmetric").reconstruct(&[vec![1.0], vec![1.0]], 100).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_signal_survives_the_round_trip(
        signal in prop::collection::vec(-1.0..1.0, 1..1500),
        wavelet in prop::sample::select(vec!["haar", "db2", "db20", "coif3", "bior1.5"]),
        level in 1..=8_usize,
        mode in prop::sample::select(MODES.to_vec()),
    ) {
        let tree = tree(wavelet, level, mode);
        assert_close(&tree.reconstruct(&tree.nodes(&signal).unwrap(), signal.len()).unwrap(), &signal, 1e-12, wavelet);
    }
}
