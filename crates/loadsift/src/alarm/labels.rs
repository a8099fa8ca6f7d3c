//! Which recordings are healthy.

use loadsift_data::{Dataset, spelling_key};

use crate::error::{Error, Result};

/// Labels that need not be named as the healthy ones.
const PLAINLY_HEALTHY: [&str; 2] = ["normal", "healthy"];

/// The label of the healthy recordings, and whether each recording has it. Without labels, all are healthy.
pub(super) fn healthy(dataset: &Dataset, named: Option<&str>) -> Result<(Option<String>, Vec<bool>)> {
    let count = dataset.recordings.len();
    let Some(target) = &dataset.target else {
        return if named.is_some() { Err(Error::NoTarget) } else { Ok((None, vec![true; count])) };
    };
    let labels: Vec<String> = (0..count).map(|recording| target.values.truth(recording).to_string()).collect();
    let wanted: Vec<String> =
        named.map_or(PLAINLY_HEALTHY.to_vec(), |name| vec![name]).into_iter().map(spelling_key).collect();
    let is_healthy: Vec<bool> = labels.iter().map(|label| wanted.contains(&spelling_key(label))).collect();
    match is_healthy.iter().position(|&is_healthy| is_healthy) {
        Some(first) => Ok((Some(labels[first].clone()), is_healthy)),
        None => {
            let mut labels = labels;
            labels.sort();
            labels.dedup();
            Err(Error::NoneHealthy { named: named.map(str::to_owned), labels })
        }
    }
}
