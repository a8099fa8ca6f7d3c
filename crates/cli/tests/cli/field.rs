//! Field logs, from the command line. The signals are simulated.

use crate::sandbox::{Outcome, Sandbox, tone};

fn with_log() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("simulate drum -o day --log --runs 2").succeeds();
    sandbox
}

#[test]
fn labels_that_cannot_be_used_stop_every_command_that_was_given_them() {
    let sandbox = with_log();
    sandbox.write("late.csv", "start,end,load\n100,110,low\n110,120,high\n");
    for command in ["train day/log.csv -o m.loadsift", "features day/log.csv -o f.csv", "inspect day/log.csv"] {
        sandbox.run(&format!("{command} --labels late.csv")).fails_saying(&["from 0 s to 24 s", "from 100 s to 120 s"]);
    }
    sandbox.run("inspect day/log.csv --labels late.csv --label-offset -100s").succeeds();
}

#[test]
fn the_table_of_labels_is_never_overwritten() {
    let sandbox = with_log();
    let before = std::fs::read(sandbox.path("day/notes.csv")).unwrap();
    sandbox.run("features day/log.csv --labels day/notes.csv -o day/notes.csv").fails_saying(&["notes.csv"]);
    assert_eq!(std::fs::read(sandbox.path("day/notes.csv")).unwrap(), before);
}

#[test]
fn each_pooled_data_set_gets_its_own_score() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate drum -o old --runs 4").succeeds();
    sandbox.run("simulate drum -o new --runs 2 --seed 1").succeeds();
    let trained = sandbox.run("train old new --recipe wpee-kpca-grnn -o m.loadsift --json").succeeds();
    let said: serde_json::Value = serde_json::from_str(&trained.stdout).unwrap();
    let pooled = said["evaluation"]["datasets"].as_array().unwrap();
    let counts: Vec<_> = pooled.iter().map(|one| (one["dataset"].as_str(), one["score"]["count"].as_u64())).collect();
    assert_eq!(counts, [(Some("old"), Some(16)), (Some("new"), Some(8))]);
}

#[test]
fn a_pipe_takes_a_slow_channel_and_a_condition_as_a_file_does() {
    let sandbox = Sandbox::new();
    let stretch = |run: usize, columns: usize| {
        let row = move |(at, x): (usize, f64)| {
            let heat = if at % 50 == 0 { (20 + at % 7).to_string() } else { String::new() };
            let cells = [x.to_string(), heat, (900 + run % 3 * 50).to_string(), ["low", "high"][run % 2].to_owned()];
            cells[..columns].join(",") + "\n"
        };
        tone([40.0, 160.0][run % 2], 1000, run).into_iter().enumerate().map(row).collect::<String>()
    };
    sandbox.write("log.csv", "x,heat,speed,load\n".to_owned() + &(0..8).map(|run| stretch(run, 4)).collect::<String>());
    sandbox.write("new.csv", "x,heat,speed\n".to_owned() + &stretch(9, 3));
    sandbox.write("bare.csv", "x,heat\n".to_owned() + &stretch(9, 2));
    let train = "train log.csv --sample-rate 1000 --conditions speed --window 250 --no-evaluate -o m.loadsift";
    assert!(sandbox.run(train).succeeds().stdout.contains("x, heat (20 Hz) at 1000 Hz, given speed (900 to 1000)"));

    let piped = |flags: &str, file: &str| {
        let input = std::fs::File::open(sandbox.path(file)).unwrap();
        Outcome::of(sandbox.command(&format!("monitor m.loadsift {flags}")).stdin(input))
    };
    let confidences =
        |outcome: Outcome| outcome.json().iter().map(|line| line["confidence"].clone()).collect::<Vec<_>>();
    let expected = confidences(sandbox.run("predict m.loadsift new.csv --sample-rate 1000 --windows --json"));
    assert_eq!(expected.len(), 4);
    assert_eq!(confidences(piped("--json", "new.csv")), expected);
    assert_eq!(confidences(piped("--json --conditions speed=900", "bare.csv")), expected);
    piped("--json", "bare.csv").fails_saying(&["condition `speed`", "--conditions speed="]);
}
