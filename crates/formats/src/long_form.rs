//! Tables with a row for each value, under its time and the tag of its channel, as historians export them.
//!
//! A log with a column of labels looks much the same. But its labels follow one another in time, while tags overlap.

use std::collections::{HashMap, HashSet};

use crate::axis::{self, Axis};
use crate::contents::{Column, Contents, Heading};
use crate::names::{self, is_among, listed, quoted};
use crate::timing::steps;
use crate::{Channel, Labels, ReadOptions, Role, limits};

const VALUES: &str = "value val reading wert messwert valeur valor";
const TAGS: &str = "tag tagname tagid field name channel channelname channelid sensor sensorname sensorid signal \
    signalname variable varname metric parameter point pointname item key measurement topic entityid";

fn is_value(heading: &str) -> bool {
    names::words(heading).last().is_some_and(|word| is_among(word, VALUES))
}

fn is_tag(heading: &str) -> bool {
    is_among(&names::stem(heading), TAGS)
}

/// Whether the headings alone make it worth reading the columns of text.
pub(crate) fn is_suggested_by(headings: &[String]) -> bool {
    headings.len() <= 32 && headings.iter().any(|name| is_tag(name)) && headings.iter().any(|name| is_value(name))
}

/// Whether a few texts take turns from row to row, as no labels of a log do.
pub(crate) fn alternates<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let cells: Vec<_> = cells.take(1000).collect();
    let changes = cells.windows(2).filter(|pair| pair[0] != pair[1]).count();
    2 * changes > cells.len() && 4 * cells.iter().collect::<HashSet<_>>().len() <= cells.len()
}

/// If a table is in long form, gives each tag a column of values and one of times, and says so.
pub(crate) fn turn_into_columns(contents: &mut Contents, options: &ReadOptions) -> bool {
    let Some((time, value, series)) = find(contents, options) else { return false };
    let columns = std::mem::take(&mut contents.columns);
    let of_rows =
        |column: &Column, rows: &[usize]| rows.iter().map(|&row| column.channel.samples[row]).collect::<Vec<_>>();
    let units = contents.file.labels.iter().find(|labels| is_among(&names::stem(&labels.name), "unit units uom"));
    let mut last_times = None;
    let mut clocks = 0;
    for (tag, rows) in &series.rows {
        // Tags that were sampled together share a clock.
        let times = of_rows(&columns[time], rows);
        if last_times.as_ref() != Some(&times) {
            clocks += 1;
            let channel = Channel { samples: times.clone(), ..Channel::new(&columns[time].channel.name, Vec::new()) };
            let channel = Channel { unit: columns[time].channel.unit.clone(), ..channel };
            contents.columns.push(Column { scope: clocks.to_string(), ..Column::new(columns[time].heading, channel) });
            last_times = Some(times);
        }
        let unit = units.map(|units| units.at(rows[0])).or(names::split_unit(tag).1).filter(|unit| !unit.is_empty());
        let channel = Channel { unit: unit.map(str::to_owned), ..Channel::new(tag, of_rows(&columns[value], rows)) };
        contents.columns.push(Column { scope: clocks.to_string(), ..Column::new(Heading::Signal, channel) });
    }
    // Labels count the samples of one clock.
    contents.file.labels.retain(|labels| clocks == 1 && !series.columns.contains(&labels.name));
    for labels in &mut contents.file.labels {
        let by_row = std::mem::replace(labels, Labels { name: labels.name.clone(), runs: Vec::new() });
        series.rows[0].1.iter().enumerate().for_each(|(sample, &row)| labels.push(sample, by_row.at(row)));
    }
    let (tags, values) = (listed(&series.columns), quoted(&columns[value].channel.name));
    contents
        .file
        .notices
        .push(format!("the table is in long form: {values} was made a channel for each {tags}").into());
    for (_, other) in columns.into_iter().enumerate().filter(|(place, _)| ![time, value].contains(place)) {
        contents.file.set_aside(other.channel.name, Role::Label);
    }
    true
}

/// The rows of each tag, in the order of their times.
struct Series {
    /// The columns that tell the tags.
    columns: Vec<String>,
    rows: Vec<(String, Vec<usize>)>,
}

