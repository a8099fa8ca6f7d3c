//! What every learner and every stage before it must do, for classes and for numbers.

use loadsift_learn::{Error, Loss, Matrix, Pipeline, Stages, Target};
use serde_json::Value;

use crate::tables::{Table, assert_close, classes, model, numbers, stages};

/// Each method with a small grid, and how far a change in rounding or row order may move its outputs, as a share of
/// the target's spread. Learners that draw random numbers by row have no such bound.
const LEARNERS: [(&str, &str, Option<f64>); 13] = [
    ("svm", "c = [1, 10], gamma = [0.3, 1]", Some(5e-3)),
    ("grnn", "spread = { from = 0.05, to = 0.45, step = 0.1 }", Some(1e-9)),
    ("bp", "hidden = [3, 6], epochs = 100", None),
    ("bp", "hidden = 6, training = 'gradient-descent', learning_rate = [0.01, 0.02], epochs = 100", None),
    ("ls-svm", "c = [1, 10], gamma = [0.3, 1]", Some(1e-8)),
    ("rbf-network", "spread = [1, 2], units = [5, 20]", Some(1e-8)),
    ("ridge", "alpha = [0.01, 1]", Some(1e-9)),
    ("ridge", "alpha = [0.01, 1], compact = true", Some(1e-6)),
    ("kernel-ridge", "gamma = [0.3, 1], alpha = [0.01, 0.1]", Some(1e-9)),
    ("forest", "trees = [3, 20], min_leaf = [1, 3]", None),
    ("extra-trees", "trees = [3, 20], max_features = [0.5, 1]", None),
    ("extra-trees", "trees = [3, 20], compact = true", None),
    ("boosting", "trees = [3, 30], learning_rate = [0.1, 0.2]", None),
];

const CHAINS: [&str; 2] = [
    "select = { method = 'grnn', keep = [3, 5] }
     scale = { method = 'standard' }
     reduce = { method = 'kpca', gamma = [0.05, 0.1], components = [2, 5] }
     model = { method = 'kernel-ridge', gamma = 0.3, alpha = [0.1, 0.3] }",
    "scale = { method = 'range', low = -1 }
     reduce = { method = 'lle', neighbours = [12, 20], components = [3, 6] }
     model = { method = 'grnn', spread = [0.5, 0.8] }",
];

/// Its search sees the rows before they are rounded to a byte each.
const WEIGHTED: &str = "select = { method = 'relevance', keep = [4, 5] }
    scale = { method = 'relevance' }
    model = { method = 'kernel-ridge', gamma = [0.3, 1], alpha = 0.1, compact = true }";

type Maker = fn(usize, usize, u64) -> Table;

fn all_stages() -> impl Iterator<Item = (Stages, Option<f64>)> {
    let learners = LEARNERS.iter().map(|&(method, keys, tolerance)| (model(method, keys), tolerance));
    learners.chain(CHAINS.map(|chain| (stages(chain), Some(1e-5)))).chain([(stages(WEIGHTED), Some(0.02))])
}

fn for_each_case(test: impl Fn(&Stages, Maker, Option<f64>)) {
    for (stages, tolerance) in all_stages() {
        for make in [classes, numbers] {
            println!("{stages:?} with {} outputs", make(1, 6, 0).y.outputs());
            test(&stages, make, tolerance);
        }
    }
}

#[test]
fn the_suite_covers_every_registered_learner() {
    let refusal = toml::from_str::<Stages>("model.method = '?'").unwrap_err().to_string();
    let methods: Vec<&str> = refusal.split_once("expected one of").unwrap().1.split('`').skip(1).step_by(2).collect();
    assert!(methods.len() >= 10, "{refusal}");
    for method in methods {
        assert!(LEARNERS.iter().any(|learner| learner.0 == method), "{method} has no row in LEARNERS");
    }
}

