//! Rates, gaps and labels that go by a file's clock.

use crate::*;

fn log(rate: f64, labels: impl IntoIterator<Item = String>) -> String {
    let row = |(at, label): (usize, String)| format!("{},{},{label}\n", at as f64 / rate, noise(at as u64, 1)[0]);
    "time (s),x,efficiency\n".to_owned() + &labels.into_iter().enumerate().map(row).collect::<String>()
}

#[test]
fn the_rate_is_settled_before_seconds_become_samples() {
    let folder = Folder::new();
    folder.write("fast.csv", csv("time (s),x", &[&times(2000.0, 8000), &noise(0, 8000)]));
    let manifest = folder.write("list.csv", "file,start (s),length (s),y\nfast.csv,1,1,p\nfast.csv,2.5,1,q");
    let dataset = Dataset::labelled(&manifest, &Options { resample: Some(1000.0), ..at_1_khz() }).unwrap();
    let stretches: Vec<_> = dataset.recordings.iter().map(|one| (one.clock.time(0), one.length)).collect();
    assert_eq!(stretches, [(1.0, 1000), (2.5, 1000)]);
}

#[test]
fn a_drifting_log_at_another_rate_is_cut_into_the_models_windows() {
    let folder = Folder::new();
    let path = folder.write("log.csv", log(2000.0, (0..3200).map(|at| (80.0 + f64::from(at) / 500.0).to_string())));
    let options = Options { resample: Some(1000.0), sample_rate: None, ..for_model(&["x"]) };
    let dataset = Dataset::labelled(&path, &options).unwrap();
    assert!(dataset.recordings.iter().all(|recording| recording.length >= 32));
    assert_eq!(dataset.recordings.iter().map(|recording| recording.length / 32).sum::<usize>(), 50);
}

#[test]
fn a_label_that_is_missing_is_no_class_and_mega_is_not_milli() {
    let folder = Folder::new();
    let cells = ["5mW", "NaN", "5MW", "#N/A", "5 mw", "5mw"].into_iter().flat_map(|cell| vec![cell.to_owned(); 200]);
    let path = folder.write("log.csv", log(1000.0, cells).replace("5 mw", "5mW"));
    let dataset =
        Dataset::labelled(&path, &Options { target: Some("efficiency".into()), ..Options::default() }).unwrap();
    let Values::Classes { names, .. } = &dataset.target.as_ref().unwrap().values else { panic!("not classes") };
    assert_eq!(names, &["5MW", "5mW"]);
    assert_eq!(dataset.recordings.iter().map(|recording| recording.length).sum::<usize>(), 800);
}

#[test]
fn resampling_smears_nothing_across_a_gap() {
    let time: Vec<_> = times(2000.0, 800).iter().map(|time| time + if *time < 0.2 { 0.0 } else { 60.0 }).collect();
    let (folder, levels) = (Folder::new(), [[1.0; 400], [5.0; 400]].concat());
    let path = folder.write("steps.csv", csv("time (s),x", &[&time, &levels]));
    let dataset = Dataset::unlabelled(&[path], &Options { resample: Some(1000.0), ..Options::default() }).unwrap();
    let (clock, resampled) = (&dataset.recordings[0].clock, &samples(&dataset)[0][0]);
    assert_eq!((clock.gaps(), clock.time(200), resampled.len()), (&[200][..], 60.2, 400));
    assert!((resampled[199] - 1.0).abs() < 1e-3 && (resampled[200] - 5.0).abs() < 1e-3);
}

#[test]
fn a_model_is_scored_only_on_its_own_target() {
    let folder = Folder::with_signals(&["a.csv", "b.csv"]);
    let open = |heading: &str| {
        let manifest = folder.write("list.csv", format!("file,{heading}\na.csv,1500\nb.csv,1800"));
        Dataset::labelled(&manifest, &for_model(&["x"]))
    };
    assert_says(open("rpm").unwrap_err(), &["no target `efficiency`", "`rpm`", "--target"]);
    assert!(open("Efficiency (%)").is_ok() && open("label").is_ok());
}
