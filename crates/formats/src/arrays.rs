//! Turns the named arrays of a MAT, HDF5 or NumPy file into columns.
//!
//! A vector is a column. A matrix is one column for each step along its shorter side. A scalar such as `fs` gives the
//! rate to the variables beside and below it. Only arrays that are needed are unpacked, and those in parallel.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use crate::binary::{Coding, Endian};
use crate::contents::{Column, Contents, Heading, Reader, child, split};
use crate::limits::{self, Budget};
use crate::moment::Origin;
use crate::storage::Storage;
use crate::stored::{self, Conversion, Run, Stored, StoredFile};
use crate::{Channel, Problem, ReadOptions, Result, names};

pub(crate) struct Arrays<'a> {
    contents: Contents,
    options: &'a ReadOptions,
    pub budget: Budget,
    arrays: Vec<Array>,
    sources: Vec<Source<'a>>,
    /// Short texts, by their struct and their field in lower case.
    texts: HashMap<(String, String), String>,
    columns: usize,
}

/// What holds the bytes of some arrays.
pub(crate) enum Source<'a> {
    Ready(Storage),
    /// The bytes that it will take, and the work that gives them. A coding that is unsupported sets its arrays aside.
    Packed(u64, Box<dyn FnOnce() -> Result<Vec<u8>, Problem> + Send + 'a>),
}

/// An array before its values are decoded.
pub(crate) struct Array {
    /// The dotted path. Empty for the only array of a file.
    pub path: String,
    /// The extents, with the one that varies fastest in memory last.
    pub shape: Vec<u64>,
    pub unit: Option<String>,
    pub place: Place,
    /// The bytes from one element to the next.
    pub stride: usize,
    pub coding: Coding,
    pub endian: Endian,
    pub conversion: Conversion,
    /// If its type says that it holds times.
    pub origin: Option<Origin>,
}

/// Where the first element of an array lies.
#[derive(Clone)]
pub(crate) struct Place {
    /// From [`Arrays::source`].
    pub source: usize,
    /// In the source, or in each tile.
    pub start: u64,
    pub tiles: Option<Arc<Tiles>>,
}

/// A matrix or a vector in parts of one shape, of which those at the far edges are not filled.
pub(crate) struct Tiles {
    shape: [usize; 2],
    /// Where each starts, row by row.
    starts: Vec<u64>,
}

impl Place {
    pub fn new(source: usize, start: u64) -> Self {
        Self { source, start, tiles: None }
    }
}

impl Tiles {
    /// From the first element and the start of each tile, unless one is missing.
    pub fn of(array: &[u64], tile: &[u64], mut tiles: Vec<(Vec<u64>, u64)>) -> Option<Self> {
        let as_matrix = |extents: &[u64], other| match *extents {
            [rows] => Some([rows as usize, other]),
            [rows, columns] => Some([rows as usize, columns as usize]),
            _ => None,
        };
        let ([rows, columns], shape) = (as_matrix(array, 1)?, as_matrix(tile, 1).filter(|shape| !shape.contains(&0))?);
        tiles.sort();
        let corners =
            (0..rows).step_by(shape[0]).flat_map(|row| (0..columns).step_by(shape[1]).map(move |at| [row, at]));
        let is_complete = columns > 0 && corners.map(Some).eq(tiles.iter().map(|(corner, _)| as_matrix(corner, 0)));
        is_complete.then(|| Self { shape, starts: tiles.into_iter().map(|(_, start)| start).collect() })
    }
}

impl Array {
    /// Plain numbers that follow one another.
    pub fn new(path: &str, shape: &[u64], place: Place, coding: Coding, endian: Endian) -> Self {
        let (path, shape, stride) = (path.to_owned(), shape.to_vec(), coding.size());
        Self { path, shape, unit: None, place, stride, coding, endian, conversion: Conversion::default(), origin: None }
    }

    fn count(&self) -> u64 {
        element_count(&self.shape)
    }

    /// The extents other than 1.
    fn extents(&self) -> Vec<usize> {
        self.shape.iter().filter(|&&extent| extent != 1).map(|&extent| extent as usize).collect()
    }

