//! `train`, `predict`, `evaluate`, `features`, `recipes`, `simulate` and `demo`.

use std::process::Stdio;

use crate::sandbox::{Outcome, QUICK_RECIPE, Sandbox, shared, signal_csv, tone};

const TRAIN: &str = "train runs --recipe quick.toml -o m.loadsift";

#[test]
fn train_prints_the_score_its_baseline_and_a_confusion_matrix() {
    let sandbox = Sandbox::with_runs();
    let outcome = sandbox.run(TRAIN).succeeds();
    for words in ["held-out groups", "95% interval", "baseline", "true class", "Saved m.loadsift"] {
        assert!(outcome.stdout.contains(words), "{}", outcome.stdout);
    }
    assert_eq!(outcome.stderr, "", "nothing here asks for the user's attention");

    let quiet = sandbox.run(&format!("{TRAIN} --json --quiet"));
    assert_eq!(quiet.stderr, "");
    let result = &quiet.json()[0];
    assert_eq!(result["task"], "classify");
    for (level, accuracy) in [("recordings", 1.0), ("windows", 1.0), ("baseline", 0.5)] {
        assert_eq!(result["evaluation"][level]["accuracy"], accuracy);
    }
}

#[test]
fn numbers_go_through_train_predict_and_evaluate() {
    let sandbox = Sandbox::with_runs();
    let row = |run| format!("runs/low/{run}.csv,1.{run}\nruns/high/{run}.csv,7.{run}\n");
    sandbox.write("set.csv", format!("file,flow\n{}", (0..3).map(row).collect::<String>()));
    sandbox.write("new.csv", format!("file,flow\n{}", row(3)));
    let result = &sandbox.run("train set.csv --recipe quick.toml -o m.loadsift --json").json()[0];
    assert_eq!(result["task"], "regress");
    assert!(result["evaluation"]["recordings"]["rmse"].as_f64().unwrap() < 0.5, "{result}");
    let line = &sandbox.run("predict m.loadsift runs/high/3.csv --json").json()[0];
    assert!((line["prediction"].as_f64().unwrap() - 7.1).abs() < 0.5 && line["interval"].is_array(), "{line}");
    let scored = &sandbox.run("evaluate m.loadsift new.csv --json").json()[0]["evaluation"];
    assert!(scored["recordings"]["rmse"].as_f64().unwrap() < 0.6 && scored["recordings"]["count"] == 2, "{scored}");
}

#[test]
fn predict_keeps_the_input_order_and_goes_on_past_a_bad_file() {
    let sandbox = Sandbox::with_model();
    let outcome =
        sandbox.run("predict m.loadsift runs/low/1.csv gone.csv runs/high/0.csv --json").fails_saying(&["gone.csv"]);
    let lines = Outcome { status: Some(0), ..outcome }.json();
    let said: Vec<_> =
        lines.iter().map(|line| [line["file"].as_str().unwrap(), line["prediction"].as_str().unwrap()]).collect();
    assert_eq!(said, [["runs/low/1.csv", "low"], ["runs/high/0.csv", "high"]]);

    let windows = sandbox.run("predict m.loadsift runs/low/1.csv --windows --json").json();
    assert_eq!(
        windows.iter().map(|line| line["start"].as_u64().unwrap()).collect::<Vec<_>>(),
        [0, 128, 256, 384, 512, 640, 768, 896]
    );
}

#[test]
fn channels_are_matched_by_name_whatever_their_order() {
    let sandbox = Sandbox::with_model();
    let rows =
        tone(300.0, 256, 9).into_iter().zip(tone(40.0, 256, 9)).map(|(other, torque)| format!("{other},{torque}\n"));
    sandbox.write("two.csv", format!("speed,torque\n{}", rows.collect::<String>()));
    assert_eq!(sandbox.run("predict m.loadsift two.csv --sample-rate 1000 --json").json()[0]["prediction"], "low");
    sandbox.run("predict m.loadsift two.csv --sample-rate 2000").fails_saying(&["two.csv", "2000", "1000"]);
    sandbox.write("other.csv", sandbox.read("two.csv").replace("torque", "current"));
    sandbox.run("predict m.loadsift other.csv --sample-rate 1000").fails_saying(&["other.csv", "torque"]);
}

