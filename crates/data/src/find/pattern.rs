//! Columns that are written into the names of files and folders.

use loadsift_conventions::names::same_column;
use loadsift_formats::parse_number;
use loadsift_runtime::condition::Request;
use regex::Regex;

use super::listing::Entry;
use crate::error::{Cause, Error, Result};
use crate::label::{Label, choose_column};
use crate::options::{Options, Purpose};

/// A regular expression, each named capture of which is a column.
pub(super) struct ColumnPattern<'a> {
    regex: Regex,
    group: &'a str,
    /// The capture that is the target, if one is.
    pub target: Option<String>,
}

impl<'a> ColumnPattern<'a> {
    pub fn of(options: &'a Options, purpose: Purpose) -> Result<Option<Self>> {
        let Some(pattern) = &options.columns_from else { return Ok(None) };
        let unfit = |cause: Cause| Error::unfit("the pattern for the columns", cause);
        let regex = Regex::new(pattern).map_err(|cause| unfit(cause.into()))?;
        let mut names: Vec<String> = regex.capture_names().flatten().map(str::to_owned).collect();
        if names.is_empty() {
            return Err(unfit(Cause::NoNamedCapture));
        }
        let group = options.group_by.as_deref().unwrap_or("group");
        let conditions: Vec<String> = options.conditions.iter().map(|text| Request::parse(text).name).collect();
        let reserved = || conditions.iter().map(String::as_str).chain([group, "sample_rate"]);
        names.retain(|name| !reserved().any(|other| same_column(other, name)));
        let target = match choose_column(&names, options, purpose) {
            Err(cause @ Cause::SeveralTargets(_)) if options.label_file.is_none() => return Err(unfit(cause)),
            // The folders, the manifest or the files may yet hold it.
            Err(_) => None,
            Ok(chosen) => chosen.filter(|_| options.label_file.is_none()).map(|index| names.swap_remove(index)),
        };
        Ok(Some(Self { regex, group, target }))
    }

    /// Gives an entry the columns in its path.
    pub fn fill(&self, entry: &mut Entry) -> Result<()> {
        let file = entry.file.replace('\\', "/");
        let inner_path = entry.inner_path.clone();
        // The folders above a file that was given by itself are as foreign to the pattern as those above a data set.
        let name = file.rsplit('/').next().filter(|_| inner_path == file);
        let found = name.into_iter().chain([&*inner_path, &*file]).find_map(|path| self.regex.captures(path));
        let unfit = |entry: &Entry, cause| entry.blame(Error::unfit(&entry.file, cause));
        let found = found.ok_or_else(|| unfit(entry, Cause::UnmatchedName(self.regex.to_string())))?;
        for name in self.regex.capture_names().flatten() {
            let text = found.name(name).map_or("", |capture| capture.as_str().trim());
            let is_target = self.target.as_deref() == Some(name);
            if text.is_empty() && (is_target || same_column(self.group, name)) {
                return Err(unfit(entry, Cause::EmptyCapture(name.to_owned())));
            } else if is_target {
                (entry.label, entry.given_alone) = (Some(Label::of_text(text, &entry.file)), false);
            } else if same_column(self.group, name) {
                entry.group = Some(text.to_owned());
            } else if same_column("sample_rate", name) {
                let rate = parse_number(text, None).filter(|rate| rate.is_finite() && *rate > 0.0);
                entry.sample_rate = Some(rate.ok_or_else(|| unfit(entry, Cause::NoRate))?);
            } else {
                entry.columns.push((name.to_owned(), text.to_owned()));
            }
        }
        Ok(())
    }
}
