//! The one way in. Files, arrays, data frames, pipes and messages all offer their channels here.
//!
//! Channels are matched by name, in any order. Where the names differ, position decides, with a notice, unless a name
//! that both sides have is in another place. However they were matched, units and rates must agree.

use loadsift_conventions::clock::{is_near, same_rate};
use loadsift_conventions::names::{self, is_unnamed, same_column};
use loadsift_conventions::units::{self, Heading};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The channels that an input must have: a model's, or those of the first recording of a data set.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Gate {
    /// Their names, in order.
    pub channels: Vec<String>,
    /// The unit of each, where it is known.
    pub units: Vec<Option<String>>,
    /// In Hz. A data set has none until all its recordings have been seen.
    pub sample_rate: Option<f64>,
    /// For each channel, its own rate if that is lower. It may be empty where none is.
    pub slower_rates: Vec<Option<f64>>,
    /// How many of the last are conditions, which the user could also give.
    pub conditions: usize,
    /// Whose they are, for messages.
    pub owner: String,
}

/// What the order of the offered channels says.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Order {
    /// The user chose these channels, and this order.
    Chosen,
    /// They are columns, whose order serves where their names do not.
    Columns,
    /// They are keys, whose order means nothing.
    Keys,
}

/// The offered channels that a gate lets through.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Binding {
    /// For each of the gate's channels, its place among those offered.
    pub places: Vec<usize>,
    /// Whether their names differ, so that their order was all there was to go by.
    pub by_position: bool,
}

impl Gate {
    /// Binds the `offered` channels, or says why they do not fit.
    pub fn bind(&self, offered: &[Heading], order: Order) -> Result<Binding> {
        let in_order: Vec<usize> = (0..offered.len()).collect();
        let binding = match (self.by_name(offered), order) {
            (Ok(places), _) if order != Order::Chosen || places == in_order => Binding { places, by_position: false },
            (Err(name), _) if self.channels[self.channels.len() - self.conditions..].iter().any(|own| own == name) => {
                return Err(Error::MissingCondition(name.to_owned()));
            }
            (Err(name), Order::Keys) => {
                return Err(Error::MissingChannel { name: name.to_owned(), offered: names_of(offered) });
            }
            _ => {
                self.check_positions(offered, order)?;
                Binding { places: in_order, by_position: true }
            }
        };
        for ((name, unit), &place) in self.channels.iter().zip(&self.units).zip(&binding.places) {
            check_unit(offered[place], Heading { name, unit: unit.as_deref() }, &self.owner)?;
        }
        Ok(binding)
    }

    /// Whether each of the gate's channels is offered under its own name.
    pub fn has_names(&self, offered: &[Heading]) -> bool {
        self.by_name(offered).is_ok()
    }

    /// Whether a channel may have fewer values than the others.
    pub fn may_be_slower(&self, channel: usize) -> bool {
        channel + self.conditions >= self.channels.len() || self.slower_rates.get(channel).is_some_and(Option::is_some)
    }

    /// Refuses a stated sample rate that is not the gate's.
    pub fn check_rate(&self, rate: f64) -> Result<()> {
        match self.sample_rate {
            Some(wanted) if !same_rate(rate, wanted) => Err(Error::OtherRate { rate, wanted }),
            _ => Ok(()),
        }
    }

    /// Refuses a channel that is sampled more slowly than the others, unless the gate's is too.
    pub fn check_slower_rate(&self, channel: usize, rate: f64) -> Result<()> {
        match self.slower_rates.get(channel).copied().flatten() {
            Some(wanted) if is_near(rate, wanted) => Ok(()),
            wanted => {
                let wanted =
                    wanted.map_or("as fast as the others".to_owned(), |wanted| format!("at {} Hz", wanted as f32));
                let (name, owner) = (self.channels[channel].clone(), self.owner.clone());
                Err(Error::OtherChannelRate { name, rate: rate as f32, wanted, owner })
            }
        }
    }

    /// The length that the channels of a bound block share.
    pub fn check_block(&self, block: &[&[f64]]) -> Result<usize> {
        check_block(&self.channels, block)
    }

    /// A place of its own for each channel, or the first that has none.
    fn by_name(&self, offered: &[Heading]) -> Result<Vec<usize>, &str> {
        let mut places = Vec::with_capacity(self.channels.len());
        for name in &self.channels {
            match names::find(name, offered.iter().map(|one| one.name)).as_deref() {
                Ok(&[place]) if !places.contains(&place) => places.push(place),
                _ => return Err(name),
            }
        }
        Ok(places)
    }

    fn check_positions(&self, offered: &[Heading], order: Order) -> Result<()> {
        let sides = || (names_of(offered), self.channels.clone(), self.owner.clone());
        if offered.len() != self.channels.len() {
            let (offered, wanted, owner) = sides();
            return Err(Error::OtherChannels { offered, wanted, owner });
        }
        let is_misplaced = |(own, there): &(&Heading, &String)| {
            let is_wanted = self.channels.iter().any(|other| same_column(own.name, other));
            is_wanted && !is_unnamed(own.name) && !same_column(own.name, there)
        };
        match offered.iter().zip(&self.channels).find(is_misplaced) {
            Some((own, _)) if order != Order::Chosen => {
                let (offered, wanted, owner) = sides();
                Err(Error::MisplacedChannel { name: own.name.to_owned(), offered, wanted, owner })
            }
            _ => Ok(()),
        }
    }
}

/// Refuses a channel or a target whose unit is not the one that `owner` has for it. Units are never converted.
pub fn check_unit(offered: Heading, wanted: Heading, owner: &str) -> Result<()> {
    if offered.name == wanted.name && offered.unit == wanted.unit {
        return Ok(());
    }
    let Some([unit, wanted]) = units::conflict(offered, wanted) else { return Ok(()) };
    let [name, unit, wanted, owner] = [offered.name, unit, wanted, owner].map(str::to_owned);
    Err(Error::OtherUnit { name, unit, wanted, owner })
}

pub(crate) fn check_block(names: &[String], block: &[&[f64]]) -> Result<usize> {
    if block.len() != names.len() {
        return Err(Error::ChannelCount { given: block.len(), wanted: names.to_vec() });
    }
    let lengths = || block.iter().map(|samples| samples.len());
    let length = lengths().next().unwrap_or(0);
    if lengths().any(|other| other != length) {
        return Err(Error::UnevenChannels { names: names.to_vec(), lengths: lengths().collect() });
    }
    Ok(length)
}

fn names_of(offered: &[Heading]) -> Vec<String> {
    offered.iter().map(|one| one.name.to_owned()).collect()
}
