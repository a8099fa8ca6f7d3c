//! Inputs that are not signals.

use loadsift_data::FindingKind;
use loadsift_runtime::condition::Levels;

use crate::*;

fn with_conditions(names: &[&str]) -> Options {
    Options {
        conditions: names.iter().map(|name| name.to_string()).collect(),
        target: Some("load".into()),
        ..at_1_khz()
    }
}

fn listed(row: impl Fn(usize) -> String, conditions: &[&str]) -> Result<Dataset, Error> {
    let names: Vec<String> = (0..12).map(|run| format!("{run}.csv")).collect();
    let folder = Folder::with_signals(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let rows: String = (0..12).map(|run| format!("{run}.csv,{},{}\n", ["low", "high"][run / 6], row(run))).collect();
    Dataset::labelled(
        &folder.write("list.csv", format!("file,load,Speed (rpm),crop\n{rows}")),
        &with_conditions(conditions),
    )
}

#[test]
fn columns_become_numbers_and_categories_after_the_channels() {
    let dataset =
        listed(|run| format!("{},{}", 900 + run % 3 * 100, ["Rye", "oats", "rye"][run % 3]), &["speed", "crop"])
            .unwrap();
    let levels: Vec<_> = dataset.conditions.iter().map(|condition| condition.levels.clone()).collect();
    assert_eq!(
        levels,
        [Levels::Numbers { low: 900.0, high: 1100.0 }, Levels::Categories(vec!["oats".into(), "Rye".into()])]
    );
    assert_eq!(samples(&dataset)[2][1..], [vec![1100.0; 100], vec![1.0; 100]]);
    assert_eq!((dataset.channels.len(), dataset.findings.len()), (1, 0));
}

#[test]
fn a_condition_that_gives_the_target_away_is_found() {
    let dataset = listed(|run| format!("{},rye", 900 + run / 6 * 500 + run), &["speed"]).unwrap();
    assert_eq!(dataset.findings[0].kind, FindingKind::TellingCondition);
    assert_says(&dataset.findings[0], &["`speed` alone tells `load`"]);
}

#[test]
fn a_missing_or_mistyped_condition_names_its_place() {
    let with_speed =
        |odd: &'static str| listed(move |run| format!("{},rye", if run == 4 { odd } else { "900" }), &["speed"]);
    assert_says(
        with_speed("").unwrap_err(),
        &["4.csv: it has no value for the condition `speed`", "line 6", "--conditions speed="],
    );
    assert_says(
        with_speed("9OO").unwrap_err(),
        &["4.csv", "expected a number for the condition `speed`, but found `9OO`"],
    );
    assert_says(listed(|_| "1,rye".into(), &["load"]).unwrap_err(), &["`load`"]);
}

#[test]
fn a_logs_own_columns_serve_and_are_no_signals() {
    let row = |(at, x): (usize, &f64)| {
        format!("{x},{},{},{}\n", at % 50, ["rye", "oats"][at / 150], ["low", "high"][at / 100])
    };
    let rows: String = noise(0, 200).iter().enumerate().map(row).collect();
    let folder = Folder::new();
    let log = folder.write("log.csv", format!("x,speed,crop,load\n{rows}"));
    let dataset = Dataset::labelled(&log, &with_conditions(&["speed", "crop"])).unwrap();
    let inputs = &samples(&dataset)[1];
    assert_eq!(
        (&dataset.channels[..], inputs[1][7], inputs[2][49], inputs[2][50]),
        (&["x".to_owned()][..], 7.0, 1.0, 0.0)
    );
}
