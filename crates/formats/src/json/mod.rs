//! JSON and JSON Lines.
//!
//! A list of numbers is a column. A list of objects or of lists is a table, with a row for each. A number such as
//! `interval_ms` gives the rate to what lies beside and below it.

mod node;
mod records;

use std::borrow::Cow;

use rayon::prelude::*;
use serde::de::IgnoredAny;
use serde_json::Deserializer;

use self::node::Node;
use self::records::Records;
use crate::contents::{Contents, child, split};
use crate::limits::{self, Budget};
use crate::{Problem, ReadOptions, Result, names, number};

const PIECE_BYTES: usize = 256 << 10;
/// A list of more numbers than this, in an object, is a signal of its own and not part of a row.
const LONGEST_CELL: usize = 16;
const NAMES: &str = "name label title channel id";
const UNITS: &str = "unit units";

/// A table of text may also start with a bracket, or with a line of JSON.
pub(crate) fn recognises(head: &[u8]) -> bool {
    let head = strict(head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head));
    let opening: Vec<u8> = head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(2).collect();
    let mut values = Deserializer::from_slice(&head).into_iter::<IgnoredAny>();
    matches!(opening[..], [b'{' | b'[', ..])
        && match values.next() {
            Some(Ok(_)) => matches!(head[values.byte_offset()..].trim_ascii_start(), [] | [b'{' | b'[', ..]),
            // The head may end within a number.
            Some(Err(_)) if matches!(&opening[..], b"{\"" | b"[{" | b"[[") => true,
            _ => head.iter().all(|byte| b"[0123456789+-.eE,nul \t\r\n".contains(byte)),
        }
}

/// The text without comments and Markdown's fences, and with `null` for the `NaN` and `Infinity` that Python writes.
fn strict(text: &[u8]) -> Cow<'_, [u8]> {
    if ["NaN", "Infinity", "//", "#", "```"].iter().all(|mark| memchr::memmem::find(text, mark.as_bytes()).is_none()) {
        return Cow::Borrowed(text);
    }
    let (mut strict, mut rest, mut in_string) = (Vec::with_capacity(text.len()), text, false);
    while let [byte, ..] = rest {
        let not_a_number =
            || ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| rest.starts_with(word.as_bytes()));
        let (length, instead): (_, Option<&[u8]>) = match byte {
            b'\\' if in_string => (2.min(rest.len()), None),
            b'/' | b'#' | b'`' if !in_string => (memchr::memchr(b'\n', rest).unwrap_or(rest.len()), Some(b"")),
            b'N' | b'I' | b'-' if !in_string => not_a_number().map_or((1, None), |word| (word.len(), Some(b"null"))),
            _ => (1, None),
        };
        in_string ^= *byte == b'"';
        strict.extend_from_slice(instead.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    Cow::Owned(strict)
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Contents, Problem> {
    let text = &*strict(text);
    let mut walk = Walk { contents: Contents::new("JSON"), budget: Budget::for_file_of(text.len() as u64), options };
    let mut values = Deserializer::from_slice(text).into_iter::<Node>();
    let first = values.next().transpose().map_err(|error| wrong(&error, 0))?.unwrap_or(Node::Numbers(Vec::new()));
    if text[values.byte_offset()..].trim_ascii().is_empty() {
        walk.value(first, "", &[])?;
    } else {
        walk.lines(text)?;
    }
    walk.contents.apply_settings();
    Ok(walk.contents)
}

fn wrong(error: &serde_json::Error, lines_before: usize) -> Problem {
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line").map_or(&*cause, |(cause, _)| cause);
    let cause = format!("this is not sound JSON at column {}: {cause}", error.column());
    Problem::Line { line: lines_before + error.line(), cause: cause.into() }
}

/// The name and the unit of a column of a matrix.
type Heading = (String, Option<String>);

struct Walk<'a> {
    contents: Contents,
    budget: Budget,
    options: &'a ReadOptions,
}

