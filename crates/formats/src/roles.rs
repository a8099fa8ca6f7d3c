//! Decides which columns are channels, and which clock is each one's.
//!
//! A clock belongs to the channels of its length: the nearest in their own group or above it, or else the only one in
//! the file. The first block of a file decides for the others.

use std::collections::HashMap;

use loadsift_conventions::names::rounded;
use loadsift_conventions::{Notice, Setting};

use serde::{Deserialize, Serialize};

use crate::axis::{self, Axis};
use crate::contents::{Column, Contents, Heading, lineage};
use crate::names::{self, listed, quoted};
use crate::signal::make_distinct;
use crate::split_clock::SplitClock;
use crate::timing::{Timebase, UNIT_RATIOS, is_default};
use crate::{Channel, Labels, Problem, ReadOptions, Result, Role, SignalFile, Timing};

/// The value of [`ReadOptions::time`] that takes the rate from no column.
const NO_TIME: &str = "none";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Roles {
    split_clock: Option<SplitClock>,
    /// One for each column.
    uses: Vec<Use>,
    clocks: Vec<TimeColumn>,
    /// What the first block has to say.
    notices: Vec<Notice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Use {
    /// With the index of its clock.
    Channel(Option<usize>),
    Label,
    Time,
    Index,
    Nothing,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct TimeColumn {
    place: usize,
    base: Timebase,
    is_sure: bool,
    /// Whether a channel goes by it, and the rate that the first of them states.
    is_used: bool,
    stated: Option<f64>,
}

impl SignalFile {
    /// Named columns in memory, with time, index and label columns set aside as a file's are.
    pub fn of_columns(columns: Vec<Channel>, options: &ReadOptions) -> Result<Self, Problem> {
        let mut contents = Contents::new("columns");
        contents.columns = columns.into_iter().map(|column| Column::new(Heading::Named, column)).collect();
        Roles::first(contents, options).map(|(_, file)| file)
    }
}

impl Roles {
    /// The roles that the first block of a file shows, and that block.
    pub fn first(mut contents: Contents, options: &ReadOptions) -> Result<(Self, SignalFile), Problem> {
        let time = options.time.as_deref().filter(|time| *time != NO_TIME);
        let found = contents.columns.iter().position(|column| column.is_given_time(options));
        if let (Some(time), None) = (time, found) {
            let columns: Vec<_> = contents.columns.iter().map(|column| &column.channel.name).collect();
            let cause = format!("there is no column {} of times; the file has {}", quoted(time), listed(&columns));
            return Err(Problem::Content(cause));
        }
        let mut roles = Self::of(&mut contents, options);
        if let (Some(time), true) = (time, roles.clocks.is_empty()) {
            return Err(Problem::Content(format!("{} cannot be the time, since it never goes forward", quoted(time))));
        }
        let file = roles.assign(contents, options).with_wanted(options)?;
        Ok((roles, file))
    }

    /// A later block.
    pub fn next(&mut self, mut contents: Contents, options: &ReadOptions) -> Result<SignalFile, Problem> {
        if contents.columns.len() != self.uses.len() + self.split_clock.as_ref().map_or(0, SplitClock::spare_columns) {
            return Err(Problem::Content("its columns have changed since it was first read".to_owned()));
        }
        if let Some(clock) = &mut self.split_clock {
            clock.join(&mut contents);
        }
        self.assign(contents, options).with_wanted(options)
    }

    fn of(contents: &mut Contents, options: &ReadOptions) -> Self {
        let in_rows = options.signals_in_rows == Some(true);
        let mut split_clock = if in_rows { None } else { SplitClock::find(&contents.columns, options) };
        let joined = split_clock.as_mut().map(|clock| clock.join(contents));
        let columns = &contents.columns;
        let is_alone = columns.len() == 1 && contents.file.aside.iter().all(|aside| aside.role != Role::Unwanted);
        let (mut uses, mut clocks) = (Vec::new(), Vec::new());
        for (place, (column, axis)) in columns.iter().zip(axis::recognise(columns, options)).enumerate() {
            let is_guess = !matches!(axis, Some(Axis::Time { is_sure: true, .. }));
            // Among the samples of rows, only the first column can number them.
            let axis = axis.filter(|_| !is_guess || !(is_alone || in_rows && place > 0));
            uses.push(match axis {
                _ if column.length() == 0 => Use::Nothing,
                _ if column.is_label(options) => Use::Label,
                None => Use::Channel(None),
                Some(Axis::Index) => Use::Index,
                Some(Axis::Time { unit, origin, is_sure }) => {
                    let is_allowed = options
                        .time
                        .as_deref()
                        .is_none_or(|time| column.is_given_time(options) || (time != NO_TIME && joined == Some(place)));
                    let base = is_allowed.then(|| Timebase::of(&column.channel.samples, unit, origin)).flatten();
                    clocks.extend(base.map(|base| TimeColumn { place, base, is_sure, is_used: false, stated: None }));
                    if joined == Some(place) { Use::Nothing } else { Use::Time }
                }
            });
        }
        let mut roles = Self { split_clock, uses, clocks, notices: Vec::new() };
        roles.match_clocks(contents);
        roles
    }

    fn match_clocks(&mut self, contents: &Contents) {
        let columns = &contents.columns;
        let mut rivals = HashMap::<(Option<&str>, Option<usize>), Vec<usize>>::new();
        for (index, clock) in self.clocks.iter().enumerate() {
            let (scope, length) = (Some(columns[clock.place].scope.as_str()), Some(columns[clock.place].length()));
            for key in [(scope, length), (None, length), (scope, None)] {
                rivals.entry(key).or_default().push(index);
            }
        }
        let best: HashMap<_, _> = rivals.iter().map(|(key, rivals)| (*key, self.best_of(rivals, columns))).collect();
        for (place, column) in columns.iter().enumerate() {
            if self.uses[place] != Use::Channel(None) {
                continue;
            }
            let stated = column.channel.sample_rate;
            let is_unstated = stated.is_none_or(is_default);
            let within = |length| lineage(&column.scope).map(move |scope| (Some(scope), length));
            let length = Some(column.length());
            let key = within(length)
                .find(|key| rivals.contains_key(key))
                .or(Some((None, length)).filter(|key| is_unstated && rivals.get(key).is_some_and(|all| all.len() == 1)))
                .or_else(|| within(None).find(|key| contents.file.cut_short && rivals.contains_key(key)));
            let clock = key.map(|key| self.own_clock(place, &rivals[&key], best[&key], columns));
            let clock = clock.filter(|&clock| self.weigh(clock, column, columns) == stated || is_unstated);
            self.uses[place] = Use::Channel(clock);
        }
        self.notice_rivals(
            rivals.iter().filter(|(key, _)| key.0.is_some() && key.1.is_some()).map(|(_, all)| all),
            columns,
        );
    }

    /// Of clocks for the same samples, the first of the surest and finest.
    fn best_of(&self, rivals: &[usize], columns: &[Column]) -> usize {
        let flaws = |&index: &usize| {
            let TimeColumn { place, base, is_sure, .. } = &self.clocks[index];
            let goes_back = rivals.len() > 1 && !axis::rises(&columns[*place].channel.samples);
            (base.doubtful, !is_sure, goes_back, if base.is_coarse { base.tick().to_bits() } else { 0 })
        };
        rivals.iter().copied().min_by_key(flaws).unwrap_or_default()
    }

    /// In `time 1, a, time 2, b`, each channel has the clock before it.
    fn own_clock(&self, place: usize, rivals: &[usize], best: usize, columns: &[Column]) -> usize {
        let Some(&before) = rivals[..rivals.partition_point(|&rival| self.clocks[rival].place < place)].last() else {
            return best;
        };
        let [one, other] = [before, best].map(|index| &self.clocks[index]);
        let first_word = |clock: &TimeColumn| names::words(&columns[clock.place].own_name).into_iter().next();
        let is_own = one.place.abs_diff(other.place) > 1
            && (one.base.rate / other.base.rate - 1.0).abs() > 1e-3
            && one.base.doubtful == other.base.doubtful
            && first_word(one) == first_word(other);
        if is_own { before } else { best }
    }

    /// Weighs a clock against the rate that its first channel states, and gives that stated rate.
    fn weigh(&mut self, clock: usize, channel: &Column, columns: &[Column]) -> Option<f64> {
        let TimeColumn { place, base, is_sure, is_used, stated } = &mut self.clocks[clock];
        if std::mem::replace(is_used, true) {
            return *stated;
        }
        *stated = channel.channel.sample_rate;
        if let Some(rate) = *stated {
            let (measured, was_doubtful) = (base.rate, base.doubtful);
            base.weigh(rate, *is_sure);
            let is_unit = UNIT_RATIOS.iter().any(|unit| (measured / unit / rate - 1.0).abs() < 0.05);
            if !base.agrees_with(rate) || !(is_unit || was_doubtful) {
                let source = channel.channel.rate_from.as_deref().unwrap_or("the file");
                let (clock, [stated, measured, used]) =
                    (quoted(&columns[*place].channel.name), [rate, measured, base.rate].map(rounded));
                let text = format!("{source} states {stated} Hz, but {clock} gives {measured} Hz; {used} Hz was used");
                self.notices.push(Notice::new(text).with(Setting::SampleRate.hint("if that is wrong")));
            }
        }
        *stated
    }

    /// Says where a clock that was passed over tells of another rate than the one that is used.
    fn notice_rivals<'a>(&mut self, groups: impl Iterator<Item = &'a Vec<usize>>, columns: &[Column]) {
        let disagreement = |rivals: &Vec<usize>| {
            let clocks = || rivals.iter().map(|&index| &self.clocks[index]);
            let used = clocks().find(|clock| clock.is_used)?;
            let is_firm = |clock: &TimeColumn| clock.is_sure && !clock.base.doubtful && !clock.base.is_coarse;
            let is_rival = |one: &&TimeColumn| !one.is_used && is_firm(one) && !one.base.agrees_with(used.base.rate);
            Some([used, clocks().find(is_rival)?])
        };
        if let Some(pair) = groups.filter_map(disagreement).min_by_key(|[used, _]| used.place) {
            let [used, other] =
                pair.map(|clock| (quoted(&columns[clock.place].channel.name), rounded(clock.base.rate)));
            let text = format!("{} gives {} Hz and was used, but {} gives {} Hz", used.0, used.1, other.0, other.1);
            self.notices.push(Notice::new(text).with(Setting::Time.hint("to choose")));
        }
    }

    fn assign(&mut self, contents: Contents, options: &ReadOptions) -> SignalFile {
        let Contents { mut file, mut columns, .. } = contents;
        make_distinct(columns.iter_mut().map(|column| &mut column.channel.name));
        let timing = |clock: &mut TimeColumn| {
            let Channel { name, samples, .. } = &columns[clock.place].channel;
            clock.is_used.then(|| clock.base.timing(name, samples))
        };
        let timings: Vec<Option<Timing>> = self.clocks.iter_mut().map(timing).collect();
        let longest = columns.iter().map(Column::length).max();
        for (column, role) in columns.into_iter().zip(&self.uses) {
            let (is_full, mut channel) = (Some(column.length()) == longest, column.channel);
            match role {
                Use::Channel(clock) => {
                    if let Some(timing) = clock.and_then(|clock| timings[clock].as_ref()) {
                        if channel.sample_rate != Some(timing.clock.rate()) {
                            channel.state_rate(
                                Some(timing.clock.rate()),
                                &format!("the column {}", quoted(&timing.column)),
                            );
                        }
                        channel.time_column = Some(timing.column.clone());
                    }
                    file.channels.push(channel);
                }
                Use::Label => {
                    file.set_aside(&channel.name, Role::Label);
                    file.labels.extend((options.keep_labels && is_full).then(|| Labels::of_numbers(channel)));
                }
                Use::Time => file.set_aside(channel.name, Role::Time),
                Use::Index => file.set_aside(channel.name, Role::Index),
                Use::Nothing => {}
            }
        }
        file.notices.append(&mut self.notices);
        file.other_timings = timings.into_iter().flatten().collect();
        file.keep_own_timings();
        file
    }
}
