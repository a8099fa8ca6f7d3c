//! Field logs, from the command line. The signals are simulated.

use crate::sandbox::Sandbox;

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