impl Walk<'_> {
    /// A row for each value.
    fn lines(&mut self, text: &[u8]) -> Result<(), Problem> {
        self.contents.file.format = "JSON Lines";
        // Within a value that takes several lines, none starts with a bracket.
        let next = |&start: &usize| {
            let from = Some(start + PIECE_BYTES).filter(|&from| from < text.len())?;
            let end = memchr::memchr_iter(b'\n', &text[from..])
                .find(|end| matches!(text.get(from + end + 1), Some(b'{' | b'[')));
            Some(from + end? + 1)
        };
        let starts: Vec<_> = std::iter::successors(Some(0), next).chain([text.len()]).collect();
        let piece = |ends: &[usize]| {
            let mut records = Records::default();
            for row in Deserializer::from_slice(&text[ends[0]..ends[1]]).into_iter::<Node>() {
                match row {
                    Ok(row) => records.push(&row, &self.budget)?,
                    Err(error) if error.is_eof() && ends[1] == text.len() => return Ok((records, true)),
                    Err(error) => return Err(wrong(&error, memchr::memchr_iter(b'\n', &text[..ends[0]]).count())),
                }
            }
            Ok((records, false))
        };
        let mut all = Records::default();
        for piece in starts.par_windows(2).map(piece).collect::<Vec<_>>() {
            let (records, is_cut) = piece?;
            all.append(records, &self.budget)?;
            self.contents.file.notices.extend(is_cut.then(|| "the last line was cut off, and was left out".into()));
        }
        all.add_to(&mut self.contents, "", self.options, |_, name| (name, None));
        Ok(())
    }

    /// `headings` are the lists of names beside the value.
    fn value(&mut self, value: Node, path: &str, headings: &[Vec<Heading>]) -> Result<(), Problem> {
        limits::check_channels(self.contents.columns.len() + self.contents.file.aside.len())?;
        let (scope, name) = split(path);
        let name = if path.is_empty() { names::unnamed(0) } else { name.to_owned() };
        match value {
            Node::Number(number) => self.contents.setting(scope, &name, number),
            Node::Text(text) => self.contents.setting(scope, &name, number::parse(&text, None).unwrap_or(f64::NAN)),
            Node::Numbers(numbers) => {
                self.table(numbers.into_iter().map(Node::Number), scope, |_, _| (name.clone(), None))?
            }
            // pandas writes the rows under their index.
            Node::Object(members)
                if members.len() > LONGEST_CELL && members.iter().all(|(key, _)| key.parse::<f64>().is_ok()) =>
            {
                self.value(Node::of_list(members.into_iter().map(|(_, value)| value)), path, headings)?
            }
            Node::Object(members) => self.object(members, path)?,
            Node::List(items) => self.list(items, path, headings)?,
        }
        Ok(())
    }

    fn object(&mut self, members: Vec<(Cow<str>, Node)>, path: &str) -> Result<(), Problem> {
        let heading = |item: &Node| {
            let name = item.text().or_else(|| item.text_under(NAMES).filter(|_| !holds_signal(item)))?;
            Some((name.to_owned(), item.text_under(UNITS).map(str::to_owned)))
        };
        let headings = |value: &Node| match value {
            Node::List(items) => items.iter().map(heading).collect::<Option<Vec<_>>>(),
            _ => None,
        };
        let is_matrix =
            |value: &Node| matches!(value, Node::List(rows) if matches!(rows[0], Node::Numbers(_) | Node::List(_)));
        let has_matrix = members.iter().any(|(_, value)| is_matrix(value));
        let extents: Vec<_> =
            members.iter().filter(|(_, value)| is_matrix(value)).map(|(_, rows)| width(rows)).collect();
        let fits = |value: &Node| headings(value).filter(|all| has_matrix && extents.contains(&all.len()));
        let mut lists: Vec<_> =
            members.iter().filter_map(|(key, value)| Some((key.contains("unit"), fits(value)?))).collect();
        lists.sort_by_key(|(are_units, _)| *are_units);
        let lists: Vec<_> = lists.into_iter().map(|(_, list)| list).collect();
        for (key, value) in members {
            if fits(&value).is_none() {
                self.value(value, &child(path, &key), &lists)?;
            }
        }
        Ok(())
    }

    fn list(&mut self, items: Vec<Node>, path: &str, headings: &[Vec<Heading>]) -> Result<(), Problem> {
        let (scope, name) = split(path);
        let is_in_rows = matches!(&items[0], Node::Numbers(first) if first.len() > items.len());
        let width = if is_in_rows { items.len() } else { cells(&items[0]) };
        let headings = headings.iter().find(|all| all.len() == width);
        let rename = |place: usize, name| headings.and_then(|all| all.get(place).cloned()).unwrap_or((name, None));
        // With names of their own, the columns need none from the list.
        let inner = if headings.is_some() { scope } else { path };
        match &items[0] {
            Node::Object(_) if items.iter().any(holds_signal) => {
                for (item, number) in items.into_iter().zip(1_usize..) {
                    let (name, unit) =
                        (item.text_under(NAMES).map(str::to_owned), item.text_under(UNITS).map(str::to_owned));
                    let (path, first) =
                        (child(path, &name.clone().unwrap_or(number.to_string())), self.contents.columns.len());
                    self.value(item, &path, &[])?;
                    // `{"name": "torque", "data": […]}` is `torque`.
                    let own = self.contents.columns[first..].iter_mut();
                    for column in own.filter(|column| name.is_some() && names::is_plain_field(&column.own_name)) {
                        (column.channel.name, column.channel.unit) = (path.clone(), unit.clone());
                        column.own_name = split(&path).1.to_owned();
                    }
                }
                Ok(())
            }
            Node::Numbers(_) if is_in_rows => items.into_iter().enumerate().try_for_each(|(place, row)| {
                let Node::Numbers(row) = row else { return Ok(()) };
                self.table(row.into_iter().map(Node::Number), inner, |_, _| rename(place, names::unnamed(place)))
            }),
            Node::Number(_) | Node::Text(_) => self.table(items, scope, |_, _| (name.to_owned(), None)),
            _ => self.table(items, inner, rename),
        }
    }

    fn table<'a>(
        &mut self,
        rows: impl IntoIterator<Item = Node<'a>>,
        scope: &str,
        rename: impl Fn(usize, String) -> Heading,
    ) -> Result<(), Problem> {
        let mut records = Records::default();
        rows.into_iter().try_for_each(|row| records.push(&row, &self.budget))?;
        records.add_to(&mut self.contents, scope, self.options, rename);
        Ok(())
    }
}

fn cells(row: &Node) -> usize {
    match row {
        Node::Numbers(cells) => cells.len(),
        Node::List(cells) => cells.len(),
        _ => 0,
    }
}

/// The shorter side of a list of lists.
fn width(matrix: &Node) -> usize {
    if let Node::List(rows) = matrix { cells(&rows[0]).min(rows.len()) } else { 0 }
}

fn holds_signal(value: &Node) -> bool {
    match value {
        Node::Object(members) => members.iter().any(|(_, value)| holds_signal(value)),
        list => cells(list) > LONGEST_CELL,
    }
}
