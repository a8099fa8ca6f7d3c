//! The one shape of a study's further results, so that whatever shows them needs no code for each study.

use loadsift_conventions::names::rounded;
use loadsift_runtime::Score;
use serde::Serialize;

/// Numbers under named columns.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StudyTable {
    /// A name for programs, such as `snr`.
    pub id: String,
    /// What it shows.
    pub title: String,
    /// How it was measured, and how to read it.
    pub note: String,
    /// What the rows are.
    pub corner: String,
    /// What the columns are.
    pub columns: Vec<TableColumn>,
    /// The rows.
    pub rows: Vec<TableRow>,
    /// WindowLabels that sum up the others, such as their mean. A chart leaves them out.
    pub footer: Vec<TableRow>,
    /// The picture that suits it.
    pub chart: ChartKind,
}

/// One column of a [`StudyTable`].
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub struct TableColumn {
    /// Its heading.
    pub name: String,
    /// What its values are.
    pub unit: NumberStyle,
}

/// One row of a [`StudyTable`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableRow {
    /// Its heading.
    pub name: String,
    /// One for each column, or `None` where there is nothing to measure.
    pub values: Vec<Option<f64>>,
}

/// What the values of a column are.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NumberStyle {
    /// Any number.
    Plain,
    /// A share of 1, shown in per cent.
    Share,
    /// A number shown whole.
    Count,
    /// A time, which differs from run to run.
    Seconds,
}

/// How to draw a [`StudyTable`].
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChartKind {
    /// Not at all.
    None,
    /// A cluster of bars for each row.
    Bars,
    /// A line for each column. The rows' names are numbers.
    Lines,
    /// A line for each row, across the columns.
    Profiles,
}

impl NumberStyle {
    /// A value for people to read.
    pub fn format(self, value: Option<f64>) -> String {
        value.map_or("-".to_owned(), |value| match self {
            Self::Plain => rounded(value),
            Self::Share => format!("{:.2}%", 100.0 * value),
            Self::Count => format!("{value:.0}"),
            Self::Seconds => format!("{value:.4}"),
        })
    }

    pub(super) fn column(self, name: impl ToString) -> TableColumn {
        TableColumn { name: name.to_string(), unit: self }
    }
}

impl TableRow {
    pub(super) fn new(name: impl ToString, values: impl IntoIterator<Item = impl Into<Option<f64>>>) -> Self {
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        Self { name: name.to_string(), values: values.into_iter().map(Into::into).map(finite).collect() }
    }
}

impl StudyTable {
    pub(super) fn new(id: &str, title: &str, corner: &str, columns: Vec<TableColumn>, rows: Vec<TableRow>) -> Self {
        let (id, title, corner) = (id.to_owned(), title.to_owned(), corner.to_owned());
        Self { id, title, note: String::new(), corner, columns, rows, footer: Vec::new(), chart: ChartKind::None }
    }

    pub(super) fn noting(self, note: impl ToString) -> Self {
        Self { note: note.to_string(), ..self }
    }

    pub(super) fn drawn_as(self, chart: ChartKind) -> Self {
        Self { chart, ..self }
    }

    pub(super) fn with_mean_and_least(self) -> Self {
        let down = |column: usize| self.rows.iter().filter_map(move |line| line.values[column]);
        let across = |summary: &dyn Fn(usize) -> f64| (0..self.columns.len()).map(summary).collect::<Vec<_>>();
        let footer = vec![
            TableRow::new("mean", across(&|column| mean(down(column)))),
            TableRow::new("least", across(&|column| least(down(column)))),
        ];
        Self { footer, ..self }
    }
}

/// A score as a loss, so that less is better for classes as for numbers.
pub(super) fn error(score: &Score) -> f64 {
    match score {
        Score::Classes(score) => 1.0 - score.accuracy,
        Score::Numbers(score) => score.rmse,
    }
}

/// The name and unit of [`error`].
pub(super) fn error_column(score: &Score) -> TableColumn {
    match score {
        Score::Classes(_) => NumberStyle::Share.column("error rate"),
        Score::Numbers(_) => NumberStyle::Plain.column("RMSE"),
    }
}

/// NaN where there are no values, which a [`TableRow`] takes as missing.
pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub(super) fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}
