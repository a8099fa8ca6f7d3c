//! Confidence, intervals and unfamiliar windows.

use crate::clips::dataset_of;
use loadsift::runtime::doubt::Edge;
use loadsift::{Model, Recipe};

use crate::clips::Labels;
use crate::machines::{RATE, dataset, efficiencies, fit, hum, recipe, three_loads, train};

fn share_unfamiliar(model: &Model, signal: &[f64]) -> f64 {
    let windows = model.predict_samples(&[signal], RATE).unwrap().windows;
    windows.iter().filter(|window| window.verdict.unfamiliar).count() as f64 / windows.len() as f64
}

#[test]
fn broken_signals_are_unfamiliar_even_to_a_recipe_that_cannot_see_amplitude() {
    let source = recipe("256", "ridge").source.replace("bands = 16", "bands = 16, relative = true");
    let model = fit(&three_loads([2560; 12]), &loadsift::Recipe::parse(&source, "test").unwrap()).model;
    let ordinary = hum(120.0, 25_600, 99);
    let changed = |change: fn(f64) -> f64| ordinary.iter().copied().map(change).collect::<Vec<_>>();
    assert!(share_unfamiliar(&model, &ordinary) <= 0.05);
    for broken in [
        changed(|x| 10.0 * x),
        changed(|x| 0.1 * x),
        changed(|_| 0.0),
        changed(|_| 2.5),
        changed(|x| x + 9.0),
        hum(400.0, 25_600, 99),
    ] {
        assert!(share_unfamiliar(&model, &broken) >= 0.95, "{:?}", &broken[..3]);
    }
}

#[test]
fn intervals_hold_nine_in_ten_new_recordings() {
    let (signals, numbers) = efficiencies(0..150);
    let model = fit(&dataset(signals, Labels::numbers(numbers), None), &recipe("256", "ridge")).model;
    let (signals, numbers) = efficiencies(1000..1400);
    let holds = |(signal, truth): &(&Vec<f64>, &f64)| {
        let [low, high] = model.predict_samples(&[signal], RATE).unwrap().verdict.interval.unwrap();
        (low..=high).contains(*truth)
    };
    let held = signals.iter().zip(&numbers).filter(holds).count();
    assert!((340..=380).contains(&held), "{held} of 400");
}

#[test]
fn confidence_matches_the_share_of_right_answers() {
    // One label in four is wrong, so no answer deserves much more than 75%.
    let labels: Vec<_> = (0..80).map(|run| ["a", "b"][(run % 2) ^ usize::from(run % 8 < 2)]).collect();
    let signals = (0..80).map(|run| hum(50.0 + 100.0 * (run % 2) as f64, 512, run)).collect();
    let model = fit(&dataset(signals, Labels::classes(&labels), None), &recipe("256", "ridge")).model;
    let confidence = |run| model.predict_samples(&[&hum(50.0, 512, run)], RATE).unwrap().verdict.confidence.unwrap();
    let mean = (100..150).map(confidence).sum::<f64>() / 50.0;
    assert!((0.65..0.82).contains(&mean), "{mean}");
}

#[test]
fn a_wide_search_of_noise_is_not_confident() {
    let auto = Recipe::find("auto").unwrap();
    for (make, most) in [(train as fn(&_, &_) -> _, 0.6), (fit, 0.56)] {
        let confidence = |seed: usize| {
            let signals = (0..24).map(|run| hum(50.0, 64, 100 * seed + run)).collect();
            let model = make(&dataset(signals, Labels::classes(&["a", "b"].repeat(12)), None), &auto).model;
            let of = |run| model.predict_samples(&[&hum(50.0, 64, run)], RATE).unwrap().verdict.confidence.unwrap();
            (5000..5020).map(of).sum::<f64>() / 20.0
        };
        let mean = (0..8).map(confidence).sum::<f64>() / 8.0;
        assert!(mean < most, "{mean}");
    }
    let skilled = fit(&three_loads([256; 24]), &auto).model;
    assert!(skilled.predict_samples(&[&hum(50.0, 256, 99)], RATE).unwrap().verdict.confidence > Some(0.85));
}

