use loadsift_formats::Decimal;
use rand::{RngExt, SeedableRng};

use crate::*;

/// The two signals under a heading, after a first cell for each row.
pub fn with_times(heading: &str, time: impl Fn(usize) -> String) -> String {
    let [a, b] = signals();
    (0..64).fold(heading.to_owned(), |text, i| format!("{text}{},{},{}\n", time(i), a[i], b[i]))
}

pub fn clean() -> String {
    with_times("time,a,b\n", |i| format!("{:.3}", i as f64 / RATE))
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

#[track_caller]
pub fn assert_reads_like_clean(contents: impl AsRef<[u8]>, expected_names: [&str; 2]) {
    let shown: String = String::from_utf8_lossy(contents.as_ref()).chars().take(150).collect();
    let file = read_bytes(&contents).unwrap_or_else(|error| panic!("{error} in\n{shown}"));
    assert_eq!((names(&file), file.channels[0].sample_rate), (expected_names.to_vec(), Some(RATE)), "{shown}");
    assert_eq!(samples(&file), signals(), "{shown}");
    assert!(file.timing.is_none_or(|timing| timing.clock.gaps().is_empty() && timing.jitter < 1e-3), "{shown}");
}

#[test]
fn every_separator_goes_with_every_decimal_mark_and_line_end() {
    for separator in [",", ", ", ";", "\t", " ", "   ", " | ", " \t"] {
        for mark in [".", ","].into_iter().filter(|mark| !separator.contains(mark)) {
            for end in ["\n", "\r\n", "\r"] {
                let text = clean().replace(',', separator).replace('.', mark).replace('\n', end);
                assert_reads_like_clean(&text, ["a", "b"]);
                assert_reads_like_clean(text.split_once(end).unwrap().1.trim_end(), ["ch2", "ch3"]);
            }
        }
    }
}

#[test]
fn what_people_and_spreadsheets_add_changes_nothing() {
    let clean = clean();
    let quoted = each_line(&clean, |line| format!("\"{}\"", line.replace(',', "\",\"")));
    let variants = [
        format!("\u{feff}{clean}"),
        format!("Drum rig, run 3\n\n{clean}"),
        format!("sep=;\n{}", clean.replace(',', ";")),
        format!("Operator:,K\nDate,2024-03-01 10:00\nGain,2,4\n1,2,3\n{clean}"),
        format!("# {clean}"),
        format!(",Sensors,\n{clean}"),
        format!("```csv\n{clean}```\n"),
        clean.replacen('\n', "\ns,Nm,m/s²\n", 1),
        clean.replacen('\n', "\n[s],[-],[furlong]\n", 1),
        clean.replacen('\n', "\n---,---,---\n# warm\n", 1),
        clean.replace("\n0.010", "\n\n  \n,,\n# paused\n0.010"),
        clean.replace('\n', ",,\n") + ",,,,\n\n",
        clean.replace('-', "−"),
        quoted.replace('.', ","),
        quoted,
        each_line(&clean, |line| format!("{line},\"a \"\"b\"\",\nc\"")),
    ];
    variants.iter().for_each(|variant| assert_reads_like_clean(variant, ["a", "b"]));
    assert_reads_like_clean(clean.replace(',', " ").replace("time a b", "time (s)  a [Nm]  b"), ["a [Nm]", "b"]);
}

#[test]
fn encodings() {
    let text = clean().replacen('b', "θ °", 1);
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_reads_like_clean(
            format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>(),
            ["a", "θ °"],
        );
    }
    let western = b"T \xb0C\n1.5\n2.5\n";
    assert_says(notice(&read_bytes(western).unwrap()), &["--encoding"]);
    let options = ReadOptions { encoding: Some("windows-1252".into()), ..ReadOptions::default() };
    assert_eq!(names(&read_with(western, &options).unwrap()), ["T °C"]);
}

