//! Groups that nobody named.

use std::f64::consts::TAU;

use crate::*;

fn of_files(names: &[String]) -> Dataset {
    Folder::with_signals(&names.iter().map(String::as_str).collect::<Vec<_>>()).open(&at_1_khz()).unwrap()
}

/// 24 files, with the cells that `row` gives for each. The target is `y`.
fn of_manifest(headings: &str, row: impl Fn(usize) -> String) -> Dataset {
    let folder = Folder::new();
    let mut manifest = format!("file,{headings}\n");
    for at in 0..24 {
        folder.write(&format!("{at}.csv"), csv("x", &[&noise(at as u64, 100)]));
        manifest += &format!("{at}.csv,{}\n", row(at));
    }
    folder.write("manifest.csv", manifest);
    folder.open(&Options { target: Some("y".into()), ..at_1_khz() }).unwrap()
}

fn of_signals(signals: &[Vec<f64>]) -> Vec<usize> {
    let labels: Vec<_> = (0..signals.len()).map(|at| at % 2).collect();
    groups(&Dataset::from_slices(signals, &labels, 1000.0).unwrap())
}

fn in_runs_of(length: usize, count: usize) -> Vec<usize> {
    (0..count).map(|at| at / length).collect()
}

#[test]
fn folders_within_classes_are_groups_until_the_user_says_otherwise() {
    let folder = Folder::with_signals(&["p/raw/mon/1.csv", "p/raw/mon/2.csv", "p/raw/tue/1.csv", "q/raw/Mon/1.csv"]);
    let dataset = folder.open(&at_1_khz()).unwrap();
    assert_eq!((groups(&dataset), &*dataset.grouping), (vec![0, 0, 1, 0], "folder"));
    assert_says(dataset.notices, &["grouped by folder", "`tue`", "--group-from .+"]);
    let by_file = folder.open(&Options { group_from: Some(".+".into()), ..at_1_khz() }).unwrap();
    assert_eq!(by_file.groups.len(), 4);
}

#[test]
fn a_part_of_the_name_that_gives_the_class_away_is_a_group() {
    let names =
        |name: fn(usize) -> String| (0..24).map(|at| format!("{}/{}.csv", at / 12, name(at))).collect::<Vec<_>>();
    assert_eq!(groups(&of_files(&names(|at| format!("day{}_run{}", at / 4, at % 4)))), in_runs_of(4, 24));
    assert_eq!(groups(&of_files(&names(|at| format!("2024-03-1{} 10.0{}", at / 4, at % 4)))), in_runs_of(4, 24));
    assert_eq!(of_files(&names(|at| format!("load{}_run{}", at / 12, at % 12))).groups.len(), 24);
}

#[test]
fn names_add_nothing_to_a_folder() {
    let names: Vec<_> = (0..24).map(|at| format!("{}/day{}/{}x{at}.csv", at / 12, at / 2, at / 4)).collect();
    assert_eq!(groups(&of_files(&names)), in_runs_of(2, 24));
}

#[test]
fn a_column_that_gives_the_target_away_is_a_group() {
    let class = |at: usize| ["p", "q"][at / 4 % 2];
    let dataset = of_manifest("operator,bearing,y", |at| format!("{},B{},{}", at % 3, at / 4, class(at)));
    assert_eq!((groups(&dataset), &*dataset.grouping), (in_runs_of(4, 24), "the `bearing` column"));
    let one_stray = of_manifest("bearing,y", |at| format!("{},{}", at / 4, class(at.max(1) - usize::from(at == 4))));
    assert_eq!(groups(&one_stray), in_runs_of(4, 24));
    let numbers = of_manifest("tool,y", |at| format!("T{},{}", at / 4, (at / 4 * 7 % 6) as f64 + 0.01 * at as f64));
    assert_eq!(groups(&numbers), in_runs_of(4, 24));
}

#[test]
fn the_target_under_another_name_is_no_group() {
    assert_eq!(of_manifest("kg,y", |at| format!("{},{}", at % 3 * 50, ["p", "q", "r"][at % 3])).groups.len(), 24);
    assert_eq!(of_manifest("band,y", |at| format!("{},{at}.5", ["low", "mid", "high"][at / 8])).groups.len(), 24);
}

