//! Which channels of a file are offered to the gate.

use loadsift_conventions::units::Heading;
use loadsift_formats::{Channel, SignalFile};
use loadsift_runtime::gate::{Binding, Gate, Order};

use crate::error::Cause;

/// Beside a longer variable, one shorter than this is a setting and not a signal.
const SHORTEST_SIGNAL: usize = 32;

/// The channels of `file` that a recording has: those `given`, or those that the `gate` names, or else all.
pub(crate) fn choose_channels(
    file: &SignalFile,
    given: Option<&[String]>,
    gate: Option<&Gate>,
) -> Result<Binding, Cause> {
    let all = headings(&file.channels);
    let (columns, order) = match given {
        Some(names) => {
            (names.iter().map(|name| file.find(name)).collect::<Result<Vec<_>, _>>()?.concat(), Order::Chosen)
        }
        None if gate.is_some_and(|gate| gate.has_names(&all)) => ((0..all.len()).collect(), Order::Columns),
        None => (all_signals(file)?, Order::Columns),
    };
    let binding = match gate {
        Some(gate) => {
            let bound = gate.bind(&columns.iter().map(|&column| all[column]).collect::<Vec<_>>(), order)?;
            Binding { places: bound.places.iter().map(|&place| columns[place]).collect(), ..bound }
        }
        None => Binding { places: columns, by_position: false },
    };
    Ok(binding)
}

pub(crate) fn headings(channels: &[Channel]) -> Vec<Heading<'_>> {
    channels.iter().map(|channel| Heading { name: &channel.name, unit: channel.unit.as_deref() }).collect()
}

/// Every channel, unless the file has several unrelated variables, of which any could be the signal.
fn all_signals(file: &SignalFile) -> Result<Vec<usize>, Cause> {
    let longest = file.channels.iter().map(|channel| channel.samples.len()).max().unwrap_or(0);
    let fits = |channel: &Channel| channel.variable.is_none() || channel.samples.len() >= longest.min(SHORTEST_SIGNAL);
    let columns: Vec<_> = (0..file.channels.len()).filter(|&column| fits(&file.channels[column])).collect();
    let mut variables: Vec<_> = columns.iter().filter_map(|&column| file.channels[column].variable.clone()).collect();
    variables.dedup();
    if variables.len() > 1 { Err(Cause::SeveralSignals(variables)) } else { Ok(columns) }
}
