//! Files in random layouts, written here by each format's rules, read back to the values that went in.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::*;

fn for_seeds(count: u64, check: impl Fn(&mut ChaCha8Rng, u64)) {
    (0..count).for_each(|seed| check(&mut ChaCha8Rng::seed_from_u64(seed), seed));
}

fn pick<T: Copy>(random: &mut ChaCha8Rng, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

/// Sixteenths, which print in four decimals.
fn noise(random: &mut ChaCha8Rng, count: usize) -> Vec<f64> {
    (0..count).map(|_| f64::from(random.random_range(-2000..2000)) / 16.0).collect()
}

struct TdmsWriter {
    bytes: Vec<u8>,
    is_big_endian: bool,
}

impl TdmsWriter {
    fn put(&mut self, little_endian: &[u8]) {
        match self.is_big_endian {
            true => self.bytes.extend(little_endian.iter().rev()),
            false => self.bytes.extend(little_endian),
        }
    }

    fn words(&mut self, words: &[u32]) {
        words.iter().for_each(|word| self.put(&word.to_le_bytes()));
    }

    /// A positive whole number as the type with this code.
    fn value(&mut self, code: u32, value: u8) {
        let shift = value.leading_zeros();
        let extended = u128::from(16_390 - shift) << 64 | u128::from(value) << (56 + shift);
        match code {
            2 => self.put(&i16::from(value).to_le_bytes()),
            5 => self.put(&[value]),
            9 => self.put(&f32::from(value).to_le_bytes()),
            10 => self.put(&f64::from(value).to_le_bytes()),
            _ => self.put(&extended.to_le_bytes()[..10]),
        }
    }
}

/// Segments that list their channels anew, change some, or say nothing; whose last chunk may be short.
fn tdms(random: &mut ChaCha8Rng, scale: usize) -> (Vec<u8>, Vec<Vec<f64>>) {
    let codes: Vec<u32> = (0..random.random_range(1..5)).map(|_| pick(random, &[2, 5, 9, 10, 11])).collect();
    let (mut file, mut channels) = (Vec::new(), vec![Vec::new(); codes.len()]);
    let (mut listed, mut counts) = (Vec::from_iter(0..codes.len()), vec![0; codes.len()]);
    for segment in 0..random.random_range(1..8) {
        let mut out = TdmsWriter { bytes: Vec::new(), is_big_endian: random.random_ratio(1, 4) };
        let (has_metadata, is_new_list) = (segment == 0 || random.random(), segment == 0 || random.random());
        if has_metadata {
            if is_new_list && segment > 0 {
                listed = Vec::from_iter(0..codes.len());
                listed.shuffle(random);
                listed.truncate(random.random_range(1..=codes.len()));
            }
            out.words(&[listed.len() as u32]);
            let common = random.random::<bool>().then(|| random.random_range(1..6));
            for &channel in &listed {
                let path = format!("/'rig'/'c{channel}'");
                out.words(&[path.len() as u32]);
                out.bytes.extend(path.bytes());
                if counts[channel] > 0 && random.random_ratio(1, 3) {
                    out.words(&[0]);
                } else {
                    counts[channel] = 2 * scale * common.unwrap_or_else(|| random.random_range(1..6));
                    out.words(&[20, codes[channel], 1]);
                    out.put(&(counts[channel] as u64).to_le_bytes());
                }
                out.words(&[0]);
            }
        }
        let metadata = out.bytes.len();
        let is_interleaved = listed.iter().all(|&one| counts[one] == counts[listed[0]]) && random.random();
        let divisors = [1].repeat(random.random_range(1..4)).into_iter().chain(random.random::<bool>().then_some(2));
        for divisor in divisors.collect::<Vec<_>>() {
            let order: Vec<usize> = match is_interleaved {
                true => listed.repeat(counts[listed[0]] / divisor),
                false => listed.iter().flat_map(|&channel| vec![channel; counts[channel] / divisor]).collect(),
            };
            for channel in order {
                let value = random.random_range(1..=255);
                out.value(codes[channel], value);
                channels[channel].push(f64::from(value));
            }
        }
        let flags = [
            (has_metadata, 2),
            (has_metadata && is_new_list, 4),
            (true, 8),
            (is_interleaved, 32),
            (out.is_big_endian, 64),
        ];
        let flags: u32 = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum();
        let mut lead_in = TdmsWriter { bytes: [*b"TDSm", flags.to_le_bytes()].concat(), ..out };
        lead_in.words(&[4713]);
        [out.bytes.len(), metadata].iter().for_each(|&length| lead_in.put(&(length as u64).to_le_bytes()));
        file.extend(lead_in.bytes.into_iter().chain(out.bytes));
    }
    (file, channels)
}

#[test]
fn tdms_segments() {
    for_seeds(400, |random, seed| {
        let (bytes, channels) = tdms(random, 1);
        let file = read_bytes(&bytes).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(
            (samples(&file), &file.notices),
            (channels.iter().map(Vec::as_slice).collect(), &vec![]),
            "seed {seed}"
        );
        for cut in
            read_bytes(&bytes[..random.random_range(0..bytes.len())]).map(|file| file.channels).unwrap_or_default()
        {
            let whole = &file.channels[file.find(&cut.name).unwrap()[0]];
            assert!(whole.samples.starts_with(&cut.samples), "seed {seed}, cut");
        }
    });
}

#[test]
fn long_tdms_segments_whole_and_in_blocks() {
    for_seeds(8, |random, seed| {
        let (bytes, channels) = tdms(random, 2500);
        let file = with_file(bytes, |path| blocks::assert_blocks_make_the_whole(path, &ReadOptions::default(), 33_333));
        assert!(samples(&file) == channels, "seed {seed}");
    });
}

#[test]
fn lvm_segments() {
    for_seeds(300, |random, seed| {
        let (separator, mark) = pick(random, &[("\t", "."), ("\t", ","), (",", ".")]);
        let (x_columns, end) = (pick(random, &["No", "One", "Multi"]), pick(random, &["\n", "\r\n"]));
        let (width, rows, segments) =
            (random.random_range(1..4), random.random_range(8..30), random.random_range(1..4));
        let channels: Vec<_> = (0..width).map(|_| noise(random, rows * segments)).collect();
        let interval = if x_columns == "No" { "0.002000" } else { pick(random, &["0.002000", "1.000000"]) };
        // A line with its first cell, then a cell for each channel, and between them those of the other times.
        let line = |first: &str, cell: &dyn Fn(usize) -> String, between: &str, last: &str| {
            let joint = if x_columns == "Multi" { format!("|{between}|") } else { "|".to_owned() };
            format!("{first}|{}|{last}\n", (0..width).map(cell).collect::<Vec<_>>().join(&joint))
        };
        let mut text = String::new();
        for segment in 0..segments {
            if segment == 0 || random.random() {
                text += &line("Samples", &|_| rows.to_string(), "", "");
                text += &line("Y_Unit_Label", &|_| "Nm".to_owned(), "", "");
                text += &line("Delta_X", &|_| interval.to_owned(), "", "");
                text += "***End_of_Header***|\n";
                text += &line("X_Value", &|channel| format!("shaft\\2C {channel}"), "X_Value", "Comment");
            }
            for row in segment * rows..(segment + 1) * rows {
                let values: Vec<_> = channels.iter().map(|channel| channel[row]).collect();
                let time = if x_columns == "No" { String::new() } else { format!("{:.6}", row as f64 / RATE) };
                let comment = pick(random, &["", "", "", "\"belt on", "5\" pipe", "17"]);
                text += &line(&time, &|channel| format!("{:.6}", values[channel]), &time, comment);
            }
        }
        let kind = if separator == "," { "Comma" } else { "Tab" };
        let text =
            format!("LabVIEW Measurement|\nSeparator|{kind}\nDecimal_Separator|.\n***End_of_Header***|\n|\n{text}");
        let file = read_bytes(text.replace('.', mark).replace('|', separator).replace('\n', end)).unwrap();
        assert_eq!(samples(&file), channels, "seed {seed}");
        for (index, channel) in file.channels.iter().enumerate() {
            let described = (channel.name.clone(), channel.unit.as_deref(), channel.sample_rate);
            assert_eq!(described, (format!("shaft, {index}"), Some("Nm"), Some(RATE)), "seed {seed}");
        }
    });
}

#[test]
fn delimited_layouts() {
    const PREAMBLE: [&str; 7] = [
        "Drum rig",
        "",
        "Operator:|Kim",
        "# started by the night shift",
        "Gain|2",
        "Date|2024-03-01",
        "Mode=fast|Filter=off",
    ];
    let times: [(&str, &str, ByRow); 5] = [
        ("time", "s", |row| format!("{:.4}", row as f64 / RATE)),
        ("Time_ms", "ms", |row| (2 * row + 40).to_string()),
        ("t", "s", |row| format!("{:.3e}", row as f64 / RATE)),
        ("Timestamp", "", |row| format!("2024-03-01T10:00:00.{:03}", 2 * row)),
        ("Zeit", "", |row| format!("10:00:00.{:03}", 2 * row)),
    ];
    for_seeds(1500, |random, seed| {
        let (separator, mark) =
            pick(random, &[(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), ("  ", ".")]);
        let (width, rows) = (random.random_range(1..5), random.random_range(30..80));
        let channels: Vec<_> = (0..width).map(|_| noise(random, rows)).collect();
        let (wanted, (time_name, time_unit, time)) =
            (&["torque", "ax", "Current_1", "p"][..width], pick(random, &times));
        let (time_place, has_index, has_state) =
            (pick(random, &[0, 0, width]), random.random_ratio(1, 4), random.random_ratio(1, 4));
        let (quote, tail) = (pick(random, &["", "", "\""]), pick(random, &["", "", "|"]));
        let line = |index: &str, time: &str, mut cells: Vec<String>, state: &str| {
            cells.insert(time_place, time.to_owned());
            let all =
                has_index.then(|| index.to_owned()).into_iter().chain(cells).chain(has_state.then(|| state.to_owned()));
            all.map(|cell| format!("{quote}{cell}{quote}")).collect::<Vec<_>>().join("|") + tail + "\n"
        };
        let mut text: String =
            (0..random.random_range(0..4)).map(|_| pick(random, &PREAMBLE).to_owned() + "\n").collect();
        text += &line("No", time_name, wanted.iter().map(|name| name.to_string()).collect(), "state");
        let has_units = random.random() && separator != "  ";
        if has_units {
            text += &line("", time_unit, vec!["Nm".to_owned(); width], "");
        }
        for row in 0..rows {
            let cells = channels.iter().map(|channel| channel[row].to_string().replace('.', mark)).collect();
            text += &line(&(row + 17).to_string(), &time(row), cells, "idle");
            text += pick(random, &["", "", "", "", "", "", "", "", "", "", "", "", "", "", "\n"]);
        }
        text += pick(random, &["", "", "End of file\n", "# closed\n", "\n\n"]);
        let text = text.replace('|', separator).replace('\n', pick(random, &["\n", "\r\n"]));
        let shown = &text[..200];
        let file = read_bytes(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{shown}"));
        assert_eq!((names(&file), file.channels[0].sample_rate), (wanted.to_vec(), Some(RATE)), "seed {seed}\n{shown}");
        assert_eq!(file.channels[0].unit.as_deref(), has_units.then_some("Nm"), "seed {seed}\n{shown}");
        assert_eq!(samples(&file), channels, "seed {seed}\n{shown}");
    });
}
