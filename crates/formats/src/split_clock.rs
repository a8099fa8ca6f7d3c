//! A clock that is spread over columns: a date beside a time of day, milliseconds beside whole seconds, or a column
//! each for the hour, the minute and the second.

use jiff::civil::Date;

use serde::{Deserialize, Serialize};

use crate::contents::{Column, Contents, Heading};
use crate::moment::{self, DAY, Midnights, Origin, TimeKind};
use crate::names::{self, TimeName, TimePart};
use crate::{Channel, ReadOptions, Role, axis};

/// The parts in the order in which programs write them when they give no headings.
const UNNAMED: [TimePart; 7] = {
    use TimePart::*;
    [Year, Month, Day, Hour, Minute, Second, Fraction(1e-3)]
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Part {
    Number(TimePart),
    /// A column of dates, times of day or whole seconds, which is a clock by itself.
    Stamps(Origin),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SplitClock {
    /// The place of each column, and what it adds.
    parts: Vec<(usize, Part)>,
    origin: Origin,
    midnights: Midnights,
}

impl SplitClock {
    /// The columns that add up to a rising time, if there are any.
    pub fn find(columns: &[Column], options: &ReadOptions) -> Option<Self> {
        let given = columns.iter().position(|column| column.is_given_time(options));
        let unnamed = [&UNNAMED[..], &UNNAMED[..6], &UNNAMED[3..], &UNNAMED[3..6]].map(|parts| unnamed(columns, parts));
        let guesses = unnamed.into_iter().flatten().map(|parts| (parts, axis::rises_evenly as fn(&[f64]) -> bool));
        [(named(columns), axis::mostly_rises as fn(&[f64]) -> bool)].into_iter().chain(guesses).find_map(
            |(parts, is_clock)| {
                let length = columns[parts.get(1)?.0].length();
                let is_whole = parts.iter().all(|part| columns[part.0].length() == length)
                    && given.is_none_or(|given| parts.iter().any(|part| part.0 == given));
                let mut clock = Self::of(Some(parts).filter(|_| is_whole)?, columns);
                let is_sound = is_clock(&clock.stamps(columns));
                is_sound.then_some(Self { midnights: Midnights::default(), ..clock })
            },
        )
    }

    fn of(parts: Vec<(usize, Part)>, columns: &[Column]) -> Self {
        let mut clock = Self { parts, origin: Origin::default(), midnights: Midnights::default() };
        let dated = clock.parts.iter().find_map(|part| match part.1 {
            Part::Stamps(origin) => Some(origin).filter(|origin| origin.kind == TimeKind::Date),
            Part::Number(_) => None,
        });
        let has_hours =
            |part: &(_, _)| [Part::Number(TimePart::Hour), Part::Stamps(Origin::TIME_OF_DAY)].contains(&part.1);
        let of_day = clock.parts.iter().any(has_hours).then_some(Origin::TIME_OF_DAY);
        clock.origin = dated.or(clock.date(columns, 0).map(Origin::date)).or(of_day).unwrap_or_default();
        clock
    }

    /// How many fewer columns there are once the parts are joined.
    pub fn spare_columns(&self) -> usize {
        self.parts.len() - 1
    }

    /// Sets the parts aside, and gives the place of the one clock that now stands for them.
    pub fn join(&mut self, contents: &mut Contents) -> usize {
        let (stamps, columns) = (self.stamps(&contents.columns), &mut contents.columns);
        let names: Vec<_> = self.parts.iter().map(|part| columns[part.0].channel.name.clone()).collect();
        // A stream follows the finest column that is a clock by itself, so that lends its name.
        let main = self.parts.iter().rposition(|part| matches!(part.1, Part::Stamps(_)));
        let (place, name) =
            (self.parts[main.unwrap_or(0)].0, main.map_or(names.join(" + "), |main| names[main].clone()));
        names.into_iter().for_each(|part| contents.file.set_aside(part, Role::Time));
        columns[place].heading = Heading::Clock(self.origin);
        columns[place].channel = Channel::new(name, stamps);
        let mut places = 0..;
        columns.retain(|_| places.next().is_some_and(|at| at == place || self.parts.iter().all(|part| part.0 != at)));
        place - self.parts.iter().filter(|part| part.0 < place).count()
    }

    /// The seconds since 1970 that the year, month and day of a row give.
    fn date(&self, columns: &[Column], row: usize) -> Option<f64> {
        let value = |wanted| {
            let (place, _) = self.parts.iter().find(|part| part.1 == Part::Number(wanted))?;
            columns[*place].channel.samples.get(row).copied()
        };
        let (year, month, day) = (value(TimePart::Year)?, value(TimePart::Month)?, value(TimePart::Day)?);
        Date::new(year as i16, month as i8, day as i8).ok().map(moment::midnight)
    }

    fn stamps(&mut self, columns: &[Column]) -> Vec<f64> {
        let is_dated = self.origin.kind == TimeKind::Date;
        let has_year = self.parts.iter().any(|part| part.1 == Part::Number(TimePart::Year));
        let day =
            |row| if has_year { self.date(columns, row).map_or(f64::NAN, |day| day - self.origin.offset) } else { 0.0 };
        let mut stamps: Vec<f64> = (0..columns[self.parts[0].0].channel.samples.len()).map(day).collect();
        for &(place, part) in &self.parts {
            let seconds = |value: f64| match part {
                Part::Stamps(Origin::TIME_OF_DAY) if is_dated => value.rem_euclid(DAY),
                Part::Stamps(_) | Part::Number(TimePart::Second) => value,
                Part::Number(TimePart::Hour) => value * 3600.0,
                Part::Number(TimePart::Minute) => value * 60.0,
                Part::Number(TimePart::Fraction(seconds)) => value * seconds,
                Part::Number(_) => 0.0,
            };
            stamps.iter_mut().zip(&columns[place].channel.samples).for_each(|(sum, &value)| *sum += seconds(value));
        }
        if self.origin == Origin::TIME_OF_DAY {
            self.midnights.count_on(&mut stamps);
        }
        stamps
    }
}

fn fits(part: TimePart, values: &[f64]) -> bool {
    let range = match part {
        TimePart::Year => 1970.0..2200.0,
        TimePart::Month => 1.0..13.0,
        TimePart::Day => 1.0..32.0,
        TimePart::Hour => 0.0..24.0,
        TimePart::Minute => 0.0..60.0,
        TimePart::Second => 0.0..61.0,
        // Few printed digits may round the last fraction of a second up to the whole.
        TimePart::Fraction(seconds) => 0.0..1.000_001 / seconds,
    };
    let may_be_broken = matches!(part, TimePart::Second | TimePart::Fraction(_));
    values.iter().all(|value| range.contains(value) || value.is_nan()) && (may_be_broken || axis::are_whole(values))
}

/// The first columns as these parts, if they have no names and their values fit.
fn unnamed(columns: &[Column], parts: &[TimePart]) -> Option<Vec<(usize, Part)>> {
    let part = |(place, (column, &part)): (usize, (&Column, &TimePart))| {
        let units = if matches!(part, TimePart::Fraction(_)) {
            &[1e-3, 1e-6, 1e-9].map(TimePart::Fraction)[..]
        } else {
            &[part]
        };
        let fitting =
            units.iter().find(|&&part| column.heading == Heading::Unnamed && fits(part, &column.channel.samples));
        Some((place, Part::Number(*fitting?)))
    };
    columns.get(..parts.len())?.iter().zip(parts).enumerate().map(part).collect()
}

/// From the day down to the fraction of a second, what the named columns have of each.
fn named(columns: &[Column]) -> Vec<(usize, Part)> {
    let number = |is_wanted: fn(TimePart) -> bool| {
        columns.iter().enumerate().find_map(|(place, column)| {
            let part = names::time_part(&column.own_name).filter(|&part| is_wanted(part))?;
            (column.heading == Heading::Named && fits(part, &column.channel.samples))
                .then_some((place, Part::Number(part)))
        })
    };
    let stamps = |is_wanted: &dyn Fn(Origin, &[f64]) -> bool| {
        columns.iter().enumerate().find_map(|(place, column)| {
            let values = &column.channel.samples;
            let origin = match column.heading {
                Heading::Clock(origin) => origin,
                Heading::Named if counts_seconds(column) => Origin::of_number(*values.first()?, 1.0),
                _ => return None,
            };
            is_wanted(origin, values).then_some((place, Part::Stamps(origin)))
        })
    };
    let all = |parts: &[Option<(usize, Part)>]| parts.iter().copied().collect::<Option<Vec<_>>>();
    let fraction = number(|part| matches!(part, TimePart::Fraction(_)));
    if fraction.is_none() && columns.iter().filter(|column| is_candidate(column)).count() < 2 {
        return Vec::new();
    }
    let days = stamps(&|origin, values| origin.kind == TimeKind::Date && values.iter().all(|value| value % DAY == 0.0));
    let [year, month, day] =
        [|p| p == TimePart::Year, |p| p == TimePart::Month, |p| p == TimePart::Day].map(|is: fn(_) -> _| number(is));
    let [hour, minute, second] = [|p| p == TimePart::Hour, |p| p == TimePart::Minute, |p| p == TimePart::Second]
        .map(|is: fn(_) -> _| number(is));
    let of_day = all(&[stamps(&|origin, _| origin == Origin::TIME_OF_DAY)]).or_else(|| all(&[hour, minute, second]));
    let mut parts = match of_day {
        Some(of_day) => [all(&[days]).or_else(|| all(&[year, month, day])).unwrap_or_default(), of_day].concat(),
        None => all(&[stamps(&|_, values| axis::are_whole(values))]).unwrap_or_default(),
    };
    let is_whole = parts.last().is_some_and(|last| axis::are_whole(&columns[last.0].channel.samples));
    // Milliseconds that count on past the second are a clock of their own.
    let wraps = |&(place, _): &(usize, Part)| {
        let seconds = &columns[parts[parts.len() - 1].0].channel.samples;
        !axis::rises(&columns[place].channel.samples) || !axis::rises(seconds)
    };
    let fraction = fraction.filter(|fraction| is_whole && wraps(fraction));
    parts.extend(fraction);
    parts
}

fn is_candidate(column: &Column) -> bool {
    matches!(column.heading, Heading::Clock(_)) || names::time_part(&column.own_name).is_some()
}

fn counts_seconds(column: &Column) -> bool {
    let is_seconds =
        |(said, unit): (_, Option<crate::TimeUnit>)| unit.map_or(said == TimeName::Sure, |unit| unit.seconds == 1.0);
    names::time_name(&column.own_name).is_some_and(is_seconds)
}
