//! A plain EMD, written for reading, that the vector kernel must agree with on every instruction set.

use std::process::Command;

use loadsift_signal::decompose::{Emd, Method, StopRule};

use crate::{assert_close, decompose, noise, noisy_tones, peak, sampled};

#[derive(Clone, Copy)]
struct Knot {
    at: f64,
    value: f64,
    is_maximum: bool,
}

fn extrema(x: &[f64]) -> Vec<Knot> {
    let mut found = Vec::new();
    let mut first = 0;
    for run in x.chunk_by(|a, b| a == b) {
        let (last, value) = (first + run.len() - 1, run[0]);
        if first > 0 && last + 1 < x.len() && (value > x[first - 1]) == (value > x[last + 1]) {
            let at = ((first + last) as f64 / 2.0).round_ties_even();
            found.push(Knot { at, value, is_maximum: value > x[first - 1] });
        }
        first = last + 1;
    }
    found
}

/// The knots mirrored past the `end` sample, given the extrema from that end inwards.
fn mirrored(end: f64, end_value: f64, inwards: &[Knot]) -> Vec<Knot> {
    let about = |axis: f64, knots: &[Knot], count| -> Vec<Knot> {
        knots.iter().take(count).map(|knot| Knot { at: 2.0 * axis - knot.at, ..*knot }).collect()
    };
    let (outer, inner) = (inwards[0], inwards[1]);
    if (end_value - inner.value) * (outer.value - inner.value) <= 0.0 {
        return [vec![Knot { at: end, value: end_value, ..inner }], about(end, inwards, 3)].concat();
    }
    let images = about(outer.at, &inwards[1..], 4);
    let reaches_end =
        |kind| images.iter().any(|knot| knot.is_maximum == kind && (knot.at - end) * (outer.at - end) <= 0.0);
    if reaches_end(true) && reaches_end(false) { images } else { about(end, inwards, 4) }
}

/// A not-a-knot spline (natural, with three knots) at samples 0 to `length`, through its slopes at the knots.
fn spline(knots: &[Knot], length: usize) -> Vec<f64> {
    let last = knots.len() - 1;
    let h: Vec<f64> = knots.windows(2).map(|pair| pair[1].at - pair[0].at).collect();
    let s: Vec<f64> = knots.windows(2).zip(&h).map(|(pair, h)| (pair[1].value - pair[0].value) / h).collect();
    let end_row = |outer: usize, inner: usize| {
        let span = h[outer] + h[inner];
        let right = ((h[outer] + 2.0 * span) * h[inner] * s[outer] + h[outer].powi(2) * s[inner]) / span;
        if last == 2 { [2.0, 1.0, 3.0 * s[outer]] } else { [h[inner], span, right] }
    };
    let ([first_diagonal, first_above, first_right], [last_diagonal, last_below, last_right]) =
        (end_row(0, 1), end_row(last - 1, last - 2));
    let mut rows = vec![[0.0, first_diagonal, first_above, first_right]];
    rows.extend(
        (1..last).map(|i| [h[i], 2.0 * (h[i - 1] + h[i]), h[i - 1], 3.0 * (h[i] * s[i - 1] + h[i - 1] * s[i])]),
    );
    rows.push([last_below, last_diagonal, 0.0, last_right]);
    for i in 1..=last {
        let factor = rows[i][0] / rows[i - 1][1];
        rows[i][1] -= factor * rows[i - 1][2];
        rows[i][3] -= factor * rows[i - 1][3];
    }
    let mut slopes = vec![0.0; last + 2];
    for i in (0..=last).rev() {
        slopes[i] = (rows[i][3] - rows[i][2] * slopes[i + 1]) / rows[i][1];
    }
    sampled(length, |t| {
        let i = knots.partition_point(|knot| knot.at <= t).min(last) - 1;
        let u = (t - knots[i].at) / h[i];
        let bend = (1.0 - u) * (slopes[i] - s[i]) - u * (slopes[i + 1] - s[i]);
        knots[i].value + h[i] * u * (s[i] + (1.0 - u) * bend)
    })
}

/// The mean of the envelopes and half the distance between them.
fn mean_and_amplitude(x: &[f64], extrema: &[Knot]) -> (Vec<f64>, Vec<f64>) {
    let backwards: Vec<Knot> = extrema.iter().rev().copied().collect();
    let last = x.len() - 1;
    let mut knots =
        [mirrored(0.0, x[0], extrema), extrema.to_vec(), mirrored(last as f64, x[last], &backwards)].concat();
    knots.sort_by(|a, b| a.at.total_cmp(&b.at));
    let (maxima, minima): (Vec<Knot>, Vec<Knot>) = knots.iter().partition(|knot| knot.is_maximum);
    let envelopes = spline(&maxima, x.len()).into_iter().zip(spline(&minima, x.len()));
    envelopes.map(|(upper, lower)| ((upper + lower) / 2.0, (upper - lower).abs() / 2.0)).unzip()
}

