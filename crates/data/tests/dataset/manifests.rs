use loadsift_data::Task;

use crate::*;

const FILES: [&str; 4] = ["runs/a.csv", "runs/b.csv", "runs/c.csv", "runs/d.csv"];
const CLEAN: &str = "file,sample_rate,group,load\nruns/a.csv,1000,g1,High\nruns/b.csv,1000,g1,low\nruns/c.csv,1000,g2,High\nruns/d.csv,1000,g2,High\n";

#[test]
fn a_manifest_from_a_spreadsheet_reads_like_a_clean_one() {
    let folder = Folder::with_signals(&FILES);
    let clean = folder.with_manifest(CLEAN).unwrap();
    let variants = [
        CLEAN.replace(',', ";").replace("1000", "1000,0"),
        CLEAN.replace(',', "\t").replace('\n', "\r\n"),
        CLEAN.replace(',', " , ").replace('\n', ",,\n") + ",,,\n",
        CLEAN.replace("file,sample_rate,group,load", "\u{feff}File,Sample Rate (Hz),GROUP,load"),
        CLEAN.replace("file,sample_rate,group", "File name,sample_rate,Group ID"),
        CLEAN.replace('/', "\\"),
        CLEAN.replace("runs/", r"C:\Users\rig\RUNS\").replace(".csv", ".CSV"),
        CLEAN.replace("d.csv,1000,g2,High", "d.csv,1000,G2 ,high "),
        format!("Drum trials\nExported by:,rig 3\n\n{CLEAN}"),
        CLEAN.replacen('\n', "\n,Hz,,\n", 1),
    ];
    for variant in variants {
        let read = folder.with_manifest(&variant).unwrap_or_else(|error| panic!("{error} in\n{variant}"));
        assert_eq!(
            (&read.target, groups(&read), samples(&read)),
            (&clean.target, groups(&clean), samples(&clean)),
            "{variant}"
        );
    }
}

#[test]
fn two_spellings_of_a_class_are_one_class_with_a_notice() {
    let dataset = Folder::with_signals(&FILES).with_manifest(&CLEAN.replace("g1,High", "g1,high ")).unwrap();
    assert_eq!(labels(&dataset), ["High", "low", "High", "High"]);
    assert_says(dataset.notices, &["`high` was taken for the class `High`"]);
}

#[test]
fn a_folder_with_a_manifest_is_that_manifest() {
    let folder = Folder::with_signals(&FILES);
    folder.write("Manifest.csv", CLEAN.replace('\n', ",yes\n").replacen("yes", "simulated", 1));
    let dataset = folder.open(&Options::default()).unwrap();
    assert_eq!((dataset.recordings[1].file.as_str(), dataset.simulated), ("runs/b.csv", true));
    assert_eq!(dataset.grouping, "the manifest's `group` column");
}

#[test]
fn stretches_are_cut_from_their_file_and_grouped_by_it() {
    let dataset = Folder::with_signals(&FILES)
        .with_manifest("file,start,length,y\nruns/a.csv,0,30,p\nruns/b.csv,,,q\nruns/a.csv,60,,q\n");
    let dataset = dataset.unwrap();
    assert_eq!(samples(&dataset), [[&noise(0, 100)[..30]], [&noise(1, 100)[..]], [&noise(0, 100)[60..]]]);
    assert_eq!(
        (groups(&dataset), dataset.recordings[2].name.as_str()),
        (vec![0, 1, 0], "runs/a.csv, samples 60 to 99")
    );
}

#[test]
fn the_task_is_inferred_and_can_be_overruled() {
    let folder = Folder::with_signals(&FILES);
    let manifest = |values: [&str; 4]| {
        FILES.iter().zip(values).fold("file;y\n".to_owned(), |text, (f, y)| format!("{text}{f};{y}\n"))
    };
    let values = |values| folder.with_manifest(&manifest(values)).unwrap().target.unwrap().values;
    assert_eq!(
        values(["0", "1", "2", "1.0"]),
        Values::Classes { names: ["0", "1", "2"].map(String::from).to_vec(), labels: vec![0, 1, 2, 1] }
    );
    assert_eq!(values(["50", "100", "250", "300"]).task(), Task::Regress);
    assert_eq!(values(["0,5", "1,25", "2", "-3"]), Values::Numbers(vec![0.5, 1.25, 2.0, -3.0]));

    let as_classes = Dataset::labelled(&folder.path("list.csv"), &Options { task: Some(Task::Classify), ..at_1_khz() });
    let Values::Classes { names, .. } = as_classes.unwrap().target.unwrap().values else { panic!("not classes") };
    assert_eq!(names, ["-3", "0,5", "1,25", "2"]);
    let list = folder.write("list.csv", manifest(["1", "2", "heavy", "4"]));
    let error = Dataset::labelled(&list, &Options { task: Some(Task::Regress), ..at_1_khz() }).unwrap_err();
    assert_says(error, &["list.csv", "line 4", "`heavy`"]);
}

#[test]
fn a_wrong_manifest_is_refused_with_its_place_and_cause() {
    let folder = Folder::with_signals(&FILES);
    folder.write("nan.csv", "x\n1\n2\nNaN\n4\n");
    let cases: [(&str, &[&str]); 10] = [
        ("file,y\nruns/a.csv,p\nruns/z.csv,q", &["z.csv", "line 3"]),
        ("file,y\nruns/a.csv,p\nnan.csv,q", &["nan.csv", "channel `x`, sample 2 (line 4)", "NaN"]),
        ("file,y\nruns/a.csv,p\nruns/b.csv,", &["line 3", "`y`", "empty"]),
        ("file,y\nruns/a.csv,p\nruns/b.csv,q,r", &["line 3", "expected 2 cells"]),
        ("file,y\nruns/a.csv,p\nruns/b.csv,P", &["`y` is `p` for every recording"]),
        ("file,y,z\nruns/a.csv,p,q", &["--target", "`y`, `z`"]),
        ("file,start,length,y\nruns/a.csv,90,20,p", &["from sample 90 to 110", "100 samples", "line 2"]),
        ("file,start,y\nruns/a.csv,-1,p", &["line 2", "`start`", "`-1`"]),
        ("file,channels,y\nruns/a.csv,torque,p", &["a.csv", "no channel `torque`", "has `x`"]),
        ("file,y\n", &["holds no recordings"]),
    ];
    for (manifest, says) in cases {
        assert_says(folder.with_manifest(manifest).unwrap_err(), says);
    }
}

#[test]
fn a_missing_value_outside_the_stretch_does_no_harm() {
    let folder = Folder::new();
    folder.write("a.csv", "x,y\n1.5,\n2,1\n4,3\n3,2\nn/a,7\n");
    let dataset = folder.with_manifest("file,channels,start,length,c\na.csv,x,0,2,p\na.csv,y,2,3,q").unwrap();
    assert_eq!(samples(&dataset), [[vec![1.5, 2.0]], [vec![3.0, 2.0, 7.0]]]);
}

#[test]
fn the_unit_of_a_stretch_is_heeded() {
    let folder = Folder::with_signals(&FILES);
    let timed = folder.with_manifest("file,Start (ms),Length (s),y\nruns/a.csv,10,0.05,p\nruns/b.csv,0,0.1,q").unwrap();
    assert_eq!(samples(&timed), [[&noise(0, 100)[10..60]], [&noise(1, 100)[..]]]);
    for (heading, first, second) in [("Start time (s),End (s)", 0.06, 0.1), ("start_s,duration_ms", 50.0, 100.0)] {
        let manifest = format!("file,{heading},y\nruns/a.csv,0.01,{first},p\nruns/b.csv,0,{second},q");
        assert_eq!(samples(&folder.with_manifest(&manifest).unwrap()), samples(&timed));
    }
    let workpieces = folder.with_manifest("file,Length (mm)\nruns/a.csv,30\nruns/b.csv,40").unwrap();
    assert_eq!((labels(&workpieces), workpieces.recordings[0].length), (vec!["30", "40"], 100));
}

#[test]
fn any_column_can_hold_the_groups() {
    let folder = Folder::with_signals(&FILES);
    let path = folder.write("list.csv", CLEAN.replace("group", "bearing"));
    let open = |group_by: Option<&str>| {
        Dataset::labelled(
            &path,
            &Options { target: Some("load".into()), group_by: group_by.map(Into::into), ..at_1_khz() },
        )
    };
    assert_eq!(groups(&open(Some("bearing")).unwrap()), [0, 0, 1, 1]);
    assert_says(open(Some("day")).unwrap_err(), &["no column `day`"]);
}
