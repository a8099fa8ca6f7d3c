//! A table with a signal in each row.

use loadsift_conventions::names::unnamed;
use loadsift_formats::{Channel, Labels, SignalFile, parse_number};

use super::stretch::Stretch;
use crate::find::Entry;
use crate::label::{Label, is_no_label};
use crate::options::{Layout, Options};
use crate::source::join_rows;

/// Whether rows are signals, as far as the reader need know. A model of one channel decides for itself, further on.
pub(super) fn is_settled(options: &Options) -> Option<bool> {
    let has_one_channel = options.expect.as_ref().is_some_and(|model| model.gate.channels.len() == 1);
    options.layout.map(|layout| layout == Layout::Rows).or(has_one_channel.then_some(false))
}

/// Whether each row of a file that was given by itself is a signal.
pub(super) fn has_signals_in_rows(file: &SignalFile, labels: Option<&Labels>, options: &Options) -> bool {
    if let Some(layout) = options.layout {
        return layout == Layout::Rows;
    }
    let width = sample_columns(file).len();
    let numbered = file.channels[file.channels.len() / 2].name.ends_with(|c: char| c.is_ascii_digit());
    let has_rate = file.channels[0].sample_rate.is_some();
    let short_runs = labels.is_some_and(|labels| file.channels[0].samples.len() < labels.runs.len() * width);
    let wide = width >= 100 || (!has_rate && (width >= 32 || (width >= 8 && short_runs)));
    let one_channel_will_do = match options.expect.as_ref().map(|model| &model.gate.channels[..]) {
        Some([only]) => file.find(only).is_err() || *only == unnamed(0),
        Some(_) => false,
        None => labels.is_some(),
    };
    wide && numbered && one_channel_will_do && options.channels.is_none()
}

/// Joins the rows of `file` into its one channel. Gives each row's stretch of that, and the columns that were joined.
///
/// Without a column of labels, the rows have that of the file.
pub(super) fn cut(
    entry: &Entry,
    file: &mut SignalFile,
    labels: Option<&Labels>,
    groups: Option<&Labels>,
) -> (Vec<Stretch>, Vec<String>) {
    let columns: Vec<_> = sample_columns(file).into_iter().map(|column| &file.channels[column]).collect();
    let (width, joined) = (columns.len(), join_rows(&columns));
    let stretch = |(index, row): (usize, &[f64])| {
        let length = filled(row);
        let label = labels.map(|labels| labels.at(index)).filter(|text| !is_no_label(text));
        Stretch {
            span: index * width..index * width + length,
            row: Some(index + 1),
            label: label
                .map(|text| Label::of_text(text, &entry.file))
                .or(entry.label.clone().filter(|_| labels.is_none())),
            group: groups.map(|groups| groups.at(index).to_owned()),
        }
    };
    let stretches = joined.chunks(width).enumerate().map(stretch).collect();
    let names = columns.iter().map(|column| column.name.clone()).collect();
    (file.channels, file.timing) = (vec![Channel::new(unnamed(0), joined)], None);
    (stretches, names)
}

/// Makes each row of a table a channel: `row1`, `row2`, ….
pub fn rows_as_channels(file: &mut SignalFile) {
    let columns: Vec<_> = sample_columns(file).into_iter().map(|column| &file.channels[column]).collect();
    let channel = |(row, number): (&[f64], usize)| Channel::new(format!("row{number}"), row[..filled(row)].to_vec());
    (file.channels, file.timing) = (join_rows(&columns).chunks(columns.len()).zip(1..).map(channel).collect(), None);
}

/// Shorter signals end in empty cells.
fn filled(row: &[f64]) -> usize {
    row.iter().rposition(|value| !value.is_nan()).map_or(row.len(), |last| last + 1)
}

/// The columns that are numbered alike, as `s0`, `s1`, … are. Others, such as `speed`, describe a row.
fn sample_columns(file: &SignalFile) -> Vec<usize> {
    let stem = |column: usize| {
        let name = file.channels[column].name.as_str();
        if parse_number(name, None).is_some() { "" } else { name.trim_end_matches(|c: char| c.is_ascii_digit()) }
    };
    let count = file.channels.len();
    let alike: Vec<_> = (0..count).filter(|&column| stem(column) == stem(count / 2)).collect();
    if alike.len() > 1 { alike } else { (0..count).collect() }
}
