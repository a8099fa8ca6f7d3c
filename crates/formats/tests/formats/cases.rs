//! Small files in the layouts of real instruments and programs, with made-up numbers.
//!
//! `cases/expected.json` gives each one's channels, or words that its refusal must hold and must `not`.

use loadsift_formats::Channel;
use serde_json::Value;

use crate::*;

pub fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

fn is_as_expected(channel: &Channel, expected: &Value) -> bool {
    let finite: Vec<_> = channel.samples.iter().filter(|sample| sample.is_finite()).collect();
    let mean = finite.iter().copied().sum::<f64>() / finite.len() as f64;
    let has_rate = |rate: f64| channel.sample_rate.is_some_and(|own| (own / rate - 1.0).abs() < 0.02);
    channel.name.ends_with(expected["name"].as_str().unwrap())
        && expected["length"] == channel.samples.len()
        && (mean - expected["mean"].as_f64().unwrap()).abs() < 1e-4
        && expected["sample_rate"].as_f64().is_none_or(has_rate)
}

#[test]
fn every_case_gives_its_expected_result() {
    let all: Value = serde_json::from_slice(&std::fs::read(case("expected.json")).unwrap()).unwrap();
    let fault = |(name, expected): (&String, &Value)| match (
        read(case(name), &ReadOptions::default()),
        &expected["channels"],
    ) {
        (Ok(file), Value::Array(channels)) => {
            let is_complete =
                channels.iter().all(|one| file.channels.iter().any(|channel| is_as_expected(channel, one)));
            let has_others = file.channels.len() > channels.len() && expected["others_allowed"] != true;
            let found: Vec<_> =
                file.channels.iter().map(|one| (&one.name, one.samples.len(), one.sample_rate)).collect();
            (!is_complete || has_others).then(|| format!("{name}: {found:?}"))
        }
        (Ok(_), _) => Some(format!("{name} was read")),
        (Err(error), _) => {
            let text = spelled(error.problem);
            let says = |key: &str| expected[key].as_str().is_some_and(|words| text.contains(words));
            (!says("refused") || says("not")).then(|| format!("{name}: {text}"))
        }
    };
    let faults: Vec<_> = all.as_object().unwrap().iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}
