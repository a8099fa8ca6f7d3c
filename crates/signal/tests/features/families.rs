//! The values of each family, against an oracle or on signals whose answer is known.

use std::collections::HashMap;
use std::f64::consts::TAU;

use loadsift_signal::features::{Column, Extractor, Layout};
use serde_json::{Value, json};

use crate::contract::{family, layout};
use crate::oracle::{assert_close, mean, mixed, scaled, stored, test_signal, tone};

fn row(settings: Value, window: &[&[f64]]) -> Vec<f64> {
    let extractor = Extractor::new(&layout(window.len(), window[0].len()), None, &[family(settings)], 0, &[]);
    extractor.unwrap().extract(window).unwrap()
}

/// At 1 kHz.
fn columns(settings: Value, window: &[&[f64]]) -> Vec<(Column, f64)> {
    let layout = Layout { sample_rate: 1000.0, ..layout(window.len(), window[0].len()) };
    let extractor = Extractor::new(&layout, None, &[family(settings)], 0, &[]).unwrap();
    extractor.columns().into_iter().zip(extractor.extract(window).unwrap()).collect()
}

#[track_caller]
fn assert_named(settings: Value, window: &[&[f64]], expected: &[(&str, f64)], tolerance: f64) {
    let found: HashMap<_, _> = columns(settings, window).into_iter().map(|(c, value)| (c.name, value)).collect();
    for (name, value) in expected {
        assert_close(&[found[*name]], &[*value], tolerance, name);
    }
}

