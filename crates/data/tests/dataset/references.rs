//! Labels from another table, and a manifest's stretches, on the log's own clock.

use loadsift_data::StartFrom;

use crate::*;

/// 100 s at 100 Hz from `start` on, of which those from 40 s to 50 s were lost.
fn log_from(folder: &Folder, start: f64) -> PathBuf {
    let stamps: Vec<f64> =
        (0..10_000).filter(|at| !(4000..5000).contains(at)).map(|at| start + f64::from(at) / 100.0).collect();
    folder.write("log.csv", csv("time,x", &[&stamps, &noise(0, 9000)]))
}

fn labelled_by(table: &str, label_offset: f64) -> Result<Dataset, Error> {
    let folder = Folder::new();
    let options = Options { label_file: Some(folder.write("notes.csv", table)), label_offset, ..Options::default() };
    Dataset::labelled(&log_from(&folder, 118.0), &options)
}

#[test]
fn notes_follow_the_clock_in_every_spelling() {
    let tables = [
        "start,end,state\n120,130,idle\n170,180,full\n",
        "Shift notes\n\nFrom (s);To (s);State\n170,0;180,0;full\n120,0;130,0;idle\n",
        "start_ms,duration (s),state\n120000,10,idle\n170000,10,full\n",
        "time,state\n120,idle\n130,\n170,full\n180,\n",
    ];
    for table in tables {
        let dataset = labelled_by(table, 0.0).unwrap();
        assert_eq!(
            (spans(&dataset), labels(&dataset)),
            (vec![(200, 1000), (4200, 1000)], vec!["idle", "full"]),
            "{table}"
        );
        assert_says(dataset.notices, &["only 22% of it has labels", "from 118 s to 218 s", "from 120 s to 180 s"]);
    }
}

#[test]
fn a_slow_uneven_and_late_reference_is_drawn_through() {
    let stamps: Vec<f64> =
        noise(1, 60).iter().zip(0..).map(|(shake, at)| 110.0 + 2.0 * f64::from(at) + 0.5 * shake).collect();
    let late: Vec<f64> = stamps.iter().map(|time| time + 7.0).collect();
    let dataset = labelled_by(&csv("time,flow", &[&late, &stamps]), -7.0).unwrap();
    assert_eq!(spans(&dataset), [(0, 4000), (4000, 5000)]);
    for (recording, span, time) in [(0, 0..100, 118.5), (1, 1000..1300, 179.5)] {
        assert!((mean_target(&dataset, recording, span) - time).abs() < 0.03);
    }
}

#[test]
fn dates_and_times_of_day_meet_on_a_dated_log() {
    let folder = Folder::new();
    let row = |(at, x): (usize, &f64)| format!("2026-03-14 09:{:02}:{:02}.{},{x}\n", at / 600, at / 10 % 60, at % 10);
    let log = folder
        .write("log.csv", "time,x\n".to_owned() + &noise(0, 3000).iter().enumerate().map(row).collect::<String>());
    let open = |table: &str| {
        Dataset::labelled(&log, &Options { label_file: Some(folder.write("n.csv", table)), ..Options::default() })
    };
    let tables = [
        "from,to,state\n09:00,09:02,a\n09:02,09:04:30,b\n",
        "from,to,state\n14.03.2026 09:00,14.03.2026 09:02,a\n14.03.2026 09:02,14.03.2026 09:04:30,b\n",
        "date,start,end,state\n2026-03-14,09:00,09:02,a\n2026-03-14,09:02,09:04:30,b\n",
        "start,end,state\n0,120,a\n120,270,b\n",
    ];
    for table in tables {
        assert_eq!(spans(&open(table).unwrap()), [(0, 1200), (1200, 1500)], "{table}");
    }
    let next_day = open("from,to,state\n2026-03-15 09:00,2026-03-15 09:02,a\n").unwrap_err();
    assert_says(
        next_day,
        &["from 2026-03-14 09:00:00 to 2026-03-14 09:05:00", "from 2026-03-15 09:00:00", "--label-offset"],
    );
}

