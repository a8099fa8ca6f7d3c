//! What holds for any list of recipes.

use std::sync::atomic::{AtomicUsize, Ordering};

use loadsift::compare::Study;
use loadsift::{Observer, Recipe, Silent, Trainer};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::clips::Labels;
use crate::{cell, compare, table, tones, two_classes};

fn recipe(name: &str, window: usize, family: &str, model: &str) -> Recipe {
    let source = format!(
        "window.length = {window}\nfeatures = [{{ family = '{family}' }}]\nscale.method = 'standard'\n\
         model.method = '{model}'"
    );
    Recipe::parse(&source, name).unwrap()
}

fn unrelated_numbers(count: usize, samples: usize) -> loadsift::Dataset {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let numbers = (0..count).map(|_| random.random_range(50.0..90.0)).collect();
    tones(&vec![(0.0, samples); count], 1, Labels::numbers(numbers))
}

#[test]
fn each_row_scores_as_its_recipe_does_in_training() {
    let dataset = unrelated_numbers(12, 512);
    let recipes = vec![recipe("a", 64, "time", "ridge"), recipe("b", 128, "minirocket", "ridge")];
    let comparison = compare(&dataset, &Study::of(recipes.clone()).unwrap(), false).unwrap();
    for (row, recipe) in comparison.rows.iter().zip(&recipes) {
        let trained = Trainer::new(&dataset, Default::default(), &Silent).train(recipe).unwrap();
        assert_eq!(row.evaluation.cases, trained.evaluation.unwrap().cases);
        assert!(row.training_score < row.evaluation.recordings.value());
    }
}

#[test]
fn shared_features_are_made_once_and_charged_to_every_row() {
    struct Extractions(AtomicUsize);
    impl Observer for Extractions {
        fn begin(&self, stage: &str, _: usize) {
            self.0.fetch_add(usize::from(stage == "Extracting features"), Ordering::Relaxed);
        }
    }
    let (dataset, seen) = (two_classes(10, |_| 512, 1), Extractions(AtomicUsize::new(0)));
    let study = Study::of(["ridge", "grnn"].map(|model| recipe("same", 128, "time", model)).to_vec()).unwrap();
    let rows = Trainer::new(&dataset, Default::default(), &seen).compare(&study, &Default::default()).unwrap().rows;

    assert_eq!(seen.0.into_inner(), 1);
    assert_eq!([&rows[0].recipe, &rows[1].recipe], ["same", "same (2)"]);
    assert!(rows[0].feature_seconds > 0.0 && rows[0].feature_seconds == rows[1].feature_seconds);
    for row in rows {
        assert!(row.train_seconds > 0.8 * row.feature_seconds && row.predict_seconds > 0.2 * row.feature_seconds);
    }
}

#[test]
fn recipes_that_cannot_share_blocks_of_time_are_refused() {
    let study = Study::of(vec![recipe("fine", 32, "time", "ridge"), recipe("coarse", 256, "time", "ridge")]).unwrap();
    let error = compare(&two_classes(2, |_| 1024, 1), &study, false).unwrap_err().to_string();
    assert!(error.starts_with("recipe coarse: cannot share folds with fine"), "{error}");
}

#[test]
fn the_papers_protocol_finds_skill_in_pure_noise_and_the_honest_score_does_not() {
    let study = Study::of(vec![Recipe::find("wpee-kpca-grnn").unwrap()]).unwrap();
    let comparison = compare(&unrelated_numbers(30, 256), &study, true).unwrap();
    let evaluation = &comparison.rows[0].evaluation;
    assert!(evaluation.recordings.value() > 0.9 * evaluation.baseline.value());

    let error = |column| cell(table(&comparison, "paper-protocol"), "wpee-kpca-grnn", column);
    assert!(error("tuned on test: mean") < 0.7 * error("same split, untuned: mean"));
    let by_size = table(&comparison, "paper-protocol-by-size");
    assert_eq!([&by_size.rows[0].name, &by_size.rows[9].name], ["16", "25"]);
    assert_eq!(cell(by_size, "least", "wpee-kpca-grnn"), error("tuned on test: least"));
}

#[test]
fn the_papers_protocol_needs_twelve_recordings() {
    let study = Study::of(vec![recipe("a", 64, "time", "ridge")]).unwrap();
    let error = compare(&unrelated_numbers(11, 256), &study, true).unwrap_err().to_string();
    assert!(error.ends_with("needs 12; the data set has 11"), "{error}");
}
