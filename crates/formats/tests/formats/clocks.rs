//! Which columns are time, and what they say.

use loadsift_formats::{TimeKind, parse_time};

use crate::text::{assert_reads_like_clean, clean, with_times};
use crate::*;

/// 2024-03-01 10:00:00, in seconds since 1970.
const START: f64 = 1_709_287_200.0;

fn timed_by(column: &str) -> ReadOptions {
    ReadOptions { time: Some(column.to_owned()), ..ReadOptions::default() }
}

fn rates(file: &SignalFile) -> Vec<f64> {
    file.channels.iter().map(|channel| channel.sample_rate.unwrap_or(0.0)).collect()
}

#[test]
fn a_date_is_the_same_moment_however_it_is_written() {
    let layouts: [(&str, ByRow); 11] = [
        ("time", |i| format!("2024-03-01T11:00:00.{:03}+01:00", 2 * i)),
        ("time", |i| format!("01.03.2024 10:00:00.{:03}", 2 * i)),
        ("time", |i| format!("{}", 1_709_287_200_000 + 2 * i)),
        ("time", |i| format!("{:.3}", 3_792_132_000.0 + i as f64 / RATE)),
        ("time", |i| format!("{:.12}", 45_352.0 + (36_000.0 + i as f64 / RATE) / 86_400.0)),
        ("date,time", |i| format!("2024-03-01,10:00:00.{:03}", 2 * i)),
        ("date,time,ms", |i| format!("2024-03-01,10:00:00,{}", 2 * i)),
        ("timestamp,Millisecond", |i| format!("2024-03-01 10:00:00,{}", 2 * i)),
        ("secs,nsecs", |i| format!("1709287200,{}", 2_000_000 * i)),
        ("Year,Month,Day,Hour,Minute,Second", |i| format!("2024,3,1,10,0,{}", i as f64 / RATE)),
        ("date,h,m,s,us", |i| format!("2024-03-01,10,0,0,{}", 2000 * i)),
    ];
    for (heading, time) in layouts {
        let file = read_bytes(with_times(&format!("{heading},a,b\n"), time)).unwrap();
        assert_eq!((names(&file), rates(&file)), (vec!["a", "b"], vec![RATE; 2]), "{heading}: {}", time(0));
        let timing = file.timing_of(&file.channels[1]).unwrap();
        assert_eq!(timing.origin.kind, TimeKind::Date);
        assert!((timing.origin.offset + timing.clock.time(50) - START - 0.1).abs() < 1e-5, "{}", time(0));
        for cell in ["2024-03-01 10:00:00.1", "10:00:00.1", "1709287200.1", "1709287200100"] {
            let place = timing.place(&parse_time(cell, None, None).unwrap()).unwrap();
            assert!((place - timing.clock.time(50)).abs() < 1e-5, "{cell} on {}", time(0));
        }
        assert_eq!(timing.place(&parse_time("12.5", None, None).unwrap()), None);
    }
}

#[test]
fn dates_keep_steps_of_a_nanosecond() {
    let file = read_bytes(with_times("time,a,b\n", |i| format!("2031-03-01T00:00:00.{:09}Z", 10 * i))).unwrap();
    assert!(rates(&file) == [1e8; 2] && file.timing.unwrap().jitter < 1e-3);
}

#[test]
fn a_time_of_day_after_midnight_is_on_the_next_day() {
    let timing = read_bytes(with_times("time,a,b\n", |i| format!("23:59:{:02}", i.min(59)))).unwrap().timing.unwrap();
    assert_eq!(timing.origin.kind, TimeKind::TimeOfDay);
    assert_eq!(timing.place(&parse_time("00:00:30", None, None).unwrap()), Some(86_430.0));
    assert_eq!(timing.place(&parse_time("2024-03-01 23:58:00", None, None).unwrap()), Some(86_280.0));
}

#[test]
fn durations_are_elapsed_time() {
    for day in ["0 days 00", "1 days 02", "26"] {
        let text = with_times("time,a,b\n", |i| format!("{day}:00:00.{:03}", 2 * i));
        assert_reads_like_clean(&text, ["a", "b"]);
        assert_eq!(read_bytes(text).unwrap().timing.unwrap().origin.kind, TimeKind::Elapsed);
    }
}

