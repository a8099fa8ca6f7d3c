//! Saving and loading.

use loadsift::{Model, Recipe, Silent};

use crate::machines::{RATE, fit, hum, recipe, three_loads};

const HEADER: usize = 16;

#[test]
fn every_built_in_recipe_gives_the_same_file_at_any_thread_count_and_the_same_verdicts_once_loaded() {
    let dataset = three_loads([1300; 12]);
    for name in Recipe::built_in().filter(|&name| name != Recipe::ALARM) {
        let recipe = Recipe::find(name).unwrap();
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| fit(&dataset, &recipe).model)
        };
        let model = on(1);
        let bytes = model.to_bytes().unwrap();
        assert!(bytes == on(3).to_bytes().unwrap(), "{name}");
        let loaded = Model::from_bytes(&bytes).unwrap();
        assert_eq!(
            loadsift::predict(&loaded, &dataset, &Silent).unwrap(),
            loadsift::predict(&model, &dataset, &Silent).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn a_cut_or_altered_file_is_refused() {
    let bytes = fit(&three_loads([512; 9]), &recipe("128", "svm")).model.to_bytes().unwrap();
    for at in (0..HEADER).chain((HEADER..bytes.len()).step_by(37)) {
        assert!(Model::from_bytes(&bytes[..at]).is_err(), "cut at {at}");
        let mut altered = bytes.clone();
        altered[at] ^= 0x10;
        assert!(Model::from_bytes(&altered).is_err(), "altered at {at}");
    }
    let mut newer = bytes;
    newer[8] = 9;
    assert!(Model::from_bytes(&newer).unwrap_err().to_string().contains("format 9"));
}

#[test]
fn damage_behind_a_right_checksum_never_panics() {
    let signal = hum(50.0, 128, 99);
    for learner in ["svm", "extra-trees"] {
        let bytes = fit(&three_loads([256; 6]), &recipe("128", learner)).model.to_bytes().unwrap();
        let mut refused = 0;
        for (turn, at) in (HEADER..bytes.len()).step_by(1 + bytes.len() / 6000).enumerate() {
            let mut altered = bytes.clone();
            altered[at] = [0, altered[at] ^ 1, 0x7f][turn % 3];
            let checksum = crc32fast::hash(&altered[HEADER..]).to_le_bytes();
            altered[HEADER - 4..HEADER].copy_from_slice(&checksum);
            refused += usize::from(
                !Model::from_bytes(&altered).is_ok_and(|model| model.predict_samples(&[&signal], RATE).is_ok()),
            );
        }
        assert!(refused > 100, "{learner}: {refused}");
    }
}
