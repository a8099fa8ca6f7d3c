//! A file read in blocks is the file read whole.

use loadsift_formats::{Block, read_blocks, read_blocks_from, write_npy};

use crate::*;

const ROWS: usize = 330_000;

fn value(row: usize) -> f64 {
    (row * 37 % 1001) as f64 / 8.0 - 60.0
}

/// A minute is missing at the start of a block, and another within one.
fn time(row: usize) -> f64 {
    row as f64 / 1000.0 + [150_000, 210_123].iter().filter(|&&gap| row >= gap).count() as f64 * 60.0
}

pub fn assert_blocks_make_the_whole(path: &Path, options: &ReadOptions, size: usize) -> SignalFile {
    let whole = read(path, options).unwrap();
    let blocks: Vec<Block> = read_blocks(path, options, size).unwrap().map(Result::unwrap).collect();
    let longest = samples(&whole).iter().map(|samples| samples.len()).max().unwrap();
    assert!(blocks.iter().map(|block| block.first_sample).eq((0..longest).step_by(size)));
    assert_eq!(blocks.iter().flat_map(|block| block.file.notices.clone()).collect::<Vec<_>>(), whole.notices);
    let bits = |samples: &[f64]| samples.iter().map(|sample| sample.to_bits()).collect::<Vec<_>>();
    for Block { first_sample, file, .. } in &blocks {
        assert_eq!((names(file), file.labels.len()), (names(&whole), whole.labels.len()));
        for (part, all) in file.channels.iter().zip(&whole.channels) {
            let span = all.samples.len().min(*first_sample)..all.samples.len().min(first_sample + size);
            assert!(bits(&part.samples) == bits(&all.samples[span.clone()]), "{} from {first_sample}", part.name);
            assert_eq!((part.sample_rate, &part.unit), (all.sample_rate, &all.unit));
            let Some(timing) = whole.timing_of(all).filter(|_| !span.is_empty()) else { continue };
            let own = file.timing_of(part).unwrap();
            assert_eq!((own.clock.gaps(), own.origin), (timing.clock.part(&span).gaps(), timing.origin));
            assert_eq!(own.follows_gap, timing.clock.gaps().contains(first_sample));
            assert!((own.clock.time(0) - timing.clock.time(span.start)).abs() < 1e-6);
        }
        for (part, all) in file.labels.iter().zip(&whole.labels) {
            assert!((0..file.channels[0].samples.len()).step_by(97).all(|at| part.at(at) == all.at(first_sample + at)));
        }
    }
    let mut open = read_blocks(path, options, size).unwrap();
    for block in blocks.iter().rev().step_by(blocks.len().div_ceil(4)) {
        let bookmark = serde_json::from_str(&serde_json::to_string(&block.bookmark).unwrap()).unwrap();
        open.seek(&bookmark).unwrap();
        for again in [open.next(), read_blocks_from(path, options, &bookmark).unwrap().next()] {
            let Block { first_sample, file, .. } = again.unwrap().unwrap();
            assert_eq!(
                (first_sample, &file.timing, &file.labels),
                (block.first_sample, &block.file.timing, &block.file.labels)
            );
            assert!(samples(&file).into_iter().map(bits).eq(samples(&block.file).into_iter().map(bits)));
        }
    }
    whole
}

#[test]
fn text_keeps_its_gaps_labels_and_notices() {
    let row = |row: usize| format!("{:.3},{:<12},{:<12},state {}\n", time(row), value(row), -value(row), row / 70_001);
    let text = format!("time,a,b,state\n{}End of run\n", (0..ROWS).map(row).collect::<String>());
    let options = ReadOptions { keep_labels: true, ..ReadOptions::default() };
    with_file(text, |path| {
        for size in [30_000, 150_000, ROWS] {
            let whole = assert_blocks_make_the_whole(path, &options, size);
            assert_eq!(whole.timing.unwrap().clock.gaps(), [150_000, 210_123]);
        }
    });
}

#[test]
fn times_of_day_count_on_past_midnight_in_any_encoding() {
    let row = |row: usize| format!("{:02}:{:02}:{:02};{}\n", row / 3600 % 24, row / 60 % 60, row % 60, value(row));
    let text = format!("\u{feff}Zeit;Moment °\n{}", (0..ROWS).map(row).collect::<String>());
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        let whole = with_file(bytes, |path| assert_blocks_make_the_whole(path, &ReadOptions::default(), 110_000));
        assert_eq!(whole.timing.unwrap().clock.time(300_000), 300_000.0);
    }
}

#[test]
fn a_bad_row_ends_the_blocks_with_its_line() {
    let rows: String = (0..1_500_000).map(|row| if row == 1_400_000 { "1.5,oops\n" } else { "1.5,2.25\n" }).collect();
    with_file(format!("a,b\n{rows}"), |path| {
        let blocks: Vec<_> = read_blocks(path, &ReadOptions::default(), 100_000).unwrap().collect();
        assert!(blocks.len() > 2 && blocks[..blocks.len() - 1].iter().all(Result::is_ok));
        assert_says(blocks.into_iter().next_back().unwrap().unwrap_err(), &["line 1400002", "`oops`"]);
    });
}

#[test]
fn a_matrix_in_either_order_keeps_its_clock_with_one_channel() {
    let cell = |row: usize, column: usize| [time(row), value(row), -value(row)][column];
    let (mut in_columns, mut in_rows) = (Vec::new(), Vec::new());
    write_npy(&mut in_columns, &[ROWS, 3], (0..3 * ROWS).map(|at| cell(at / 3, at % 3))).unwrap();
    write_npy(&mut in_rows, &[3, ROWS], (0..3 * ROWS).map(|at| cell(at % ROWS, at / ROWS))).unwrap();
    for bytes in [in_columns, in_rows] {
        let whole = with_file(bytes, |path| assert_blocks_make_the_whole(path, &wanting(&["ch2"]), 50_000));
        assert!(whole.channels[0].samples.iter().copied().eq((0..ROWS).map(value)));
        assert_eq!(whole.channels[0].sample_rate, Some(1000.0));
    }
}

#[test]
fn a_long_wav_file() {
    let header = std::fs::read(fixture("pcm-16.wav")).unwrap();
    let frames = (0..ROWS).flat_map(|row| [(8.0 * value(row)) as i16, 7].map(i16::to_le_bytes)).flatten();
    let bytes: Vec<u8> = header[..40].iter().copied().chain((4 * ROWS as u32).to_le_bytes()).chain(frames).collect();
    let whole = with_file(bytes, |path| assert_blocks_make_the_whole(path, &ReadOptions::default(), 123_457));
    assert!(whole.channels[0].samples.iter().copied().eq((0..ROWS).map(|row| value(row) / 4096.0)));
}

#[test]
fn files_that_are_read_whole_come_in_blocks_too() {
    for path in [fixture("zstd.parquet"), fixture("book.xlsx"), cases::case("tdms-two-rates.tdms")] {
        assert_blocks_make_the_whole(&path, &ReadOptions { keep_labels: true, ..ReadOptions::default() }, 25);
    }
}
