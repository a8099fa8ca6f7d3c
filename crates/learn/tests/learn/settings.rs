//! Grids, defaults and refusals.

use loadsift_learn::{Grid, Loss};

use crate::tables::{assert_close, classes, model, stages};

fn grid(text: &str) -> Result<Vec<f64>, String> {
    let value: toml::Value = text.parse().unwrap();
    value.try_into::<Grid>().map(|grid| grid.values().to_vec()).map_err(|error| error.to_string())
}

#[test]
fn grids_are_values_lists_or_ranges() {
    assert_eq!(grid("3").unwrap(), [3.0]);
    assert_eq!(grid("[8, 0.5, 8]").unwrap(), [0.5, 8.0]);
    assert_eq!(grid("{ from = 0.1, to = 0.3, step = 0.1 }").unwrap(), [0.1, 0.2, 0.3]);
    assert_eq!(grid("{ from = 1, to = 4, points = 4 }").unwrap(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(grid("{ from = 2, to = 32, points = 5, spacing = 'log' }").unwrap(), [2.0, 4.0, 8.0, 16.0, 32.0]);
    assert_eq!(grid("{ from = 0.05, to = 2.85, step = 0.2 }").unwrap().len(), 15);
    // The drum paper's best C and gamma.
    let drum = grid("{ from = 0.01, to = 100, points = 20, spacing = 'log' }").unwrap();
    assert_close(&[drum[18], drum[8]], &[61.5848, 0.4833], 5e-5);
}

#[test]
fn bad_grids_say_what_is_wrong() {
    for (text, message) in [
        ("[]", "has 0 values"),
        ("'ten'", "a number, a list of numbers, or a range"),
        ("{ from = 2, to = 1, step = 1 }", "`to` is 1"),
        ("{ from = 1, to = 2, step = 0 }", "`step` is 0"),
        ("{ from = 1, to = 2 }", "either `step`, or `points`"),
        ("{ from = 0, to = 2, points = 3, spacing = 'log' }", "`from` is 0"),
        ("{ from = 1, to = 1e12, step = 1 }", "has 1000000000000 values"),
    ] {
        assert!(grid(text).unwrap_err().contains(message), "{text}: {:?}", grid(text));
    }
}

#[test]
fn bad_settings_are_named_with_their_stage() {
    let with_svm = |text: &str| stages(&format!("{text}\nmodel.method = 'svm'"));
    for (stages, message) in [
        (model("svm", "c = [1, -1]"), "`model.c` is -1, but must be above 0"),
        (model("grnn", "spread = nan"), "`model.spread` is NaN"),
        (model("forest", "trees = 2.5"), "`model.trees` is 2.5, but must be a whole number"),
        (model("forest", "max_features = 1.5"), "`model.max_features` is 1.5"),
        (model("bp", "momentum = 1"), "`model.momentum` is 1"),
        (with_svm("scale = { method = 'range', low = 1 }"), "`scale.high` is 1"),
        (with_svm("reduce = { method = 'kpca', gamma = 1, sigma_squared = 1 }"), "given beside `gamma`"),
        (with_svm("reduce.method = 't-sne'"), "t-SNE cannot place new rows"),
        (
            with_svm("reduce = { method = 'kpca', components = { from = 1, to = 1000, step = 1 } }"),
            "400000 candidates (1000 of `reduce.components` × 20 of `model.gamma` × 20 of `model.c`)",
        ),
    ] {
        let refusal = stages.check().unwrap_err().to_string();
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn the_hidden_size_follows_the_rotor_paper() {
    let surface = classes(40, 10, 1).search(&model("bp", "epochs = 2"), 2, Loss::Errors).unwrap().surface;
    assert_eq!(surface.axes[0].values, (5..=14).map(f64::from).collect::<Vec<_>>());
}

#[test]
fn epsilon_is_searched_only_for_numbers() {
    let svm = model("svm", "epsilon = [0.01, 0.1]");
    assert_eq!((svm.candidates(6, 1), svm.candidates(6, 4)), (800, 400));
}
