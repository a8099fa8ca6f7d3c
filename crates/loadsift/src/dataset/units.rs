//! Units are never converted, so those that files state must agree.

use loadsift_formats::names::{quoted, split_unit, units_differ};

use super::survey::Seen;
use super::{Error, Options, Result};

/// Refuses a channel or a target that states another `unit` than `owner` has for it.
pub fn check_unit(name: &str, unit: Option<&str>, wanted: Option<&str>, owner: &str) -> Result<(), String> {
    match unit.zip(wanted).filter(|(unit, wanted)| units_differ(unit, wanted)) {
        Some((unit, wanted)) => {
            Err(format!("{} is in {}, but {owner} has {}", quoted(name), quoted(unit), quoted(wanted)))
        }
        None => Ok(()),
    }
}

/// The first unit that a file states for each channel. Files must agree with the model's unit, or else with that one.
pub(super) fn of_channels(seen: &[Seen], options: &Options) -> Result<Vec<Option<String>>> {
    let unit = |channel: usize| {
        let of_model =
            options.expect.as_ref().and_then(|model| Some((model.units.get(channel)?.as_deref()?, "the model")));
        let stated = seen.iter().find_map(|seen| Some((seen.units[channel].as_deref()?, &*seen.recording.file)));
        let Some((unit, owner)) = of_model.or(stated) else { return Ok(None) };
        // Naming the channels vouches for them.
        for seen in seen.iter().filter(|_| options.channels.is_none()) {
            check_unit(&seen.channels[channel], seen.units[channel].as_deref(), Some(unit), owner).map_err(
                |cause| {
                    Error::unfit(
                        &seen.recording.file,
                        format!("{cause}; convert it, or if those are one unit, give --channels"),
                    )
                },
            )?;
        }
        Ok(stated.map(|(own, _)| own.to_owned()))
    };
    (0..seen[0].channels.len()).map(unit).collect()
}

/// Refuses logs, each given as its file and the heading of its target, whose targets differ in unit.
pub(super) fn check_targets(targets: &[(String, String)]) -> Result<()> {
    let mut stated = targets.iter().filter_map(|(file, name)| Some((file, name, split_unit(name).1?)));
    let Some((owner, _, wanted)) = stated.next() else { return Ok(()) };
    stated.try_for_each(|(file, name, unit)| {
        check_unit(name, Some(unit), Some(wanted), owner).map_err(|cause| Error::unfit(file, cause))
    })
}