#[test]
fn a_shift_of_level_is_unfamiliar() {
    // The torque's levels span 0, so its size alone tells little. The temperature hardly moves.
    let run = |torque: f64, temperature: f64, seed| {
        let level = |mean: f64, size: f64, seed| hum(120.0, 1024, seed).iter().map(|x| mean + size * x).collect();
        vec![level(torque, 30.0, seed), level(temperature, 0.1, 500 + seed)]
    };
    let recordings = (0..18).map(|at| run([-20.0, 60.0, 140.0][at % 3], 70.0 + 0.02 * at as f64, at)).collect();
    let labels = Labels::classes(&["a", "b", "c"].repeat(6));
    let model = fit(&dataset_of(recordings, &["torque", "temperature"], labels, None), &recipe("256", "ridge")).model;
    let is_unfamiliar = |torque, temperature| {
        let channels: Vec<Vec<f64>> = run(torque, temperature, 99);
        model.predict_samples(&[&channels[0], &channels[1]], RATE).unwrap().verdict.unfamiliar
    };
    assert!(!is_unfamiliar(60.0, 70.2) && !is_unfamiliar(140.0, 70.1));
    assert!(is_unfamiliar(-235.0, 70.2) && is_unfamiliar(365.0, 70.2) && is_unfamiliar(60.0, 75.0));
}

#[test]
fn an_overload_never_reads_as_a_plain_moderate_load() {
    let (signals, numbers) = efficiencies(0..60);
    let runs = dataset(signals, Labels::numbers(numbers), None);
    for learner in ["ridge", "kernel-ridge", "extra-trees"] {
        let model = fit(&runs, &recipe("256", learner)).model;
        let verdict = |size: f64| {
            let signal: Vec<f64> = hum(80.0, 1024, 999).iter().map(|sample| size * sample).collect();
            model.predict_samples(&[&signal], RATE).unwrap().verdict
        };
        assert!(verdict(1.5).remarks().is_empty(), "{learner}: {:?}", verdict(1.5));
        for (size, edge) in
            [(2.3, Edge::Upper), (2.7, Edge::Upper), (4.0, Edge::Upper), (20.0, Edge::Upper), (0.7, Edge::Lower)]
        {
            let verdict = verdict(size);
            assert!(verdict.unfamiliar || verdict.edge == Some(edge), "{learner} at {size}: {verdict:?}");
        }
    }
}

#[test]
fn intervals_widen_where_errors_do() {
    // The load is measured to within 10% of itself.
    let run = |run: usize| {
        let [size, error] = [0.618_034, 0.414_214].map(|step: f64| (run as f64 * step).fract());
        let size = 1.0 + 9.0 * size;
        (hum(80.0, 256, run).iter().map(|sample| sample + size).collect::<Vec<_>>(), size * (0.9 + 0.2 * error))
    };
    let (signals, numbers) = (0..800).map(run).unzip();
    let linear =
        Recipe::parse("window.length = 256\nfeatures = [{ family = 'levels' }]\nmodel.method = 'ridge'", "test");
    let model = fit(&dataset(signals, Labels::numbers(numbers), None), &linear.unwrap()).model;
    for loads in [1.0..4.0, 4.0..7.0, 7.0..10.0] {
        let cases = (1000..1900).map(run).filter(|(signal, _)| loads.contains(&(signal.iter().sum::<f64>() / 256.0)));
        let holds = |(signal, truth): (Vec<f64>, f64)| {
            let [low, high] = model.predict_samples(&[&signal], RATE).unwrap().verdict.interval.unwrap();
            f64::from((low..=high).contains(&truth))
        };
        let held: Vec<f64> = cases.map(holds).collect();
        let coverage = held.iter().sum::<f64>() / held.len() as f64;
        assert!((0.84..0.96).contains(&coverage), "{coverage} at {loads:?}");
    }
}
