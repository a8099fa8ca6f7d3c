//! Tables past the sizes at which a stage approximates, or works another way.

use loadsift_learn::reduce::Kpca;
use loadsift_learn::{Loss, Matrix, Reduce, Target, best_class};

use crate::tables::{Table, assert_close, classes, model, numbers, stages};

#[test]
fn a_kernel_method_thins_100_000_rows_and_keeps_a_rare_class() {
    let mut table = classes(100_000, 5, 1);
    let Target::Classes { labels, count } = &mut table.y else { unreachable!() };
    (labels[1234], *count) = (4, 5);
    table.x.row_mut(1234).fill(3.0);
    let pipeline = table.fit(&model("svm", "c = 10, gamma = 1"));
    assert_eq!(pipeline.notices(), ["the model learnt from 4999 evenly spaced rows of 100000"]);
    assert_eq!(best_class(pipeline.predict(&table.x.take_rows(&[1234])).unwrap().row(0)), 4);
    let test = classes(500, 5, 2);
    assert!(test.error(&pipeline.predict(&test.x).unwrap()) < 0.2);
}

#[test]
fn a_reducer_learns_from_a_subsample_and_places_every_row() {
    let table = numbers(6000, 5, 1);
    let pipeline = table.fit(&stages("reduce = { method = 'kpca', components = 5 }\nmodel.method = 'ridge'"));
    assert_eq!(pipeline.notices(), ["the reducer learnt from 5000 evenly spaced rows of 6000"]);
    assert!(table.error(&pipeline.predict(&table.x).unwrap()) < 3.0);
}

#[test]
fn trees_draw_a_bounded_number_of_rows() {
    let (table, test) = (numbers(100_000, 5, 1), numbers(500, 5, 2));
    let pipeline = table.fit(&model("extra-trees", "trees = 5"));
    assert_eq!(pipeline.notices(), ["each tree learnt from 20000 random rows of 100000"]);
    assert!(test.error(&pipeline.predict(&test.x).unwrap()) < 1.5);
}

#[test]
fn ridge_sums_its_slices_on_very_tall_and_very_wide_tables() {
    // With next to no penalty, it recovers a linear target from many rows, and fits few rows exactly.
    for (rows, columns) in [(100_000, 5), (300, 5000)] {
        let mut table = numbers(rows, columns, 1);
        table.y = Target::Numbers(table.x.iter_rows().map(|row| 3.0 * row[0] - row[columns - 1] + 7.0).collect());
        assert!(table.error(&table.fit(&model("ridge", "alpha = 1e-12")).predict(&table.x).unwrap()) < 1e-8);
    }
}

#[test]
fn tsne_refuses_more_rows_than_a_picture_can_show() {
    let refusal = Reduce::Tsne(Default::default()).embed(&numbers(10_001, 5, 1).x, 0).unwrap_err();
    assert_eq!(refusal.to_string(), "t-SNE draws 2 to 10000 rows, but the table has 10001");
}

#[test]
fn kernel_methods_agree_on_a_table_and_a_wider_one_with_the_same_distances() {
    let narrow = numbers(90, 6, 1);
    let wide = Table {
        x: Matrix::from_fn(90, 6 * 25, |row, column| 1e4 + narrow.x.row(row)[column % 6] / 5.0),
        ..narrow.clone()
    };
    let ls_svm = model("ls-svm", "c = 10, gamma = 0.5");
    let [narrow, wide] = [narrow, wide].map(|table| table.search(&ls_svm, 3, Loss::Squared).unwrap().out_of_fold);
    assert_close(wide.as_slice(), narrow.as_slice(), 1e-8);
}

#[test]
fn kpca_of_many_rows_finds_uncorrelated_components_with_the_stated_variances() {
    let x = numbers(1100, 6, 1).x;
    let reducer = Reduce::Kpca(Kpca { components: 9.0.into(), ..Kpca::default() }).fit(&x).unwrap();
    let placed = reducer.transform(&x).unwrap();
    let products = Matrix::from_fn(9, 9, |a, b| placed.column(a).zip(placed.column(b)).map(|(a, b)| a * b).sum());
    let expected = Matrix::from_fn(9, 9, |a, b| f64::from(a == b) * reducer.eigenvalues().unwrap()[a]);
    assert_close(products.as_slice(), expected.as_slice(), 1e-8);
}
