//! What reports say, how large they grow, and what happens when one cannot be written.

use super::{with_manifest, with_numbers};
use crate::sandbox::Sandbox;

/// A quick recipe that denoises, uses modes and searches two settings.
pub const MODES_RECIPE: &str = r#"
window.length = 256
denoise = { method = "emd", modes = 3 }
features = [{ family = "time" }, { family = "mode-energies", method = "emd", modes = 4 }]
scale.method = "standard"
model = { method = "svm", c = [0.1, 1.0, 10.0], gamma = [0.01, 0.1] }
"#;

const TRAIN: &str = "train manifest.csv --recipe quick.toml -o m.loadsift --report r.html";

fn sections(page: &str) -> Vec<&str> {
    page.split("<section id=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn a_section_appears_only_where_it_applies() {
    let sandbox = Sandbox::with_runs();
    sandbox.run("train runs --recipe quick.toml --no-evaluate -o m.loadsift --report r.html").succeeds();
    let page = sandbox.read("r.html");
    assert_eq!(sections(&page), ["summary", "signals", "features", "embedding", "model", "search", "reproduce"]);
    assert!(page.contains("Not measured") && !page.to_lowercase().contains("simulated data"));

    sandbox.run("evaluate m.loadsift runs --report r.html").succeeds();
    assert_eq!(sections(&sandbox.read("r.html")), ["summary", "confusion", "groups", "signals", "model", "reproduce"]);
}

#[test]
fn the_page_gives_the_printed_score_and_the_command_and_is_the_same_every_time() {
    let sandbox = with_numbers();
    let run = |threads: &str| {
        let mut command = sandbox.command("train manifest.csv --recipe quick.toml --seed 7 --json --report r.html -o");
        let printed = crate::sandbox::Outcome::of(command.arg("my model.loadsift").env("RAYON_NUM_THREADS", threads));
        (printed.json().remove(0), sandbox.read("r.html"))
    };
    let (printed, page) = run("1");
    let rmse = loadsift::rounded(printed["evaluation"]["recordings"]["rmse"].as_f64().unwrap());
    assert!(page.contains(&format!(">RMSE {rmse}<")) && page.contains("Clearly better"));
    assert!(
        page.contains(
            "loadsift train manifest.csv --recipe quick.toml --seed 7 --json --report r.html -o &#39;my model"
        )
    );
    assert!(page.contains("with seed 7") && page.contains("band-energies"));
    assert!(page == run("4").1, "the page depends on the number of threads");
}

#[test]
fn labels_that_the_signals_do_not_carry_are_not_called_better_than_guessing() {
    let sandbox = with_manifest(128, (0..60).map(|run| (format!("state {}", run % 3), format!("run {run}"), 100.0)));
    sandbox.run(TRAIN).succeeds();
    let page = sandbox.read("r.html");
    assert!(!page.contains("Clearly better") && page.contains("right no more than half the time"));
}

#[test]
fn a_score_on_blocks_of_time_is_not_called_a_score_on_new_recordings() {
    let sandbox =
        with_manifest(2560, [("low", 40.0), ("high", 300.0)].map(|(state, hz)| (state.into(), state.into(), hz)));
    sandbox.run(TRAIN).succeeds();
    let page = sandbox.read("r.html");
    assert!(page.contains("other stretches of these recordings") && !page.contains("has not seen"));
}

#[test]
fn a_page_stays_small_with_hundreds_of_classes_and_thousands_of_groups() {
    let long = "very long name ".repeat(100);
    let classes =
        (0..2400).map(|run| (format!("{long}{}", run % 300), format!("{long}{}", run / 2), f64::from(run % 300)));
    let numbers = (0..4000).map(|run| (format!("{run}.5"), format!("group {}", run / 2), f64::from(run) / 10.0));
    for (sandbox, words) in [
        (with_manifest(128, classes), ["Only 16 of the 300 classes are shown", "The worst 24 of 1200 groups"]),
        (with_manifest(128, numbers), ["one recording in 3, and the worst", "The worst 24 of 2000 groups"]),
    ] {
        sandbox.run(TRAIN).succeeds();
        let page = sandbox.read("r.html");
        assert!(page.len() < 2_000_000, "{} bytes", page.len());
        words.into_iter().for_each(|words| assert!(page.contains(words), "no `{words}`"));
    }
}

#[test]
fn every_plot_of_simulated_data_says_so() {
    let sandbox = Sandbox::with_runs();
    sandbox.run("simulate screen -o rig").succeeds();
    sandbox.run("train rig --recipe quick.toml -o m.loadsift --report r.html").succeeds();
    let page = sandbox.read("r.html");
    let plots: Vec<&str> = page.split("<svg").skip(1).map(|rest| rest.split("</svg>").next().unwrap()).collect();
    assert!(plots.len() > 10 && plots.iter().all(|plot| plot.contains("simulated data")));
    assert!(page.contains("(simulated)</title>") && page.contains("<strong>Simulated data.</strong>"));

    let run = std::fs::read_dir(sandbox.path("rig/runs")).unwrap().next().unwrap().unwrap().path();
    std::fs::copy(run, sandbox.path("copy.csv")).unwrap();
    for command in
        ["inspect rig", "inspect copy.csv", "inspect m.loadsift", "decompose copy.csv", "predict m.loadsift rig"]
    {
        sandbox.run(&format!("{command} --plot p.svg")).succeeds();
        assert!(sandbox.read("p.svg").contains("simulated data"), "{command}");
    }
    sandbox.run("inspect runs/low/0.csv --plot p.svg").succeeds();
    assert!(!sandbox.read("p.svg").contains("simulated"));
}

/// Not even root can make a file in `/proc`.
#[test]
#[cfg(target_os = "linux")]
fn an_output_that_cannot_be_written_is_refused_before_the_data_are_read() {
    Sandbox::new().run("train absent -o /proc/m.loadsift").fails_saying(&["m.loadsift: cannot be written"]);
}

#[test]
fn a_bad_path_is_refused_before_training() {
    let sandbox = Sandbox::with_runs();
    let recording = sandbox.read("runs/low/0.csv");
    for (path, cause) in [
        ("absent/r.html", "does not exist"),
        ("runs", "is a folder"),
        ("runs/low/0.csv", "one of the inputs"),
        ("quick.toml", "another use"),
        ("runs/../m.loadsift", "another use"),
    ] {
        sandbox
            .run(&format!("train runs --recipe quick.toml -o m.loadsift --report {path}"))
            .fails_saying(&[path, cause]);
    }
    assert!(!sandbox.path("m.loadsift").exists() && sandbox.read("runs/low/0.csv") == recording);
}

#[test]
fn a_report_that_cannot_be_written_does_not_cost_the_model() {
    let sandbox = Sandbox::with_runs();
    let too_long = "r".repeat(300) + ".html";
    let outcome = sandbox.run(&format!("train runs --recipe quick.toml -o m.loadsift --report {too_long}"));
    let outcome = outcome.fails_saying(&["the model was saved as m.loadsift", &too_long]);
    assert!(outcome.stdout.contains("accuracy"), "the score is still printed");
    assert_eq!(sandbox.run("predict m.loadsift runs/low/0.csv --json").json()[0]["prediction"], "low");
}

#[test]
fn a_page_has_its_date_title_and_note_and_the_score_by_window_and_by_column() {
    let sandbox = Sandbox::with_runs();
    let files = |class: &str| std::fs::read_dir(sandbox.path(&format!("runs/{class}"))).unwrap().count();
    let row = |class: &str, run: usize| format!("runs/{class}/{run}.csv,{class},shift {}\n", run % 2);
    let rows: String =
        ["low", "high"].into_iter().flat_map(|class| (0..files(class)).map(move |run| row(class, run))).collect();
    sandbox.write("manifest.csv", format!("file,load,crew\n{rows}"));
    let mut command = sandbox.command(&format!("{TRAIN} --target load --title Rig<3> --note"));
    let printed = crate::sandbox::Outcome::of(command.arg("After the <b>overhaul")).succeeds().stdout;
    let page = sandbox.read("r.html");
    let parts =
        ["<h1>Rig&#60;3&#62;</h1>", "After the &#60;b&#62;overhaul</p>", "<time>20", "Single windows by true class"];
    for part in parts.into_iter().chain(["The mean spectrum", "shift 1", "1% less speed", "the mean level"]) {
        assert!(page.contains(part), "no `{part}`");
    }
    let places = ["accuracy", "Against guessing: clearly better", "learner"].map(|part| printed.find(part).unwrap());
    assert!(places.is_sorted(), "{printed}");
    assert!(sandbox.run("inspect m.loadsift").succeeds().stdout.contains("Against guessing: clearly better"));
    let scored = &sandbox.run("evaluate m.loadsift runs --json").json()[0]["evaluation"];
    assert_eq!((scored["standing"].as_str(), scored["unfamiliar"].as_u64()), (Some("unproven"), Some(0)));
}