    fn width(&self) -> usize {
        if let [rows, columns] = self.extents()[..] { rows.min(columns) } else { 1 }
    }

    fn stored(&self, storage: &Storage) -> Result<Vec<Stored>, Problem> {
        let shape = match (&self.shape[..], &self.extents()[..]) {
            (&[rows, columns], _) => [rows as usize, columns as usize],
            (_, &[rows, columns]) => [rows, columns],
            _ => [self.count() as usize, 1],
        };
        let whole = Tiles { shape, starts: vec![0] };
        let Tiles { shape: tile, starts } = self.place.tiles.as_deref().unwrap_or(&whole);
        let last = (tile[0].saturating_mul(tile[1]) as u64 - 1).saturating_mul(self.stride as u64);
        let bytes = last.saturating_add(self.coding.size() as u64);
        starts.iter().try_for_each(|start| storage.check(start.saturating_add(self.place.start), bytes))?;

        // The steps to the next row and to the next column, within a tile and from tile to tile.
        let (within, between) = ([tile[1], 1], [shape[1].div_ceil(tile[1]), 1]);
        let (along, across) = if shape[0] < shape[1] { (1, 0) } else { (0, 1) };
        let column = |index: usize| {
            let mut stored = Stored::new(storage, None, self.conversion.clone());
            let offset = self.place.start + (index % tile[across] * within[across] * self.stride) as u64;
            for (number, first) in (0..shape[along]).step_by(tile[along]).enumerate() {
                let start = starts[number * between[along] + index / tile[across] * between[across]] + offset;
                let count = tile[along].min(shape[along] - first);
                stored.push(Run::new(start, count, within[along] * self.stride, self.coding, self.endian));
            }
            stored
        };
        Ok((0..shape[across]).map(column).collect())
    }
}

pub(crate) fn element_count(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
}

impl<'a> Arrays<'a> {
    pub fn new(format: &'static str, file_size: u64, options: &'a ReadOptions) -> Self {
        let (contents, budget) = (Contents::new(format), Budget::for_file_of(file_size));
        Self { contents, options, budget, arrays: Vec::new(), sources: Vec::new(), texts: HashMap::new(), columns: 0 }
    }

    pub fn pass_over(&mut self, path: &str, what: &str) -> Result<(), Problem> {
        self.contents.pass_over(if path.is_empty() { "the array" } else { path }, what);
        self.count_columns(1)
    }

    fn count_columns(&mut self, more: usize) -> Result<(), Problem> {
        self.columns = self.columns.saturating_add(more);
        limits::check_channels(self.columns)
    }

    /// Takes note of a setting of everything under `scope`, in case it states the sample rate.
    pub fn setting(&mut self, scope: &str, name: &str, value: f64) {
        self.contents.setting(scope, name, value);
    }

    /// Whether a text of this path could name the values beside it, or their unit.
    pub fn heeds_text(path: &str) -> bool {
        names::is_among(&split(path).1.to_lowercase(), "name label title unit units")
    }

    pub fn text(&mut self, path: &str, text: Option<String>) -> Result<(), Problem> {
        let (scope, field) = split(path);
        let text = text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        self.texts.extend(text.map(|text| ((scope.to_owned(), field.to_lowercase()), text)));
        self.pass_over(path, "text")
    }

    pub fn source(&mut self, source: Source<'a>) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    pub fn add(&mut self, array: Array) -> Result<(), Problem> {
        match array.extents().len() {
            _ if array.count() == 0 => Ok(()),
            dimensions @ 3.. => self.pass_over(&array.path, &format!("an array of {dimensions} dimensions")),
            _ => self.count_columns(array.width()).map(|()| self.arrays.push(array)),
        }
    }

