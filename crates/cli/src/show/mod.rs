//! Results for people: text, reports and plots.

mod alarm;
mod evaluation;
mod files;
mod model;

pub use alarm::alarm;
use comfy_table::{CellAlignment, Table, presets};
pub use evaluation::{evaluation, stored_score};
pub use files::{PlotFlag, ReportFlag};
use loadsift::runtime::Task;
use loadsift::{About, rounded};
pub use loadsift_report::{counted, interval, percent};
pub use model::{account, model};

pub const SIMULATED: &str = "this model was trained on simulated recordings, and knows nothing of a real machine";

/// The heading of a column of [`doubt`].
pub fn doubt_heading(about: &About) -> &'static str {
    match about.task() {
        Task::Classify => "confidence",
        Task::Regress => "90% interval",
        Task::Anomaly => "score",
    }
}

/// An alarm's score, `97%`, `4.2 to 5.1`, or `-` where the model knows none.
pub fn doubt(score: Option<f64>, confidence: Option<f64>, interval: Option<[f64; 2]>) -> String {
    let interval = interval.map(|[low, high]| format!("{} to {}", rounded(low), rounded(high)));
    score.map(rounded).or(confidence.map(percent)).or(interval).unwrap_or_else(|| "-".to_owned())
}

/// An aligned table without rules. A column whose cells are all numbers is set to the right.
pub fn table<Row>(header: &[&str], rows: impl IntoIterator<Item = Row>) -> String
where
    Row: IntoIterator<Item: ToString>,
{
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.into_iter().map(|cell| cell.to_string()).collect()).collect();
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.add_row(header);
    }
    table.add_rows(&rows);
    let is_number =
        |cell: &String| cell.trim_end_matches('%').parse::<f64>().is_ok() || ["", "-", "."].contains(&&**cell);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index > 0 && rows.iter().filter_map(|row| row.get(index)).all(is_number) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
