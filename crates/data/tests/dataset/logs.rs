//! Logs with the target beside each sample.

use crate::*;

fn log_with(target: impl Fn(usize) -> String) -> Result<Dataset, Error> {
    let rows: String = noise(0, 16_000).iter().enumerate().map(|(i, x)| format!("{x},{}\n", target(i))).collect();
    let options = Options { target: Some("y".into()), ..at_1_khz() };
    Dataset::labelled(&Folder::new().write("log.csv", format!("x,y\n{rows}")), &options)
}

#[test]
fn any_span_of_a_log_has_the_mean_of_a_target_that_is_only_noise() {
    let target = noise(1, 16_000);
    let dataset = log_with(|i| target[i].to_string()).unwrap();
    assert_eq!(spans(&dataset), [(0, 16_000)]);
    for span in [0..1, 5..37, 15_000..16_000] {
        let mean = target[span.clone()].iter().sum::<f64>() / span.len() as f64;
        assert!((mean_target(&dataset, 0, span) - mean).abs() < 1e-12);
    }
}

#[test]
fn a_target_may_be_stepwise_sparse_or_lack_a_few_cells() {
    let forms: [fn(usize) -> String; 4] = [
        |i| (i / 100 * 100 + 50).to_string(),
        |i| if i % 100 == 50 { i.to_string() } else { String::new() },
        |i| if i == 1077 { "n/a".to_owned() } else { i.to_string() },
        |i| if i == 1077 { "-999999".to_owned() } else { i.to_string() },
    ];
    for form in forms {
        let dataset = log_with(form).unwrap();
        assert_eq!(spans(&dataset), [(0, 16_000)]);
        assert!((mean_target(&dataset, 0, 1000..1200) - 1100.0).abs() <= 1.0);
    }
}

#[test]
fn a_long_hole_in_the_target_is_left_out() {
    let dataset = log_with(|i| if (4000..5000).contains(&i) { String::new() } else { i.to_string() }).unwrap();
    assert_eq!((spans(&dataset), mean_target(&dataset, 1, 0..1)), (vec![(0, 4000), (5000, 11_000)], 5000.0));
    assert_says(dataset.notices, &["1 of 3 stretches have no label"]);
}

#[test]
fn a_word_among_measured_numbers_is_named() {
    let error = log_with(|i| if i == 900 { "1O5".to_owned() } else { i.to_string() }).unwrap_err();
    assert_says(error, &["`1O5` at sample 900"]);
}

#[test]
fn stretches_of_a_class_that_hold_no_window_are_left_out() {
    let dataset = log_with(|i| if i % 4000 == 2 { "x" } else { ["a", "b"][i / 8000] }.to_owned()).unwrap();
    assert_eq!(labels(&dataset), ["a", "a", "b", "b"]);
    assert_says(dataset.notices, &["6 of 10 stretches are too short"]);
    assert_says(log_with(|i| ["a", "b"][i % 2].to_owned()).unwrap_err(), &["changes every few rows", "--layout rows"]);
}
