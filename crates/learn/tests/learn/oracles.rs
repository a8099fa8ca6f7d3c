//! Agreement with the stored results of scikit-learn and pyGRNN.

use std::collections::HashMap;

use loadsift_learn::{Loss, Matrix, Reduce, Scale, best_class};

use crate::tables::{Table, assert_close, classes, model, numbers, stages};

fn oracle(name: &str) -> Vec<f64> {
    serde_json::from_str::<HashMap<String, Vec<f64>>>(include_str!("../oracles/results.json")).unwrap()[name].clone()
}

fn new_rows(rows: usize) -> Matrix {
    numbers(rows, 6, 2).x
}

fn predict(table: &Table, method: &str, keys: &str) -> Matrix {
    table.fit(&model(method, keys)).predict(&new_rows(40)).unwrap()
}

/// An eigenvector's sign is a convention.
#[track_caller]
fn assert_close_but_for_signs(found: &Matrix, expected: &[f64], tolerance: f64) {
    let sign = |column: usize| (found.row(0)[column] * expected[column]).signum();
    let turned = Matrix::from_fn(10, found.cols(), |row, column| found.row(row)[column] * sign(column));
    assert_close(turned.as_slice(), expected, tolerance);
}

#[test]
fn scaling() {
    for (scale, name) in [(Scale::Standard {}, "standard"), (Scale::Range { low: -1.0, high: 1.0 }, "range")] {
        let scaled = scale.fit(&numbers(160, 6, 1).x).unwrap().transform(&new_rows(3)).unwrap();
        assert_close(scaled.as_slice(), &oracle(name), 1e-13);
    }
}

#[test]
fn kpca_with_each_way_to_give_the_width() {
    for width in ["gamma = 0.7", "gamma_per_feature = 4.2", "sigma_squared = 0.7142857142857143"] {
        let kpca: Reduce = toml::from_str(&format!("method = 'kpca'\ncomponents = 5\n{width}")).unwrap();
        let reducer = kpca.fit(&numbers(160, 6, 1).x).unwrap();
        assert_close(reducer.eigenvalues().unwrap(), &oracle("kpca_eigenvalues"), 1e-11);
        assert_close_but_for_signs(&reducer.transform(&new_rows(10)).unwrap(), &oracle("kpca"), 1e-8);
    }
}

#[test]
fn svm_for_classes() {
    let scores = predict(&classes(160, 6, 1), "svm", "c = 10, gamma = 0.8");
    assert_eq!(scores.iter_rows().map(|row| best_class(row) as f64).collect::<Vec<_>>(), oracle("svc_labels"));

    let scores = predict(&numbers(160, 6, 1).cut_at(&[15.5]), "svm", "c = 10, gamma = 0.8");
    let expected: Vec<f64> = oracle("svc_decisions").iter().map(|value| 0.5 + 0.5 * value.clamp(-1.0, 1.0)).collect();
    assert_close(&scores.column(1).collect::<Vec<_>>(), &expected, 2e-3);
}

#[test]
fn svm_search_with_scaling_inside_the_folds() {
    let grid = stages(
        "scale = { method = 'standard' }
         model = { method = 'svm', gamma = [0.01, 0.1, 1], c = [0.1, 1, 10, 100] }",
    );
    let found = classes(160, 6, 1).search(&grid, 5, Loss::Errors).unwrap();
    let errors: Vec<f64> = found.surface.losses.into_iter().flatten().collect();
    assert_close(&errors, &oracle("svc_search_errors"), 1e-12);
}

#[test]
fn svm_for_numbers() {
    // The solver's tolerance is a thousandth of the target's standard deviation, which is about 5.
    assert_close(predict(&numbers(160, 6, 1), "svm", "c = 10, gamma = 0.8").as_slice(), &oracle("svr"), 0.015);
}

#[test]
fn grnn() {
    assert_close(predict(&numbers(160, 6, 1), "grnn", "spread = 0.3").as_slice(), &oracle("grnn"), 1e-11);
}

#[test]
fn ridge_on_tall_and_wide_tables() {
    assert_close(predict(&numbers(160, 6, 1), "ridge", "alpha = 0.5").as_slice(), &oracle("ridge"), 1e-11);
    let wide = numbers(30, 300, 3).fit(&model("ridge", "alpha = 0.5"));
    assert_close(wide.predict(&numbers(10, 300, 4).x).unwrap().as_slice(), &oracle("ridge_wide"), 1e-11);
}

#[test]
fn kernel_ridge() {
    let found = predict(&numbers(160, 6, 1), "kernel-ridge", "gamma = 0.5, alpha = 0.01");
    assert_close(found.as_slice(), &oracle("kernel_ridge"), 1e-9);
}

#[test]
fn tree_ensembles_are_as_accurate() {
    for (method, keys) in [("forest", "max_features = 0.5"), ("extra-trees", "max_features = 0.5"), ("boosting", "")] {
        for (make, expected) in [classes, numbers].into_iter().zip(oracle(&method.replace('-', "_"))) {
            let (train, test) = (make(600, 10, 5), make(2000, 10, 6));
            let error = test.error(&train.fit(&model(method, keys)).predict(&test.x).unwrap());
            println!("{method}: {error} beside {expected}");
            assert!(error < 1.05 * expected, "{method}: {error} beside {expected}");
        }
    }
}

#[test]
fn lle_places_its_own_rows_and_new_ones() {
    let lle: Reduce = toml::from_str("method = 'lle'\ncomponents = 3").unwrap();
    let (reducer, placed) = lle.fit_transform(&numbers(160, 6, 1).x).unwrap();
    // scikit-learn's components have length 1, and loadsift's have variance 1.
    let expected = |name| oracle(name).iter().map(|value| value * 160_f64.sqrt()).collect::<Vec<_>>();
    assert_close_but_for_signs(&placed, &expected("lle_training"), 1e-6);
    assert_close_but_for_signs(&reducer.transform(&new_rows(10)).unwrap(), &expected("lle"), 1e-6);
}

#[test]
fn tsne_is_as_trustworthy() {
    let x = numbers(300, 10, 5).x;
    let picture = Reduce::Tsne(Default::default()).embed(&x, 0).unwrap();
    let by_distance = |x: &Matrix, row: usize| {
        let distance = |other: usize| x.row(row).iter().zip(x.row(other)).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        let mut others = Vec::from_iter(0..300);
        others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        others
    };
    // How far each row's five nearest in the picture rank beyond the fifth in the table.
    let intrusion = |row: usize| -> usize {
        let truth = by_distance(&x, row);
        let rank = |other| truth.iter().position(|found| found == other).unwrap();
        by_distance(&picture, row)[1..=5].iter().map(|other| rank(other).saturating_sub(5)).sum()
    };
    let trustworthiness = 1.0 - 2.0 * (0..300).map(intrusion).sum::<usize>() as f64 / (300.0 * 5.0 * (600.0 - 16.0));
    assert!(trustworthiness > oracle("tsne_trustworthiness")[0] - 0.01, "{trustworthiness}");
}
