use loadsift_formats::Role;

use crate::*;

/// Each file, the names of its two signals, and whether it states their rate.
const FILES: [(&str, [&str; 2], bool); 38] = [
    ("struct.mat", ["rig.a", "rig.deep.b"], true),
    ("cells.mat", ["runs.1", "runs.3"], true),
    ("matrix.mat", ["m.ch2", "m.ch3"], true),
    ("two-signals.mat", ["X098_DE_time", "X099_DE_time"], false),
    ("big-endian-objects.mat", ["a", "b"], true),
    ("v73.mat", ["runs.1", "runs.3"], true),
    ("groups.h5", ["rig.a", "rig.b"], true),
    ("records.h5", ["log.a", "log.b"], true),
    ("tiles.h5", ["m.ch2", "m.ch3"], true),
    ("tiles-in-rows.h5", ["m.ch1", "m.ch2"], false),
    ("latest.h5", ["a", "b"], false),
    ("dates.npy", ["a", "b"], true),
    ("plain.npz", ["a", "b"], true),
    ("columns.npy", ["ch2", "ch3"], true),
    ("rows-fortran.npy", ["ch1", "ch2"], false),
    ("records.npy", ["a", "b"], true),
    ("arrays.npz", ["a", "b"], true),
    ("pcm-u8.wav", ["ch1", "ch2"], true),
    ("pcm-16.wav", ["ch1", "ch2"], true),
    ("pcm-24.wav", ["ch1", "ch2"], true),
    ("pcm-32.wav", ["ch1", "ch2"], true),
    ("float.wav", ["ch1", "ch2"], true),
    ("double.wav", ["ch1", "ch2"], true),
    ("extensible.wav", ["ch1", "ch2"], true),
    ("rf64.wav", ["ch1", "ch2"], true),
    ("big-endian.wav", ["ch1", "ch2"], true),
    ("segments.tdms", ["rig.a", "rig.b"], true),
    ("stamps.tdms", ["rig.a", "rig.b"], true),
    ("interleaved-big-endian.tdms", ["rig.a", "rig.b"], false),
    ("daqmx.tdms", ["rig.a", "rig.b"], false),
    ("text.uff", ["a", "b"], true),
    ("uneven.uff", ["a", "b"], true),
    ("binary.uff", ["a", "b"], true),
    ("snappy.parquet", ["a", "b"], true),
    ("zstd.parquet", ["a", "b"], true),
    ("gzip.parquet", ["a", "b"], true),
    ("lz4.parquet", ["a", "b"], true),
    ("book.xlsx", ["a", "b"], true),
];

fn open(name: &str) -> Result<SignalFile> {
    read(fixture(name), &ReadOptions::default())
}

#[test]
fn every_format_gives_the_same_signals() {
    for (name, channels, has_rate) in FILES {
        let file = open(name).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(names(&file), channels, "{name}");
        assert_eq!(samples(&file), signals(), "{name}");
        assert!(file.channels.iter().all(|channel| channel.sample_rate == has_rate.then_some(RATE)), "{name}");
    }
}

#[test]
fn one_channel_can_be_asked_for_and_keeps_its_rate() {
    for (name, [first, second], has_rate) in FILES {
        let file = read(fixture(name), &wanting(&[&second.to_uppercase()])).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(
            (samples(&file), file.channels[0].sample_rate),
            (vec![&signals()[1][..]], has_rate.then_some(RATE)),
            "{name}"
        );
        assert_says(read(fixture(name), &wanting(&["torque"])).unwrap_err(), &["no channel `torque`", first, second]);
    }
}

#[test]
fn a_name_may_be_a_matrix_an_ending_or_a_path_with_slashes() {
    assert_eq!(samples(&read(fixture("matrix.mat"), &wanting(&["m"])).unwrap()), signals());
    assert_eq!(names(&read(fixture("struct.mat"), &wanting(&["b", "/rig/a"])).unwrap()), ["rig.deep.b", "rig.a"]);
}

#[test]
fn units_come_from_the_file() {
    for name in ["groups.h5", "segments.tdms", "text.uff", "binary.uff", "book.xlsx"] {
        assert_eq!(open(name).unwrap().channels[0].unit.as_deref(), Some("Nm"), "{name}");
    }
}