#[test]
fn beats_the_trivial_baseline_on_a_one_hot_scale() {
    for_each_case(|stages, make, _| {
        let (train, test) = (make(200, 6, 1), make(300, 6, 2));
        let outputs = train.fit(stages).predict(&test.x).unwrap();
        let baseline = train.fit(&model("ridge", "alpha = 1e30")).predict(&test.x).unwrap();
        assert!(test.error(&outputs) < 0.8 * test.error(&baseline), "{}", test.error(&outputs));
        if train.y.outputs() > 1 {
            let mean_total = outputs.as_slice().iter().sum::<f64>() / 300.0;
            assert!((0.7..1.3).contains(&mean_total), "{mean_total}");
        }
    });
}

#[test]
fn has_the_same_bits_at_any_thread_count() {
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for_each_case(|stages, make, _| {
        let table = make(150, 40, 1);
        let [one, three] = pools.each_ref().map(|pool| {
            pool.install(|| {
                let found = table.search(stages, 3, Loss::Squared).unwrap();
                (rmp_serde::to_vec(&table.fit(stages)).unwrap(), found.best, found.surface, found.out_of_fold)
            })
        });
        assert!(one == three);
    });
}

#[test]
fn predicts_the_same_bits_alone_and_in_a_batch() {
    for_each_case(|stages, make, _| {
        let (pipeline, x) = (make(70, 140, 1).fit(stages), make(75, 140, 2).x);
        let batch = pipeline.predict(&x).unwrap();
        (0..75).for_each(|row| assert_eq!(pipeline.predict(&x.take_rows(&[row])).unwrap().row(0), batch.row(row)));
        assert_eq!(pipeline.predict(&x.take_rows(&[])).unwrap(), batch.take_rows(&[]));
    });
}

#[test]
fn does_not_depend_on_row_order_or_the_units_of_the_target() {
    for_each_case(|stages, make, tolerance| {
        let (train, test) = (make(200, 6, 1), make(300, 6, 2));
        let expected = train.fit(stages).predict(&test.x).unwrap();
        let spread = if train.y.outputs() > 1 { 1.0 } else { 5.0 };
        let compare = |found: Matrix| match tolerance {
            Some(tolerance) if train.y.outputs() == 1 || tolerance < 1e-3 => {
                assert_close(found.as_slice(), expected.as_slice(), tolerance * spread);
            }
            _ => assert!((test.error(&found) / test.error(&expected) - 1.0).abs() < 0.3),
        };
        compare(train.take(&Vec::from_iter((0..200).rev())).fit(stages).predict(&test.x).unwrap());
        for factor in [1e-9, 1e9].into_iter().filter(|_| train.y.outputs() == 1) {
            let y = Target::Numbers(train.values().iter().map(|value| (value + 1e3) * factor).collect());
            let found = Table { y, ..train.clone() }.fit(stages).predict(&test.x).unwrap();
            compare(Matrix::from_fn(300, 1, |row, _| found.row(row)[0] / factor - 1e3));
        }
    });
}

#[test]
fn a_search_scores_what_separate_fits_give() {
    for_each_case(|stages, make, tolerance| {
        let table = make(90, 6, 1);
        let found = table.search(stages, 3, Loss::Squared).unwrap();
        assert_eq!(found.surface.losses.len(), stages.candidates(6, table.y.outputs()));
        assert_eq!(found.best.candidates(6, table.y.outputs()), 1);
        for (point, loss) in found.surface.losses.iter().enumerate() {
            let (mut settings, mut rest) = (serde_json::to_value(stages).unwrap(), point);
            for axis in found.surface.axes.iter().rev() {
                let (stage, key) = axis.name.split_once('.').unwrap();
                settings[stage][key] = axis.values[rest % axis.values.len()].into();
                rest /= axis.values.len();
            }
            let candidate: Stages = serde_json::from_value(settings).unwrap();
            let mut outputs = table.y.to_matrix();
            for fold in table.folds(3) {
                let predicted =
                    table.take(&fold.train).fit(&candidate).predict(&table.x.take_rows(&fold.test)).unwrap();
                fold.test
                    .iter()
                    .zip(predicted.iter_rows())
                    .for_each(|(&row, found)| outputs.row_mut(row).copy_from_slice(found));
            }
            let squares: f64 = outputs.as_slice().iter().zip(table.values()).map(|(a, b)| (a - b).powi(2)).sum();
            let tolerance = tolerance.unwrap_or(1e-12);
            assert_close(&[loss.unwrap() / (squares / 90.0)], &[1.0], tolerance);
            assert!(found.loss <= loss.unwrap());
            if candidate == found.best {
                assert_eq!(found.loss, loss.unwrap());
                assert_close(found.out_of_fold.as_slice(), outputs.as_slice(), 5.0 * tolerance);
            }
        }
    });
}

