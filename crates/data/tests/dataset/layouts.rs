use loadsift_data::Layout;

use crate::*;

#[test]
fn class_folders_are_read_in_natural_order_without_their_clutter() {
    let folder = Folder::with_signals(&["10 t/day1_run10.csv", "10 t/day2_run2.csv", "2 t/deep/day1_run1.csv"]);
    ["README.md", "2 t/.DS_Store", "2 t/plot.png", "2 t/~$book.xlsx"]
        .into_iter()
        .for_each(|name| _ = folder.write(name, "?"));
    let dataset = folder.open(&at_1_khz()).unwrap();
    assert_eq!((labels(&dataset), groups(&dataset)), (vec!["2 t", "10 t", "10 t"], vec![0, 1, 2]));
    assert_says(dataset.notices, &["`2 t/plot.png`"]);

    let by_day = |pattern: &str| folder.open(&Options { group_from: Some(pattern.into()), ..at_1_khz() });
    let dataset = by_day(r"(day\d)_").unwrap();
    assert_eq!((groups(&dataset), dataset.groups), (vec![0, 0, 1], vec!["day1".into(), "day2".into()]));
    assert_says(by_day("day2").unwrap_err(), &["day1_run1.csv", "does not match"]);
}

#[test]
fn a_folder_without_classes_can_only_be_predicted() {
    let folder = Folder::with_signals(&["b.csv", "a.csv"]);
    assert_says(folder.open(&at_1_khz()).unwrap_err(), &["one subfolder for each class"]);
    let dataset = Dataset::unlabelled(&[folder.path("b.csv"), folder.path("")], &at_1_khz()).unwrap();
    assert_eq!(samples(&dataset), [0, 1, 0].map(|seed| [noise(seed, 100)]));
}

fn rows_table(heading: impl Fn(usize) -> String) -> String {
    let line = |cells: Vec<String>, label| format!("{},{label}\n", cells.join(","));
    let row =
        |seed| (0..40).map(|i| noise(seed, 40 - seed as usize).get(i).map_or(String::new(), f64::to_string)).collect();
    line((0..40).map(heading).collect(), "state")
        + &(0..6).map(|seed| line(row(seed), ["p", "q"][seed as usize / 3])).collect::<String>()
}

#[test]
fn a_table_with_a_signal_in_each_row() {
    let expected: Vec<_> = (0..6).map(|seed| [noise(seed, 40 - seed as usize)]).collect();
    for heading in [|i| format!("s{i}"), |i| format!("{i}"), |i| format!("t_{}", i + 1)] {
        let folder = Folder::new();
        let path = folder.write("rows.csv", rows_table(heading));
        let dataset = Dataset::labelled(&path, &at_1_khz()).unwrap();
        assert_eq!((labels(&dataset), groups(&dataset)), (vec!["p", "p", "p", "q", "q", "q"], (0..6).collect()));
        assert_eq!(samples(&dataset), expected);
        let sent: Dataset = serde_json::from_str(&serde_json::to_string(&dataset).unwrap()).unwrap();
        assert_eq!(samples(&sent), expected);
        assert_eq!(samples(&Dataset::unlabelled(&[path], &for_model(&["ch1"])).unwrap()), expected);
    }
}

#[test]
fn a_narrow_table_of_rows_needs_the_layout_named() {
    let folder = Folder::new();
    let path = folder.write("rows.csv", "a,b,c,y\n1.5,2,3,p\n7,5.5,6,q\n2,8,1.5,p\n");
    assert_says(Dataset::labelled(&path, &at_1_khz()).unwrap_err(), &["--layout rows"]);
    let dataset = Dataset::labelled(&path, &Options { layout: Some(Layout::Rows), ..at_1_khz() }).unwrap();
    assert_eq!(samples(&dataset)[1], [[7.0, 5.5, 6.0]]);
}

#[test]
fn tables_of_rows_in_class_folders_have_their_folders_class() {
    let folder = Folder::new();
    let row = |seed| noise(seed, 64).iter().map(f64::to_string).collect::<Vec<_>>().join(" ") + "\n";
    for (name, seed) in [("idle/a.csv", 0), ("loaded/a.csv", 2)] {
        folder.write(name, row(seed) + &row(seed + 1));
    }
    assert_says(folder.open(&at_1_khz()).unwrap_err(), &["wider than it is long", "--layout rows"]);
    let dataset = folder.open(&Options { layout: Some(Layout::Rows), ..at_1_khz() }).unwrap();
    assert_eq!(labels(&dataset), ["idle", "idle", "loaded", "loaded"]);
    assert_eq!(samples(&dataset), [0, 1, 2, 3].map(|seed| [noise(seed, 64)]));
}

