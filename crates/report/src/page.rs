//! What a page is made of. Every list and every text is cut to a limit here or by its section, which bounds its size.

use askama::Template;

use crate::chart::Plot;
use crate::chart::style::Key;
use crate::text::clip;

const LONGEST_NAME: usize = 120;
const LONGEST_PARAGRAPH: usize = 900;
const LONGEST_CODE: usize = 20_000;
const MOST_ITEMS: usize = 20;

/// The widths of plots that stand one, two and three to a row.
pub const WIDE: f64 = 920.0;
pub const HALF: f64 = 456.0;
pub const THIRD: f64 = 300.0;

#[derive(Clone, Debug, Template)]
#[template(path = "page.html")]
pub struct Page {
    pub title: String,
    pub subtitle: String,
    /// The day on which it was made, in UTC.
    pub date: String,
    /// What its author wants to say.
    pub note: Option<String>,
    pub simulated: bool,
    pub answers: Vec<Answer>,
    /// What needs attention.
    pub attention: Vec<String>,
    pub sections: Vec<Section>,
}

/// A question at the top of the page, and its answer in a figure and in words.
#[derive(Clone, Debug)]
pub struct Answer {
    pub question: &'static str,
    pub figure: String,
    pub words: String,
    pub is_warning: bool,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub id: String,
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub enum Block {
    Text(String),
    List(Vec<String>),
    Figure { caption: String, legend: Vec<Key>, plots: Vec<Plot> },
    Table { caption: String, header: Vec<Cell>, rows: Vec<Vec<Cell>> },
    Code(String),
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub text: String,
    pub is_number: bool,
    /// A CSS colour behind the text.
    pub shade: Option<String>,
}

impl Page {
    pub fn new(title: &str, subtitle: &str, simulated: bool) -> Self {
        let (title, subtitle) = (clip(title, LONGEST_NAME), clip(subtitle, LONGEST_PARAGRAPH));
        let date = jiff::Timestamp::now().strftime("%Y-%m-%d").to_string();
        Self {
            title,
            subtitle,
            date,
            note: None,
            simulated,
            answers: Vec::new(),
            attention: Vec::new(),
            sections: Vec::new(),
        }
    }

    /// Takes the author's own title and note, where they are given.
    pub fn head(&mut self, title: Option<&str>, note: Option<&str>) {
        if let Some(title) = title {
            self.subtitle = format!("{}. {}", self.title, self.subtitle);
            self.title = clip(title, LONGEST_NAME);
        }
        self.note = note.map(|note| clip(note, LONGEST_CODE));
    }

    fn svg(&self, plot: &Plot) -> String {
        plot.clone().simulated(self.simulated).svg()
    }

    /// The stretches of `text`, and whether each stood in backticks, as names in notices do.
    fn stretches<'a>(&self, text: &'a str) -> Vec<(&'a str, bool)> {
        let is_paired = text.matches('`').count().is_multiple_of(2);
        if is_paired { text.split('`').zip([false, true].into_iter().cycle()).collect() } else { vec![(text, false)] }
    }

    fn version(&self) -> &'static str {
        env!("CARGO_PKG_VERSION")
    }
}

impl Answer {
    pub fn new(question: &'static str, figure: &str, words: &str) -> Self {
        Self { question, figure: clip(figure, LONGEST_NAME), words: clip(words, LONGEST_PARAGRAPH), is_warning: false }
    }

    pub fn warning_if(self, is_warning: bool) -> Self {
        Self { is_warning, ..self }
    }
}

impl Section {
    /// `None` where there is nothing to show.
    pub fn new(id: &str, title: &str, blocks: impl IntoIterator<Item = Block>) -> Option<Self> {
        let blocks: Vec<Block> = blocks.into_iter().collect();
        (!blocks.is_empty()).then(|| Self { id: id.to_owned(), title: clip(title, LONGEST_NAME), blocks })
    }
}

impl Block {
    pub fn text(text: &str) -> Self {
        Self::Text(clip(text, LONGEST_PARAGRAPH))
    }

    pub fn code(text: &str) -> Self {
        Self::Code(clip(text.trim_end(), LONGEST_CODE))
    }

    pub fn figure(caption: &str, legend: &[Key], plots: impl IntoIterator<Item = Plot>) -> Self {
        let legend = legend.iter().map(|key| Key { name: clip(&key.name, LONGEST_NAME), ..key.clone() }).collect();
        Self::Figure { caption: clip(caption, LONGEST_PARAGRAPH), legend, plots: plots.into_iter().collect() }
    }

    /// A table whose headings are set like the cells below them.
    pub fn table<Row: IntoIterator<Item = Cell>>(
        caption: &str,
        header: impl IntoIterator<Item: AsRef<str>>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let rows: Vec<Vec<Cell>> = rows.into_iter().map(|row| row.into_iter().collect()).collect();
        let is_number = |column: usize| rows.first().and_then(|row| row.get(column)).is_some_and(|cell| cell.is_number);
        let heading = |(column, text)| Cell { is_number: is_number(column), ..Cell::text(AsRef::<str>::as_ref(&text)) };
        let header = header.into_iter().enumerate().map(heading).collect();
        Self::Table { caption: clip(caption, LONGEST_PARAGRAPH), header, rows }
    }
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self { text: clip(&text.to_string(), LONGEST_NAME), is_number: false, shade: None }
    }

    pub fn paragraph(text: &str) -> Self {
        Self { text: clip(text, LONGEST_PARAGRAPH), is_number: false, shade: None }
    }

    pub fn number(text: impl ToString) -> Self {
        Self { is_number: true, ..Self::text(text) }
    }
}

/// The first of `items`, and a count of the rest.
pub fn listed<'a>(items: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(MOST_ITEMS).map(|item| sentence(item)).collect();
    let rest = items.count();
    shown.extend((rest > 0).then(|| format!("And {rest} more.")));
    shown
}

/// A notice with a full stop. It keeps its first letter, which may belong to a file's name.
fn sentence(notice: &str) -> String {
    clip(notice.trim_end_matches('.'), LONGEST_PARAGRAPH) + "."
}
