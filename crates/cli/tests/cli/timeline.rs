//! `predict` over time: the timeline, its files, and the flags for classes.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, signal_csv, tone};

/// A window of 128 samples for each letter, `l` or `h`, on a clock that starts at 118 s.
fn log(windows: &str) -> String {
    let window = |(run, kind)| tone(if kind == 'l' { 40.0 } else { 300.0 }, 128, run);
    let rows = windows.chars().enumerate().flat_map(window).zip(118_000..);
    rows.fold("time (s),torque\n".to_owned(), |text, (sample, at)| {
        text + &format!("{},{sample}\n", f64::from(at) / 1e3)
    })
}

fn with_log(training: &str) -> Sandbox {
    let sandbox = Sandbox::with_runs();
    sandbox.run(&format!("train runs --recipe quick.toml -o m.loadsift {training}")).succeeds();
    sandbox.write("day.csv", log("llllhlllllhhhhhh"));
    sandbox
}

fn spans(lines: &[Value]) -> Value {
    lines.iter().map(|line| json!([line["from"], line["to"], line["state"]])).collect()
}

fn columns(csv: &str, count: usize) -> Vec<String> {
    csv.lines().map(|line| line.split(',').take(count).collect::<Vec<_>>().join(",")).collect()
}

#[test]
fn a_timeline_is_told_as_json_csv_a_table_and_a_report() {
    let sandbox = with_log("--order low,high");
    let lines = sandbox.run("predict m.loadsift day.csv --timeline --json -o events.csv --report day.html").json();
    assert_eq!(spans(&lines), json!([[118.0, 119.28, "low"], [119.28, 120.048, "high"]]));
    assert_eq!(lines[0]["file"], "day.csv");
    let rows = ["file,from,to,state,seconds", "day.csv,118,119.28,low,1.28", "day.csv,119.28,120.048,high,0.768"];
    assert_eq!(columns(&sandbox.read("events.csv"), 5), rows);
    let page = sandbox.read("day.html");
    assert!(["Timeline of", "<svg", "62.5%", "119.280"].iter().all(|part| page.contains(part)));

    let table = sandbox.run("predict m.loadsift day.csv --timeline --plot day.svg").succeeds().stdout;
    assert!(sandbox.read("day.svg").contains("119.0") && !sandbox.read("day.svg").contains("torque"));
    let words = table.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("day.csv 119.280 120.048 0.768 high"), "{table}");
    assert!(words.ends_with("low 1.28 s 62.5% 1 1.28 s high 0.768 s 37.5% 1 0.768 s"), "{table}");

    let printed = sandbox.run("predict m.loadsift day.csv --timeline --totals --json -o totals.jsonl").succeeds();
    assert_eq!(printed.stdout, sandbox.read("totals.jsonl"));
    assert_eq!(
        printed.json()[0],
        json!({"state": "low", "seconds": 1.28, "share": 0.625, "stretches": 1, "longest": 1.28})
    );
}

#[test]
fn a_miss_cost_keeps_a_short_overload_in_the_timeline_and_in_the_monitor() {
    let sandbox = with_log("--miss-cost High=3");
    let kept =
        json!([[118.0, 118.512, "low"], [118.512, 118.64, "high"], [118.64, 119.28, "low"], [119.28, 120.048, "high"]]);
    assert_eq!(spans(&sandbox.run("predict m.loadsift day.csv --timeline --json").json()), kept);
    assert_eq!(sandbox.run("predict m.loadsift day.csv --timeline --json --miss-cost high=1,low=1").json().len(), 2);
    let changes = |flags| {
        sandbox
            .run(&format!("monitor m.loadsift --replay day.csv --speed 1000 --timeout 60 --changes --json {flags}"))
            .json()
    };
    assert_eq!((changes("").len(), changes("--miss-cost high=1").len()), (4, 2));
    assert!(changes("")[1]["probabilities"]["high"].as_f64().unwrap() > 0.5);
    assert!(sandbox.run("inspect m.loadsift").succeeds().stdout.contains("high (a miss costs 3), low"));
    sandbox.run("predict m.loadsift day.csv --miss-cost peak=3").fails_saying(&["no class `peak`", "`high`, `low`"]);
}

#[test]
fn windows_go_to_a_file_with_their_probabilities_in_order_and_text_stays_text() {
    let sandbox = Sandbox::with_runs();
    std::fs::rename(sandbox.path("runs/high"), sandbox.path("runs/=high")).unwrap();
    sandbox.run("train runs --recipe quick.toml --order low,=high -o m.loadsift").succeeds();
    sandbox.write("@day.csv", log("hhh"));
    let lines = sandbox.run("predict m.loadsift @day.csv --windows --json -o windows.csv").json();
    assert_eq!(lines[0]["probabilities"].as_object().unwrap().keys().collect::<Vec<_>>(), ["low", "=high"]);
    let csv = sandbox.read("windows.csv");
    assert!(csv.starts_with("file,start,time,prediction,confidence,unfamiliar,p(low),p(=high)\n"), "{csv}");
    assert_eq!(columns(&csv, 4)[2], "'@day.csv,128,118.128,'=high");
    sandbox.run("predict m.loadsift @day.csv --timeline -o events.csv").succeeds();
    assert_eq!(columns(&sandbox.read("events.csv"), 4)[1], "'@day.csv,118,118.384,'=high");
}

#[test]
fn no_output_replaces_an_input_even_one_that_is_refused() {
    let sandbox = with_log("");
    sandbox.write("set/manifest.csv", "file\ngood.csv\nshort.csv\n");
    sandbox.write("set/good.csv", log("lll"));
    sandbox.write("set/short.csv", signal_csv(&tone(40.0, 20, 0)));
    for (input, output) in
        [("day.csv", "./day.csv"), ("runs", "runs/low/1.csv"), ("set", "set/short.csv"), ("set", "set/manifest.csv")]
    {
        sandbox.run(&format!("predict m.loadsift {input} --timeline -o {output}")).fails_saying(&["one of the inputs"]);
    }
    sandbox.run("predict m.loadsift day.csv --windows -o m.loadsift").fails_saying(&["is a model"]);
    sandbox.run("predict m.loadsift day.csv --windows -o quick.toml").fails_saying(&["will not be overwritten"]);
    sandbox.run("predict m.loadsift day.csv --timeline -o out --report out").fails_saying(&["another use"]);

    sandbox.run("predict m.loadsift set --timeline --report set.html").fails_saying(&["short.csv"]);
    assert!(sandbox.read("set.html").contains("left out"));
}
