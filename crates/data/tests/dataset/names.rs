//! Columns in the names of files and folders, and data sets that are pooled.

use crate::*;

fn from_names(pattern: &str) -> Options {
    Options { columns_from: Some(pattern.to_owned()), ..at_1_khz() }
}

#[test]
fn captures_are_the_target_the_group_and_the_conditions() {
    let folder = Folder::with_signals(&["b1/900rpm_low.csv", "b1/1500rpm_high.csv", "b2/900rpm_high.csv"]);
    let options = from_names(r"(?<group>\w+)/(?<speed>\d+)rpm_(?<load>[a-z]+)");
    assert_says(folder.open(&options).unwrap_err(), &["`speed`, `load` could be the target"]);
    let dataset = folder.open(&Options { conditions: vec!["speed".into()], ..options }).unwrap();
    assert_eq!((labels(&dataset), groups(&dataset)), (vec!["low", "high", "high"], vec![0, 0, 1]));
    assert_eq!(samples(&dataset).iter().map(|inputs| inputs[1][99]).collect::<Vec<_>>(), [900.0, 1500.0, 900.0]);
}

#[test]
fn a_pattern_must_fit_every_file() {
    let folder = Folder::with_signals(&["20pct.csv", "80pct.csv", "warm-up.csv"]);
    assert_says(folder.open(&from_names(r"(?<load>\d+)pct")).unwrap_err(), &["warm-up.csv", "does not match"]);
    assert_says(folder.open(&from_names(r"(\d+)pct")).unwrap_err(), &["no named capture"]);
}

#[test]
fn pooled_data_sets_keep_their_groups_and_must_share_a_target() {
    let folder = Folder::with_signals(&["1.csv", "2.csv", "3.csv", "new/low/1.csv", "new/high/1.csv"]);
    let old = folder.write("old.csv", "file,group,load\n1.csv,b1,low\n2.csv,b1,high\n3.csv,b2,low\n");
    let dataset = Dataset::pooling(&[old.clone(), folder.path("new")], &at_1_khz()).unwrap();
    assert_eq!(dataset.recordings.iter().map(|one| one.pool).collect::<Vec<_>>(), [0, 0, 0, 1, 1]);
    assert_eq!(
        (labels(&dataset), groups(&dataset)[0]),
        (vec!["low", "high", "low", "high", "low"], groups(&dataset)[1])
    );
    let other = folder.write("other.csv", "file,wear\nnew/low/1.csv,worn\n");
    assert_says(
        Dataset::pooling(&[old, other], &at_1_khz()).unwrap_err(),
        &["other.csv: its target is `wear`", "`load`"],
    );
}