#[test]
fn the_rate_follows_from_any_kind_of_time() {
    for heading in ["Time (ms),a,b\n", "t_ms,a,b\n", "Zeit/ms,a,b\n", "millis,a,b\n", "X,a,b\nms,V,V\n"] {
        assert_reads_like_clean(with_times(heading, |i| (2 * i + 7).to_string()), ["a", "b"]);
    }
    for start in [
        "1709287200",
        "2024-03-01 10:00:00",
        "01.03.2024 10:00:00",
        "3/31/2024 10:00:00",
        "1 Mar 2024 10:00:00",
        "10:00:00",
    ] {
        assert_reads_like_clean(with_times("timestamp,a,b\n", |i| format!("{start}.{:03}", 2 * i)), ["a", "b"]);
    }
    let times: [fn(usize) -> String; 5] = [
        |i| (1_709_287_200_000 + 2 * i).to_string(),
        |i| format!("2024-03-01T10:00:00.{:03}+01:00", 2 * i),
        |i| format!("3/1/2024 1:00:00.{:03} PM", 2 * i),
        |i| if i < 25 { format!("23:59:59.{}", 950 + 2 * i) } else { format!("00:00:00.{:03}", 2 * i - 50) },
        |i| format!("59:07.{:03}", 2 * i),
    ];
    times.into_iter().for_each(|time| assert_reads_like_clean(with_times("time,a,b\n", time), ["a", "b"]));
    assert_reads_like_clean(with_times("date,time,a,b\n", |i| format!("2024-03-01,10:00:00.{:03}", 2 * i)), ["a", "b"]);
    for preamble in ["Sample rate: 0.5 kHz", "Fs,500", "# dt = 0.002", "Sampling interval (ms),2"] {
        assert_reads_like_clean(
            with_times(&format!("{preamble}\nsample,a,b\n"), |i| (i + 100).to_string()),
            ["a", "b"],
        );
    }
}

#[test]
fn rounded_times_give_the_true_rate_and_a_gap_does_not_change_it() {
    let timing = |rate: f64, decimals: usize, missing: usize| {
        let rows = (0..5000).filter(|&i| i != missing).map(|i| format!("{:.decimals$},{}.5\n", i as f64 / rate, i % 7));
        read_bytes("time,x\n".to_owned() + &rows.collect::<String>()).unwrap().timing.unwrap()
    };
    for (rate, decimals) in [(25_600.0, 6), (3000.0, 4), (833.33, 6), (2500.0, 3), (100.0, 0)] {
        let timing = timing(rate, decimals, usize::MAX);
        assert!(
            (timing.clock.rate() / rate - 1.0).abs() < 2e-4 && timing.clock.gaps().is_empty() && timing.jitter < 0.01,
            "{timing:?}"
        );
    }
    let with_gap = timing(1000.0, 3, 70);
    assert_eq!((with_gap.clock.rate(), with_gap.clock.gaps()), (1000.0, &[70][..]));
}

#[test]
fn whole_numbers_without_a_unit_are_doubtful_until_it_is_given() {
    let text = with_times("time,a,b\n", |i| (2 * i).to_string());
    assert_says(notice(&read_bytes(&text).unwrap()), &["0.5 Hz", "--time-unit"]);
    let file = read_with(&text, &ReadOptions { time_unit: "ms".parse().ok(), ..ReadOptions::default() }).unwrap();
    assert_eq!((file.channels[0].sample_rate, file.notices), (Some(RATE), vec![]));
}

#[test]
fn signals_that_are_named_like_a_time_stay_channels() {
    let file = read_bytes(clean().replace("time,a,b", ",T,x")).unwrap();
    assert_eq!(names(&file), ["T", "x"]);
    let warming = with_times("T,a,b\n", |i| format!("{:.1}", 20.0 + (i as f64).sqrt()));
    assert_eq!(names(&read_bytes(warming).unwrap()), ["T", "a", "b"]);
}

