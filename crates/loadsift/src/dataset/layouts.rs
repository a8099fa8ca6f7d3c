//! Cuts one table into recordings: a signal in each row, or a long log with a label column.

use std::ops::Range;

use loadsift_formats::names::same_column;
use loadsift_formats::{Channel, Labels, SignalFile, parse_number};

use super::options::Purpose;
use super::target::{self, Label};
use super::{Layout, Options, log};

/// One recording within a file.
pub(super) struct Stretch {
    pub span: Range<usize>,
    /// Its row, counted from 1, in a table with a signal in each.
    pub row: Option<usize>,
    pub label: Option<Label>,
    pub group: Option<String>,
}

pub(super) struct Cut {
    pub stretches: Vec<Stretch>,
    pub target: Option<String>,
    /// The columns that were joined into one channel, in a table with a signal in each row.
    pub row_columns: Option<Vec<String>>,
    pub notices: Vec<String>,
}

/// The recordings in a file that was given by itself, unless it is just one. A table of rows becomes one channel.
pub(super) fn cut(
    name: &str,
    file: &mut SignalFile,
    options: &Options,
    purpose: Purpose,
) -> Result<Option<Cut>, String> {
    let (groups, labels): (Vec<_>, Vec<_>) = std::mem::take(&mut file.labels)
        .into_iter()
        .partition(|l| same_column(options.group_by.as_deref().unwrap_or("group"), &l.name));
    let candidates: Vec<_> = labels.iter().map(|labels| labels.name.clone()).collect();
    let chosen = target::choose(&candidates, options, purpose).map_err(|cause| match candidates.is_empty() {
        true => format!(
            "{cause} (a data set is a folder of classes, a manifest with a `file` column, or a table with labels)"
        ),
        false => cause,
    });
    let (labels, groups) = (chosen?.map(|index| &labels[index]), groups.first());
    let samples = sample_columns(file);
    let layout =
        options.layout.or_else(|| has_signals_in_rows(file, samples.len(), labels, options).then_some(Layout::Rows));

    let stretch = |span, at, row, label: Option<&str>| Stretch {
        span,
        row,
        label: label.map(|text| Label::of_text(text, name)),
        group: groups.map(|groups| groups.at(at).to_owned()),
    };
    let mut cut =
        Cut { stretches: Vec::new(), target: labels.map(|l| l.name.clone()), row_columns: None, notices: Vec::new() };
    if layout == Some(Layout::Rows) {
        let columns: Vec<_> = samples.iter().map(|&column| &file.channels[column]).collect();
        let (width, joined) = (columns.len(), join_rows(&columns));
        for (index, row) in joined.chunks(width).enumerate() {
            // Shorter signals end in empty cells.
            let length = row.iter().rposition(|value| !value.is_nan()).map_or(width, |last| last + 1);
            let label = labels.map(|labels| labels.at(index));
            cut.stretches.push(stretch(index * width..index * width + length, index, Some(index + 1), label));
        }
        cut.row_columns = Some(columns.iter().map(|column| column.name.clone()).collect());
        if options.layout.is_none() {
            cut.notices.push(format!("{name}: each row was read as a signal; give --layout log if each column is one"));
        }
        (file.channels, file.timing) = (vec![Channel::new("ch1", joined)], None);
    } else if let Some(labels) = labels {
        let (spans, notice) = log::cut(file, labels, groups, options)?;
        let with_label = |(span, text): (Range<usize>, String)| stretch(span.clone(), span.start, None, Some(&text));
        cut.stretches = spans.into_iter().map(with_label).collect();
        cut.notices.extend(notice.map(|notice| format!("{name}: {notice}")));
    } else {
        return Ok(None);
    }

    let count = cut.stretches.len();
    cut.stretches.retain(|stretch| stretch.label.as_ref().is_none_or(|label| !label.text.is_empty()));
    match count - cut.stretches.len() {
        0 => {}
        all if all == count => return Err("its label column is empty".to_owned()),
        some => cut.notices.push(format!("{name}: {some} of {count} stretches have no label, and were left out")),
    }
    Ok(Some(cut))
}

/// The rows, one after another.
pub(super) fn join_rows(columns: &[&Channel]) -> Vec<f64> {
    let rows = columns.iter().map(|column| column.samples.len()).min().unwrap_or(0);
    (0..rows).flat_map(|row| columns.iter().map(move |column| column.samples[row])).collect()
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

fn has_signals_in_rows(file: &SignalFile, width: usize, labels: Option<&Labels>, options: &Options) -> bool {
    let numbered = file.channels[file.channels.len() / 2].name.ends_with(|c: char| c.is_ascii_digit());
    let has_rate = file.channels[0].sample_rate.is_some();
    let short_runs = labels.is_some_and(|labels| file.channels[0].samples.len() < labels.runs.len() * width);
    let wide = width >= 100 || (!has_rate && (width >= 32 || (width >= 8 && short_runs)));
    let one_channel_will_do = match &options.expect {
        Some(model) => model.channels.len() == 1 && file.find(&model.channels[0]).is_err() || model.channels == ["ch1"],
        None => labels.is_some(),
    };
    wide && numbered && one_channel_will_do && options.channels.is_none()
}
