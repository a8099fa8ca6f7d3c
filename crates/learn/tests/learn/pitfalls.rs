//! Tables that break other tools.

use loadsift_learn::reduce::Tsne;
use loadsift_learn::{Loss, Matrix, Reduce, Stages, Target, best_class};

use crate::tables::{Table, assert_close, classes, model, numbers, stages};

fn kpca(keys: &str) -> Reduce {
    stages(&format!("reduce = {{ method = 'kpca', {keys} }}\nmodel.method = 'ridge'")).reduce.unwrap()
}

#[test]
fn kpca_drops_null_components_and_places_rows_one_way() {
    for copies in [3, 50] {
        let mut x = numbers(4, 6, 1).x.take_rows(&[0, 1, 2, 3].repeat(copies));
        (0..x.rows()).for_each(|row| x.row_mut(row)[1] = 5.0);
        let (reducer, placed) = kpca("components = 8").fit_transform(&x).unwrap();
        assert_eq!(placed.cols(), 3);
        assert_eq!(reducer.notices(), ["the rows vary along only 3 of the 8 components asked for"]);
        assert_close(reducer.transform(&x).unwrap().as_slice(), placed.as_slice(), 1e-13);
        assert_close(&[reducer.contribution_rates().unwrap().iter().sum()], &[1.0], 1e-12);
    }
}

#[test]
fn kpca_has_fixed_signs_whatever_the_row_order_or_count_of_components() {
    let x = numbers(300, 6, 1).x;
    let forwards = kpca("components = 3").fit(&x).unwrap().transform(&x).unwrap();
    let backwards = kpca("components = 9").fit(&x.take_rows(&Vec::from_iter((0..300).rev()))).unwrap();
    assert_close(backwards.transform(&x).unwrap().take_columns(&[0, 1, 2]).as_slice(), forwards.as_slice(), 1e-7);
}

#[test]
fn kpca_ends_where_the_kernel_is_the_identity() {
    let reducer = kpca("components = 16, gamma = 1e6").fit(&numbers(400, 6, 1).x).unwrap();
    assert_close(reducer.eigenvalues().unwrap(), &[1.0; 16], 1e-10);
}

#[test]
fn the_top_svm_score_is_the_class_with_the_most_votes() {
    let (table, x) = (classes(120, 6, 1), classes(400, 6, 2).x);
    let Target::Classes { labels, .. } = &table.y else { unreachable!() };
    let svm = model("svm", "c = 100, gamma = 0.5");
    let mut votes = Matrix::zeros(400, 4);
    for pair in [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]] {
        let rows: Vec<usize> = (0..120).filter(|&row| pair.contains(&labels[row])).collect();
        for (row, scores) in table.take(&rows).fit(&svm).predict(&x).unwrap().iter_rows().enumerate() {
            votes.row_mut(row)[best_class(scores)] += 1.0;
        }
    }
    assert!(votes.iter_rows().any(|votes| !votes.contains(&3.0)), "some votes must be split");
    for (scores, votes) in table.fit(&svm).predict(&x).unwrap().iter_rows().zip(votes.iter_rows()) {
        assert_eq!(votes[best_class(scores)], votes[best_class(votes)]);
    }
}

#[test]
fn a_huge_c_on_overlapping_classes_ends_with_a_notice() {
    let table = Table::new(numbers(200, 6, 1).x.take_columns(&[0, 1]), numbers(200, 6, 2).cut_at(&[15.5]).y);
    assert!(table.fit(&model("svm", "c = 1e12, gamma = 0.5")).notices()[0].contains("cap on steps"));
    assert!(table.fit(&model("svm", "c = 1, gamma = 0.5")).notices().is_empty());
}

#[test]
fn a_grnn_query_far_from_all_rows_gets_the_nearest_target() {
    let table = Table::new(Matrix::new(3, 1, vec![0.0, 1.0, 2.0]), Target::Numbers(vec![10.0, 20.0, 30.0]));
    let found = table.fit(&model("grnn", "spread = 0.001")).predict(&Matrix::new(3, 1, vec![-1e6, 1.2, 1e6])).unwrap();
    assert_eq!(found.as_slice(), [10.0, 20.0, 30.0]);
}

/// Groups of four rows that resemble one another, with a label per group that has nothing to do with them.
fn unrelated_labels(count: usize, seed: u64) -> Table {
    let groups: Vec<usize> = (0..4 * count).map(|row| row / 4).collect();
    let (centres, jitter) = (numbers(count, 300, seed).x, numbers(4 * count, 300, 100).x);
    let x =
        Matrix::from_fn(4 * count, 300, |row, column| centres.row(row / 4)[column] + 1e-3 * jitter.row(row)[column]);
    Table { x, y: numbers(count, 6, seed + 200).cut_at(&[15.5]).y.take(&groups), groups }
}