#[test]
fn no_second_clock_or_counter_becomes_a_channel() {
    let others: [(&str, ByRow<usize>); 7] = [
        ("uptime_ms", |i| 7000 + 2 * i),
        ("aika", |i| 5_000_000 + 2000 * i),
        ("RECORD", |i| 500 + i),
        ("lfd", |i| 500 + i),
        ("packet counter", |i| (i + 230) % 256),
        ("Unnamed: 0", |i| i * 37 % 64),
        ("Hour", |_| 10),
    ];
    for (heading, value) in others {
        let text = with_times(&format!("time,{heading},a,b\n"), |i| format!("{:.3},{}", i as f64 / RATE, value(i)));
        assert_reads_like_clean(text, ["a", "b"]);
    }
    assert_eq!(names(&read_bytes(with_times(",a,b\n", |i| (i * 37 % 64).to_string())).unwrap()), ["a", "b"]);
    let measured = with_times("cycle time,a,b\n", |i| format!("{}.5", i * 37 % 11));
    assert_eq!(names(&read_bytes(measured).unwrap()), ["cycle time", "a", "b"]);
}

#[test]
fn a_clock_beats_a_stated_rate_and_says_so() {
    let file = read_bytes(format!("Sample rate: 1000\n{}", clean())).unwrap();
    assert_eq!((rates(&file), file.channels[0].rate_from.as_deref()), (vec![RATE; 2], Some("the column `time`")));
    assert_says(notice(&file), &["line 1 states 1000 Hz", "`time` gives 500 Hz", "--sample-rate"]);
    let file = read_with(format!("Sample rate: 1000\n{}", clean()), &timed_by("none")).unwrap();
    assert_eq!((names(&file), rates(&file), file.timing.is_none()), (vec!["a", "b"], vec![1000.0; 2], true));
}

#[test]
fn a_stated_rate_tells_the_unit_of_a_clock_without_one() {
    let file = read_bytes(with_times("Fs = 4000\ntime,a,b\n", |i| (i as f64 / 4.0).to_string())).unwrap();
    assert_eq!((rates(&file), &file.notices), (vec![4000.0; 2], &vec![]));
    assert_eq!(file.timing.unwrap().clock.time(40), 0.01);
}

#[test]
fn tables_side_by_side_each_have_their_own_clock() {
    let [a, b] = signals();
    for slow_rows in [64, 40] {
        let slow = |i: usize| if i < slow_rows { format!("{},{}", i as f64 / 50.0, b[i]) } else { ",".to_owned() };
        let rows: String = (0..64).map(|i| format!("{},{},{}\n", i as f64 / RATE, a[i], slow(i))).collect();
        let file = read_bytes(format!("Time 1,a,Time 2,b\n{rows}")).unwrap();
        assert_eq!((samples(&file), rates(&file)), (vec![&a[..], &b[..slow_rows]], vec![RATE, 50.0]));
        assert_eq!(file.timing_of(&file.channels[1]).unwrap().column, "Time 2");
    }
}

#[test]
fn the_time_column_can_be_named() {
    let text = with_times("host time,sensor time,a,b\n", |i| format!("{},{}", i as f64 / 400.0, i as f64 / RATE));
    let text = text.replacen("host time,sensor time", "time,timestamp", 1);
    assert_says(notice(&read_bytes(&text).unwrap()), &["`time` gives 400 Hz", "`timestamp` gives 500 Hz", "--time"]);
    let file = read_with(&text, &timed_by("timestamp")).unwrap();
    assert_eq!((names(&file), rates(&file), &file.notices), (vec!["a", "b"], vec![RATE; 2], &vec![]));
    assert_eq!(rates(&read_with(clean().replace("time", "aika"), &timed_by("aika")).unwrap()), [RATE; 2]);
    assert_says(read_with(&text, &timed_by("when")).unwrap_err(), &["no column `when`", "`timestamp`"]);
}
