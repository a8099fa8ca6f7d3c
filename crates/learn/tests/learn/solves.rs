//! The LS-SVM and the RBF network against their definitions, solved directly.

use loadsift_learn::{Matrix, Target};

use crate::tables::{Table, assert_close, model, numbers};

fn kernel(a: &Matrix, b: &Matrix, gamma: f64) -> Matrix {
    let distance = |i: usize, j: usize| a.row(i).iter().zip(b.row(j)).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
    Matrix::from_fn(a.rows(), b.rows(), |i, j| (-gamma * distance(i, j)).exp())
}

fn times(matrix: &Matrix, vector: &[f64]) -> Vec<f64> {
    matrix.iter_rows().map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum()).collect()
}

/// Gauss-Jordan elimination. These systems need no pivoting.
fn solve(system: &Matrix, right: &[f64]) -> Vec<f64> {
    let mut rows: Vec<Vec<f64>> = system.iter_rows().zip(right).map(|(row, &value)| [row, &[value]].concat()).collect();
    for index in 0..rows.len() {
        let pivot: Vec<f64> = rows[index].iter().map(|value| value / rows[index][index]).collect();
        for row in &mut rows {
            *row = row.iter().zip(&pivot).map(|(value, pivot)| value - row[index] * pivot).collect();
        }
        rows[index] = pivot;
    }
    rows.iter().map(|row| row[right.len()]).collect()
}

#[test]
fn the_ls_svm_solves_suykens_system_and_shrugs_off_outliers() {
    const ROWS: usize = 81;
    let (clean, test) = (numbers(ROWS, 6, 1), numbers(100, 6, 2));
    let mut y = clean.values();
    (y[3], y[40], y[77]) = (y[3] + 60.0, y[40] - 80.0, y[77] + 9.0);
    let table = Table::new(clean.x, Target::Numbers(y.clone()));
    let (among, to_test) = (kernel(&table.x, &table.x, 0.5), kernel(&test.x, &table.x, 0.5));

    let mut weights = vec![1.0; ROWS];
    let errors = ["false", "true"].map(|weighted| {
        let system = Matrix::from_fn(ROWS + 1, ROWS + 1, |i, j| match (i, j) {
            (ROWS, ROWS) => 0.0,
            (ROWS, _) | (_, ROWS) => 1.0,
            _ => among.row(i)[j] + f64::from(i == j) / (5.0 * weights[i]),
        });
        let solution = solve(&system, &[&y[..], &[0.0]].concat());
        let answers = |kernel| times(kernel, &solution).iter().map(|sum| sum + solution[ROWS]).collect::<Vec<_>>();
        let found = table
            .fit(&model("ls-svm", &format!("c = 5, gamma = 0.5, weighted = {weighted}")))
            .predict(&test.x)
            .unwrap();
        assert_close(found.as_slice(), &answers(&to_test), 1e-9);

        let residuals: Vec<f64> = y.iter().zip(answers(&among)).map(|(y, fitted)| y - fitted).collect();
        let mut sorted = residuals.clone();
        sorted.sort_by(f64::total_cmp);
        let deviation = (sorted[60] - sorted[20]) / 1.349;
        weights = residuals.iter().map(|residual| (6.0 - 2.0 * residual.abs() / deviation).clamp(1e-4, 1.0)).collect();
        test.error(&found)
    });
    assert!(errors[1] < 0.7 * errors[0], "{errors:?}");
}

#[test]
fn the_rbf_network_adds_the_best_unit_and_fits_by_least_squares() {
    let (table, new) = (numbers(40, 6, 1), numbers(10, 6, 2).x);
    let y = table.values();
    let design = |x: &Matrix, centres: &[usize]| {
        let responses = kernel(x, &table.x.take_rows(centres), 2_f64.ln() / 0.64);
        Matrix::from_fn(
            x.rows(),
            centres.len() + 1,
            |row, unit| if unit == 0 { 1.0 } else { responses.row(row)[unit - 1] },
        )
    };
    let weights = |centres: &[usize]| {
        let design = design(&table.x, centres);
        let terms = Matrix::from_fn(design.cols(), 40, |term, row| design.row(row)[term]);
        solve(&Matrix::from_rows(terms.rows(), terms.iter_rows().map(|term| times(&terms, term))), &times(&terms, &y))
    };
    let error =
        |centres: &[usize]| table.error(&Matrix::new(40, 1, times(&design(&table.x, centres), &weights(centres))));
    let mut centres = Vec::new();
    for _ in 0..6 {
        let longer = (0..40).filter(|row| !centres.contains(row)).map(|row| [&centres[..], &[row]].concat());
        centres = longer.min_by(|a, b| error(a).total_cmp(&error(b))).unwrap();
    }
    let expected = times(&design(&new, &centres), &weights(&centres));
    assert_close(
        table.fit(&model("rbf-network", "spread = 0.8, units = 6")).predict(&new).unwrap().as_slice(),
        &expected,
        1e-9,
    );
}
