//! Turns the named arrays of a MAT, HDF5 or NumPy file into channels.
//!
//! A vector is a channel. A matrix is one channel for each step along its shorter side. A scalar such as `fs`, or a
//! vector such as `time`, gives the rate to the variables beside and below it.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::axis::{self, Heading};
use crate::limits::{self, Budget};
use crate::{Channel, Problem, ReadOptions, Result, Role, SignalFile, names, pages};

/// The fewest values of a matrix whose columns are taken out in parallel.
const WORTH_THREADS: usize = 1 << 18;

pub(crate) struct Arrays<'a> {
    file: SignalFile,
    options: &'a ReadOptions,
    pub budget: Budget,
    /// By the path under which a rate holds, and the length of signal that it is for, if it came from a time vector.
    rates: HashMap<(String, Option<usize>), f64>,
}

/// An array before its values are decoded.
#[derive(Default)]
pub(crate) struct Array<'a> {
    /// The dotted path. Empty for the only array of a file.
    pub path: &'a str,
    /// The extents, with the one that varies fastest in memory last.
    pub shape: &'a [u64],
    pub unit: Option<String>,
}

/// The path of `name` inside `parent`.
pub(crate) fn child(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

impl<'a> Arrays<'a> {
    pub fn new(format: &'static str, file_size: usize, options: &'a ReadOptions) -> Self {
        Self { file: SignalFile::new(format), options, budget: Budget::for_file_of(file_size), rates: HashMap::new() }
    }

    pub fn pass_over(&mut self, path: &str, what: &str) -> Result<(), Problem> {
        self.file.set_aside(if path.is_empty() { "the array" } else { path }, Role::Unreadable(what.to_owned()));
        self.check_count(0)
    }

    fn check_count(&self, more: usize) -> Result<(), Problem> {
        limits::check_channels(more.saturating_add(self.file.channels.len() + self.file.aside.len()))
    }

    /// Takes note of a setting of everything under `scope`, in case it states the sample rate.
    pub fn setting(&mut self, scope: &str, name: &str, value: f64) {
        if let Some(rate) = names::stated_rate(name, value, None) {
            self.rates.entry((scope.to_owned(), None)).or_insert(rate);
        }
    }

    /// Adds an array. `decode` is called only if its values are needed.
    pub fn add(&mut self, array: Array, decode: impl FnOnce() -> Result<Vec<f64>, Problem>) -> Result<(), Problem> {
        let Array { path, shape, unit } = array;
        let (scope, name) = split(path);
        let count = shape.iter().fold(1_u64, |count, &extent| count.saturating_mul(extent));
        let extents: Vec<_> = shape.iter().filter(|&&extent| extent != 1).map(|&extent| extent as usize).collect();
        let (rows, columns) = match extents[..] {
            _ if count == 0 => return Ok(()),
            [] => (1, 1),
            [length] => (length, 1),
            [rows, columns] => (rows, columns),
            _ => return self.pass_over(path, &format!("an array of {} dimensions", extents.len())),
        };
        let width = rows.min(columns);
        self.check_count(width)?;
        let column_name = |index| child(path, &names::unnamed(index));
        let lone_name = if path.is_empty() { column_name(0) } else { path.to_owned() };
        let channel_names: Vec<_> = if width == 1 { vec![lone_name] } else { (0..width).map(column_name).collect() };
        if count > 1 && (names::is_label(name) || self.options.calls_label(name)) {
            self.file.set_aside(path, Role::Label);
            return Ok(());
        }
        if count > 1
            && Heading::of_variable(name) == Heading::Signal
            && !channel_names.iter().any(|n| self.options.may_want(n))
        {
            channel_names.into_iter().for_each(|name| self.file.set_aside(name, Role::Unwanted));
            return Ok(());
        }

        self.budget.spend_on_samples(count)?;
        let values = decode()?;
        if values.len() as u64 != count {
            return Err(Problem::Damaged(format!("`{path}` should hold {count} values, but holds {}", values.len())));
        }
        let channel = |name, samples| Channel {
            unit: unit.clone(),
            variable: Some(path.to_owned()),
            ..Channel::new(name, samples)
        };
        if count == 1 {
            self.setting(scope, name, values[0]);
            self.pass_over(path, "a single number")?;
        } else if width == 1 {
            self.add_vector(channel(channel_names.concat(), values));
        } else {
            let column = |index: usize| {
                let mut samples = Vec::new();
                pages::reserve(&mut samples, rows.max(columns));
                match rows >= columns {
                    true => samples.extend(values[index..].iter().step_by(columns)),
                    false => samples.extend(&values[index * columns..][..columns]),
                }
                samples
            };
            let named = channel_names.into_par_iter().enumerate().with_min_len(if values.len() < WORTH_THREADS {
                width
            } else {
                1
            });
            let columns = named.map(|(index, name)| (Heading::Unnamed, channel(name, column(index))));
            self.file.add_columns(columns.collect(), self.options);
        }
        Ok(())
    }

    fn add_vector(&mut self, vector: Channel) {
        let (scope, name) = split(&vector.name);
        match axis::recognise(name, Heading::of_variable(name), &vector, self.options) {
            Some(axis) => {
                if let Some(rate) = self.file.add_axis(vector.name.clone(), axis) {
                    self.rates.insert((scope.to_owned(), Some(vector.samples.len())), rate);
                }
            }
            None => self.file.channels.push(vector),
        }
    }

    pub fn into_file(mut self) -> SignalFile {
        for channel in &mut self.file.channels {
            let parents =
                std::iter::successors(Some(channel.name.as_str()), |path| (!path.is_empty()).then(|| split(path).0));
            let mut keys = parents.flat_map(|scope| [None, Some(channel.samples.len())].map(|n| (scope.to_owned(), n)));
            channel.sample_rate = keys.find_map(|key| self.rates.get(&key).copied()).or(channel.sample_rate);
        }
        if let Some(timing) = &mut self.file.timing {
            timing.doubtful &= self.rates.keys().all(|(_, length)| length.is_some());
        }
        self.file
    }
}
