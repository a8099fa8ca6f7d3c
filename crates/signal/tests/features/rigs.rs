use std::collections::HashSet;

use loadsift_signal::rigs::{Drum, Rig, Rotor, Run, Screen, Target, drum, rotor, screen};
use loadsift_signal::spectrum;

use crate::oracle::{assert_close, mean, rms_difference};

fn rigs(seed: u64) -> [Rig; 3] {
    [drum(&Drum::default(), seed), rotor(&Rotor::default(), seed), screen(&Screen::default(), seed)].map(Result::unwrap)
}

fn strongest_line(run: &Run, sample_rate: f64) -> (f64, f64) {
    let amplitudes = spectrum::amplitude(&run.samples).unwrap();
    let (bin, amplitude) = amplitudes.into_iter().enumerate().skip(1).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    (bin as f64 * sample_rate / run.samples.len() as f64, amplitude)
}

#[test]
fn a_seed_gives_the_same_runs_and_every_run_differs() {
    assert!(rigs(1) == rigs(1));
    for ((rig, other), counts) in rigs(1).iter().zip(rigs(2)).zip([(40, 40), (120, 40), (30, 30)]) {
        let distinct = |key: fn(&Run) -> String| rig.runs.iter().map(key).collect::<HashSet<_>>().len();
        assert_eq!((distinct(|run| run.name.clone()), distinct(|run| run.group.clone())), counts);
        assert_eq!(distinct(|run| run.samples[0].to_string()), rig.runs.len());
        assert_ne!(rig.runs[0].samples, other.runs[0].samples);
    }
}

#[test]
fn the_drums_classes_lie_near_the_papers_levels_and_touch() {
    let rig = drum(&Drum { runs: 30, seconds: 3.0 }, 0).unwrap();
    let means: Vec<f64> = rig.runs.iter().map(|run| mean(&run.samples)).collect();
    let classes: Vec<&[f64]> = means.chunks(30).collect();
    for (class, level) in classes.iter().zip([0.27, 41.3, 73.2, 96.2]) {
        assert!((mean(class) - level).abs() < 3.0, "{} N·m, not {level}", mean(class));
    }
    assert!(classes[2].iter().any(|normal| classes[3].iter().any(|high| normal > high)));
    assert_close(&[rms_difference(&rig.runs[0].samples, rig.runs[0].clean.as_ref().unwrap())], &[2.0], 0.05, "noise");
    assert_close(&[strongest_line(&rig.runs[0], rig.sample_rate).0], &[160.0 / 60.0], 0.05, "speed");
}

#[test]
fn the_rotor_turns_at_its_speed_and_leans_while_it_is_braked() {
    let rig = rotor(&Rotor { runs: 1, seconds: 10.0 }, 0).unwrap();
    let run = |group: &str| rig.runs.iter().find(|run| run.group == group).unwrap();
    assert_close(&[strongest_line(run("steady-1"), rig.sample_rate).0], &[1480.0 / 60.0], 0.01, "speed");
    for (group, seconds) in [("impact-8", 0.5), ("transient-8", 3.0), ("steady-8", 10.0)] {
        let leaning = run(group).samples.chunks(20).filter(|turn| mean(turn) > 10.0).count();
        assert_close(&[leaning as f64 * 20.0 / rig.sample_rate], &[seconds], 0.1, group);
    }
}

#[test]
fn the_screens_efficiency_peaks_inside_the_range() {
    let rig = screen(&Screen { runs: 20, seconds: 0.1 }, 0).unwrap();
    let efficiency = |run: &Run| if let Target::Number(number) = run.target { number } else { f64::NAN };
    let of_state = |runs: &[Run]| mean(&runs.iter().map(efficiency).collect::<Vec<_>>());
    let best = rig.runs.chunks(20).max_by(|a, b| of_state(a).total_cmp(&of_state(b))).unwrap();
    let [(_, amplitude), (_, frequency)] = best[0].conditions[..] else { panic!("a state has two conditions") };
    assert!(3.0 < amplitude && amplitude < 7.0 && 15.0 < frequency && frequency < 40.0);

    let first = &screen(&Screen { runs: 1, seconds: 0.2 }, 0).unwrap().runs[0];
    let (hz, amplitude) = strongest_line(first, rig.sample_rate);
    assert_close(&[hz, amplitude], &[15.0, 0.003 * (std::f64::consts::TAU * 15.0).powi(2)], 0.08, "3 mm at 15 Hz");
}

#[test]
fn impossible_sizes_are_refused() {
    assert!(drum(&Drum { runs: 0, seconds: 3.0 }, 0).is_err());
    assert!(drum(&Drum { runs: usize::MAX, seconds: 3.0 }, 0).is_err());
    assert!(screen(&Screen { runs: 1, seconds: f64::NAN }, 0).is_err());
    assert!(rotor(&Rotor { runs: 1, seconds: 2.0 }, 0).unwrap_err().to_string().contains("transient"));
}
