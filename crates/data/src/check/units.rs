//! Units are never converted, so those that files state must agree.

use loadsift_conventions::units::Heading;
use loadsift_runtime::gate::check_unit;

use crate::error::{Error, Result};

/// A file, and the names and stated units of its channels.
type Stated<'a> = (&'a str, &'a [String], &'a [Option<String>]);

/// The first unit that a file gives for each of `channels`, with which the others must agree.
///
/// The gate has compared them with the first file's, but that may state none.
pub(crate) fn common_units<'a>(
    files: impl Iterator<Item = Stated<'a>> + Clone,
    channels: &[String],
) -> Result<Vec<Option<String>>> {
    let unit = |channel: usize| {
        let heading = |(file, names, units): Stated<'a>| {
            (file, Heading { name: &names[channel], unit: units[channel].as_deref() })
        };
        let headings = files.clone().map(heading);
        let Some((owner, first)) = headings.clone().find(|(_, heading)| heading.sure_unit().is_some()) else {
            return Ok(None);
        };
        for (file, heading) in headings {
            check_unit(heading, first, owner).map_err(|cause| Error::unfit(file, cause))?;
        }
        // A unit at the end of the channel's own name need not stand twice.
        Ok(if first.name == channels[channel] { first.unit } else { first.sure_unit() }.map(str::to_owned))
    };
    (0..channels.len()).map(unit).collect()
}

/// Refuses logs, each given as its file and the heading of its target, whose targets differ in unit.
pub(crate) fn same_target_unit(targets: &[(String, String)]) -> Result<()> {
    let mut stated = targets.iter().filter(|(_, name)| Heading::of(name).sure_unit().is_some());
    let Some((owner, first)) = stated.next() else { return Ok(()) };
    stated.try_for_each(|(file, name)| {
        check_unit(Heading::of(name), Heading::of(first), owner).map_err(|cause| Error::unfit(file, cause))
    })
}
