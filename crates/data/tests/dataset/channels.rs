use crate::*;

fn predict_on(contents: &str, options: &Options) -> Result<Dataset, Error> {
    let folder = Folder::new();
    Dataset::unlabelled(&[folder.write("new.csv", contents)], options)
}

#[test]
fn a_models_channels_are_matched_by_name_in_any_order() {
    let [a, b, c] = [0, 1, 2].map(|seed| noise(seed, 50));
    let dataset = predict_on(&csv("B (V),other,a", &[&b, &c, &a]), &for_model(&["a", "b"])).unwrap();
    assert_eq!((samples(&dataset), dataset.notices), (vec![vec![a, b]], vec![]));
}

#[test]
fn other_names_go_by_position_with_a_notice_if_they_can() {
    let (a, b, model) = (noise(0, 50), noise(1, 50), for_model(&["a", "b"]));
    let dataset = predict_on(&csv("p,q", &[&a, &b]), &model).unwrap();
    assert_eq!(samples(&dataset), [[&a[..], &b[..]]]);
    assert_says(dataset.notices, &["by position", "`p`, `q`", "`a`, `b`"]);
    assert_says(predict_on(&csv("p", &[&a]), &model).unwrap_err(), &["new.csv", "1 channel, `p`", "the model has 2"]);
    assert_says(predict_on(&csv("b,q", &[&a, &b]), &model).unwrap_err(), &["`b` in another place"]);
}

#[test]
fn a_time_column_does_not_stand_in_for_an_unnamed_channel() {
    let dataset = predict_on(&csv("", &[&times(1000.0, 50), &noise(0, 50)]), &for_model(&["ch1"])).unwrap();
    assert_eq!(samples(&dataset), [[noise(0, 50)]]);
}

#[test]
fn the_files_of_a_set_are_matched_to_the_first() {
    let (folder, [a, b, c, d]) = (Folder::new(), [0, 1, 2, 3].map(|seed| noise(seed, 50)));
    folder.write("p/1.csv", csv("a,b", &[&a, &b]));
    folder.write("q/1.csv", csv("b,a", &[&d, &c]));
    assert_eq!(samples(&folder.open(&at_1_khz()).unwrap()), [[&a[..], &b[..]], [&c[..], &d[..]]]);
    let listed = folder.with_manifest("file,channels,y\np/1.csv,a;b,p\nq/1.csv,b;a,q").unwrap();
    assert_eq!(samples(&listed)[1], [d, c]);
}

#[test]
fn a_time_index_or_label_column_is_never_a_model_input() {
    let folder = Folder::new();
    for (class, code) in [("p", 0), ("q", 1)] {
        let (index, constant) = (times(1.0, 50), [code as f64; 50]);
        let columns: [&[f64]; 6] =
            [&index, &times(1000.0, 50), &noise(code, 50), &noise(9, 50), &constant, &noise(8, 50)];
        folder.write(&format!("{class}/1.csv"), csv(",t,x,label,setting,load", &columns));
    }
    let dataset = folder.open(&Options { target: Some("load".into()), ..Options::default() }).unwrap();
    assert_eq!((samples(&dataset), dataset.channels), (vec![vec![noise(0, 50)], vec![noise(1, 50)]], vec!["x".into()]));
    let asked = folder.open(&Options { channels: Some(vec!["t".into()]), ..Options::default() });
    assert_says(asked.unwrap_err(), &["`t` is the time"]);
}

#[test]
fn a_mat_file_with_two_signals_that_fit_is_an_error_that_lists_them() {
    let path = [PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../formats/tests/files/two-signals.mat")];
    for options in [at_1_khz(), for_model(&["X097_DE_time"])] {
        assert_says(
            Dataset::unlabelled(&path, &options).unwrap_err(),
            &["`X098_DE_time`, `X099_DE_time`", "--channels"],
        );
    }
    let named = Options { channels: Some(vec!["X099_DE_time".into()]), ..at_1_khz() };
    assert_eq!(Dataset::unlabelled(&path, &named).unwrap().channels, ["X099_DE_time"]);
}

#[test]
fn a_model_refuses_another_rate_and_an_unknown_one() {
    let at = |rate| csv("time,a", &[&times(rate, 50), &noise(0, 50)]);
    let model = Options { sample_rate: None, ..for_model(&["a"]) };
    assert_eq!(predict_on(&at(1000.9), &model).unwrap().sample_rate, 1000.0);
    assert_says(predict_on(&at(1100.0), &model).unwrap_err(), &["1100 Hz", "trained at 1000 Hz"]);
    let overruled = predict_on(&at(2000.0), &for_model(&["a"])).unwrap();
    assert_says(overruled.notices, &["states 2000 Hz", "1000 Hz, as given", "--resample 1000"]);
    assert_says(predict_on(&csv("a", &[&noise(0, 50)]), &model).unwrap_err(), &["no sample rate"]);
    // Whole numbers under `time` may be anything, so the option settles them.
    assert_eq!(predict_on(&at(1.0), &for_model(&["a"])).unwrap().notices, []);
}

#[test]
fn a_channel_in_another_unit_is_refused_but_not_one_spelled_otherwise() {
    let folder = Folder::new();
    folder.write("p/0.csv", csv("torque", &[&noise(2, 50)]));
    folder.write("p/1.csv", csv("torque (Nm)", &[&noise(0, 50)]));
    folder.write("q/1.csv", csv("torque (N·m)", &[&noise(1, 50)]));
    assert!(folder.open(&at_1_khz()).is_ok());
    folder.write("q/1.csv", csv("torque\n[kNm]", &[&noise(1, 50)]));
    assert_says(folder.open(&at_1_khz()).unwrap_err(), &["q/1.csv", "is in `kNm`", "has `Nm`"]);
    let picked = folder.open(&Options { channels: Some(vec!["torque".into()]), ..at_1_khz() });
    assert_says(picked.unwrap_err(), &["is in `kNm`"]);

    let mut model = for_model(&["torque"]);
    model.expect.iter_mut().for_each(|expected| expected.gate.units = vec![Some("Nm".into())]);
    assert_says(predict_on(&csv("torque (lbf ft)", &[&noise(1, 50)]), &model).unwrap_err(), &["the model has `Nm`"]);
}

#[test]
fn a_gap_in_a_file_to_predict_is_mentioned() {
    let time: Vec<_> = times(1000.0, 90).into_iter().filter(|t| !(0.02..0.06).contains(t)).collect();
    let dataset = predict_on(&csv("time,a", &[&time, &noise(0, 50)]), &for_model(&["a"])).unwrap();
    assert_says(dataset.notices, &["a gap at sample 20"]);
}
