//! JSON, and tables in long form.

use crate::*;

fn joined(item: impl Fn(usize, f64, f64, f64) -> String, joint: &str) -> String {
    let [a, b] = signals();
    (0..64).map(|i| item(i, i as f64 / RATE, a[i], b[i])).collect::<Vec<_>>().join(joint)
}

#[track_caller]
fn assert_holds_both(text: &str, expected_names: [&str; 2]) {
    let shown = &text[..text.len().min(120)];
    let file = read_bytes(text).unwrap_or_else(|error| panic!("{error} in {shown}"));
    assert_eq!((names(&file), file.channels[1].sample_rate), (expected_names.to_vec(), Some(RATE)), "{shown}");
    assert_eq!(samples(&file), signals(), "{shown}");
}

#[test]
fn json_in_its_usual_shapes() {
    let [a, b] = signals();
    let times: Vec<_> = (0..64).map(|i| f64::from(i) / RATE).collect();
    let record = |_, time, a, b| format!(r#"{{"time": {time}, "a": {a}, "b": {b}}}"#);
    let rows = joined(|_, time, a, b| format!("[{time}, {a}, {b}]"), ",");
    let indexed =
        |pick: fn(f64, f64, f64) -> f64| joined(|i, time, a, b| format!(r#""{i}": {}"#, pick(time, a, b)), ",");
    let plain = [
        joined(record, "\n"),
        format!("```json\n// run #3\n{}\n```", joined(record, "\n")),
        format!(
            "[\n{}\n]",
            joined(record, ",\n").replace([' ', '{'], "\n          ").replace("\n          \"time", "  {\"time")
        ),
        joined(record, "\r\n") + "\n{\"time\": 0.128, \"a\"",
        format!("\u{feff}[\n{}\n]", joined(record, ",\n")),
        joined(|i, _, a, b| format!(r#"{{"when": "2024-03-01T10:00:00.{:03}Z", "a": "{a}", "b": {b}}}"#, 2 * i), "\n"),
        format!(r#"{{"t": {times:?}, "a": {a:?}, "b": {b:?}}}"#),
        format!(r#"{{"sample_rate": 500, "a": {a:?}, "b": {b:?}}}"#),
        format!(r#"{{"columns": ["time", "a", "b"], "data": [{rows}]}}"#),
        format!(r#"{{"fs": 500, "names": ["a", "b"], "data": [{a:?}, {b:?}]}}"#),
        format!(
            r#"{{"time": {{{}}}, "a": {{{}}}, "b": {{{}}}}}"#,
            indexed(|t, _, _| t),
            indexed(|_, a, _| a),
            indexed(|_, _, b| b)
        ),
    ];
    plain.iter().for_each(|text| assert_holds_both(text, ["a", "b"]));
    assert_holds_both(&format!("[{rows}]"), ["ch2", "ch3"]);
    let nested = joined(|_, time, a, b| format!(r#"{{"time": {time}, "acc": {{"x": {a}, "y": {b}}}}}"#), "\n");
    assert_holds_both(&nested, ["acc.x", "acc.y"]);
    let listed = format!(r#"{{"fs": 500, "rig": [{{"name": "a", "data": {a:?}}}, {{"name": "b", "data": {b:?}}}]}}"#);
    assert_holds_both(&listed, ["rig.a", "rig.b"]);
    // A line of JSON may also be the preamble of a table.
    assert_holds_both(&format!("{{\"rig\": 3}}\n{}", text::clean()), ["a", "b"]);
}

#[test]
fn json_has_labels_missing_values_and_errors_with_lines() {
    let lines = joined(|i, _, a, _| format!(r#"{{"a": {a}, "state": "s{}"}}"#, i / 32), "\n");
    let file =
        read_with(lines.replacen("-0.203125", "null", 1), &ReadOptions { keep_labels: true, ..Default::default() });
    let file = file.unwrap();
    assert_eq!(file.labels[0].runs, [(0, "s0".into()), (32, "s1".into())]);
    assert!(file.channels[0].first_flaw(0..64).unwrap().contains("sample 1 is missing"));
    assert!(read_bytes(lines.replacen("-0.203125", "NaN", 1)).unwrap().channels[0].samples[1].is_nan());
    assert_says(read_bytes(lines.replacen("-0.203125", "oops", 1)).unwrap_err(), &["line 2", "JSON"]);
}

#[test]
fn long_form_gives_a_channel_for_each_tag() {
    let stamp = |i: usize| format!("2024-03-01 10:00:00.{:03}", 2 * i);
    let in_turn = joined(|i, _, a, b| format!("{0},a,{a}\n{0},b,{b}", stamp(i)), "\n");
    let one_by_one =
        joined(|_, t, a, _| format!("a,{t},{a},192\n"), "") + &joined(|_, t, _, b| format!("b,{t},{b},192\n"), "");
    let newest_first = in_turn.lines().rev().collect::<Vec<_>>().join("\n").replace(",a,", ",c,").replace(",b,", ",d,");
    assert_holds_both(&format!("DateTime,TagName,Value\n{in_turn}"), ["a", "b"]);
    assert_holds_both(&in_turn, ["a", "b"]);
    assert_holds_both(&format!("tag,time,value,quality\n{one_by_one}"), ["a", "b"]);
    assert_holds_both(
        &format!("time,sensor_id,value\n{}", in_turn.replace(",a,", ",7,").replace(",b,", ",9,")),
        ["7", "9"],
    );
    let file = read_with(format!("time,tag,value\n{newest_first}"), &wanting(&["c", "d"])).unwrap();
    assert_eq!(samples(&file), signals());
    assert_says(notice(&file), &["long form", "`tag`"]);
    let machines = joined(|_, t, a, b| format!("{t},x,{a},m1\n{t},y,1,m1\n{t},x,{b},m2\n{t},y,2,m2"), "\n");
    let file = read_with(format!("time,field,value,host\n{machines}"), &wanting(&["m1.x", "m2.x"])).unwrap();
    assert_eq!(samples(&file), signals());
}

#[test]
fn a_log_whose_labels_follow_one_another_is_not_in_long_form() {
    let rows = joined(|i, time, a, _| format!("{time},{a},state {}", i / 16), "\n");
    assert_eq!(samples(&read_bytes(format!("time,value,name\n{rows}")).unwrap()), [&signals()[0]]);
}