/// The columns of the times and the values, and the series.
fn find(contents: &Contents, options: &ReadOptions) -> Option<(usize, usize, Series)> {
    let columns = &contents.columns;
    let is_suggested = |column: &Column| is_tag(&column.own_name) && axis::are_whole(&column.channel.samples);
    if columns.len() > 32 || (contents.file.labels.is_empty() && !columns.iter().any(is_suggested)) {
        return None;
    }
    let rows = columns.first()?.channel.samples.len();
    if columns.iter().any(|column| column.length() != rows || column.channel.samples.len() != rows) {
        return None;
    }
    let numbered = columns.iter().filter(|column| is_suggested(column) && !is_value(&column.own_name));
    let numbered: Vec<_> = numbered.map(|column| Labels::of_numbers(column.channel.clone())).collect();
    let is_free = |labels: &&Labels| {
        labels.runs.len() > 1 && !options.calls_label(&labels.name) && !names::is_label(&labels.name)
    };
    let varying: Vec<_> = contents.file.labels.iter().chain(&numbered).filter(is_free).collect();
    varying.first()?;

    let axes = axis::recognise(columns, options);
    let varies = |place: &usize| steps(&columns[*place].channel.samples).any(|step| step.abs() > 0.0);
    let times = (0..columns.len()).filter(|&place| matches!(axes[place], Some(Axis::Time { .. }))).filter(varies);
    let time = times.min_by_key(|&place| !columns[place].is_given_time(options))?;
    let others: Vec<_> =
        (0..columns.len()).filter(|&place| axes[place].is_none() && !is_suggested(&columns[place])).collect();
    let named: Vec<_> = others.iter().copied().filter(|&place| is_value(&columns[place].own_name)).collect();
    let (value, tag) = match (&named[..], &others[..], varying.iter().find(|labels| is_tag(&labels.name))) {
        ([value], _, Some(tag)) => (*value, *tag),
        (_, [value], _) => (*value, *varying.iter().find(|labels| alternates((0..rows).map(|row| labels.at(row))))?),
        _ => return None,
    };
    // The same tag may be measured on several machines, which other columns tell apart.
    let times = &columns[time].channel.samples;
    let more: Vec<_> = varying.iter().copied().filter(|labels| labels.name != tag.name).collect();
    let keys = [&[][..]].into_iter().chain(more.chunks(1)).chain([&more[..]]).map(|more| [more, &[tag]].concat());
    let distinct = keys.filter_map(|keys| Series::of(&keys, times)).find(|series| !series.repeats(times));
    let series = distinct.or_else(|| Series::of(&[tag], times))?;
    series.overlaps(times).then_some((time, value, series))
}

impl Series {
    fn of(keys: &[&Labels], times: &[f64]) -> Option<Self> {
        let (mut places, mut rows) = (HashMap::new(), Vec::<(String, Vec<usize>)>::new());
        let (mut runs, mut key) = (vec![0; keys.len()], Vec::new());
        for row in 0..times.len() {
            key.clear();
            for (labels, run) in keys.iter().zip(&mut runs) {
                *run += usize::from(labels.runs.get(*run + 1).is_some_and(|next| next.0 == row));
                key.push(labels.runs[*run].1.as_str());
            }
            if !places.contains_key(&key) {
                limits::check_channels(rows.len()).ok()?;
                places.insert(key.clone(), rows.len());
                rows.push((key.join("."), Vec::new()));
            }
            rows[places[&key]].1.push(row);
        }
        rows.iter_mut().for_each(|(_, rows)| rows.sort_by(|&a, &b| times[a].total_cmp(&times[b])));
        Some(Self { columns: keys.iter().map(|labels| labels.name.clone()).collect(), rows })
    }

    /// Whether many times occur twice under one tag.
    fn repeats(&self, times: &[f64]) -> bool {
        let repeats =
            self.rows.iter().flat_map(|(_, rows)| rows.windows(2)).filter(|pair| times[pair[0]] == times[pair[1]]);
        4 * repeats.count() > times.len()
    }

    /// Whether most tags span the middle of the first.
    fn overlaps(&self, times: &[f64]) -> bool {
        let middle = times[self.rows[0].1[self.rows[0].1.len() / 2]];
        let spanning =
            self.rows.iter().filter(|(_, rows)| (times[rows[0]]..=times[rows[rows.len() - 1]]).contains(&middle));
        2 * spanning.count() > self.rows.len()
    }
}