fn first_mode(signal: &[f64], rule: StopRule, sifts: usize) -> Option<Vec<f64>> {
    let energy = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
    let mut x = signal.to_vec();
    let mut counts = Vec::new();
    for _ in 0..sifts {
        let extrema = extrema(&x);
        if extrema.len() < 3 {
            return None;
        }
        counts.push((extrema.len(), x.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count()));
        let (mean, amplitude) = mean_and_amplitude(&x, &extrema);
        let sifted = x.iter().zip(&mean).map(|(x, mean)| x - mean).collect();
        let share_over =
            |limit| mean.iter().zip(&amplitude).filter(|&(m, a)| m.abs() / a > limit).count() as f64 / x.len() as f64;
        let is_settled = |latest: &[(usize, usize)]| latest.iter().all(|&c| c == latest[0] && c.0.abs_diff(c.1) <= 1);
        match rule {
            StopRule::Sd { threshold } if energy(&mean) < threshold * energy(&x) => return Some(sifted),
            StopRule::Rilling { threshold } if share_over(threshold) <= 0.05 && share_over(10.0 * threshold) == 0.0 => {
                break;
            }
            StopRule::SNumber { s_number }
                if counts.len() > s_number && is_settled(&counts[counts.len() - s_number..]) =>
            {
                break;
            }
            _ => x = sifted,
        }
    }
    Some(x)
}

fn check(signal: &[f64], stop: StopRule, sifts: usize, max_imfs: usize) {
    let parts = decompose(Method::Emd(Emd { max_imfs: Some(max_imfs), sifts: Some(sifts), stop }), signal);
    let mut residue = signal.to_vec();
    for (index, found) in parts.modes().enumerate() {
        let expected = first_mode(&residue, stop, sifts).expect("the naive EMD has this mode too");
        assert_close(found, &expected, 1e-9 * peak(signal), (stop, signal.len(), index));
        residue.iter_mut().zip(found).for_each(|(residue, mode)| *residue -= mode);
    }
    let is_spent = residue.iter().all(|sample| (sample - residue[0]).abs() <= 1e-13 * peak(signal));
    assert!(parts.modes().len() == max_imfs || is_spent || first_mode(&residue, stop, sifts).is_none());
}

#[test]
fn kernel_agrees_at_every_short_length() {
    for length in 1..400 {
        check(&noise(length, length as u64), StopRule::Fixed, 10, 20);
    }
}

#[test]
fn kernel_agrees_on_long_signals() {
    check(&noise(20_000, 1), StopRule::Fixed, 10, 11);
    check(&sampled(20_000, |t| (1e-6 * t * t).sin() + (0.002 * t).cos()), StopRule::Fixed, 10, 3);
    // Every sample is an extremum.
    let zigzag: Vec<f64> =
        noise(4096, 2).iter().zip([1.0, -1.0].repeat(2048)).map(|(x, sign)| sign * x.abs()).collect();
    check(&zigzag, StopRule::Fixed, 10, 3);
}

#[test]
fn kernel_agrees_on_flat_runs() {
    for seed in 0..600 {
        let hold = [1, 2, 3, 7, 64, 150][seed % 6];
        let levels = noise(4 + seed / 6, seed as u64);
        let held: Vec<f64> = levels.iter().flat_map(|level| vec![(2.0 * level).round(); hold]).collect();
        // One sift, since rounding decides which ties last into a second.
        check(&held[seed % 4..], StopRule::Fixed, 1, 1);
    }
}

#[test]
fn kernel_agrees_under_every_stop_rule() {
    for rule in ["sd", "s-number", "rilling"] {
        for seed in 0..12 {
            for cap in [3, 200] {
                check(&noisy_tones(150 + 37 * seed, seed as u64), rule.parse().unwrap(), cap, 4);
            }
        }
    }
}

/// The instruction set is chosen once in a process, so each gets a process of its own.
#[test]
fn narrower_instruction_sets_agree_too() {
    let narrower: &[&str] = if cfg!(target_arch = "x86_64") { &["avx2", "sse4.2", "baseline"] } else { &["baseline"] };
    for name in narrower {
        let mut tests = Command::new(std::env::current_exe().unwrap());
        let output = tests.args(["naive::kernel", "oracles::"]).env("LOADSIFT_SIMD", name).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && report.contains("flat_runs ... ok"), "{name}: {report}");
    }
}
