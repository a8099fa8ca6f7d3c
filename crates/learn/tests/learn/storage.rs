//! The size of saved models.

use loadsift_learn::{Matrix, Pipeline, Target};

use crate::tables::{Table, classes, model, numbers};

fn size(pipeline: &Pipeline) -> f64 {
    rmp_serde::to_vec_named(pipeline).unwrap().len() as f64
}

#[test]
fn a_compact_model_is_smaller_and_as_good() {
    for (method, keys, share) in
        [("ridge", "alpha = 0.01", 0.7), ("kernel-ridge", "alpha = 0.01", 0.2), ("extra-trees", "trees = 50", 0.75)]
    {
        for make in [classes, numbers] {
            let (train, test): (Table, Table) = (make(500, 60, 1), make(500, 60, 2));
            let [full, compact] =
                [false, true].map(|compact| train.fit(&model(method, &format!("{keys}, compact = {compact}"))));
            let error = |pipeline: &Pipeline| test.error(&pipeline.predict(&test.x).unwrap());
            assert!(size(&compact) < share * size(&full), "{method}: {} of {}", size(&compact), size(&full));
            assert!(error(&compact) < 1.05 * error(&full), "{method}: {} against {}", error(&compact), error(&full));
        }
    }
}

#[test]
fn compact_trees_keep_the_digits_that_an_offset_needs() {
    let Table { x, y, .. } = numbers(200, 6, 1);
    let x = Matrix::from_fn(200, 6, |row, column| 1e9 + x.row(row)[column]);
    let table = Table::new(x, Target::Numbers(y.to_matrix().column(0).map(|value| 1e12 + value).collect()));
    assert!(table.error(&table.fit(&model("extra-trees", "compact = true")).predict(&table.x).unwrap()) < 2.5);
}

#[test]
fn trees_do_not_grow_with_the_square_of_the_classes() {
    let y = Target::Classes { labels: (0..1000).map(|row| row / 2).collect(), count: 500 };
    let pipeline = Table::new(numbers(1000, 6, 1).x, y).fit(&model("extra-trees", "trees = 10"));
    assert!(size(&pipeline) < 10.0 * 1000.0 * 15.0, "{}", size(&pipeline));
}