#[test]
fn bad_input_names_its_place_and_cause_and_leaves_the_old_model() {
    let good = signal_csv(&tone(40.0, 1024, 0));
    let with_line = |line: &str| {
        good.lines()
            .enumerate()
            .map(|(at, old)| format!("{}\n", if at == 501 { line } else { old }))
            .collect::<String>()
    };
    let faster: String = (0..1024).map(|at| format!("{},{}\n", f64::from(at) / 4000.0, at % 7)).collect();
    for (file, contents, words) in [
        ("runs/low/0.csv", with_line("0.5,NaN"), &["0.csv", "torque", "500"][..]),
        ("runs/low/0.csv", with_line("0.5,1,2"), &["0.csv", "502"]),
        ("runs/low/0.csv", format!("time (s),torque\n{faster}"), &["1000", "4000"]),
        ("runs/manifest.csv", "file,load\nlow/0.csv,a\nlow/9.csv,b\n".to_owned(), &["9.csv", "line 3"]),
        ("runs/manifest.csv", "file,load\nlow/0.csv,a\nlow/1.csv,a\n".to_owned(), &["two classes"]),
        ("quick.toml", QUICK_RECIPE.replace("bands", "bnads"), &["quick.toml, line 7", "`bands`"]),
    ] {
        let sandbox = Sandbox::with_runs();
        sandbox.write("m.loadsift", "the old model");
        sandbox.write(file, contents);
        assert_eq!(sandbox.run(TRAIN).fails_saying(words).stdout, "");
        assert_eq!(sandbox.read("m.loadsift"), "the old model");
    }
}

#[test]
fn a_short_recording_and_a_damaged_model_are_refused() {
    let sandbox = Sandbox::with_model();
    sandbox.write("short.csv", signal_csv(&tone(40.0, 100, 0)));
    sandbox.run("predict m.loadsift short.csv").fails_saying(&["short.csv", "100", "128"]);
    sandbox.run("predict short.csv short.csv").fails_saying(&["short.csv", "not a loadsift model"]);
    sandbox.write("cut.loadsift", &std::fs::read(sandbox.path("m.loadsift")).unwrap()[..900]);
    sandbox.run("predict cut.loadsift short.csv").fails_saying(&["cut.loadsift", "damaged"]);
    assert_eq!(sandbox.run("predict m.loadsift").status, Some(2));
}

#[test]
fn no_output_replaces_an_input() {
    let sandbox = Sandbox::with_runs();
    let before = sandbox.read("runs/low/0.csv");
    sandbox.run("train runs --recipe quick.toml -o runs/low/0.csv").fails_saying(&["not a model"]);
    sandbox.run("features runs --recipe quick.toml -o runs/low/0.csv").fails_saying(&["one of the inputs"]);
    sandbox.run("train runs --recipe quick.toml -o nowhere/m.loadsift").fails_saying(&["nowhere"]);
    sandbox.run("train runs --recipe quick.toml -o old.model").succeeds();
    sandbox.run("features runs --recipe quick.toml -o old.model").fails_saying(&["is a model"]);
    sandbox.write("notes.csv", "a,b");
    sandbox.run(&format!("{TRAIN} --report notes.csv")).fails_saying(&["notes.csv", "not an HTML page"]);
    sandbox.run("simulate drum -o runs").fails_saying(&["holds other files"]);
    assert_eq!(sandbox.read("runs/low/0.csv"), before);
}

