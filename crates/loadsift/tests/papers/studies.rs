//! The built-in studies, and studies that users write.

use loadsift::compare::{Comparison, Study};
use loadsift::simulate::{self, Drum, Rig, Rotor};
use loadsift::{Dataset, Recipe};
use tempfile::TempDir;

use crate::clips::Labels;
use crate::{cell, compare, table, tones, two_classes};

fn on_rig(rig: &Rig, study: &str) -> Comparison {
    let folder = TempDir::new().unwrap();
    simulate::write(rig, folder.path()).unwrap();
    let dataset = Dataset::labelled(folder.path(), &Default::default()).unwrap();
    compare(&dataset, &Study::parse(study, "test").unwrap(), false).unwrap()
}

fn ids(comparison: &Comparison) -> Vec<&str> {
    comparison.tables.iter().map(|table| table.id.as_str()).collect()
}

#[test]
fn each_study_holds_its_papers_recipe_unchanged() {
    for (study, rows, name) in
        [("drum", 12, "ceemdan-kpca-svm"), ("rotor", 3, "eemd-bp"), ("screen", 9, "wpee-kpca-grnn")]
    {
        let (study, own) = (Study::find(study).unwrap(), Recipe::find(name).unwrap());
        assert_eq!(study.recipes().count(), rows);
        let same: Vec<_> = study.recipes().filter(|row| row.candidates == own.candidates).collect();
        assert_eq!(same.len(), 1);
        assert_eq!((&same[0].name, &same[0].window, &same[0].search), (&own.name, &own.window, &own.search));
    }
}

#[test]
fn every_study_takes_classes_and_numbers_on_two_channels_of_uneven_length() {
    let uneven = |at: usize| 48 + 3 * at;
    let hz: Vec<f64> = (1..=10).map(|at| 30.0 * f64::from(at)).collect();
    let recordings: Vec<_> = hz.iter().enumerate().map(|(at, &hz)| (hz, uneven(at))).collect();
    let expected = [
        ("drum", &["parts", "features", "embeddings"][..]),
        ("rotor", &["hidden-sizes", "features", "by-class"]),
        ("screen", &["components", "training-sizes", "wavelet-entropy", "wavelet-error"]),
    ];
    for dataset in [two_classes(10, uneven, 2), tones(&recordings, 2, Labels::numbers(hz))] {
        for (study, tables) in expected {
            let comparison = compare(&dataset, &Study::find(study).unwrap(), false).unwrap();
            assert_eq!(ids(&comparison), tables);
            for table in &comparison.tables {
                assert!(table.rows.iter().all(|line| line.values.len() == table.columns.len()), "{table:?}");
                assert!(table.rows.iter().all(|line| line.values.iter().any(Option::is_some)), "{table:?}");
            }
        }
    }
}

#[test]
fn the_drum_recipe_beats_guessing_on_its_rig_and_the_snr_matches_the_sensor() {
    let rig = simulate::drum(&Drum { runs: 5, seconds: 1.2 }, 0).unwrap();
    let found =
        on_rig(&rig, "base = 'ceemdan-kpca-svm'\ntables = ['denoising', 'features']\nrows = [{ name = 'own' }]");
    let evaluation = &found.rows[0].evaluation;
    assert!(evaluation.recordings.interval().unwrap()[0] > evaluation.baseline.value());

    // The sensor adds about 2 N·m of noise to a torque whose RMS is in the table of features.
    let features = table(&found, "features");
    let rms = features.rows.iter().find(|line| line.name.ends_with(": rms")).unwrap();
    let expected = 20.0 * (cell(features, &rms.name, "high") / 2.0).log10();
    assert!((cell(table(&found, "snr"), "high", "before (dB)") - expected).abs() < 1.0);
    assert_eq!((features.rows.len(), table(&found, "parts").rows.len()), (29, 4 * 5));
}

#[test]
fn the_rotor_recipe_beats_guessing_on_its_rig_and_its_tables_add_up() {
    let rig = simulate::rotor(&Rotor { runs: 1, ..Rotor::default() }, 0).unwrap();
    let found = on_rig(&rig, "base = 'eemd-bp'\ntables = ['hidden-sizes', 'by-class']\nrows = [{ name = 'own' }]");
    let evaluation = &found.rows[0].evaluation;
    assert!(evaluation.recordings.interval().unwrap()[0] > evaluation.baseline.value());

    let sizes: Vec<usize> = table(&found, "hidden-sizes").rows.iter().map(|line| line.name.parse().unwrap()).collect();
    assert_eq!(sizes, (5..=14).collect::<Vec<_>>());
    let rates = table(&found, "by-class").rows.iter().map(|line| line.values[0].unwrap());
    assert!((rates.sum::<f64>() / 5.0 - evaluation.recordings.value()).abs() < 1e-12);
}

#[test]
fn a_wavelets_row_holds_its_own_entropy_and_error() {
    let study = "base = 'wpee-kpca-grnn'\ntables = ['wavelets']\n[[rows]]\nname = 'alone'\nselect = 'none'\n\
                 reduce = 'none'\nmodel = { method = 'grnn' }\n\
                 features = [{ family = 'packet-entropy', wavelets = ['coif2'], levels = [3] }]";
    let hz: Vec<f64> = (1..=10).map(|at| 20.0 * f64::from(at)).collect();
    let dataset = tones(&hz.iter().map(|&hz| (hz, 128)).collect::<Vec<_>>(), 2, Labels::numbers(hz));
    let found = compare(&dataset, &Study::parse(study, "test").unwrap(), false).unwrap();
    assert_eq!(cell(table(&found, "wavelet-error"), "coif2", "level 3"), found.rows[0].evaluation.recordings.value());
}

#[test]
fn a_faulty_study_is_refused_with_its_row_and_cause() {
    for (rest, words) in [
        ("rows = [{ name = 'a', modle = {} }]", "mine.toml, row `a`: unknown key `modle`; did you mean `model`?"),
        ("rows = [{ name = 'a', model = 'trees' }]", "row `a`: there is no [models.trees]"),
        ("rows = [{ name = 'a', then_alphas = [1] }]", "`then_alphas` needs a `select` stage"),
        ("tables = ['snr']\nrows = [{ name = 'a' }]", "unknown variant `snr`"),
        ("rows = []", "no recipes to compare"),
    ] {
        let error = Study::parse(&format!("base = 'eemd-bp'\n{rest}"), "mine.toml").unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
