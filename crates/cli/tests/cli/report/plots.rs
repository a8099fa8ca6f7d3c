//! The flag `--plot`.

use super::{AWKWARD, with_numbers, with_thirteen_classes};
use crate::sandbox::{Sandbox, signal_csv, tone};

/// Runs `command` with a plot, and checks that it shows `words`.
#[track_caller]
fn draws(sandbox: &Sandbox, command: &str, words: &[&str]) -> String {
    sandbox.run(&format!("{command} --plot p.svg")).succeeds();
    let svg = sandbox.read("p.svg");
    words.iter().for_each(|words| assert!(svg.contains(words), "no `{words}` in the plot of `{command}`"));
    svg
}

#[test]
fn decompositions_are_drawn_with_their_units() {
    let sandbox = Sandbox::new();
    sandbox.write("run.csv", signal_csv(&tone(40.0, 1024, 0)).replace("torque", "torque (N·m)"));
    let words = ["EMD of run.csv", "mode 2", "residue", "Hilbert spectrum", "time (s)", "frequency (Hz)", "N·m"];
    draws(&sandbox, "decompose run.csv --max-imfs 3", &words);
    draws(&sandbox, "decompose run.csv --method packets --level 5", &["31.25 to 46.88 Hz", "showing 8 of 32 bands"]);
    sandbox.write("bare.csv", "x\n".to_owned() + &"1\n3\n2\n5\n0\n".repeat(40));
    assert!(!draws(&sandbox, "decompose bare.csv", &["cycles per sample"]).contains("Hz"));
}

#[test]
fn flat_short_huge_and_broken_signals_can_be_drawn() {
    let sandbox = Sandbox::new();
    let scaled = |factor: f64| tone(40.0, 64, 0).iter().map(|sample| sample * factor).collect();
    for samples in [vec![0.0; 64], vec![7.0; 64], vec![1.0, 2.0, 1.5], scaled(1e-30), scaled(1e30)] {
        sandbox.write("run.csv", signal_csv(&samples));
        for command in ["inspect run.csv", "decompose run.csv"] {
            assert!(!draws(&sandbox, command, &["torque"]).contains("NaN"));
        }
    }
    sandbox.write("run.csv", signal_csv(&[1.0, 2.0, f64::NAN, 1.0, 3.0]));
    draws(&sandbox, "inspect run.csv", &["values are missing"]);
}

#[test]
fn a_long_signal_gives_a_small_plot_that_reaches_its_spike() {
    let (sandbox, mut samples) = (Sandbox::new(), tone(40.0, 200_000, 0));
    samples[123_457] = 8000.0;
    sandbox.write("run.csv", signal_csv(&samples));
    assert!(draws(&sandbox, "inspect run.csv", &[">\n8000\n<"]).len() < 100_000);
}

#[test]
fn labels_stay_text_in_svg_and_png() {
    let sandbox = with_thirteen_classes();
    sandbox.run("train manifest.csv --recipe quick.toml --no-evaluate -o m.loadsift").succeeds();
    for command in ["inspect manifest.csv", "predict m.loadsift all.csv"] {
        let svg = draws(&sandbox, command, &["&lt;script&gt;alert(1)", AWKWARD[2], AWKWARD[3], AWKWARD[4]]);
        assert!(!svg.contains("<script") && !svg.contains("<img"));
    }
    // Making a PNG parses the SVG as strict XML.
    sandbox.run("predict m.loadsift all.csv --plot p.PNG").succeeds();
    let png = std::fs::read(sandbox.path("p.PNG")).unwrap();
    assert_eq!((&png[1..4], &png[16..20]), (&b"PNG"[..], &2760u32.to_be_bytes()[..]));
}

#[test]
fn predicted_numbers_are_drawn_with_their_interval() {
    let sandbox = with_numbers();
    sandbox.run("train manifest.csv --recipe quick.toml --no-evaluate -o m.loadsift").succeeds();
    draws(&sandbox, "predict m.loadsift manifest.csv", &["90% interval", "state", "showing 6 of 30 recordings"]);
}

#[test]
fn bands_are_drawn_even_where_no_range_holds() {
    let sandbox = Sandbox::new();
    sandbox.write("trials.csv", "intake,damage\n1,5\n2,2\n3,1\n4,2\n5,5\n");
    draws(&sandbox, "bands trials.csv --by intake --limit damage<=2", &["normal load: 2 to 4", "intake", "R² 1.000"]);
    sandbox.run("bands trials.csv --by intake --limit damage<=0.5 --plot none.svg").fails_saying(&["damage"]);
    assert!(!sandbox.read("none.svg").contains("normal load"));
}

#[test]
fn a_plot_needs_a_known_format_and_a_place_of_its_own() {
    let sandbox = Sandbox::with_runs();
    let outcome = sandbox.run("inspect runs/low/0.csv --plot p.pdf");
    assert!(outcome.status == Some(2) && outcome.stderr.contains(".svg or .png"), "{outcome:?}");
    sandbox.run("inspect runs/low/0.csv --plot absent/p.svg").fails_saying(&["absent", "does not exist"]);
    sandbox.run("decompose runs/low/0.csv -o p.svg --plot p.svg").fails_saying(&["another use"]);
}
