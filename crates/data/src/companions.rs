//! Several files on one clock, read as one.

use std::path::{Path, PathBuf};

use loadsift_conventions::clock::Clock;
use loadsift_conventions::names::same_column;
use loadsift_formats::{Moment, ReadOptions, SignalFile, Timing};

use crate::error::{Cause, Error, Result};

/// Reads the file at `path`, and adds every channel of its `companions` with its own clock.
pub(crate) fn read_together(path: &Path, companions: &[PathBuf], options: &ReadOptions) -> Result<SignalFile> {
    let options = ReadOptions { channels: None, ..options.clone() };
    let mut file = loadsift_formats::read(path, &options)?;
    for (companion, number) in companions.iter().zip(2..) {
        let other = loadsift_formats::read(companion, &ReadOptions { keep_labels: false, ..options.clone() })?;
        file.notices.extend(other.notices.iter().map(|notice| notice.clone().about(companion.display())));
        join(&mut file, other, number).map_err(|cause| Error::unfit(companion.display(), cause))?;
    }
    Ok(file)
}

/// Names that `file` has already get the `number` of the other: `ch1 #2`.
fn join(file: &mut SignalFile, other: SignalFile, number: usize) -> Result<(), Cause> {
    let renamed = |name: &str| format!("{name} #{number}");
    let mut timings = Vec::new();
    for timing in other.timing.iter().chain(&other.other_timings) {
        let (clock, origin) = match &file.timing {
            Some(first) => (on_clock_of(first, timing)?, first.origin),
            None => (timing.clock.clone(), timing.origin),
        };
        timings.push(Timing { column: renamed(&timing.column), clock, origin, ..timing.clone() });
    }
    file.other_timings.extend(timings);
    for mut channel in other.channels {
        if file.channels.iter().any(|known| same_column(&known.name, &channel.name)) {
            channel.name = renamed(&channel.name);
        }
        channel.time_column = channel.time_column.as_deref().map(renamed);
        channel.variable = None;
        file.channels.push(channel);
    }
    Ok(())
}

fn on_clock_of(first: &Timing, timing: &Timing) -> Result<Clock, Cause> {
    let start = timing.clock.time(0);
    let placed = first.place(&Moment { origin: timing.origin, seconds: start });
    Ok(timing.clock.shifted(placed.ok_or(Cause::OtherKindOfClock)? - start))
}