#[test]
fn a_function_handle_or_date_beside_the_signal_is_passed_over() {
    let file = open("big-endian-objects.mat").unwrap();
    let unreadable = file.aside.iter().filter(|aside| matches!(aside.role, Role::Unreadable(_)));
    assert_eq!(unreadable.map(|aside| aside.name.as_str()).collect::<Vec<_>>(), ["handle", "date", "sr"]);
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    assert_says(open("ulaw.wav").unwrap_err(), &["µ-law"]);
    let cases = [
        ("matrix.mat", "z", "complex"),
        ("text.uff", "spectrum", "not a time response"),
        ("latest.h5", "both ways", "HDF5 2.0"),
        ("arrays.npz", "notes", "pickled"),
    ];
    for (name, channel, what) in cases {
        assert_says(read(fixture(name), &wanting(&[channel])).unwrap_err(), &[what]);
    }
    assert_says(read_bytes(b"\x1f\x8b\x08\0").unwrap_err(), &["gzip"]);
    assert_says(read_bytes([1; 200]).unwrap_err(), &["neither text nor"]);
}

#[test]
fn a_tdms_file_whose_last_segment_was_cut_off_gives_its_whole_samples_and_a_notice() {
    let [a, b] = signals();
    for (name, cut, lengths) in
        [("segments.tdms", 5, [64, 61]), ("daqmx.tdms", 9, [63, 62]), ("daqmx.tdms", 270, [32, 32])]
    {
        let whole = std::fs::read(fixture(name)).unwrap();
        let file = read_bytes(&whole[..whole.len() - cut]).unwrap();
        assert_eq!(samples(&file), [&a[..lengths[0]], &b[..lengths[1]]]);
        assert_says(notice(&file), &["cut off"]);
    }
}

#[test]
fn a_binary_uff_block_is_read_by_its_declared_size() {
    let whole = std::fs::read(fixture("binary.uff")).unwrap();
    let last_value = signals()[0][63].to_le_bytes();
    let block_end = whole.windows(14).position(|bytes| bytes == [&last_value[..], b"    -1"].concat()).unwrap() + 8;
    let with_newline = [&whole[..block_end], b"\r\n", &whole[block_end..]].concat();
    assert_eq!(samples(&read_bytes(with_newline).unwrap()), signals());
}

#[test]
fn parquet_has_labels_and_nulls() {
    let file = read(fixture("zstd.parquet"), &ReadOptions { keep_labels: true, ..ReadOptions::default() }).unwrap();
    assert_eq!(file.labels[0].runs, [(0, "idle".into()), (32, "full".into())]);
    assert_says(
        Notice::new(open("null.parquet").unwrap().channels[0].first_flaw(0..3).unwrap()),
        &["sample 1 is missing"],
    );
}

#[test]
fn a_wav_file_that_was_never_closed_is_read_to_its_end() {
    let whole = std::fs::read(fixture("pcm-16.wav")).unwrap();
    for size in [0, 0x7fff_f000, u32::MAX] {
        let file = read_bytes([&whole[..40], &size.to_le_bytes(), &whole[44..], &[7]].concat()).unwrap();
        assert_eq!(samples(&file), signals());
        assert_says(notice(&file), &["never closed"]);
    }
}

#[test]
fn values_that_the_cases_only_average_are_right_one_by_one() {
    let open = |name| read(cases::case(name), &ReadOptions::default()).unwrap();
    assert_eq!(open("tdms-ext-channel.tdms").channels[0].samples, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    assert_eq!(open("uff-exponent-over-99.uff").channels[0].samples, [3.0, 1.5e-101, 4.0, 5.0]);
    assert_eq!(open("xl-text-comma.xlsx").channels[1].samples[..2], [1.5, 2.25]);
    assert!(open("h5-fill-value.h5").channels[0].first_flaw(0..2000).is_some());
    assert_eq!(open("h5-float16.h5").channels.len(), 2);
    assert_says(read(cases::case("h5-plugin-beside-plain.h5"), &wanting(&["z"])).unwrap_err(), &["filter 32001"]);
    let by_path = read(cases::case("dspace-xy-struct.mat"), &wanting(&["rec1.Y.2.Data"])).unwrap();
    assert_eq!((names(&by_path), by_path.channels[0].unit.as_deref()), (vec!["rec1.Y.2.Speed"], Some("rpm")));
}
