//! `loadsift bands`, on trials that follow the drum paper's equations 3 and 4.

use crate::sandbox::Sandbox;

/// With `trials.csv`, which has a row for each of the paper's intakes from its breakage and loss, as shares of 1.
fn with_trials(heading: &str, row: impl Fn(f64, f64, f64) -> String) -> Sandbox {
    let trial = |x: f64| row(x, 0.03378 * x * x - 0.08051 * x + 0.06835, 0.04762 * x * x - 0.11905 * x + 0.14004);
    let rows: Vec<String> = (3..=10).map(|step| trial(f64::from(step) / 5.0)).collect();
    let sandbox = Sandbox::new();
    sandbox.write("trials.csv", format!("{heading}\n{}\n", rows.join("\n")));
    sandbox
}

fn with_shares() -> Sandbox {
    with_trials("intake,breakage,loss", |x, breakage, loss| format!("{x},{breakage},{loss}"))
}

#[track_caller]
fn normal(sandbox: &Sandbox, limits: &str) -> String {
    let found = sandbox.run(&format!("bands trials.csv --by intake --json {limits}")).json().remove(0);
    format!("{:.3} to {:.3}", found["normal"][0].as_f64().unwrap(), found["normal"][1].as_f64().unwrap())
}

#[test]
fn breakage_gives_the_published_band_and_loss_narrows_it() {
    let sandbox = with_shares();
    assert_eq!(normal(&sandbox, "--limit breakage<=0.03"), "0.658 to 1.725");
    assert_eq!(normal(&sandbox, "--limit breakage<=0.03 --limit loss<=0.08"), "0.701 to 1.725");
    let text = sandbox.run("bands trials.csv --by intake --limit breakage<=0.03").succeeds().stdout;
    for words in ["0.03378 x² - 0.08051 x + 0.06835", "1.0000", "0.02038 at 1.192", "below 0.658", "above 1.725"] {
        assert!(text.contains(words), "no `{words}` in {text}");
    }
}

#[test]
fn shares_percentages_and_masses_give_one_band() {
    let signs = |x, breakage: f64, loss: f64| format!("{x};{}%;{} %", 100.0 * breakage, 100.0 * loss).replace('.', ",");
    let masses = |x, breakage: f64, loss: f64| {
        format!("{x},{},{},{},{},{}", 5.0 * breakage, 5.0 - 5.0 * breakage, loss, 3.0 * loss, 4.0 - 4.0 * loss)
    };
    let masses = with_trials("Intake (kg/s),F1,F2,F3,F4,F5", masses);
    masses.write("trials.csv", masses.read("trials.csv") + "0,0,0,0,0,0\n");
    for limits in ["--limit breakage<=3 --limit loss<=8", "--limit breakage<=0.03 --limit loss<=0.08"] {
        assert_eq!(normal(&masses, limits), "0.701 to 1.725");
    }
    let percentages = with_trials("intake,Breakage (%),Loss (%)", |x, b, l| format!("{x},{},{}", 100.0 * b, 100.0 * l));
    for sandbox in [with_shares(), percentages, with_trials("intake;breakage;loss", signs), masses] {
        assert_eq!(normal(&sandbox, "--limit breakage<=3% --limit loss≤8%"), "0.701 to 1.725");
    }
}

#[test]
fn a_band_ends_with_the_trials_and_the_widest_of_two_is_taken() {
    let sandbox = with_shares();
    assert_eq!(normal(&sandbox, "--limit breakage>=0.03"), "1.725 to 2.000");
    let notices = sandbox.run("bands trials.csv --by intake --limit breakage>=0.03").succeeds().stderr;
    assert!(notices.contains("0.6 to 0.658 and 1.725 to 2") && notices.contains("highest trial"), "{notices}");
}

#[test]
fn limits_that_leave_no_range_are_named() {
    let run = |limits: &str| with_shares().run(&format!("bands trials.csv --by intake {limits}"));
    run("--limit breakage<=0.01").fails_saying(&["no range of `intake`", "never holds (at best 0.02038, at 1.192)"]);
    run("--limit breakage<=0.025 --limit loss>=0.08").fails_saying(&["breakage <= 0.025 holds", "loss >= 0.08 holds"]);
}

#[test]
fn faulty_trials_and_limits_are_refused_by_name() {
    let sandbox = Sandbox::new();
    for (table, words) in [
        ("intake,loss\n1,2\n2,3\n3,4\n", &["no column `breakage`", "`loss`"][..]),
        ("intake,breakage\n1,2\n2,3\n2,4\n", &["3 different values", "there are 2"]),
        ("intake,breakage\n1,2\n2,some\n3,4\n", &["line 3", "`some`"]),
        ("intake,breakage\n1,2%\n2,0.03\n3,4%\n", &["line 3", "with and without `%`"]),
        ("intake,F1,F2\n1,2,9\n2,-3,9\n3,4,9\n", &["line 3", "`F1` is -3"]),
    ] {
        sandbox.write("trials.csv", table);
        sandbox.run("bands trials.csv --by intake --limit breakage<=3%").fails_saying(words);
    }
    let usage = sandbox.run("bands trials.csv --by intake --limit breakage=3");
    assert!(usage.status == Some(2) && usage.stderr.contains("COLUMN<=VALUE"), "{usage:?}");
}

#[test]
fn a_failed_trial_within_the_band_is_named() {
    let sandbox = with_trials("intake,loss", |x, _, _| format!("{x},{}", if x == 1.2 { 9 } else { 1 }));
    let said = sandbox.run("bands trials.csv --by intake --limit loss<=5").succeeds().stderr;
    assert!(said.contains("the trial at 1.2 is within normal load, but its 9 breaks loss <= 5"), "{said}");
}
