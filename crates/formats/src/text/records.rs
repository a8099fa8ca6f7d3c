//! Splits delimited text into rows and cells.
//!
//! Quotes follow RFC 4180. A line ends with LF, CR or both. A space as the separator stands for any run of blanks.

use std::borrow::Cow;

use crate::{Problem, Result, limits};

/// A row as text, without its empty cells at the end.
pub(crate) struct Record<'a> {
    pub line: usize,
    /// Where the row starts, in bytes.
    pub offset: usize,
    pub cells: Vec<Cow<'a, str>>,
    /// The number of cells with the empty ones at the end.
    pub width: usize,
}

impl Record<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }
}

pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    separator: u8,
    pub offset: usize,
    /// The line that is being read, counted from 1.
    pub line: usize,
    /// Whether the last cell that was read ended its row.
    pub row_ended: bool,
    /// The line of a quote that the text ended inside.
    open_quote: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], separator: u8) -> Self {
        Self { text, separator, offset: 0, line: 1, row_ended: true, open_quote: None }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    /// Moves to the next row that holds anything, and says whether there is one.
    #[inline]
    pub fn start_row(&mut self) -> bool {
        loop {
            let empty = |&byte: &u8| byte == self.separator || matches!(byte, b' ' | b'\t' | b'"' | 0 | 0x1a);
            match self.rest().iter().find(|byte| !empty(byte)) {
                // This is how a missing value is written in a file of one column.
                Some(_) if matches!(self.rest(), [b'"', b'"', b'\n' | b'\r', ..]) => break,
                Some(b'\n' | b'\r') => self.skip_line(),
                Some(b'`') if self.rest().starts_with(b"```") => self.skip_line(),
                Some(_) => break,
                None => return false,
            }
        }
        self.row_ended = false;
        true
    }

    pub fn skip_line(&mut self) {
        self.offset += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
        self.end_cell();
    }

    #[inline]
    fn skip_blanks(&mut self) {
        while matches!(self.text.get(self.offset), Some(&byte) if byte == b' ' || (byte == b'\t' && self.separator != byte))
        {
            self.offset += 1;
        }
    }

    #[inline]
    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r' || (byte == b'\t' && self.separator == b' ')
    }

    /// Steps over the separator or line end at which the scanner stands.
    #[inline(always)]
    fn end_cell(&mut self) {
        if self.separator == b' ' {
            self.skip_blanks();
        }
        let (length, new_line) = match self.rest() {
            [b'\r', b'\n', ..] => (2, true),
            [b'\r' | b'\n', ..] => (1, true),
            [] => (0, false),
            _ => {
                self.offset += usize::from(self.separator != b' ');
                return;
            }
        };
        self.offset += length;
        self.line += usize::from(new_line);
        self.row_ended = true;
    }

    /// Reads the next cell if it is a finite number with a decimal point, and nothing else.
    #[inline(always)]
    pub fn plain_number(&mut self) -> Option<f64> {
        self.skip_blanks();
        let (value, length) = fast_float2::parse_partial::<f64, _>(self.rest()).ok()?;
        if !value.is_finite() || self.rest().get(length).is_some_and(|&byte| !self.ends_cell(byte)) {
            return None;
        }
        self.offset += length;
        self.end_cell();
        Some(value)
    }

    /// The next cell, without its quotes and the blanks around it.
    #[inline]
    pub fn cell(&mut self) -> Cow<'a, [u8]> {
        self.skip_blanks();
        let quoted = (self.rest().first() == Some(&b'"')).then(|| self.quoted());
        let rest = self.rest();
        let length = rest.iter().position(|&byte| self.ends_cell(byte)).unwrap_or(rest.len());
        self.offset += length;
        self.end_cell();
        match (quoted, rest[..length].trim_ascii_end()) {
            (None, plain) => Cow::Borrowed(plain),
            (Some(quoted), []) => quoted,
            (Some(quoted), after) => Cow::Owned([&quoted, after].concat()),
        }
    }

    fn quoted(&mut self) -> Cow<'a, [u8]> {
        let inside = &self.rest()[1..];
        let (mut end, mut escapes) = (0, false);
        loop {
            end += memchr::memchr(b'"', &inside[end..]).unwrap_or(inside.len() - end);
            if !inside[end..].starts_with(b"\"\"") {
                break;
            }
            (end, escapes) = (end + 2, true);
        }
        if end == inside.len() {
            self.open_quote = Some(self.line);
        }
        self.offset = self.text.len().min(self.offset + end + 2);
        self.line += memchr::memchr_iter(b'\n', &inside[..end]).count();
        if !escapes {
            return Cow::Borrowed(&inside[..end]);
        }
        let mut second = false;
        let first_of_pair = |&byte: &u8| {
            second = byte == b'"' && !second;
            byte != b'"' || second
        };
        Cow::Owned(inside[..end].iter().copied().filter(first_of_pair).collect())
    }

    pub fn check_quotes(&self) -> Result<(), Problem> {
        let cause = "a quotation mark opens a cell, and none closes it";
        self.open_quote.map_or(Ok(()), |line| Err(Problem::Line { line, cause: cause.into() }))
    }

    /// The next row that holds anything.
    pub fn record(&mut self) -> Result<Option<Record<'a>>, Problem> {
        while self.start_row() {
            let mut record = Record { line: self.line, offset: self.offset, cells: Vec::new(), width: 0 };
            while !self.row_ended {
                record.cells.push(match self.cell() {
                    Cow::Borrowed(cell) => tidy(cell),
                    Cow::Owned(cell) => Cow::Owned(tidy(&cell).into_owned()),
                });
                limits::check_channels(record.cells.len())?;
            }
            if let Some(last) = record.cells.iter().rposition(|cell| !cell.is_empty()) {
                record.width = record.cells.len();
                record.cells.truncate(last + 1);
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    /// Up to `most` of the next rows.
    pub fn records(&mut self, most: usize) -> Result<Vec<Record<'a>>, Problem> {
        std::iter::from_fn(|| self.record().transpose()).take(most).collect()
    }
}

/// A cell as text, without the spaces and invisible characters around it.
pub(crate) fn tidy(cell: &[u8]) -> Cow<'_, str> {
    let stray = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}');
    match String::from_utf8_lossy(cell) {
        Cow::Borrowed(text) => Cow::Borrowed(text.trim_matches(stray)),
        Cow::Owned(text) => Cow::Owned(text.trim_matches(stray).to_owned()),
    }
}

/// Cuts text into pieces of whole rows, of about `size` bytes. A row that may go on past the end is left out.
pub(crate) fn whole_rows(text: &[u8], separator: u8, size: usize, complete: bool) -> Vec<&[u8]> {
    let has_quotes = memchr::memchr(b'"', text).is_some();
    let (mut pieces, mut start, mut end) = (Vec::new(), 0, 0);
    let mut scanner = Scanner::new(text, separator);
    loop {
        if has_quotes {
            // A line end may lie inside quotes, so every cell has to be walked.
            scanner.row_ended = false;
            while !scanner.row_ended {
                scanner.cell();
            }
        } else {
            let last_stretch = start + size >= text.len();
            let last_line = || memchr::memrchr2(b'\n', b'\r', &text[..text.len().saturating_sub(2)]);
            scanner.offset = if last_stretch { last_line().unwrap_or(0).max(end) } else { start + size };
            scanner.skip_line();
        }
        if scanner.rest().is_empty() {
            break;
        }
        end = scanner.offset;
        if end - start >= size {
            pieces.push(&text[start..end]);
            start = end;
        }
    }
    pieces.push(&text[start..if complete { text.len() } else { end }]);
    pieces
}
