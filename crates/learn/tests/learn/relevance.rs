//! Selection and scaling by relevance.

use loadsift_learn::{Matrix, Scale, Target, relevance};

use crate::tables::{Table, assert_close, classes, numbers, stages};

#[test]
fn is_the_explained_share_less_what_chance_gives() {
    let ramp = |row: usize| row as f64 - 49.5;
    // A line far from zero, a bowl, a column that alternates, and a constant.
    let x = Matrix::from_rows(4, (0..100).map(|row| [1e9 + ramp(row), ramp(row).abs(), (row % 2) as f64, 7.0]));
    let halves = Target::Classes { labels: (0..100).map(|row| row / 50).collect(), count: 2 };
    assert_close(&relevance(&x, &halves).unwrap(), &[0.74, 0.0, 0.0, 0.0], 1e-3);
    // Quartiles explain 15/16 of a line, and 3/4 of a bowl, with which it has no correlation.
    let expected = [(1.0 + 15.0 / 16.0) / 2.0 - 0.02, 0.75 / 2.0 - 0.02, 0.0, 0.0];
    assert_close(&relevance(&x, &Target::Numbers((0..100).map(ramp).collect())).unwrap(), &expected, 1e-3);
}

#[test]
fn a_kernel_finds_five_columns_among_a_thousand() {
    let model = "model = { method = 'kernel-ridge', gamma = 1, alpha = 0.1 }";
    for make in [classes, numbers] {
        let (train, test): (Table, Table) = (make(300, 1000, 1), make(300, 1000, 2));
        let error =
            |before: &str| test.error(&train.fit(&stages(&format!("{before}\n{model}"))).predict(&test.x).unwrap());
        let plain = error("scale.method = 'standard'");
        for before in ["scale.method = 'relevance'", "select = { method = 'relevance', keep = 5 }"] {
            assert!(error(before) < 0.75 * plain, "{before}: {} against {plain}", error(before));
        }
    }
}

#[test]
fn scaling_without_a_target_is_refused() {
    assert!(Scale::Relevance {}.fit(&Matrix::zeros(3, 2)).unwrap_err().to_string().contains("needs a target"));
}
