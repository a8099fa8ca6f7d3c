//! What a model remembers of where its recordings came from, so that a later score can tell which are new to it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;

use super::ties;
use crate::dataset::Dataset;
use crate::fingerprint::hash_bytes;
use crate::source::Source;

/// A file is known by its size and this many bytes of its start, middle and end, wherever it is moved.
const SAMPLED_BYTES: u64 = 4096;

impl Dataset {
    /// A hash of each file, and of each group that has a name of its own, such as a bearing's. They are sorted.
    pub fn origins(&self) -> Vec<u64> {
        let mut groups: Vec<usize> = self.recordings.iter().map(|recording| recording.group).collect();
        groups.dedup();
        let names = groups.into_iter().flat_map(|group| &self.kinship.names[group]);
        let mut origins: Vec<u64> = names.map(|name| hash_bytes(name.as_bytes())).collect();
        origins.extend(self.file_hashes().into_iter().flatten());
        origins.sort_unstable();
        origins.dedup();
        origins
    }

    /// For each recording, whether its file or its group is among the [`origins`](Self::origins) of another data set.
    pub fn shares_origins(&self, origins: &[u64]) -> Vec<bool> {
        let is_known = |hash: u64| origins.binary_search(&hash).is_ok();
        let is_known_name = |name: &String| is_known(hash_bytes(name.as_bytes()));
        let by_group: Vec<bool> = self.kinship.names.iter().map(|names| names.iter().any(is_known_name)).collect();
        let files = self.file_hashes();
        let shares = self.recordings.iter().map(|recording| {
            // One recording of a bearing ties nothing together here, but may still name a group of that other set.
            let names =
                if self.kinship.is_named { Vec::new() } else { ties::names(&recording.file, &recording.columns) };
            by_group[recording.group]
                || files[recording.locator.source].is_some_and(is_known)
                || names.iter().any(|(place, name)| is_known_name(&place.qualify(name)))
        });
        shares.collect()
    }

    /// One for each source that is a file, unless its rows are separate signals.
    fn file_hashes(&self) -> Vec<Option<u64>> {
        let hash = |source: &Source| match source {
            Source::File(file) if !file.in_rows && file.path.is_file() => hash_file(&file.path).ok(),
            _ => None,
        };
        self.sources.par_iter().map(hash).collect()
    }
}

fn hash_file(path: &Path) -> std::io::Result<u64> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = size.to_le_bytes().to_vec();
    for start in [0, size / 2, size.saturating_sub(SAMPLED_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        (&file).take(SAMPLED_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(hash_bytes(&bytes))
}