#[test]
fn a_first_column_that_rises_in_a_line_is_no_channel_whatever_its_name() {
    let text = clean().replace("time", "aika");
    assert_eq!(names(&read_bytes(&text).unwrap()), ["a", "b"]);
    assert_eq!(names(&read_with(&text, &wanting(&["aika"])).unwrap()), ["aika"]);
    let file = read_with(&text, &ReadOptions { time_unit: "s".parse().ok(), ..ReadOptions::default() }).unwrap();
    assert_eq!(file.channels[0].sample_rate, Some(RATE));
}

#[test]
fn decimal_commas_in_a_single_column() {
    let one_column =
        |text: &str| read_bytes(text).map(|file| file.channels.into_iter().map(|c| c.samples).collect::<Vec<_>>());
    assert_eq!(one_column("torque\n1,5\n2,25\n7,5").unwrap(), [[1.5, 2.25, 7.5]]);
    assert_eq!(one_column("1,5\n-0,25\n7,5").unwrap(), [[1.5, -0.25, 7.5]]);
    assert_eq!(one_column("1,5\n2,05\n7").unwrap(), [[1.5, 2.05, 7.0]]);
    assert_eq!(one_column("p,q\n1,5\n2,25\n7,5").unwrap(), [[1.0, 2.0, 7.0], [5.0, 25.0, 5.0]]);
    assert_eq!(one_column("1,5\n2,-25\n7,5").unwrap().len(), 2);

    assert_eq!(one_column("torque;\n1,5;\n2,25;\n").unwrap(), [[1.5, 2.25]]);
    assert_eq!(one_column("torque,\n1.5,\n2.25,\n").unwrap(), [[1.5, 2.25]]);

    let open = "1,5\n2,25\n7,5";
    assert_says(one_column(open).unwrap_err(), &["line 1", "`1,5`", "--decimal"]);
    for (decimal, channels) in [(Decimal::Comma, 1), (Decimal::Point, 2)] {
        let options = ReadOptions { decimal: Some(decimal), ..ReadOptions::default() };
        assert_eq!(read_with(open, &options).unwrap().channels.len(), channels);
    }
}

#[test]
fn thousands_separators() {
    for text in ["p;q\n1.234,5;0,5\n999;1", "p,q\n\"1,234.5\",0.5\n999,1", "p;q\n1\u{a0}234,5;0,5\n999;1"] {
        assert_eq!(samples(&read_bytes(text).unwrap()), [[1234.5, 999.0], [0.5, 1.0]], "{text}");
    }
    assert_says(
        notice(&read_bytes("p\tq\n1,234\t7\n5,678\t2").unwrap()),
        &["`1,234` was read as 1.234", "--decimal point"],
    );
}

#[test]
fn a_bad_row_is_named_and_never_skipped() {
    let clean = clean();
    let with_line = |line: usize, text: &str| clean.replacen(clean.lines().nth(line - 1).unwrap(), text, 1);
    for line in [2, 3, 40, 65] {
        let cases = [
            ("0.1,2", "expected 3 cells"),
            ("0.1,2,3,4", "`4` follows"),
            ("0.1,about 2,3", "`about 2`"),
            ("0.1,\"2,3", "quot"),
        ];
        for (text, cause) in cases {
            assert_says(read_bytes(with_line(line, text)).unwrap_err(), &[&format!("line {line}:"), cause]);
        }
        for missing in ["", "NaN", "n/a", "#DIV/0!", "inf"] {
            let file = read_bytes(with_line(line, &format!("0.1,{missing},3"))).unwrap();
            assert_says(
                Notice::new(file.channels[0].first_flaw(0..64).unwrap()),
                &[&format!("`a`, sample {} (line {line})", line - 2)],
            );
        }
    }
    assert_says(read_bytes(with_line(2, "zero,1,2")).unwrap_err(), &["line 2", "`zero`"]);
    assert_eq!(read_bytes(with_line(2, "inf,1,2")).unwrap().channels[0].sample_rate, Some(RATE));
    assert_says(
        Notice::new(read_bytes("x\n1.5\n\"\"\n2\n").unwrap().channels[0].first_flaw(0..3).unwrap()),
        &["sample 1 (line 3)"],
    );
    assert_says(read_bytes("x\nca. 1.5\n2\n3\n4").unwrap_err(), &["line 2", "`ca. 1.5`"]);
    assert_says(read_bytes(with_line(40, "Total,1,2")).unwrap_err(), &["line 40", "totals"]);
    assert_says(read_bytes("a,b\n1.5,2\n3.5\n4,5\n6,7").unwrap_err(), &["line 3", "expected 2 cells"]);
    assert_says(read_bytes("t,x\nabout 0,5.5\n1,6\n2,4").unwrap_err(), &["line 2", "`about 0`"]);
    assert_says(read_bytes("time (s),x\n0.1,\n0.2,\n").unwrap_err(), &["no signal", "`time (s)` is the time"]);
    assert_says(read_bytes("time,a\n").unwrap_err(), &["expected rows of numbers"]);
    assert_says(read_bytes("").unwrap_err(), &["empty"]);
}

