//! Reports, plots and the look of the terminal.

#[cfg(unix)]
mod browser;
mod pages;
mod plots;
#[cfg(target_os = "linux")]
mod terminal;
mod timeline;

use std::fmt::Write;

use crate::sandbox::{QUICK_RECIPE, Sandbox, signal_csv, tone};

/// Labels that are markup, long, or not Latin.
const AWKWARD: [&str; 6] = [
    "<script>alert(1)</script>",
    "</text></svg><img src=x> & ]]>",
    "滚筒正常负荷（第二批试验）",
    "высокая нагрузка",
    "حمل منخفض",
    "outer race fault of 0.021 inch at the six o'clock position under three horsepower",
];

/// A sandbox with `quick.toml` and `manifest.csv`, whose recordings are stretches of one file. Each of `runs` gives a
/// `state`, a group and the frequency of a tone.
fn with_manifest(samples: usize, runs: impl IntoIterator<Item = (String, String, f64)>) -> Sandbox {
    let sandbox = Sandbox::new();
    let (mut manifest, mut signal) = ("file,start,length,group,state\n".to_owned(), Vec::new());
    for (run, (state, group, hz)) in runs.into_iter().enumerate() {
        writeln!(manifest, "all.csv,{},{samples},\"{group}\",\"{state}\"", signal.len()).unwrap();
        signal.extend(tone(hz, samples, run));
    }
    sandbox.write("quick.toml", QUICK_RECIPE);
    sandbox.write("manifest.csv", manifest);
    sandbox.write("all.csv", signal_csv(&signal));
    sandbox
}

/// Thirteen classes, some of them [`AWKWARD`] and some alike, in four groups.
fn with_thirteen_classes() -> Sandbox {
    let run = |run: usize| {
        let class = run % 13;
        let state = AWKWARD.get(class).map_or(format!("class {class}"), |label| (*label).to_owned());
        (state, format!("<b>day {}", run / 13), 30.0 + 35.0 * class.min(10) as f64)
    };
    with_manifest(512, (0..52).map(run))
}

/// A number that follows the frequency, in ten groups.
fn with_numbers() -> Sandbox {
    with_manifest(
        512,
        (0..30).map(|run| (format!("{run}.5"), format!("day {}", run % 10), 40.0 + 14.0 * f64::from(run))),
    )
}

/// A program on the path. Without it a test is skipped, unless `LOADSIFT_REQUIRE_TOOLS` is set.
#[cfg(unix)]
fn tool(names: &[&str]) -> Option<std::path::PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut places = std::env::split_paths(&path).flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    let found = places.find(|place| place.is_file());
    if found.is_none() {
        let is_required = std::env::var_os("LOADSIFT_REQUIRE_TOOLS").is_some_and(|value| !value.is_empty());
        assert!(!is_required, "{} is not on the path, and LOADSIFT_REQUIRE_TOOLS is set", names[0]);
        eprintln!("skipped: {} is not on the path", names[0]);
    }
    found
}
