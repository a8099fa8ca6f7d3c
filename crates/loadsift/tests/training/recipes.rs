//! Reading recipes.

use loadsift::Recipe;
use loadsift::recipe::Length;
use loadsift::signal::features::Family;

use crate::machines::{fit, three_loads};

/// The complaint about the drum recipe with `from` replaced by `to`, and the line of that change.
fn complaint(from: &str, to: &str) -> (String, String) {
    let source = Recipe::find("ceemdan-kpca-svm").unwrap().source;
    let line = source[..source.find(from).unwrap()].matches('\n').count() + 1;
    (
        Recipe::parse(&source.replacen(from, to, 1), "mine.toml").unwrap_err().to_string(),
        format!("mine.toml, line {line}:"),
    )
}

#[test]
fn a_misspelt_key_or_name_gets_its_line_and_the_nearest_valid_one() {
    for (from, to, nearest) in [
        ("trials", "trails", "trials"),
        ("[search]", "[serach]", "search"),
        ("per_recording", "per_recoding", "per_recording"),
        ("max_rows", "maxrows", "max_rows"),
        ("components", "componets", "components"),
        ("gamma = {", "gama = {", "gamma"),
        ("\"svm\"", "\"svn\"", "svm"),
        ("\"frequency\"", "\"frequncy\"", "frequency"),
        ("wavelet", "wavlet", "wavelet"),
    ] {
        let (error, place) = complaint(from, to);
        assert!(error.starts_with(&place) && error.contains(&format!("did you mean `{nearest}`?")), "{place} {error}");
    }
    assert!(Recipe::find("ceemdan-kpca-smv").unwrap_err().to_string().contains("did you mean `ceemdan-kpca-svm`?"));
}

#[test]
fn wrong_and_absurd_values_are_refused_with_their_cause() {
    for (from, to, cause) in [
        ("\"0.6s\"", "\"soon\"", "not a window length"),
        ("\"0.6s\"", "99999999999", "outside the limits"),
        ("trials = 100", "trials = 0", "`trials` is 0"),
        ("folds = 5", "folds = 1", "at least 2"),
        ("level = 3", "level = []", "at least one value"),
        ("\"db1\"", "\"db99\"", "db99"),
        ("points = 20", "points = 9000000", "9000000"),
        ("trials = 100", "trials = { from = 1, to = 5000, step = 1 }", "the limit is 1000"),
    ] {
        let (error, _) = complaint(from, to);
        assert!(error.starts_with("mine.toml") && error.contains(cause), "{to}: {error}");
    }
}

#[test]
fn lists_and_ranges_in_any_stage_ask_for_a_search() {
    let source = r#"
        window.length = [128, "0.25s"]
        denoise = ["none", { method = "emd", modes = [2, 3] }]
        model = [{ method = "ridge", alpha = [0.1, 1] }, { method = "grnn" }]
        [[features]]
        family = "packet-energies"
        level = { from = 2, to = 3, step = 1 }
        [[features]]
        family = "packet-entropy"
        levels = [1, 2]
    "#;
    let recipe = Recipe::parse(source, "folder/mine.toml").unwrap();
    assert_eq!((&*recipe.name, recipe.candidates.len()), ("mine", 2 * 3 * 2 * 2));
    assert_eq!(recipe.window.lengths, [Length::Samples(128), Length::Seconds(0.25)]);
    let last = &recipe.candidates[23].view.families;
    assert!(
        matches!(&last[..], [Family::PacketEnergies(a), Family::PacketEntropy(b)] if a.level == 3 && b.levels == [1, 2])
    );
}

#[test]
fn the_search_picks_the_features_that_tell_and_a_budget_stops_it() {
    let source = "window.length = 256\nscale.method = 'standard'\nmodel.method = 'ridge'\n\
                  candidates = [{ features = [{ family = 'band-energies', bands = 1 }] }, { features = [{ family = 'log-spectrum' }] }]";
    let (dataset, mut recipe) = (three_loads([1024; 12]), Recipe::parse(source, "test").unwrap());
    assert_eq!(fit(&dataset, &recipe).model.about().account.members[0].features, "log-spectrum of 256 samples");
    recipe.search.budget = Some(1e-9);
    let cheap = fit(&dataset, &recipe);
    assert_eq!((cheap.trials.len(), cheap.notices), (1, vec![]));
}
