use std::str::FromStr;

use loadsift_conventions::units::TimeUnit;
use serde::{Deserialize, Serialize};

use crate::names;

/// What to keep of a file, and answers to what a file may leave open.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// The channels to keep, in this order. By default, all.
    pub channels: Option<Vec<String>>,
    /// Columns that hold labels even if they look like numbers. A name that the file lacks is ignored.
    pub label_columns: Vec<String>,
    /// Whether to keep the values of label columns, as [`SignalFile::labels`](crate::SignalFile::labels).
    pub keep_labels: bool,
    /// The decimal mark of a text file.
    pub decimal: Option<Decimal>,
    /// The column that holds the time, or `none` to take the rate from no column.
    pub time: Option<String>,
    /// The unit of a time column.
    pub time_unit: Option<TimeUnit>,
    /// The encoding of a text file that has no byte-order mark, such as `windows-1252`.
    pub encoding: Option<String>,
    /// Lines to pass over at the top of a text file or sheet.
    pub skip_lines: usize,
    /// The line of a text file or sheet that holds the headings, counted from 1, or 0 if none does.
    pub header_line: Option<usize>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Whether each row of a table is a signal. While that is open, one far wider than it is long is refused.
    pub signals_in_rows: Option<bool>,
}

impl ReadOptions {
    /// Whether a channel of this name could be among those asked for.
    pub(crate) fn may_want(&self, name: &str) -> bool {
        self.channels.is_none() || self.names_channel(name)
    }

    pub(crate) fn names_channel(&self, name: &str) -> bool {
        let wanted = || self.channels.iter().flatten();
        wanted().any(|one| one == name) || wanted().any(|one| names::closeness(one, name).is_some())
    }

    pub(crate) fn calls_label(&self, name: &str) -> bool {
        self.label_columns.iter().any(|label| names::same_column(label, name))
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl FromStr for Decimal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(format!("expected `point` or `comma`, got `{text}`")),
        }
    }
}
