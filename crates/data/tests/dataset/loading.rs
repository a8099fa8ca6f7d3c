use loadsift_data::Cause;

use crate::*;

fn sent(dataset: &Dataset) -> Dataset {
    serde_json::from_str(&serde_json::to_string(dataset).unwrap()).unwrap()
}

#[test]
fn a_subset_travels_without_samples_and_notices_a_changed_file() {
    let folder = Folder::with_signals(&["p/1.csv", "p/2.csv", "q/1.csv"]);
    let subset = folder.open(&at_1_khz()).unwrap().subset(&[2, 0]);
    assert!(!serde_json::to_string(&subset).unwrap().contains(&noise(0, 1)[0].to_string()));
    assert_eq!(
        (samples(&sent(&subset)), labels(&subset)),
        (vec![vec![noise(2, 100)], vec![noise(0, 100)]], vec!["q", "p"])
    );

    folder.write("p/1.csv", csv("x", &[&noise(7, 100)]));
    assert_says(sent(&subset).map(&[1], |_, _| Ok::<_, Error>(())).unwrap_err(), &["1.csv", "has changed"]);
}

#[test]
fn results_and_the_first_error_follow_the_order_asked_for() {
    let folder = Folder::with_signals(&["a.csv", "b.csv"]);
    let dataset = sent(&folder.with_manifest("file,start,y\na.csv,0,p\nb.csv,1,q\na.csv,2,p\nb.csv,3,q").unwrap());
    let lengths = dataset.map(&[3, 0, 1, 0], |index, channels| Ok::<_, Error>((index, channels[0].len())));
    assert_eq!(lengths.unwrap(), [(3, 97), (0, 100), (1, 99), (0, 100)]);
    let fail = |index: usize, _: &[&[f64]]| match index {
        3 => Ok(()),
        _ => Err(Error::Unfit { place: index.to_string(), cause: Cause::NoLabel.into() }),
    };
    assert_eq!(dataset.map(&[3, 2, 1], fail).unwrap_err().to_string(), "2: it has no label");
}

#[test]
fn a_large_set_keeps_only_some_of_its_samples() {
    let folder = Folder::new();
    let paths: Vec<_> = (0..20).map(|index| folder.path(&format!("{index}.npy"))).collect();
    for path in &paths {
        let values = (0..500_000).map(|index| f64::from(index % 7));
        loadsift_formats::write_atomically(path, |out| loadsift_formats::write_npy(out, &[500_000], values)).unwrap();
    }
    let dataset = Dataset::unlabelled(&paths, &at_1_khz()).unwrap();
    paths.iter().for_each(|path| fs::remove_file(path).unwrap());
    let is_kept = |index| dataset.map(&[index], |_, _| Ok::<_, Error>(())).is_ok();
    assert_eq!((is_kept(0), is_kept(19)), (true, false));
}

#[test]
fn recordings_in_memory_are_checked_like_files() {
    let open = |recordings: &[Vec<f64>], labels: &[&str]| Dataset::from_slices(recordings, labels, 50.0);
    let dataset = open(&[noise(0, 9), noise(1, 8), noise(0, 9)], &["p", "q", "p"]).unwrap();
    assert_eq!((groups(&dataset), &samples(&sent(&dataset))[1]), (vec![0, 1, 0], &vec![noise(1, 8)]));
    assert_says(
        open(&[vec![1.0, f64::NAN]], &["p"]).unwrap_err(),
        &["recording 0", "`ch1`", "sample 1 is missing or NaN"],
    );
    assert_says(open(&[noise(0, 9)], &["p", "q"]).unwrap_err(), &["each of 1 recordings, got 2"]);
}
