//! Files that are cut, corrupted or built to be huge end in a result or an error, never in a panic.

use flate2::write::ZlibEncoder;
use loadsift_formats::{Problem, read_table};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::*;

fn sound_files() -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = fixture("").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let text = [text::clean(), text::clean().replace(',', ";").replace('.', ","), instruments::lvm()];
    let layouts = [
        "edge-impulse.json",
        "records.jsonl",
        "influx-long-form.csv",
        "femto-split-clock.csv",
        "dspace-xy-struct.mat",
        "tdms-short-chunk-midfile.tdms",
        "h5-gzip-latest.h5",
    ];
    paths.extend(layouts.map(cases::case));
    let binary = paths.iter().filter(|path| path.is_file() && !path.ends_with("make.py"));
    binary.map(|path| std::fs::read(path).unwrap()).chain(text.map(String::into_bytes)).collect()
}

fn corrupt(bytes: &mut Vec<u8>, random: &mut ChaCha8Rng) {
    const EDGES: [&[u8]; 12] = [
        &[0; 4],
        &[0xff; 8],
        &[0xff, 0xff, 0xff, 0x7f],
        &[1, 0, 0, 0],
        b"\n",
        b"\r",
        b"\"",
        b",",
        b"\t",
        b"-",
        b"9e99",
        "é".as_bytes(),
    ];
    // Headers are where the damage tells.
    let reach = if random.random() { bytes.len() } else { bytes.len().min(300) };
    let (at, edge) = (random.random_range(0..reach), EDGES[random.random_range(0..EDGES.len())]);
    let up_to = |length: usize| at..bytes.len().min(at + length);
    match random.random_range(0..5) {
        0 => bytes[at] ^= 1 << random.random_range(0..8),
        1 => bytes[at] = random.random(),
        2 => _ = bytes.splice(up_to(edge.len()), edge.iter().copied()),
        3 => _ = bytes.splice(up_to(random.random_range(0..40)), edge.iter().copied()),
        _ => bytes.truncate(at + 1),
    }
}

/// `LOADSIFT_FUZZ_ROUNDS` makes this a longer run.
#[test]
fn corrupted_files_never_panic() {
    let rounds = std::env::var("LOADSIFT_FUZZ_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    let options = ReadOptions { keep_labels: true, ..ReadOptions::default() };
    for (sound, seed) in sound_files().into_iter().zip(0..) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        for _ in 0..rounds {
            let mut bytes = sound.clone();
            (0..random.random_range(1..4)).for_each(|_| corrupt(&mut bytes, &mut random));
            with_file(bytes, |path| {
                _ = read_table(path);
                match read(path, &options) {
                    Ok(file) => assert!(samples(&file).iter().all(|samples| !samples.is_empty())),
                    Err(error) => assert!(error.to_string().len() < 2000, "{error}"),
                }
            });
        }
    }
}

#[test]
fn a_cut_binary_file_never_gives_wrong_samples() {
    for sound in sound_files().into_iter().filter(|bytes| !bytes.is_ascii()) {
        let Ok(whole) = read_bytes(&sound) else { continue };
        for length in (130..sound.len()).step_by(sound.len() / 40) {
            for channel in read_bytes(&sound[..length]).map(|file| file.channels).unwrap_or_default() {
                let same = whole.channels.iter().find(|known| known.name == channel.name).unwrap();
                assert!(same.samples.starts_with(&channel.samples), "{} cut to {length} bytes", whole.format);
            }
        }
    }
}

fn mat(body: &[u8]) -> Vec<u8> {
    [format!("{:124}\0\x01IM", "MATLAB 5.0").as_bytes(), body].concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A MAT variable named `x`.
fn variable(class: u32, rows: u32, contents: &[u8]) -> Vec<u8> {
    let head = [14, 40 + contents.len() as u32, 6, 8, class, 0, 5, 8, rows, 1, 0x0001_0001, u32::from(b'x')];
    [&words(&head), contents].concat()
}

#[test]
fn files_past_a_limit_are_refused() {
    let mut packed = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&words(&[14, 3 << 30])).unwrap();
    let packed = packed.finish().unwrap();
    let mut npz = std::fs::read(fixture("arrays.npz")).unwrap();
    let directory = npz.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    npz[directory + 24..][..4].copy_from_slice(&(3_u32 << 30).to_le_bytes());
    let files = [
        mat(&[words(&[15, packed.len() as u32]), packed].concat()),
        mat(&variable(6, 2_000_000_000, &words(&[9, 8, 0, 0]))),
        mat(&(0..40).fold(Vec::new(), |inner, _| variable(1, 1, &inner))),
        npz,
        std::fs::read(fixture("huge.h5")).unwrap(),
        std::fs::read(fixture("loop.h5")).unwrap(),
        "1,".repeat(300_000).into_bytes(),
    ];
    for (index, file) in files.into_iter().enumerate() {
        let problem = read_bytes(file).unwrap_err().problem;
        assert!(matches!(problem, Problem::TooLarge(_)), "file {index}: {problem}");
    }
}

#[test]
fn a_header_that_claims_more_than_the_file_holds_is_refused() {
    let changed = |name: &str, from: &[u8], to: &[u8]| {
        let mut bytes = std::fs::read(fixture(name)).unwrap();
        let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
        bytes[at..at + to.len()].copy_from_slice(to);
        bytes
    };
    let files = [
        changed("columns.npy", b"(64, 3)", b"(999999999999, 3), }"),
        changed("text.uff", b"        64", b" 999999999"),
        changed("binary.uff", b"         512", b" 99999999999"),
        changed("segments.tdms", &words(&[10, 1, 32, 0]), &words(&[10, 1, 32, 99])),
        mat(&variable(6, 1000, &words(&[9, 8, 0, 0]))),
        mat(&variable(1, 2_000_000_000, &[])),
    ];
    for (index, file) in files.into_iter().enumerate() {
        let problem = read_bytes(file).unwrap_err().problem;
        assert!(matches!(problem, Problem::Damaged(_)), "file {index}: {problem}");
    }
}
