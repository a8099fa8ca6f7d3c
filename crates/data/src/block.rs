//! Passes the named columns of a stream through a model's gate, as a file's are.

use loadsift_conventions::Notice;
use loadsift_conventions::names::listed;
use loadsift_formats::{Channel, SignalFile, time_column};
use loadsift_runtime::gate::{Binding, Gate, Order};

use crate::error::Cause;
use crate::options::Options;
use crate::survey::{choose_channels, headings};

/// What a model takes of a block's columns.
#[derive(Clone, Debug, PartialEq)]
pub struct BoundBlock {
    /// For each of the model's channels, its column.
    pub places: Vec<usize>,
    /// The time column, and the seconds in its unit where that is known.
    pub time: Option<(usize, Option<f64>)>,
    /// What was assumed.
    pub notice: Option<Notice>,
}

/// Binds the channels of a file, or of the top of a stream of text.
pub fn bind_file(gate: &Gate, file: &SignalFile, options: &Options) -> Result<BoundBlock, Cause> {
    let binding = choose_channels(file, options.channels.as_deref(), Some(gate))?;
    Ok(BoundBlock::new(binding, &file.channels, gate, options, None))
}

/// Binds the columns of one block, whose `order` may or may not mean something.
pub fn bind_block(gate: &Gate, columns: &[Channel], order: Order, options: &Options) -> Result<BoundBlock, Cause> {
    let offered = headings(columns);
    let only_channels = columns.len() == gate.channels.len() && gate.has_names(&offered);
    let time = (!only_channels).then(|| time_column(columns, &options.read)).flatten();
    let binding = if options.channels.is_none() && (order == Order::Keys || gate.has_names(&offered)) {
        gate.bind(&offered, order)?
    } else {
        let others = (0..columns.len()).filter(|&place| time.is_none_or(|(column, _)| column != place));
        let signals = SignalFile::of_columns(others.map(|place| columns[place].clone()).collect(), &options.read)?;
        let binding = choose_channels(&signals, options.channels.as_deref(), Some(gate))?;
        let column = |&place: &usize| columns.iter().position(|column| column.name == signals.channels[place].name);
        Binding { places: binding.places.iter().filter_map(column).collect(), ..binding }
    };
    let time = time.filter(|(column, _)| !binding.places.contains(column) && !options.ignore_time);
    for (channel, &place) in binding.places.iter().enumerate() {
        let check = |rate| gate.check_slower_rate(channel, rate).or_else(|_| gate.check_rate(rate));
        columns[place].sample_rate.map_or(Ok(()), check)?;
    }
    Ok(BoundBlock::new(binding, columns, gate, options, time))
}

impl BoundBlock {
    fn new(
        Binding { places, by_position }: Binding,
        columns: &[Channel],
        gate: &Gate,
        options: &Options,
        time: Option<(usize, Option<f64>)>,
    ) -> Self {
        let notice = (by_position && options.channels.is_none()).then(|| {
            let names: Vec<_> = places.iter().map(|&place| &columns[place].name).collect();
            format!("channels were matched by position: {} for {}", listed(&names), listed(&gate.channels)).into()
        });
        Self { places, time, notice }
    }
}
