//! `loadsift compare`, and the bad input that it shares with `train`.

use crate::sandbox::{QUICK_RECIPE, Sandbox, signal_csv, tone};

const STUDY: &str = r#"
base = "quick.toml"
tables = ["by-class"]
rows = [{ name = "=ridge" }, { name = "grnn", model = { method = "grnn" } }]
"#;

fn with_study() -> Sandbox {
    let sandbox = Sandbox::with_runs();
    sandbox.write("study.toml", STUDY);
    sandbox
}

/// Both commands that fit, with these arguments.
fn fitting(arguments: &str) -> [String; 2] {
    [format!("compare {arguments}"), format!("train {arguments} -o m.loadsift")]
}

#[test]
fn json_has_one_line_for_each_pipeline_and_the_tables_on_the_last() {
    let lines = with_study().run("compare runs --study study.toml --json").json();
    assert_eq!(lines.iter().map(|line| &line["recipe"]).collect::<Vec<_>>(), ["=ridge", "grnn"]);
    for line in &lines {
        assert_eq!(line["evaluation"]["recordings"]["accuracy"], 1.0);
        assert_eq!(line["evaluation"]["baseline"]["accuracy"], 0.5);
        assert!(["train_seconds", "predict_seconds"].iter().all(|key| line[key].as_f64().unwrap() > 0.0));
    }
    assert_eq!(lines[1]["tables"][0]["id"], "by-class");
}

#[test]
fn vary_names_the_cheapest_choice_in_words_and_in_json() {
    let sandbox = Sandbox::with_runs();
    let lines = sandbox.run("compare runs --recipe quick.toml --vary rate=500 --vary channels --json").json();
    assert_eq!((&lines[0]["recipe"], &lines[1]["recipe"]), (&"as recorded".into(), &"rate 500 Hz".into()));
    assert_eq!(lines[1]["cheapest"]["sample_rate"], 500.0);
    let text = sandbox.run("compare runs --vary rate=500 --report vary.html").succeeds().stdout;
    assert!(text.contains("cannot tell from the best is \"rate 500 Hz\""), "{text}");
}

#[test]
fn the_table_shows_intervals_the_baseline_and_how_time_is_charged() {
    let text = with_study().run("compare runs --study study.toml").succeeds().stdout;
    for words in ["95% interval", "% to 100.0%", "baseline", "train s", "computed once", "Accuracy by"] {
        assert!(text.contains(words), "no `{words}` in {text}");
    }
}

#[test]
fn csv_is_printed_or_written_and_keeps_names_as_text() {
    let sandbox = with_study();
    let printed = sandbox.run("compare runs --study study.toml --csv -o s.csv --tables t.csv").succeeds().stdout;
    assert_eq!(printed.trim_end(), sandbox.read("s.csv").trim_end());
    let lines: Vec<&str> = printed.lines().collect();
    assert!(lines[0].starts_with("recipe,measure,score,low,high") && lines[1].starts_with("'=ridge,accuracy,1"));
    assert_eq!((lines.len(), sandbox.read("t.csv").lines().count()), (3, 1 + 2 * 2));
    for input in ["study.toml", "runs/low/0.csv"] {
        sandbox.run(&format!("compare runs --study study.toml -o {input}")).fails_saying(&["one of the inputs"]);
    }
}

#[test]
fn it_takes_either_a_study_or_recipes() {
    let sandbox = Sandbox::with_runs();
    assert_eq!(sandbox.run("compare runs --recipe quick.toml --recipe quick.toml --json").json().len(), 2);
    assert_eq!(sandbox.run("compare runs").status, Some(2));
    assert_eq!(sandbox.run("compare runs --study drum --recipe auto").status, Some(2));
    sandbox.run("compare runs --study drums").fails_saying(&["drums", "drum, rotor, screen"]);
}

#[test]
fn too_few_groups_names_the_class() {
    let sandbox = Sandbox::with_runs();
    sandbox.write("few/low/0.csv", signal_csv(&tone(40.0, 256, 0)));
    sandbox.write("few/high/0.csv", signal_csv(&tone(300.0, 256, 0)));
    for command in fitting("few --recipe quick.toml") {
        sandbox.run(&command).fails_saying(&["too few groups", "class `high`"]);
    }
}

#[test]
fn more_components_than_rows_names_both() {
    let sandbox = Sandbox::with_runs();
    sandbox.write("wide.toml", format!("{QUICK_RECIPE}\n[reduce]\nmethod = 'kpca'\ncomponents = 100"));
    for command in fitting("runs --recipe wide.toml") {
        sandbox.run(&command).fails_saying(&["`components`", "100", "at most", "rows"]);
    }
    sandbox.run("compare runs --recipe quick.toml --recipe wide.toml").fails_saying(&["recipe wide"]);
}

#[test]
fn text_among_a_numeric_target_names_its_line() {
    let sandbox = Sandbox::with_runs();
    let targets = ["71.5", "80.2", "64.9", "about 70", "77.1", "58.3", "90.4", "83.6"];
    let row = |(at, target): (usize, &&str)| format!("runs/{}/{}.csv,{target}\n", ["low", "high"][at / 4], at % 4);
    sandbox.write("m.csv", format!("file,efficiency\n{}", targets.iter().enumerate().map(row).collect::<String>()));
    for command in [fitting("m.csv --recipe quick.toml"), fitting("m.csv --recipe quick.toml --task regress")].concat()
    {
        sandbox.run(&command).fails_saying(&["m.csv", "line 5", "`about 70`"]);
    }
}