#[test]
fn selection_inside_the_fold_scores_unrelated_labels_near_chance() {
    let chain = stages("select = { method = 'grnn', keep = 5 }\nmodel = { method = 'grnn', spread = 0.2 }");
    let (mut honest, mut leaked) = (0.0, 0.0);
    for seed in 0..10 {
        let table = unrelated_labels(20, seed);
        honest += table.search(&chain, 5, Loss::Errors).unwrap().loss / 10.0;
        // The same kind of columns, chosen with every row in sight, seem to know the labels.
        let chosen = Table { x: table.fit(&chain).transform(&table.x).unwrap(), ..table };
        leaked += chosen.search(&model("grnn", "spread = 0.2"), 5, Loss::Errors).unwrap().loss / 10.0;
    }
    assert!(honest > 0.4 && leaked < 0.3, "{honest} and {leaked}");
}

#[test]
fn selection_holds_out_groups_and_so_passes_over_columns_that_only_name_them() {
    let mut table = unrelated_labels(60, 1);
    let (classes, noise) = (table.y.to_matrix(), numbers(240, 6, 4).x);
    (0..240).for_each(|row| table.x.row_mut(row)[17] = classes.row(row)[0] + 1.3 * noise.row(row)[0]);
    let chain = stages("select = { method = 'grnn', keep = 1 }\nmodel.method = 'ridge'");
    assert_eq!(table.fit(&chain).selected().unwrap(), [17]);

    // With one group per class, blocks of rows take the place of groups.
    table.groups = classes.column(0).map(|class| class as usize).collect();
    assert_eq!(table.fit(&chain).selected().unwrap(), [17]);
}

#[test]
fn a_network_stops_early_on_groups_and_runs_to_its_cap_without_them() {
    let network = model("bp", "hidden = 8, epochs = 300, goal = 0");
    let mut table = Table::new(numbers(120, 6, 1).x, numbers(120, 6, 2).y);
    let stopped = table.fit(&network);
    assert!(stopped.epochs().unwrap() < 60 && stopped.notices().is_empty());

    table.groups = (0..120).map(|row| row % 2).collect();
    let capped = table.fit(&network);
    assert_eq!(capped.epochs(), Some(300));
    assert!(capped.notices()[0].contains("too few groups"));
}

#[test]
fn a_fold_may_lack_a_class() {
    let y = Target::Classes { labels: vec![0, 0, 1, 1, 2, 2], count: 3 };
    let table = Table { x: numbers(6, 6, 1).x, y, groups: vec![0, 1, 2, 2, 3, 3] };
    for method in ["svm", "bp", "boosting"] {
        let found = table.search(&model(method, ""), 4, Loss::Errors).unwrap();
        assert!(found.loss >= 4.0 / 6.0, "{method}");
    }
}

#[test]
fn a_misspelt_option_is_an_error_that_lists_the_right_ones() {
    for (text, valid) in [
        ("model = { method = 'svm', gama = 1 }", "`gamma`"),
        ("model = { method = 'extra-trees', tree = 1 }", "`trees`"),
        ("model = { method = 'smv' }", "`svm`"),
        ("model = { method = 'svm', c = { from = 1, to = 2, steps = 1 } }", "`step`"),
        ("model.method = 'svm'\nscale = { method = 'range', hihg = 1 }", "`high`"),
        ("model.method = 'svm'\nscale = { method = 'standard', low = 1 }", "unknown field `low`"),
    ] {
        let message = toml::from_str::<Stages>(text).unwrap_err().message().to_owned();
        assert!(message.contains(valid), "{message}");
    }
}

#[test]
fn tsne_draws_equal_rows_and_very_few_and_repeats_itself() {
    let x = numbers(300, 6, 1).x;
    let draw = |x: &Matrix| Reduce::Tsne(Tsne { iterations: 100, ..Tsne::default() }).embed(x, 7).unwrap();
    for rows in [vec![0, 1], vec![0; 50], [0, 1, 2].repeat(20)] {
        assert!(draw(&x.take_rows(&rows)).as_slice().iter().all(|place| place.is_finite()));
    }
    assert_eq!(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| draw(&x)), draw(&x));
}

#[test]
fn trees_find_a_rare_value_at_either_end_of_a_column() {
    for rare in [-1.0, 1.0] {
        let labels: Vec<usize> = (0..500).map(|row| usize::from(row % 100 == 0)).collect();
        let table = Table::new(
            Matrix::from_fn(500, 1, |row, _| rare * labels[row] as f64),
            Target::Classes { labels, count: 2 },
        );
        for method in ["forest", "extra-trees", "boosting"] {
            assert_eq!(
                table.error(&table.fit(&model(method, "")).predict(&table.x).unwrap()),
                0.0,
                "{method} at {rare}"
            );
        }
    }
}