#[test]
fn saving_changes_nothing() {
    for_each_case(|stages, make, _| {
        let (pipeline, x) = (make(60, 6, 1).fit(stages), make(20, 6, 2).x);
        let copies: [Pipeline; 3] = [
            rmp_serde::from_slice(&rmp_serde::to_vec(&pipeline).unwrap()).unwrap(),
            rmp_serde::from_slice(&rmp_serde::to_vec_named(&pipeline).unwrap()).unwrap(),
            serde_json::from_str(&serde_json::to_string(&pipeline).unwrap()).unwrap(),
        ];
        for copy in copies {
            copy.check().unwrap();
            assert_eq!(copy.predict(&x), pipeline.predict(&x));
        }
        assert_eq!(&toml::from_str::<Stages>(&toml::to_string(stages).unwrap()).unwrap(), stages);
        assert_eq!(&rmp_serde::from_slice::<Stages>(&rmp_serde::to_vec(stages).unwrap()).unwrap(), stages);
    });
}

/// Copies of a stored model with one count changed, or one list shortened. Long lists are sampled.
fn damaged(value: &Value) -> Vec<Value> {
    let replace = |part: &Value, put: &dyn Fn(&mut Value, Value)| -> Vec<Value> {
        let with = |part| {
            let mut whole = value.clone();
            put(&mut whole, part);
            whole
        };
        damaged(part).into_iter().map(with).collect()
    };
    match value {
        Value::Number(number) => number.as_u64().iter().flat_map(|&n| [0, n + 1, 1000]).map(Value::from).collect(),
        Value::Object(map) => {
            map.iter().flat_map(|(key, part)| replace(part, &|whole, part| whole[key] = part)).collect()
        }
        Value::Array(list) if !list.is_empty() => {
            let places = [0, 1 % list.len(), list.len() - 1];
            let inner = places.into_iter().flat_map(|place| replace(&list[place], &|whole, part| whole[place] = part));
            inner.chain([list[1..].into(), list[..0].into()]).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn a_damaged_model_is_refused_or_harmless() {
    for_each_case(|stages, make, _| {
        let table = make(10, 5, 1);
        let mut refused = 0;
        for copy in damaged(&serde_json::to_value(table.fit(stages)).unwrap()) {
            match serde_json::from_value::<Pipeline>(copy).ok().filter(|copy| copy.check().is_ok()) {
                Some(copy) => _ = copy.predict(&table.x),
                None => refused += 1,
            }
        }
        assert!(refused > 10);
    });
}

/// Copies of a model in MessagePack, each with one number or the first cell of one table turned to NaN.
fn with_a_nan(stored: &[u8]) -> Vec<Vec<u8>> {
    const FLOAT: u8 = 0xcb;
    let after = |key: &'static [u8]| (key.len()..stored.len()).filter(move |&at| stored[..at].ends_with(key));
    let keys = [&b"origins"[..], b"factors", b"offsets", b"gamma", b"spread", b"start", b"values", b"eigenvalues"];
    // A list's first number lies past the list's short header.
    let floats = keys.into_iter().flat_map(after).filter_map(|at| (at..at + 2).find(|&at| stored[at] == FLOAT));
    let cells = after(b"data").filter(|&at| stored[at] == 0xc5 || (stored[at] == 0xc4 && stored[at + 1] >= 8));
    let starts = floats.map(|at| at + 1).chain(cells.map(|at| at + 2 + usize::from(stored[at] == 0xc5)));
    // All ones are NaN at either width and in either byte order.
    starts.map(|at| [&stored[..at], &[0xff; 8], &stored[at + 8..]].concat()).collect()
}

#[test]
fn a_model_with_a_nan_is_refused() {
    for_each_case(|stages, make, _| {
        let copies = with_a_nan(&rmp_serde::to_vec_named(&make(30, 6, 1).fit(stages)).unwrap());
        assert!(copies.len() >= 2);
        for copy in copies {
            assert!(matches!(rmp_serde::from_slice::<Pipeline>(&copy).unwrap().check(), Err(Error::NotFinite(_))));
        }
    });
}

#[test]
fn refuses_bad_shapes_and_values() {
    for_each_case(|stages, make, _| {
        let mut table = make(30, 6, 1);
        let pipeline = table.fit(stages);
        let message = pipeline.predict(&make(3, 7, 1).x).unwrap_err().to_string();
        assert_eq!(message, "the table has 7 columns, but the model was fitted on 6");
        assert!(matches!(stages.fit(&table.take(&[]).samples(), 0), Err(Error::Data(_))));
        assert!(matches!(
            stages.fit(&Table { y: make(29, 6, 1).y, ..table.clone() }.samples(), 0),
            Err(Error::Data(_))
        ));
        for value in [f64::NAN, f64::INFINITY, -1e200] {
            table.x.row_mut(4)[2] = value;
            assert!(matches!(pipeline.predict(&table.x), Err(Error::Value { row: 4, column: 2, .. })));
            assert!(matches!(stages.fit(&table.samples(), 0), Err(Error::Value { row: 4, column: 2, .. })));
        }
    });
}

#[test]
fn gives_finite_outputs_on_awkward_tables() {
    for_each_case(|stages, make, _| {
        let table = make(40, 6, 1);
        let mapped = |map: &dyn Fn(f64, usize) -> f64| Table {
            x: Matrix::from_fn(40, 6, |row, column| map(table.x.row(row)[column], column)),
            ..table.clone()
        };
        let fewest = if stages.reduce.is_some() { 11 } else { 1 };
        let awkward = [
            mapped(&|_, _| 0.1),
            mapped(&|value, column| if column == 2 { 7.0 } else { value.round() }),
            mapped(&|value, _| value * 1e99),
            mapped(&|value, _| value * 1e-200),
            mapped(&|value, _| value + 1e12),
            Table { y: table.y.take(&[0; 40]), ..table.clone() },
            Table { groups: vec![0; 40], ..table.clone() },
            table.take(&[0, 1, 2].repeat(10)),
            table.take(&Vec::from_iter(0..fewest)),
        ];
        for (index, train) in awkward.iter().enumerate() {
            let pipeline = train.fit(stages);
            pipeline.check().unwrap();
            for x in [&train.x, &table.x, &mapped(&|value, _| value * 1e30).x] {
                assert!(pipeline.predict(x).is_ok(), "table {index}");
            }
            if train.x.rows() > 20 && train.groups[1] > 0 {
                assert!(train.search(stages, 2, Loss::Squared).is_ok(), "table {index}");
            }
        }
    });
}

#[test]
fn never_names_a_class_that_it_has_not_seen() {
    for (stages, _) in all_stages() {
        let Table { x, y: Target::Classes { labels, .. }, .. } = classes(200, 6, 1) else { unreachable!() };
        let labels = labels.iter().map(|label| [1, 1, 3, 3][*label]).collect();
        let outputs = Table::new(x.clone(), Target::Classes { labels, count: 5 }).fit(&stages).predict(&x).unwrap();
        assert!(outputs.iter_rows().all(|row| [1, 3].contains(&loadsift_learn::best_class(row))), "{stages:?}");
    }
}