#[test]
fn a_long_preamble_can_be_skipped() {
    let text = "Some setting, off\n".repeat(500) + &clean();
    assert_says(read_bytes(&text).unwrap_err(), &["--skip-lines"]);
    assert_eq!(
        samples(&read_with(&text, &ReadOptions { skip_lines: 500, ..ReadOptions::default() }).unwrap()),
        signals()
    );
}

#[test]
fn a_file_of_many_blocks_keeps_its_rows_labels_and_line_numbers() {
    const ROWS: usize = 500_000;
    for (label, end, lines) in [("run", "\r\n", 1), ("run", "\r", 1), ("\"r\nn\"", "\n", 2)] {
        let rows: String = (0..ROWS).map(|i| format!("{}.25,{label}{},1{end}", i % 1001, i / 200_000)).collect();
        let text = format!("x,state,y{end}{rows}");
        let file = read_with(&text, &ReadOptions { keep_labels: true, ..wanting(&["x"]) }).unwrap();
        assert!(file.channels[0].samples.iter().copied().eq((0..ROWS).map(|i| (i % 1001) as f64 + 0.25)));
        assert_eq!(file.labels[0].runs.iter().map(|run| run.0).collect::<Vec<_>>(), [0, 200_000, 400_000]);
        assert_says(
            read_bytes(text + "x,run,1" + end + "1,run,1").unwrap_err(),
            &[&format!("line {}:", lines * ROWS + 2)],
        );
    }
}

#[test]
fn every_number_reads_to_the_nearest_f64() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let mut number = |index: usize| {
        let (value, digits) = (random.random_range(-1.0..1.0) * 10_f64.powi(random.random_range(-3..17)), index % 23);
        match index % 7 {
            0 => format!("{value:.digits$e}"),
            1 => format!("{:.digits$}E{:+03}", value.fract(), random.random_range(-30..30)),
            _ => format!("{value:.digits$}"),
        }
    };
    // These lie exactly halfway between two numbers.
    let halfway = (0..50_u64).map(|step| format!("{}.5", (1 << 52) + 3 * step));
    let cells: Vec<_> = (0..200_000).map(&mut number).chain(halfway).collect();
    let expected: Vec<_> = cells.iter().map(|cell| cell.parse::<f64>().unwrap().to_bits()).collect();
    for mark in [".", ","] {
        let file = read_bytes(format!("x\n{}\n", cells.join("\n").replace('.', mark))).unwrap();
        assert!(file.channels[0].samples.iter().map(|x| x.to_bits()).eq(expected.iter().copied()));
    }
}

#[test]
fn empty_lines_in_a_single_column_and_empty_columns_are_mentioned() {
    assert_says(notice(&read_bytes("x\n1.5\n\n2\n\n").unwrap()), &["1 of the lines"]);
    assert_says(read_with("x,y\n1.5,\n2,\n", &wanting(&["y"])).unwrap_err(), &["`y` holds no values"]);
}