#[test]
fn killing_train_at_any_moment_leaves_a_whole_model() {
    let sandbox = Sandbox::with_runs();
    let started = std::time::Instant::now();
    sandbox.run(TRAIN).succeeds();
    let (whole_run, before) = (started.elapsed(), std::fs::read(sandbox.path("m.loadsift")).unwrap());
    for moment in 0..40 {
        let mut child = sandbox.command(TRAIN).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * moment / 36);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(std::fs::read(sandbox.path("m.loadsift")).unwrap() == before, "at moment {moment}");
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_file_and_no_litter() {
    let sandbox = Sandbox::with_runs();
    for (job, output) in [("train", "m.loadsift"), ("features", "f.csv")] {
        sandbox.write(output, "old");
        let before = sandbox.path("").read_dir().unwrap().count();
        // A limit on file size fails a write as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {job} runs --recipe quick.toml -o {output}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_loadsift")]).current_dir(sandbox.path(""));
        Outcome::of(&mut shell).fails_saying(&[output]);
        assert_eq!((&*sandbox.read(output), sandbox.path("").read_dir().unwrap().count()), ("old", before));
    }
}

#[test]
fn features_writes_a_named_row_for_each_window() {
    let sandbox = Sandbox::with_runs();
    sandbox.run("features runs --window 512 -o f.csv").succeeds();
    let table = sandbox.read("f.csv");
    let header: Vec<&str> = table.lines().next().unwrap().trim_start_matches('\u{feff}').split(',').collect();
    assert_eq!((header.len(), &header[..3], header[4]), (4 + 29, &["file", "start", "group"][..], "torque: mean"));
    assert_eq!(table.lines().count(), 1 + 8 * 2);
}

#[test]
fn a_printed_recipe_can_be_edited_and_trained_with() {
    let sandbox = Sandbox::with_runs();
    let names: Vec<_> = sandbox.run("recipes --json").json().iter().map(|line| line["name"].to_string()).collect();
    assert_eq!(names.join(" "), r#""auto" "anomaly" "ceemdan-kpca-svm" "eemd-bp" "wpee-kpca-grnn""#);
    let printed = sandbox.run("recipes wpee-kpca-grnn").succeeds().stdout;
    sandbox.write("mine.toml", printed.replace("length = 1024", "length = 256"));
    let result = &sandbox.run("train runs --recipe mine.toml --no-evaluate -o m.loadsift --json").json()[0];
    assert_eq!(result["window"]["length"], 256);
}

#[test]
fn the_demo_beats_its_baseline_and_says_that_it_is_simulated() {
    let sandbox = Sandbox::new();
    let evaluation = &sandbox.run("demo here --json").json()[0]["evaluation"];
    assert_eq!(evaluation["simulated"], true);
    assert!(evaluation["recordings"]["interval"][0].as_f64() > evaluation["baseline"]["interval"][1].as_f64());
    let outcome = sandbox.run("predict here/drum.loadsift here/new/runs/no-01.csv --json");
    assert!(outcome.stderr.contains("simulated"));
    assert_eq!(outcome.json()[0]["prediction"], "no");
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let sandbox = Sandbox::with_model();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        Outcome::of(sandbox.command("predict m.loadsift runs/low/0.csv --json").stdout(writer)).succeeds().stderr,
        ""
    );
}

#[test]
fn the_drum_recipe_names_real_winding_faults() {
    let Some(shared) = shared() else { return };
    let (sandbox, motor) = (Sandbox::new(), shared.join("data/itsc"));
    let mut train = sandbox.command("train --target state --recipe ceemdan-kpca-svm -o m.loadsift --json");
    let score = &Outcome::of(train.arg(&motor)).json()[0]["evaluation"]["recordings"];
    assert!(score["accuracy"].as_f64().unwrap() >= 0.83, "{score}");
    let mut predict = sandbox.command("predict m.loadsift --sample-rate 1000 --json");
    assert_eq!(Outcome::of(predict.arg(motor.join("SC_A0_B0_C1_001.csv"))).json()[0]["prediction"], "A0_B0_C1");
}

#[test]
fn a_short_recording_in_a_folder_is_reported_and_the_rest_are_predicted() {
    let sandbox = Sandbox::with_model();
    sandbox.write("runs/low/cut.csv", "time,torque\n0,1.5\n0.001,2\n0.002,1\n");
    let outcome = sandbox.run("predict m.loadsift runs --json");
    assert_eq!(outcome.stdout.lines().count(), 8);
    outcome.fails_saying(&["cut.csv: has 3 samples"]);
}

#[test]
fn one_bad_file_in_a_folder_costs_only_its_own_answer() {
    let sandbox = Sandbox::with_model();
    sandbox.write("runs/low/1.csv", "time (s),torque\n0,1\n0.001,oops\n");
    sandbox.write("runs/low/2.csv", sandbox.read("runs/low/2.csv").replace("time (s)", "time (ms)"));
    let outcome = sandbox.run("predict m.loadsift runs --json");
    assert_eq!((outcome.status, outcome.stdout.lines().count()), (Some(1), 6), "{}", outcome.stderr);
    assert!(["1.csv", "2.csv"].iter().all(|name| outcome.stderr.contains(name)), "{}", outcome.stderr);
}