#[test]
fn labels_that_cannot_be_right_name_their_line() {
    let cases = [
        ("start,end,state\n120,130,a\n125,140,b\n", "line 3: it has `b` for a time at which line 2 has `a`"),
        ("start,end,state\n130,120,a\n", "line 2: it ends before it starts"),
        ("time,state\n120,a\n140,b\n130,a\n", "line 4: its time goes back by 10 s"),
        ("time,state\n120,a\n120,b\n", "line 3: it has `b`"),
        ("time,state\n120,a\nnoon,b\n", "line 3: expected a time"),
        ("run,state\n1,a\n", "expected a column such as `time`"),
    ];
    for (table, cause) in cases {
        assert_says(labelled_by(table, 0.0).unwrap_err(), &["notes.csv", cause]);
    }
}

#[test]
fn logs_on_the_same_clock_need_their_own_labels() {
    let folder = Folder::new();
    for (seed, name) in ["mon", "tue"].into_iter().enumerate() {
        folder.write(&format!("logs/{name}.csv"), csv("x", &[&noise(seed as u64, 2000)]));
        folder.write(&format!("{name}-notes.csv"), format!("time,state\n0,{name}\n"));
    }
    let open = |table: &str| {
        Dataset::labelled(
            &folder.path("logs"),
            &Options { label_file: Some(folder.write("n.csv", table)), ..at_1_khz() },
        )
    };
    assert_says(open("time,state\n0,a\n1,b\n").unwrap_err(), &["covers the same time", "`file` column"]);
    assert_eq!(labels(&open("file,time,state\nmon,0,a\nTUE.csv,0,b\nmon,1,c\n").unwrap()), ["a", "c", "b"]);
    let listed =
        folder.with_manifest("file,label_file\nlogs/mon.csv,mon-notes.csv\nlogs/tue.csv,tue-notes.csv\n").unwrap();
    assert_eq!((labels(&listed), &*listed.target.as_ref().unwrap().name), (vec!["mon", "tue"], "state"));
}

#[test]
fn a_clock_that_goes_back_cannot_be_labelled_by_time() {
    let (folder, stamps) = (Folder::new(), [times(100.0, 500), times(100.0, 500)].concat());
    let options = Options { label_file: Some(folder.write("n.csv", "time,state\n0,a\n2,b\n")), ..Options::default() };
    let error =
        Dataset::labelled(&folder.write("log.csv", csv("time,x", &[&stamps, &noise(0, 1000)])), &options).unwrap_err();
    assert_says(error, &["log.csv", "goes back from 4.99 s to 0 s at sample 500"]);
}

#[test]
fn a_manifests_seconds_follow_the_clock_unless_they_could_mean_either() {
    let open = |clock_start: f64, [one, other]: [u32; 2], start_from| {
        let folder = Folder::new();
        log_from(&folder, clock_start);
        let manifest = format!("file,start (s),length (s),state\nlog.csv,{one},5,a\nlog.csv,{other},5,b\n");
        Dataset::labelled(&folder.write("list.csv", manifest), &Options { start_from, ..Options::default() })
    };
    let expected = [(1000, 500), (5000, 500)];
    for (clock_start, starts) in [(0.0, [10, 60]), (118.0, [128, 178]), (118.0, [10, 60])] {
        assert_eq!(spans(&open(clock_start, starts, None).unwrap()), expected);
    }
    assert_says(open(8.0, [10, 60], None).unwrap_err(), &["starts at 8 s", "--start-from clock", "line 2"]);
    assert_eq!(spans(&open(8.0, [10, 60], Some(StartFrom::Beginning)).unwrap()), expected);
    assert_eq!(spans(&open(8.0, [18, 68], Some(StartFrom::Clock)).unwrap()), expected);
}