#[test]
fn the_speed_of_a_run_up_is_a_channel_however_evenly_it_rises() {
    for (heading, first, step) in [("rpm", 600.0, 2.5), ("rpm", 0.0, 1.0), ("Speed", 10.0, 0.5), ("n_rpm", 0.0, 3.0)] {
        let rows = (0..200).map(|i| format!("{},{}.5\n", first + step * f64::from(i), i % 7));
        let file = read_bytes(format!("{heading},x\n{}", rows.collect::<String>())).unwrap();
        assert_eq!(names(&file), [heading, "x"]);
    }
}

#[test]
fn lines_that_close_a_file_are_left_out_with_a_notice() {
    for closing in ["Total,1,2\n", "End of run\n", "\nMean,0.1,0.2\nMax,1,2\nStopped at 10:00", "0.128,1.", "\"0.1"] {
        let text = clean() + closing;
        assert_reads_like_clean(&text, ["a", "b"]);
        assert_says(notice(&read_bytes(&text).unwrap()), &["line 6", "left out"]);
    }
    assert_reads_like_clean(clean().replace("\n0.010", "\n; battery low\n% note\n0.010"), ["a", "b"]);
}

#[test]
fn headings_agree_with_the_data_in_count_and_kind() {
    let rows = clean().split_off("time,a,b\n".len());
    for heading in [
        "Channels,time,a,b",
        "time,a,b\nclock,first sensor,second sensor",
        "time,a,b\nTS,Nm,rpm\n,Smp,Smp",
        "time,a,b\nRange=1,Range=10,Range=10",
        "time,a,b\nSample rate: 500 Hz",
        "Date,Operator,Rig\nMonday,Kim,Drum\nt,a,b",
        "time,a,b\nfloat,float,float",
    ] {
        assert_reads_like_clean(format!("{heading}\n{rows}"), ["a", "b"]);
    }
    for settings in ["Gain,2,4", "Mode=fast,Gain=2,Filter=off", "Rig 3,drum"] {
        assert_reads_like_clean(format!("{settings}\n{rows}"), ["ch2", "ch3"]);
    }
    let spaced = read_bytes(format!("Time Motor torque Speed\n{}", rows.replace(',', " "))).unwrap();
    assert_eq!(names(&spaced), ["ch2", "ch3"]);
    assert_says(notice(&spaced), &["line 1", "--header-line"]);
    let from_r = with_times("a,b\n", |i| format!("\"{}\"", i + 1));
    assert_eq!(names(&read_bytes(from_r).unwrap()), ["a", "b"]);
    let dated = with_times("time,a,b\n", |i| format!("2024-03-01,10:00:00.{:03}", 2 * i));
    assert_reads_like_clean(dated.replace(',', " "), ["a", "b"]);
}

#[test]
fn the_line_of_the_headings_can_be_given() {
    let text = clean().replacen("time,a,b", "Rig\nt,left,right\ntime,a,b", 1);
    let with_line = |line| read_with(&text, &ReadOptions { header_line: Some(line), ..ReadOptions::default() });
    assert_eq!(read_bytes(&text).unwrap().heading_line, Some(3));
    assert_eq!(names(&with_line(2).unwrap()), ["left", "right"]);
    assert_eq!(names(&with_line(0).unwrap()), ["ch2", "ch3"]);
    let far = "Some setting, off\n".repeat(500) + &clean().replace("a,b", "1,2");
    assert_eq!(
        names(&read_with(far, &ReadOptions { header_line: Some(501), ..ReadOptions::default() }).unwrap()),
        ["1", "2"]
    );
}

#[test]
fn a_table_of_rows_is_read_once_that_is_said() {
    let row = |length: usize| (0..length).map(|i| format!("{}.5", i * i % 17)).collect::<Vec<_>>().join(",") + "\n";
    let text = row(100) + &row(90) + &row(100);
    assert_says(read_bytes(row(100).repeat(3)).unwrap_err(), &["100 columns by 3", "--layout rows"]);
    let file = read_with(text, &ReadOptions { signals_in_rows: Some(true), ..ReadOptions::default() }).unwrap();
    assert_eq!(file.channels.len(), 100);
    assert!(file.channels[89].samples[1].is_finite() && file.channels[90].samples[1].is_nan());
}
