//! Which sensors can go, what rate is enough, and how quick a verdict can be.

use loadsift::compare::{Comparison, Variation};
use loadsift::{Dataset, Result, Silent, Trainer};

use crate::clips::{Labels, dataset_of};
use crate::machines::{hum, recipe, train};

/// Four classes. `first` and `second` each tell half of the class by a pitch below 100 Hz, and `idle` tells nothing.
fn rig() -> Dataset {
    let run = |run: usize| {
        let pitch = |bit: usize| 60.0 + 25.0 * (run >> bit & 1) as f64;
        vec![hum(pitch(0), 1024, run), hum(70.0, 1024, 100 + run), hum(pitch(1), 1024, 200 + run)]
    };
    let labels = Labels::classes(&["a", "b", "c", "d"].repeat(10));
    dataset_of((0..40).map(run).collect(), &["first", "idle", "second"], labels, None)
}

fn vary(texts: &[&str]) -> Result<Comparison> {
    let variations: Vec<Variation> = texts.iter().map(|text| text.parse().unwrap()).collect();
    Trainer::new(&rig(), Default::default(), &Silent).vary(&recipe("512", "ridge"), &variations)
}

#[test]
fn names_the_fewest_channels_the_lowest_rate_and_the_shortest_window_that_do() {
    let comparison = vary(&["channels", "rate=1k,250,50Hz", "window=8,0.256s"]).unwrap();
    let cheapest = comparison.cheapest.unwrap();
    assert_eq!(cheapest.row, "only first + second, rate 250 Hz, window 0.256 s");
    assert_eq!((cheapest.channels, cheapest.sample_rate), (vec!["first".to_owned(), "second".to_owned()], 250.0));
    assert_eq!(cheapest.window_seconds, Some(0.256));

    let ids: Vec<&str> = comparison.tables.iter().map(|table| table.id.as_str()).collect();
    assert_eq!(ids, ["channels", "rate", "window", "cheapest"]);
    // Chance is wrong three times in four.
    let rates: Vec<_> = comparison.tables[1].rows.iter().map(|row| (&*row.name, row.values[0] < Some(0.25))).collect();
    assert_eq!(rates, [("50", false), ("250", true), ("1000", true)]);
    let trained = train(&rig(), &recipe("512", "ridge")).evaluation.unwrap();
    assert_eq!((&*comparison.rows[0].recipe, &comparison.rows[0].evaluation.cases), ("as recorded", &trained.cases));
}

#[test]
fn keeps_everything_where_less_is_worse() {
    assert_eq!(vary(&["rate=50"]).unwrap().cheapest.unwrap().row, "as recorded");
}

#[test]
fn what_the_recordings_do_not_hold_is_refused() {
    for (text, words) in [
        ("rate=2k", "the recordings have 1000 Hz"),
        ("window=2s", "window 2 s: that is 2000 samples, but the shortest recording has 1024"),
        ("rate=10", "rate 10 Hz: a window of 5 samples"),
    ] {
        let message = vary(&[text]).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    for text in ["sensors", "rate", "rate=fast", "rate=0", "rate=1k,", "window=soon", "channels=a"] {
        assert!(text.parse::<Variation>().is_err(), "{text}");
    }
}