fn strongest(settings: Value, signal: &[f64]) -> (Column, f64) {
    columns(settings, &[signal]).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

#[test]
fn the_drum_papers_29_features_match_scipy_and_pywavelets() {
    for length in [59, 600] {
        let of = |name| row(json!({"family": name}), &[&test_signal(length)]);
        let expected: Vec<f64> = stored(&format!("/drum/{length}"));
        let found = ["time", "frequency", "packet-energies"].map(of).concat();
        let ratios: Vec<f64> = found.iter().zip(expected).map(|(found, expected)| found / expected).collect();
        assert_close(&ratios, &[1.0; 29], 1e-10, "drum features");
    }
}

#[test]
fn packet_entropy_matches_pywavelets_and_defaults_to_the_papers_156() {
    let signal = test_signal(1024);
    let found = row(json!({"family": "packet-entropy", "wavelets": ["db3", "rbio1.5", "dmey"]}), &[&signal]);
    assert_close(&found, &stored::<Vec<f64>>("/packet_entropy"), 1e-11, "entropy");
    assert_eq!(row(json!({"family": "packet-entropy"}), &[&signal]).len(), 156);
}

#[test]
fn the_log_spectrum_and_the_coherence_match_scipy() {
    for length in [40, 41] {
        let expected: Vec<f64> = stored(&format!("/transforms/{length}/log_spectrum"));
        assert_close(&row(json!({"family": "log-spectrum"}), &[&test_signal(length)]), &expected, 1e-9, "spectrum");
    }
    let signal = test_signal(1024);
    let cubed: Vec<f64> = signal.iter().map(|sample| sample.powi(3)).collect();
    let found = row(json!({"family": "channel-relations"}), &[&signal, &cubed]);
    assert_close(&found[5..], &stored::<Vec<f64>>("/coherence"), 1e-11, "coherence");
    assert!(row(json!({"family": "channel-relations"}), &[&signal]).is_empty());
}

#[test]
fn a_tone_shows_in_the_column_named_for_it() {
    let signal = mixed(&tone(2000, 0.1205, 0.0), &test_signal(2000), 1e-3);
    assert_eq!(strongest(json!({"family": "log-spectrum"}), &signal).0.name, "ch1: spectrum 120.5 Hz");
    assert_eq!(strongest(json!({"family": "spectral-peaks"}), &signal).0.name, "ch1: peak 120.5 Hz");
    let (low, high) =
        strongest(json!({"family": "log-spectrum", "segment": 300, "bins": 20}), &signal).0.band_hz.unwrap();
    assert!(low < 120.5 && 120.5 < high && high - low < 30.0);
    for (spacing, relative, power) in [("linear", false, 0.5f64), ("log", false, 0.5), ("log", true, 1.0)] {
        let settings = json!({"family": "band-energies", "bands": 10, "spacing": spacing, "relative": relative});
        let (column, value) = strongest(settings, &signal);
        assert!(column.band_hz.is_some_and(|(low, high)| low < 120.5 && 120.5 < high));
        assert_close(&[value], &[power.ln()], 1e-3, spacing);
    }
}

#[test]
fn the_envelope_spectrum_finds_the_rate_that_modulates_its_carrier() {
    let modulated = |carrier, rate| -> Vec<f64> {
        tone(2000, carrier, 0.0).iter().zip(tone(2000, rate, 0.0)).map(|(c, m)| c * (1.0 + 0.5 * m)).collect()
    };
    let signal = mixed(&modulated(0.4, 0.037), &modulated(0.1, 0.011), 5.0);
    assert_eq!(strongest(json!({"family": "envelope-spectrum"}), &signal).0.name, "ch1: envelope spectrum 11 Hz");
    let above = json!({"family": "envelope-spectrum", "carrier_from": 0.5});
    assert_eq!(strongest(above, &signal).0.name, "ch1: envelope spectrum 37 Hz");
}

#[test]
fn the_statistics_of_a_sine_are_those_of_theory() {
    let signal: Vec<f64> = tone(20_000, 0.0123, 0.0).iter().map(|sample| 1.0 + 2.0 * sample).collect();
    let expected = [
        ("ch1: offset", 1.0),
        ("ch1: log rms", 3f64.sqrt().ln()),
        ("ch1: log interquartile range", 8f64.sqrt().ln()),
        ("ch1: standard score of percentile 25", -1.0),
        ("ch1: log range", 4f64.ln()),
        ("ch1: log kurtosis", 1.5f64.ln()),
        ("ch1: log crest of second differences", 2f64.sqrt().ln()),
        ("ch1: crossing rate", 0.0246),
        ("ch1: log spread of differences", (2f64.sqrt() * TAU * 0.0123).ln()),
    ];
    assert_named(json!({"family": "statistics"}), &[&signal], &expected, 2e-3);
}

#[test]
fn three_phases_give_their_gains_angles_and_sequences() {
    let phase = |k: f64| mixed(&tone(1000, 0.0603, -k * TAU / 3.0), &tone(1000, 0.0603, k * TAU / 3.0 + 1.0), 0.1);
    let [a, b, c] = [0.0, 1.0, 2.0].map(phase);
    let expected = [
        ("ch1 & ch2 & ch3: log negative sequence ratio", 0.1f64.ln()),
        ("ch1 & ch2 & ch3: negative sequence in phase", 0.1 * 1f64.cos() / 1.01),
        ("ch1 & ch2 & ch3: negative sequence in quadrature", 0.1 * 1f64.sin() / 1.01),
        ("ch1 & ch2 & ch3: zero sequence in phase", 0.0),
    ];
    assert_named(json!({"family": "channel-relations"}), &[&a, &b, &c], &expected, 1e-4);
    assert_named(json!({"family": "channel-relations"}), &[&a, &c, &b], &expected, 1e-4);
    let expected = [
        ("ch1 & ch2: correlation", 0.5f64.cos()),
        ("ch1 & ch2: log spread ratio", 3f64.ln()),
        ("ch1 & ch2: log gain", 3f64.ln()),
        ("ch1 & ch2: phase sine", 0.5f64.sin()),
    ];
    let window: [&[f64]; 2] = [&tone(1000, 0.06, 0.0), &scaled(&tone(1000, 0.06, 0.5), 3.0)];
    assert_named(json!({"family": "channel-relations"}), &window, &expected, 1e-9);
}

#[test]
fn the_shape_of_a_ramp_is_read_in_seconds() {
    let ramp: Vec<f64> = (0..1000).map(f64::from).collect();
    let expected = [
        ("ch1: curve at 12.5%", 124.5),
        ("ch1: curve 0.0625 s before the end", 937.0),
        ("ch1: slope in eighth 3", 1000.0),
        ("ch1: roughness in eighth 3", 0.0),
        ("ch1: percentile 10", 100.0),
        ("ch1: area", 499.5),
        ("ch1: place of the peak", 0.999),
    ];
    assert_named(json!({"family": "shape", "points": 4}), &[&ramp], &expected, 1e-12);

    let extractor = Extractor::new(&layout(1, 8), None, &[family(json!({"family": "shape", "points": 2}))], 0, &[]);
    assert_eq!(extractor.unwrap().extract(&[&[2.0, 4.0, 8.0]]).unwrap()[..4], [4.0 / 1.5, 10.0 / 1.5, 2.0, 6.0]);
}

#[test]
fn the_box_dimension_runs_from_a_line_to_a_filled_square() {
    let dimension = |signal: &[f64]| row(json!({"family": "box-dimension"}), &[signal])[0];
    let (ramp, zigzag): (Vec<f64>, _) = ((0..1000).map(|i| 0.1 * f64::from(i)).collect(), tone(1025, 0.5, 0.0));
    assert_close(&[dimension(&ramp), dimension(&[5.0; 9]), dimension(&zigzag)], &[1.0, 1.0, 2.0], 1e-12, "dimension");
    // This curve meets 4 + 3 + 3 + 4 boxes of side 1, and 2 + 2 of side 2.
    assert_close(&[dimension(&[0.0, 4.0, 1.6, 4.0, 0.0])], &[3.5f64.log2()], 1e-12, "five points");

    // The fast tone is all in the high node, where it is a constant; the low node holds the weak zigzag.
    let signal = mixed(&tone(2050, 0.5, 0.0), &tone(2050, 0.25, -TAU / 8.0), 0.25);
    let settings = json!({"family": "packet-box-dimension", "wavelets": ["haar"], "levels": [1]});
    let rounded: Vec<f64> = scaled(&signal, 1024.0).iter().map(|sample| sample.round()).collect();
    assert_close(&row(settings, &[&rounded]), &[1.0], 1e-12, "the strongest node");
}

#[test]
fn two_tones_share_the_energy_of_their_modes() {
    let signal = mixed(&tone(2000, 0.2, 0.0), &tone(2000, 0.02, 0.0), 2.0);
    let shares = row(json!({"family": "mode-energies", "method": "emd"}), &[&signal]);
    assert_close(&shares, &[0.2, 0.8, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], 0.01, "shares");
    assert_close(&[row(json!({"family": "mode-energies"}), &[&signal]).iter().sum()], &[1.0], 1e-12, "sum");
    let entropy = -(0.2 * 0.2f64.log10() + 0.8 * 0.8f64.log10());
    assert_close(&row(json!({"family": "emd-entropy"}), &[&signal]), &[entropy], 0.01, "emd");
    let settings = json!({"family": "vmd-entropy", "mode_counts": [1, 2], "alphas": [2000]});
    assert_close(&row(settings, &[&signal]), &[0.0, entropy], 0.01, "vmd");
}

#[test]
fn minirocket_biases_are_quantiles_of_the_examples_in_any_units() {
    let channels = [test_signal(250), mixed(&tone(250, 0.0317, 0.0), &test_signal(500)[250..], 1.0)];
    let transform = |gains: [f64; 2], seed| {
        let window = [0, 1].map(|channel| scaled(&channels[channel], gains[channel]));
        let window = vec![window[0].as_slice(), &window[1]];
        let families = [family(json!({"family": "minirocket"}))];
        let extractor = Extractor::new(&layout(2, 250), None, &families, seed, std::slice::from_ref(&window));
        extractor.unwrap().extract(&window).unwrap()
    };
    let row = transform([1.0, 1.0], 0);
    assert_eq!(row.len(), 9996);
    // The first kernel is padded, so its own example exceeds a bias at the q-quantile in 1 − q of the positions.
    assert_close(&row[..4], &[0.382, 0.764, 0.146, 0.528], 0.005, "shares");
    assert_close(&[mean(&row)], &[0.5], 0.01, "mean share");
    assert_close(&transform([1e-9, 1e9], 0), &row, 0.02, "other units");
    assert_ne!(transform([1.0, 1.0], 1), row);
}

#[test]
fn levels_keep_their_units() {
    assert_eq!(row(json!({"family": "levels"}), &[&[1.0, 5.0, 5.0, 1.0]]), [3.0, 2.0, 4.0]);
    assert_eq!(
        row(json!({"family": "levels", "course": true}), &[&[1.0, 5.0, 7.0, 3.0, 7.0]])[3..],
        [1.0, 7.0, 3.5, 2.0]
    );
}

#[test]
fn the_root_spectrum_holds_the_fourth_root_of_each_share() {
    let signal = mixed(&tone(1024, 64.0 / 1024.0, 0.0), &tone(1024, 300.0 / 1024.0, 0.0), 0.5);
    let mut roots = row(json!({"family": "root-spectrum", "bands": 8}), &[&scaled(&signal, 1e6)]);
    roots.sort_by(|a, b| b.total_cmp(a));
    assert_close(&roots[..3], &[0.8_f64.powf(0.25), 0.2_f64.powf(0.25), 0.0], 1e-3, "roots");
}

/// Even noise, from a linear congruential generator.
fn hiss(length: usize, mut state: u64) -> Vec<f64> {
    let next = |_| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64 - 0.5
    };
    (0..length).map(next).collect()
}

