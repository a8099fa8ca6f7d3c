//! Losses, pools, ties and limits of a search.

use std::sync::atomic::AtomicBool;

use loadsift_learn::{Error, Fold, Loss, Matrix, SearchPlan, Target, search};

use crate::tables::{Table, assert_close, classes, model, numbers, stages};

#[test]
fn each_loss_is_a_mean_over_rows_or_pools() {
    // The nearest rows give 10, 20 and 20 for the targets 0, 25 and 16. The last row is never tested.
    let x = Matrix::new(6, 1, vec![0.0, 1.0, 0.1, 0.9, 1.1, 5.0]);
    let table = Table::new(x, Target::Numbers(vec![10.0, 20.0, 0.0, 25.0, 16.0, 0.0]));
    let (folds, stop) = ([Fold { train: vec![0, 1], test: vec![2, 3, 4] }], AtomicBool::new(false));
    for (loss, pools, expected) in [
        (Loss::Squared, None, (100.0 + 25.0 + 16.0) / 3.0),
        (Loss::Relative, None, (0.2 + 0.25) / 2.0),
        (Loss::Squared, Some(&[0, 0, 7, 3, 3, 0][..]), (100.0 + 0.25) / 2.0),
    ] {
        let plan = SearchPlan { folds: &folds, loss, pools, seed: 0, stop: &stop };
        let found = search(&model("grnn", "spread = 0.01"), &table.samples(), &plan).unwrap();
        assert_close(&[found.loss], &[expected], 1e-12);
        assert_eq!(format!("{:?}", found.out_of_fold.as_slice()), "[NaN, NaN, 10.0, 20.0, 20.0, NaN]");
    }
}

#[test]
fn ties_go_to_the_better_scores_and_then_to_the_middle() {
    let labels: Vec<usize> = (0..40).map(|row| row % 2).collect();
    let x = Matrix::from_fn(40, 1, |row, _| labels[row] as f64);
    let table = Table { x, y: Target::Classes { labels, count: 2 }, groups: (0..40).map(|row| row / 2).collect() };
    let found = table.search(&model("grnn", "spread = [0.001, 0.002, 0.003, 1, 2, 3, 4]"), 4, Loss::Errors).unwrap();
    assert_eq!(found.surface.losses, [Some(0.0); 7]);
    assert_eq!(found.best, model("grnn", "spread = 0.002"));
}

#[test]
fn wide_spreads_score_the_same_in_a_large_grid_as_alone() {
    for table in [classes(60, 6, 1), numbers(60, 6, 1)] {
        let grid = model("grnn", "spread = { from = 0.001, to = 10, step = 0.05 }");
        let surface = table.search(&grid, 3, Loss::Squared).unwrap().surface;
        assert_eq!(surface.losses.len(), 200);
        for (spread, loss) in surface.axes[0].values.iter().zip(&surface.losses) {
            let alone = table.search(&model("grnn", &format!("spread = {spread}")), 3, Loss::Squared).unwrap();
            assert_close(&[loss.unwrap() / alone.loss], &[1.0], 1e-13);
        }
    }
}

#[test]
fn a_search_too_large_to_keep_its_outputs_still_gives_the_best_ones() {
    let table = classes(120, 6, 1);
    let found =
        table.search(&model("grnn", "spread = { from = 0.1, to = 9, points = 9000 }"), 3, Loss::Errors).unwrap();
    let alone = table.search(&found.best, 3, Loss::Errors).unwrap();
    assert_eq!((found.loss, found.out_of_fold), (alone.loss, alone.out_of_fold));
}

#[test]
fn counts_of_components_beyond_a_fold_are_skipped() {
    let chain = |counts: &str| {
        stages(&format!(
            "reduce = {{ method = 'kpca', components = {counts} }}\nmodel = {{ method = 'ridge', alpha = 1 }}"
        ))
    };
    let table = numbers(12, 6, 1);
    let losses = table.search(&chain("[2, 7, 8]"), 3, Loss::Squared).unwrap().surface.losses;
    assert_eq!(losses.iter().map(Option::is_some).collect::<Vec<_>>(), [true, true, false]);
    let refusal = table.search(&chain("[8, 16]"), 3, Loss::Squared).unwrap_err();
    assert_eq!(refusal.to_string(), "`components` is 8, but must be at most 7, with 8 rows");
}

#[test]
fn a_raised_flag_or_a_bad_plan_ends_the_search() {
    let (table, svm) = (numbers(20, 6, 1), model("svm", ""));
    let good = SearchPlan { folds: &table.folds(2), loss: Loss::Squared, pools: None, seed: 0, stop: &false.into() };
    let refusal = |plan: SearchPlan| search(&svm, &table.samples(), &plan).unwrap_err();
    assert_eq!(refusal(SearchPlan { stop: &true.into(), ..good }), Error::Stopped);
    for (plan, message) in [
        (SearchPlan { folds: &[], ..good }, "at least one fold"),
        (SearchPlan { folds: &[Fold { train: vec![], test: vec![0] }], ..good }, "fold 0 has 0 rows"),
        (SearchPlan { folds: &[Fold { train: vec![20], test: vec![0] }], ..good }, "names row 20"),
        (SearchPlan { loss: Loss::Errors, ..good }, "only classes"),
        (SearchPlan { pools: Some(&[0]), ..good }, "1 pool ids"),
    ] {
        assert!(refusal(plan).to_string().contains(message), "{message}");
    }
}
