//! `loadsift inspect`.

use serde_json::json;

use crate::sandbox::{Sandbox, signal_csv, tone};

#[test]
fn a_file_is_described_without_its_time_axis() {
    let sandbox = Sandbox::new();
    sandbox.write("run.csv", "Zeit;Moment;Zustand\nms;Nm;\n0;1,5;leer\n2;-0,5;leer\n4;;voll\n6;5;voll\n");
    let described = &sandbox.run("inspect run.csv --json").json()[0];
    let channel = json!({
        "name": "Moment", "unit": "Nm", "length": 4, "sample_rate": 500.0, "mean": 2.0, "min": -0.5, "max": 5.0, "missing": 1,
        "rate_from": "the column `Zeit`"
    });
    assert_eq!(
        (&described["channels"], &described["findings"][0]["kind"]),
        (&json!([channel]), &json!("missing_value"))
    );
    let text = sandbox.run("inspect run.csv").succeeds().stdout;
    assert!(text.contains("The names are from line 1. The rate is from the column `Zeit`."), "{text}");
    assert!(["`Zeit` is the time", "sample 2 (line 5)"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn an_unknown_rate_is_null_until_it_is_given() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.csv", "1.5\n2.5\n0.5\n1.0\n");
    let channel =
        |flags: &str| sandbox.run(&format!("inspect bare.csv --json {flags}")).json()[0]["channels"][0].clone();
    assert_eq!(channel("")["sample_rate"], json!(null));
    assert_eq!(channel("--sample-rate 50")["sample_rate"], 50.0);
    assert_eq!(channel("--sample-rate 50 --resample 100")["length"], 8);
    sandbox.run("inspect bare.csv --resample 100").fails_saying(&["bare.csv", "--sample-rate"]);
}

#[test]
fn a_data_set_is_counted_and_checked() {
    let sandbox = Sandbox::with_runs();
    assert!(sandbox.run("inspect runs").succeeds().stdout.contains("found nothing"));

    sandbox.write("runs/high/copy.csv", sandbox.read("runs/low/0.csv"));
    sandbox
        .write("runs/high/loud.csv", signal_csv(&tone(300.0, 900, 9).iter().map(|x| x.min(0.8)).collect::<Vec<_>>()));
    let described = &sandbox.run("inspect runs --json").json()[0];
    assert_eq!(described["classes"][0], json!({"name": "high", "recordings": 6, "groups": 6}));
    assert_eq!(described["groups"].as_array().unwrap().len(), 9);
    let kinds: Vec<_> = described["findings"].as_array().unwrap().iter().map(|finding| &finding["kind"]).collect();
    assert_eq!(kinds, ["clipped", "duplicate", "conflicting_labels"]);

    let trained = sandbox.run("train runs --recipe quick.toml --no-evaluate -o m.loadsift").succeeds();
    assert!(
        trained.stderr.contains("is clipped") && trained.stderr.contains("are the same signal"),
        "{}",
        trained.stderr
    );
}

#[test]
fn a_model_is_described() {
    let sandbox = Sandbox::with_model();
    assert_eq!(sandbox.run("inspect m.loadsift --json").json()[0]["channels"], json!(["torque"]));
    assert!(sandbox.run("inspect m.loadsift").succeeds().stdout.contains("high, low"));
}

#[test]
fn a_bad_file_is_one_error() {
    let sandbox = Sandbox::new();
    sandbox.write("ragged.csv", "a,b\n1.5,2\n3.5\n4,5\n6,7\n");
    sandbox.run("inspect ragged.csv").fails_saying(&["ragged.csv", "line 3", "expected 2 cells"]);
    sandbox.run("inspect nowhere.csv").fails_saying(&["nowhere.csv"]);
}
