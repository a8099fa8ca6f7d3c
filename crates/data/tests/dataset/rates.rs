//! Channels at several rates, files on one clock, and loggers that are timed by software.

use crate::*;

fn ramp(from: f64, rate: f64, length: usize) -> Vec<f64> {
    times(rate, length).iter().map(|time| from + time).collect()
}

#[test]
fn a_slow_channel_holds_its_values_however_it_was_saved() {
    let (folder, fast, slow) = (Folder::new(), noise(0, 2000), noise(1, 20));
    let row = |(at, x): (usize, &f64)| {
        format!("{},{x}\n", if at % 100 == 0 { slow[at / 100].to_string() } else { String::new() })
    };
    let sparse =
        folder.write("sparse.csv", "heat,x\n".to_owned() + &fast.iter().enumerate().map(row).collect::<String>());
    let heat = folder.write("heat.csv", csv("time,heat", &[&ramp(50.0, 10.0, 20), &slow]));
    let x = folder.write("x.csv", csv("time,x", &[&ramp(50.0, 1000.0, 2000), &fast]));
    let manifest = folder.write("list.csv", "file,group\nheat.csv; x.csv,1\n");

    let held: Vec<f64> = (0..2000).map(|at| slow[at / 100]).collect();
    for (path, options) in [
        (sparse, at_1_khz()),
        (heat, Options { companions: vec![x], ..Options::default() }),
        (manifest, Options::default()),
    ] {
        let dataset = Dataset::unlabelled(&[path], &options).unwrap();
        assert_eq!(samples(&dataset), [[held.clone(), fast.clone()]]);
        assert!((dataset.slower_rates[0].unwrap() - 10.0).abs() < 1e-6 && dataset.slower_rates[1].is_none());
        // A worker reads the files again.
        let sent: Dataset = serde_json::from_str(&serde_json::to_string(&dataset).unwrap()).unwrap();
        assert_eq!(samples(&sent), samples(&dataset));
    }
}

#[test]
fn files_on_one_clock_give_the_time_that_they_share() {
    let folder = Folder::new();
    let x = folder.write("x.csv", csv("time,x", &[&ramp(0.0, 1000.0, 5000), &noise(0, 5000)]));
    let beside = |from: f64, options: Options| {
        let heat = folder.write("heat.csv", csv("time,heat", &[&ramp(from, 10.0, 100), &noise(1, 100)]));
        Dataset::unlabelled(std::slice::from_ref(&x), &Options { companions: vec![heat], ..options })
    };
    let dataset = beside(2.0, Options::default()).unwrap();
    assert_eq!(spans(&dataset), [(1900, 3100)]);
    assert_says(dataset.notices, &["only from 1.900 to 5.000 s"]);
    assert_says(
        beside(60.0, Options::default()).unwrap_err(),
        &["`x` runs from 0.000 to 5.000 s", "`heat` runs from 60.000"],
    );
    let at_one_rate = Options { sample_rate: None, ..for_model(&["x", "heat"]) };
    assert_says(beside(0.0, at_one_rate).unwrap_err(), &["`heat` is sampled at 10 Hz, but the model has it as fast"]);
}

#[test]
fn rates_from_timestamps_are_brought_to_one_and_keep_their_tones() {
    let (folder, tone) = (Folder::new(), |time: &f64| (std::f64::consts::TAU * 83.0 * time).sin());
    for (name, rate) in [("a/1.csv", 192.0), ("a/2.csv", 200.2), ("b/3.csv", 201.0)] {
        let stamps = times(rate, 2000);
        folder.write(name, csv("time,x", &[&stamps, &stamps.iter().map(tone).collect::<Vec<_>>()]));
    }
    let dataset = folder.open(&Options::default()).unwrap();
    assert_eq!(dataset.sample_rate, 200.0);
    assert_says(&dataset.notices, &["resampled to 200 Hz, from the 192.0 to 201.0 Hz that their timestamps give"]);
    let converted = &samples(&dataset)[0][0];
    assert!(
        times(200.0, 1900).iter().zip(converted).skip(100).all(|(time, sample)| (tone(time) - sample).abs() < 0.01)
    );

    folder.write("b/4.csv", csv("time,x", &[&times(230.0, 2000), &noise(0, 2000)]));
    assert_says(folder.open(&Options::default()).unwrap_err(), &["--resample"]);
}