    pub fn into_reader(mut self) -> Result<Box<dyn Reader>, Problem> {
        let mut needed = Vec::new();
        for array in std::mem::take(&mut self.arrays) {
            let columns = if array.count() == 1 { Vec::new() } else { self.columns_of(&array) };
            let is_rate = || array.count() == 1 && names::stated_rate(split(&array.path).1, 1.0, None).is_some();
            if columns.iter().any(|column| stored::is_needed(column, self.options)) || is_rate() {
                self.budget.spend_on_samples(array.count())?;
                needed.push((array, columns));
            } else if columns.is_empty() {
                self.contents.pass_over(array.path, "a single number");
            } else if columns[0].is_label(self.options) {
                self.contents.file.set_aside(array.path, crate::Role::Label);
            } else {
                columns.into_iter().for_each(|column| stored::pass_over(column, &mut self.contents, self.options));
            }
        }
        let (storages, mut all) =
            (self.unpack(needed.iter().map(|(array, _)| array.place.source).collect())?, Vec::new());
        for (array, columns) in needed {
            match &storages[&array.place.source] {
                Err(what) => self.contents.pass_over(array.path, what),
                Ok(storage) if columns.is_empty() => {
                    let ((scope, name), stored) = (split(&array.path), array.stored(storage)?);
                    self.contents.setting(scope, name, stored::decode(&[&stored[0]], 0..1)?[0][0]);
                    self.contents.pass_over(array.path, "a single number");
                }
                Ok(storage) => all.extend(columns.into_iter().zip(array.stored(storage)?)),
            }
        }
        StoredFile::reader(self.contents, all, self.options)
    }

    /// The storage of each of these sources, or what it holds instead.
    fn unpack(&mut self, needed: HashSet<usize>) -> Result<HashMap<usize, Result<Storage, String>>, Problem> {
        let (mut storages, mut packed, mut total) = (HashMap::new(), Vec::new(), 0);
        for (index, source) in std::mem::take(&mut self.sources).into_iter().enumerate() {
            match source {
                _ if !needed.contains(&index) => {}
                Source::Ready(storage) => _ = storages.insert(index, Ok(storage)),
                Source::Packed(bytes, unpack) => {
                    self.budget.spend(bytes)?;
                    total += bytes;
                    packed.push((index, unpack));
                }
            }
        }
        let packed = packed.into_par_iter().with_min_len(if total > 1 << 16 { 1 } else { usize::MAX });
        for (index, bytes) in packed.map(|(index, unpack)| (index, unpack())).collect::<Vec<_>>() {
            match bytes {
                Err(Problem::Unsupported(what)) => storages.insert(index, Err(what)),
                bytes => storages.insert(index, Ok(bytes?.into())),
            };
        }
        Ok(storages)
    }

    fn columns_of(&self, array: &Array) -> Vec<Column> {
        let (path, width) = (array.path.as_str(), array.width());
        let channel = |name| Channel {
            unit: array.unit.clone(),
            variable: Some(path.to_owned()),
            ..Channel::new(name, Vec::new())
        };
        let (scope, field) = split(path);
        if width > 1 || path.is_empty() {
            let heading = if width > 1 { Heading::Unnamed } else { Heading::Signal };
            let column = |index| Column::at_path(heading, channel(child(path, &names::unnamed(index))));
            // The columns of a matrix of labels are labels.
            let is_label = names::is_label(field) || self.options.calls_label(field);
            let labelled = |column| if is_label { Column { own_name: field.to_owned(), ..column } } else { column };
            return (0..width).map(column).map(labelled).collect();
        }
        let mut column =
            Column::at_path(array.origin.map_or(Heading::Variable, Heading::Clock), channel(path.to_owned()));
        if !scope.is_empty() && names::is_plain_field(field) {
            let text = |fields: &[&str]| {
                fields.iter().find_map(|field| self.texts.get(&(scope.to_owned(), (*field).to_owned())))
            };
            // `rig.X.2.Data` is one of the things called `X` in `rig`.
            let (outer, own) = split(scope);
            let (outer, own) = if own.parse::<usize>().is_ok() { split(outer) } else { (outer, own) };
            let name = text(&["name", "label", "title"]);
            if let Some(name) = name {
                column.channel.name = child(scope, name);
            }
            column.channel.unit = column.channel.unit.or(text(&["unit", "units"]).cloned());
            if name.is_none() && names::time_name(own).is_some() {
                (column.scope, column.own_name) = (outer.to_owned(), own.to_owned());
            } else if let Some(name) = name {
                let is_time = names::time_name(name).is_some();
                (column.scope, column.own_name) = (if is_time { outer } else { scope }.to_owned(), name.clone());
            }
        }
        vec![column]
    }
}