#[test]
fn tonality_finds_a_line_and_the_rate_of_bursts() {
    let noise = hiss(4096, 1);
    let bursts: Vec<f64> = noise.iter().enumerate().map(|(at, x)| if at % 25 < 5 { 4.0 * x } else { *x }).collect();
    for (envelope, signal, hz) in [(false, mixed(&noise, &tone(4096, 0.31, 0.0), 0.2), 310.0), (true, bursts, 40.0)] {
        let found = columns(json!({"family": "tonality", "bands": 64, "envelope": envelope}), &[&signal]);
        let (strongest, _) = found.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        let edges = strongest.name.trim_end_matches(" Hz").rsplit(' ').next().unwrap().split('-');
        let edges: Vec<f64> = edges.map(|edge| edge.parse().unwrap()).collect();
        assert!(edges[0] < hz && hz < edges[1], "{strongest:?}");
    }
}

#[test]
fn scattering_agrees_with_its_definition() {
    // The sizes of the differences between neighbouring means of `scale` values, at steps of half that.
    let changes = |values: &[f64], scale: usize| -> Vec<f64> {
        let pairs = values.windows(2 * scale).step_by((scale / 2).max(1));
        pairs.map(|pair| (mean(&pair[scale..]) - mean(&pair[..scale])).abs()).collect()
    };
    let signal = test_signal(1024);
    let (fine, coarse) = (changes(&signal, 1), changes(&signal, 16));
    let expected = [
        ("ch1: log change over 1 samples", mean(&fine).ln()),
        ("ch1: log change over 16 samples", mean(&coarse).ln()),
        ("ch1: log modulation over 2 of change over 1", (mean(&changes(&fine, 2)) / mean(&fine)).ln()),
        ("ch1: log modulation over 64 of change over 16", (mean(&changes(&coarse, 8)) / mean(&coarse)).ln()),
    ];
    assert_named(json!({"family": "scattering"}), &[&signal], &expected, 1e-9);
}

#[test]
fn random_mixes_see_what_neither_channel_shows_alone() {
    // Each channel takes the same values in both windows, but only in the first do they rise together.
    let (wave, opposite) = (tone(500, 0.05, 0.3), scaled(&tone(500, 0.05, 0.3), -1.0));
    let windows = [vec![&wave[..], &wave], vec![&wave[..], &opposite]];
    let mixes = [family(json!({"family": "random-mixes"}))];
    let extractor = Extractor::new(&layout(2, 16), None, &mixes, 0, &windows).unwrap();
    let [together, against] = windows.map(|window| extractor.extract(&window).unwrap());
    let moved = |channel: Option<usize>| {
        let changes = extractor.columns().into_iter().zip(mixed(&together, &against, -1.0));
        mean(&changes.filter(|(column, _)| column.channel == channel).map(|(_, d)| d.abs()).collect::<Vec<_>>())
    };
    assert!(moved(Some(0)) == 0.0 && moved(None) > 10.0 * moved(Some(1)), "{:?}", [None, Some(1)].map(moved));
    // The padding of the last vector is not counted.
    assert!(together.iter().skip(1).step_by(2).all(|share| (0.0..=1.0).contains(share)));
}
