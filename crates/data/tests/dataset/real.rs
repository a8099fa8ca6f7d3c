//! The five real data sets, found through `LOADSIFT_SHARED`.

use loadsift_data::Task::{Classify, Regress};

use crate::*;

fn data(name: &str) -> Option<PathBuf> {
    let shared = std::env::var_os("LOADSIFT_SHARED");
    shared.is_none().then(|| eprintln!("skipped: LOADSIFT_SHARED is not set"));
    Some(PathBuf::from(shared?).join("data").join(name))
}

#[test]
fn each_real_set_opens_with_its_groups_and_task() {
    let sets = [
        ("cwru", "load", Classify, 60, 11, 12_000.0),
        ("femto", "life_fraction", Regress, 340, 17, 25_600.0),
        ("itsc", "state", Classify, 65, 5, 1000.0),
        ("mfpt", "load_lb", Regress, 14, 14, 48_828.0),
        ("screw", "previous_uses", Regress, 1000, 20, 833.33),
    ];
    for (name, target, task, recordings, groups, rate) in sets {
        let Some(path) = data(name) else { return };
        let set = Dataset::labelled(&path, &Options { target: Some(target.into()), ..Options::default() }).unwrap();
        println!("{name}: {:#?}", set.notices);
        assert_eq!((set.recordings.len(), set.groups.len(), set.sample_rate), (recordings, groups, rate), "{name}");
        assert_eq!(set.target.unwrap().values.task(), task, "{name}");
        assert_eq!(
            set.notices.iter().filter(|notice| notice.text.contains("position")).count(),
            usize::from(name == "cwru")
        );
    }
}

#[test]
fn a_bare_file_of_unnamed_columns_is_matched_by_name() {
    let Some(path) = data("femto/Bearing1_1/acc_00001.csv") else { return };
    let mut options = Options { sample_rate: None, ..for_model(&["ch5", "ch6"]) };
    options.expect.as_mut().unwrap().gate.sample_rate = Some(25_600.0);
    let dataset = Dataset::unlabelled(&[path], &options).unwrap();
    assert_eq!((samples(&dataset)[0][1][0], dataset.notices), (-0.146, vec![]));
}
