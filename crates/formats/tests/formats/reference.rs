//! Files from real instruments and other programs, against what trusted readers make of them.
//!
//! They are found through `LOADSIFT_SHARED`, beside `formats/readings.json`.

use loadsift_formats::{Channel, Role};
use serde_json::Value;

use crate::*;

/// Files that hold no signal over time, and the reason that is given.
const REFUSED: [(&str, &str); 4] = [
    ("mat5/teststructnest_7.4_GLNX86.mat", "a single number"),
    ("mat5/teststructarr_7.4_GLNX86.mat", "a single number"),
    ("uff/non_ascii_header.uff", "not a time response"),
    ("uff/sample_dataset58_psd.uff", "not a time response"),
];

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().into_iter().flatten().map(|number| number.as_f64().unwrap_or(f64::NAN)).collect()
}

fn close(a: f64, b: f64, scale: f64) -> bool {
    (a - b).abs() <= 1e-9 * scale || (a.is_nan() && b.is_nan())
}

/// Every numeric array of more than one value, with its name.
fn arrays<'a>(name: &'a str, value: &'a Value, found: &mut Vec<(&'a str, &'a Value)>) {
    let is_numeric = value["first"].as_array().is_some_and(|first| first.iter().all(|x| x.is_number() || x.is_null()));
    let class = value["attrs"]["MATLAB_class"].as_str().unwrap_or_default();
    let is_other = class.contains("char") || class.contains("missing") || name.contains("sparse");
    if is_numeric && !is_other && numbers(&value["shape"]).iter().product::<f64>() > 1.0 {
        found.push((name, value));
    }
    value.as_object().into_iter().flatten().for_each(|(name, inner)| arrays(name, inner, found));
}

/// Whether these columns are the array. A time column is `None`, and then the sum cannot be compared.
fn is_array(columns: &[Option<&[f64]>], in_rows: bool, trusted: &Value) -> bool {
    let count = numbers(&trusted["shape"]).iter().product::<f64>() as usize;
    let length = count / columns.len();
    if columns.iter().flatten().any(|column| column.len() != length) || columns.iter().all(Option::is_none) {
        return false;
    }
    let place = |index: usize| {
        if in_rows { (index / length, index % length) } else { (index % columns.len(), index / columns.len()) }
    };
    let agrees = |(index, value): (usize, f64)| {
        let (column, sample) = place(index);
        columns[column].is_none_or(|column| close(column[sample], value, value.abs()))
    };
    let finite = || columns.iter().flatten().flat_map(|column| column.iter()).filter(|x| x.is_finite());
    let sum = trusted["sum_finite"].as_f64().filter(|_| columns.iter().all(Option::is_some));
    let last = numbers(&trusted["last"]);
    (0..).zip(numbers(&trusted["first"])).chain((count - last.len()..).zip(last)).all(agrees)
        && sum.is_none_or(|sum| close(finite().sum(), sum, finite().map(|x| x.abs()).sum()))
}

/// The channel, or the first of the neighbouring channels, that holds an array.
fn find<'a>(file: &'a SignalFile, trusted: &Value) -> Option<&'a Channel> {
    let extents = numbers(&trusted["shape"]);
    let widths = if let [rows, columns] = extents[..] {
        vec![(columns as usize, false), (rows as usize, true)]
    } else {
        vec![(1, false)]
    };
    let all = samples(file);
    widths.into_iter().find_map(|(width, in_rows)| {
        let from = |start: usize| all[start..].iter().copied().map(Some);
        let matches = |columns: Vec<_>| columns.len() == width && is_array(&columns, in_rows, trusted);
        let after_time =
            |start| file.timing.is_some() && matches([None].into_iter().chain(from(start)).take(width).collect());
        (0..all.len())
            .find(|&start| matches(from(start).take(width).collect()) || after_time(start))
            .map(|start| &file.channels[start])
    })
}

/// LVM files are listed with their time columns and their empty ones, so those are put back by name.
fn is_lvm_segment(file: &SignalFile, trusted: &Value) -> bool {
    let headings =
        trusted["channels"].as_array().unwrap().iter().filter_map(Value::as_str).filter(|name| *name != "Comment");
    let mut channels = samples(file).into_iter();
    let mut columns: Vec<_> = headings
        .map(|name| (name != "X_Value" && !name.starts_with("Untitled")).then(|| channels.next().unwrap()))
        .collect();
    columns.resize(numbers(&trusted["shape"])[1] as usize, None);
    is_array(&columns, false, trusted) && channels.next().is_none()
}

#[test]
fn every_numeric_signal_reads_to_its_trusted_values() {
    let Some(shared) = std::env::var_os("LOADSIFT_SHARED") else {
        return eprintln!("skipped: LOADSIFT_SHARED is not set");
    };
    let folder = Path::new(&shared).join("formats");
    let readings: Value = serde_json::from_slice(&std::fs::read(folder.join("readings.json")).unwrap()).unwrap();
    for (path, reading) in readings.as_object().unwrap() {
        let result = read(folder.join(path), &ReadOptions::default());
        if let Some((_, reason)) = REFUSED.iter().find(|(refused, _)| refused == path) {
            assert_says(result.unwrap_err(), &[reason]);
            continue;
        }
        let (file, content, mut trusted) = (result.unwrap(), &reading["content"], Vec::new());
        arrays("", content, &mut trusted);
        let mut axes = file.aside.iter().filter(|aside| matches!(aside.role, Role::Time | Role::Index));
        for (name, array) in trusted {
            if file.format == "LVM" {
                assert!(is_lvm_segment(&file, array), "{path}");
                continue;
            }
            let Some(channel) = find(&file, array) else {
                assert!(numbers(&array["first"]).is_sorted() && axes.next().is_some(), "{path}: {name} was not read");
                continue;
            };
            let stated = [
                &array["sample_rate"],
                &content["sample_rate_read_by_hand"],
                &array["attrs"]["sample_freq"],
                &array["attrs"]["sampleRateHz"],
            ];
            let rate = stated.iter().find_map(|rate| rate.as_f64().or_else(|| rate.as_str()?.parse().ok()));
            if let Some(rate) = rate.or(array["abscissa_inc"].as_f64().map(f64::recip)) {
                assert!(
                    channel.sample_rate.is_some_and(|own| close(own, rate, rate)),
                    "{path}: {:?} Hz",
                    channel.sample_rate
                );
            }
        }
    }
}