#[test]
fn json_files_are_recordings_unless_they_lie_beside_others() {
    let folder = Folder::new();
    for (name, seed) in [("idle/a.json", 0), ("loaded/a.json", 1)] {
        folder.write(name, format!(r#"{{"interval_ms": 1, "x": {:?}}}"#, noise(seed, 64)));
    }
    assert_eq!(samples(&folder.open(&Options::default()).unwrap()), [0, 1].map(|seed| [noise(seed, 64)]));
    for (name, seed) in [("idle/a.csv", 2), ("loaded/a.csv", 3)] {
        folder.write(name, csv("x", &[&noise(seed, 64)]));
    }
    assert_eq!(samples(&folder.open(&at_1_khz()).unwrap()), [2, 3].map(|seed| [noise(seed, 64)]));
}

#[test]
fn each_unbroken_stretch_of_a_log_is_a_recording() {
    let (folder, torque) = (Folder::new(), noise(0, 100));
    let row = |i: usize| {
        let time = i as f64 / 500.0 + if i >= 80 { 60.0 } else { 0.0 };
        format!("{time},{},{}\n", torque[i], ["idle", "", "full", "idle", "idle"][i / 20])
    };
    let path = folder.write("log.csv", "time,torque,state\n".to_owned() + &(0..100).map(row).collect::<String>());
    let dataset = Dataset::labelled(&path, &Options::default()).unwrap();
    assert_eq!((labels(&dataset), groups(&dataset)), (vec!["idle", "full", "idle", "idle"], vec![0; 4]));
    assert_eq!(samples(&dataset), [0, 40, 60, 80].map(|start| [&torque[start..start + 20]]));
    assert_eq!((dataset.sample_rate, dataset.channels), (500.0, vec!["torque".into()]));
    assert_says(dataset.notices, &["1 of 5 stretches have no label"]);
}

#[test]
fn a_numbered_label_of_a_log_is_not_a_channel() {
    let (folder, load): (_, Vec<_>) = (Folder::new(), (0..90).map(|i| f64::from(i / 30)).collect());
    let path = folder.write("log.csv", csv("load,x", &[&load, &noise(0, 90)]));
    assert_says(Dataset::labelled(&path, &at_1_khz()).unwrap_err(), &["--target"]);
    let dataset = Dataset::labelled(&path, &Options { target: Some("Load".into()), ..at_1_khz() }).unwrap();
    assert_eq!((labels(&dataset), &dataset.channels[..]), (vec!["0", "1", "2"], &["x".to_owned()][..]));
}

#[test]
fn a_folder_of_logs_has_a_group_for_each_or_by_a_column() {
    let folder = Folder::new();
    for day in 0..3 {
        let row = |(i, x): (usize, &f64)| format!("{x},{},{}\n", ["idle", "full"][i / 20], day / 2);
        let rows: String = noise(day, 40).iter().enumerate().map(row).collect();
        folder.write(&format!("day{day}.csv"), format!("x,state,rig\n{rows}"));
    }
    let by_file = Options { target: Some("state".into()), ..at_1_khz() };
    let dataset = folder.open(&by_file).unwrap();
    assert_eq!((labels(&dataset), groups(&dataset)), (["idle", "full"].repeat(3), vec![0, 0, 1, 1, 2, 2]));
    assert_eq!(groups(&folder.open(&Options { group_by: Some("Rig".into()), ..by_file }).unwrap()), [0, 0, 0, 0, 1, 1]);
}

#[test]
fn logs_must_agree_on_the_unit_of_their_target() {
    let folder = Folder::new();
    for (seed, unit) in [(0, "kW"), (1, "W")] {
        folder
            .write(&format!("{seed}.csv"), csv(&format!("x,power ({unit})"), &[&noise(seed, 40), &[seed as f64; 40]]));
    }
    let error = folder.open(&Options { target: Some("power".into()), ..at_1_khz() }).unwrap_err();
    assert_says(error, &["1.csv", "is in `W`", "has `kW`"]);
}
