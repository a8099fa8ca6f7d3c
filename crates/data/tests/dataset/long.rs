//! A file that is read in blocks gives what it would give whole.

use loadsift_data::Span;

use crate::*;

const LENGTH: usize = 400_000;

/// At 1 kHz from 118 s on, with a short gap where a block ends and a long one within the next.
fn log(x: &[f64]) -> String {
    let lost = |at: usize| {
        if at < 1 << 17 {
            0.0
        } else if at < 200_000 {
            0.05
        } else {
            60.0
        }
    };
    let row = |(at, x): (usize, &f64)| format!("{:.3},{x:.3},{}\n", 118.0 + at as f64 / 1e3 + lost(at), at / 3);
    "time,x,flow\n".to_owned() + &x.iter().enumerate().map(row).collect::<String>()
}

fn open(path: &std::path::Path, most_values: Option<usize>, resample: Option<f64>) -> Result<Dataset, Error> {
    Dataset::labelled(path, &Options { target: Some("flow".into()), most_values, resample, ..Options::default() })
}

fn cut(dataset: &Dataset, spans: &[Span]) -> Vec<Vec<f64>> {
    dataset.map_spans(spans, |_, channels| Ok::<_, Error>(channels[0].to_vec())).unwrap()
}

#[test]
fn blocks_give_the_same_samples_clock_and_target() {
    let (folder, x) = (Folder::new(), noise(0, LENGTH));
    let path = folder.write("log.csv", log(&x));
    let windows = [(1, 90_000..91_000), (0, 0..10), (0, 65_000..65_500), (0, 65_400..65_500), (1, 31_000..31_100)];
    for resample in [None, Some(500.0)] {
        let [whole, long] = [None, Some(1000)].map(|most| open(&path, most, resample).unwrap());
        assert_eq!((spans(&long), long.recordings[0].clock.gaps()), (spans(&whole), whole.recordings[0].clock.gaps()));
        let [expected, found] = [&whole, &long].map(|dataset| cut(dataset, &windows).concat());
        assert!(expected.len() == found.len() && expected.iter().zip(found).all(|(a, b)| (a - b).abs() < 1e-6));
        let [expected, found] = [&whole, &long].map(|dataset| mean_target(dataset, 1, 90_000..91_000));
        assert!((expected - found).abs() < 5.0, "{expected} and {found}");
        assert!((long.recordings[1].clock.time(0) - 378.0).abs() < 1e-6);
    }

    let long = open(&path, Some(1000), None).unwrap();
    assert_eq!(samples(&long), samples(&open(&path, None, None).unwrap()));
    let mut altered = x.clone();
    altered[300_000] = if x[300_000] < 0.0 { -0.001 } else { 0.001 };
    folder.write("log.csv", log(&altered));
    assert_says(long.map(&[1], |_, _| Ok::<_, Error>(())).unwrap_err(), &["has changed"]);

    altered[300_000] = f64::NAN;
    assert_says(
        open(&folder.write("log.csv", log(&altered)), Some(1000), None).unwrap_err(),
        &["sample 300000 (line 300002)"],
    );
}