#[test]
fn files_whose_clock_runs_on_are_one_group() {
    let open = |start: fn(usize) -> f64| {
        let folder = Folder::new();
        for at in 0..6 {
            let time: Vec<_> = times(1000.0, 100).iter().map(|time| time + start(at)).collect();
            folder.write(&format!("{}/{at}.csv", at / 3), csv("time (s),x", &[&time, &noise(at as u64, 100)]));
        }
        groups(&folder.open(&Options::default()).unwrap())
    };
    assert_eq!(open(|at| 0.1 * (at * 5 % 6) as f64), [0; 6]);
    assert_eq!(open(|at| 0.103 * (at % 2) as f64), in_runs_of(2, 6));
    assert_eq!(open(|at| 60.0 * at as f64), in_runs_of(1, 6));
    assert_eq!(open(|_| 0.0), in_runs_of(1, 6));
}

#[test]
fn a_clock_with_dates_runs_on_past_midnight() {
    let folder = Folder::new();
    for (at, minute) in ["01 23:58", "01 23:59", "02 00:00", "03 00:01"].into_iter().enumerate() {
        let row = |(second, x)| format!("2024-03-{minute}:{second:02},{x}\n");
        let rows: String = noise(at as u64, 60).into_iter().enumerate().map(row).collect();
        folder.write(&format!("{}/{at}.csv", at % 2), format!("time,x\n{rows}"));
    }
    assert_eq!(groups(&folder.open(&Options::default()).unwrap()), [0, 0, 0, 1]);
}

#[test]
fn copies_are_found_though_rounded_trimmed_or_scaled() {
    type Change = fn(&[f64]) -> Vec<f64>;
    let changes: [Change; 5] = [
        |signal| signal.iter().map(|x| (x * 30.0).round() / 30.0).collect(),
        |signal| signal[777..1400].to_vec(),
        |signal| signal.iter().map(|x| 40.0 - 9.81 * x).collect(),
        |signal| signal[5..].iter().map(|x| (x * 2048.0).round()).collect(),
        |signal| [&signal[3000..], &noise(signal[0].to_bits(), 3000)].concat(),
    ];
    for change in changes {
        let original =
            |seed| noise(seed, 4096).iter().zip(0..).map(|(x, at)| x + 3.0 * f64::from(at / 9).sin()).collect();
        let signals: Vec<_> = (0..20).map(original).flat_map(|signal: Vec<f64>| [change(&signal), signal]).collect();
        assert_eq!(of_signals(&signals), in_runs_of(2, 40));
    }
}

#[test]
fn overlapping_rows_are_chained_into_their_runs() {
    let rows = |seed| noise(seed, 2560).windows(512).step_by(256).map(<[_]>::to_vec).collect::<Vec<_>>();
    assert_eq!(of_signals(&(0..30).flat_map(rows).collect::<Vec<_>>()), in_runs_of(9, 270));
}

#[test]
fn separate_runs_of_a_steady_machine_are_no_copies() {
    let machines: [fn(f64, f64) -> f64; 4] = [
        |at, noise| (TAU * at / 20.0).sin() + 0.3 * (TAU * at / 5.0).sin() + 1e-3 * noise,
        |at, noise| (at / 50.0).floor() % 3.0 + 1e-3 * noise,
        |at, noise| (at % 64.0 / -6.0).exp() * at.sin() + 0.01 * noise,
        |at, noise| (at / 40.0 + 0.55 * noise).round(),
    ];
    for (kind, machine) in machines.into_iter().enumerate() {
        let run =
            |seed| noise(seed, 1024).into_iter().zip(0..).map(|(noise, at)| machine(f64::from(at), noise)).collect();
        assert_eq!(of_signals(&(0..200).map(run).collect::<Vec<_>>())[199], 199, "machine {kind}");
    }
}

#[test]
fn another_data_set_is_known_by_its_groups_and_files() {
    let folder = Folder::with_signals(&["a.csv", "b.csv", "c.csv", "d.csv", "B2/e.csv", "f.csv"]);
    let trained = folder.with_manifest("file,length,group,y\na.csv,50,B1,p\nb.csv,50,B2,q").unwrap().origins();
    let shared = |manifest| folder.with_manifest(manifest).unwrap().shares_origins(&trained);
    assert_eq!(shared("file,group,y\nc.csv,b1,p\nd.csv,B3,q"), [true, false]);
    assert_eq!(shared("file,start,y\na.csv,50,p\nB2/e.csv,0,q\nf.csv,0,q"), [true, true, false]);
}
