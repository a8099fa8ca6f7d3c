//! An alarm, from training to the monitor.

use std::fmt::Write;

use crate::sandbox::{Sandbox, signal_csv, tone};

/// A log of 40 windows of 128 samples, with a second tone from window `fault` on.
fn log(run: usize, fault: usize) -> String {
    let mut text = "time (s),torque,state\n".to_owned();
    for (at, (hum, whine)) in tone(40.0, 5120, run).iter().zip(tone(300.0, 5120, run)).enumerate() {
        let (sample, state) = if at < 128 * fault { (*hum, "fine") } else { (hum + whine, "worn") };
        writeln!(text, "{},{sample},{state}", at as f64 / 1000.0).unwrap();
    }
    text
}

#[test]
fn a_folder_of_healthy_recordings_gives_an_alarm_that_predicts_and_monitors() {
    let sandbox = Sandbox::new();
    (0..8).for_each(|run| sandbox.write(&format!("healthy/{run}.csv"), signal_csv(&tone(40.0, 5120, run))));
    let trained =
        sandbox.run("train healthy --task anomaly --false-alarms 1/day --window 128 -o m.loadsift --report r.html");
    let said = trained.succeeds().stdout;
    assert!(said.contains("of 320 healthy windows") && said.contains("(1 day)"), "{said}");
    assert!(sandbox.read("r.html").contains("The score through time"));
    sandbox.run("inspect m.loadsift").succeeds();

    sandbox.write("today.csv", signal_csv(&[tone(40.0, 1280, 20), tone(300.0, 1280, 21)].concat()));
    let table = sandbox.run("predict m.loadsift today.csv --plot p.svg").succeeds().stdout;
    assert!(["score", "anomaly", "torque: ", " dB"].iter().all(|word| table.contains(word)), "{table}");
    let timeline = sandbox.run("predict m.loadsift today.csv --timeline --json").json();
    assert!(
        timeline[1]["from"] == 1.28 && timeline[1]["state"] == "anomaly" && timeline[1]["score"].as_f64() > Some(1.0)
    );
    let changes = sandbox.run("monitor m.loadsift --replay today.csv --speed 1000 --changes").json();
    assert!(changes.len() == 2 && changes[0]["state"] == "normal" && changes[1]["state"] == "anomaly", "{changes:?}");
    assert!(changes[1]["score"].as_f64() > Some(1.0) && changes[1]["causes"][0]["channel"] == "torque");

    sandbox.run("train healthy --task anomaly --recipe auto -o n.loadsift").fails_saying(&["[[distances]]"]);
}

#[test]
fn a_labelled_log_gives_the_delay() {
    let sandbox = Sandbox::new();
    (0..5).for_each(|run| sandbox.write(&format!("logs/{run}.csv"), log(run, 30)));
    sandbox.write("today.csv", log(9, 20));
    let train = "train logs --task anomaly --target state --window 128 -o m.loadsift --json";
    sandbox.run(train).fails_saying(&["fine", "--healthy"]);
    let trained = sandbox.run(&format!("{train} --healthy fine")).json().remove(0);
    assert!(trained["task"] == "anomaly" && trained["evaluation"]["auc"] == 1.0, "{trained}");

    let scored =
        sandbox.run("evaluate m.loadsift today.csv --json --report r.html").json().remove(0)["evaluation"].take();
    assert!(scored["caught"]["share"] == 1.0 && scored["debounced_alarms"] == 0, "{scored}");
    assert!((scored["delays"][0]["seconds"].as_f64().unwrap() - 3.0 * 0.128).abs() < 1e-6, "{scored}");
    assert!(sandbox.read("r.html").contains("time (s)"));
}

#[test]
fn a_level_that_is_normal_at_one_speed_is_an_alarm_at_another() {
    let (sandbox, mut manifest) = (Sandbox::new(), "file,speed\n".to_owned());
    let of_size = |size: f64, run| signal_csv(&tone(40.0, 2560, run).iter().map(|x| size * x).collect::<Vec<_>>());
    for (run, (speed, size)) in [(1000, 1.0), (2000, 4.0), (3000, 2.0)].repeat(5).into_iter().enumerate() {
        sandbox.write(&format!("{run}.csv"), of_size(size, run));
        writeln!(manifest, "{run}.csv,{speed}").unwrap();
    }
    sandbox.write("manifest.csv", manifest);
    sandbox.write("today.csv", of_size(4.0, 99));
    sandbox.run("train manifest.csv --task anomaly --conditions speed --window 128 -o m.loadsift").succeeds();
    let at = |speed| {
        sandbox.run(&format!("predict m.loadsift today.csv --conditions speed={speed} --json")).json().remove(0)
    };
    let (usual, loud) = (at(2000), at(1000));
    assert!(usual["prediction"] == "normal" && loud["prediction"] == "anomaly", "{usual} {loud}");
    // Four times the amplitude is 12 dB.
    assert!((loud["causes"][0]["change"].as_f64().unwrap() - 12.0).abs() < 1.5, "{loud}");
    assert_eq!(at(9000)["unfamiliar"], true);
}
