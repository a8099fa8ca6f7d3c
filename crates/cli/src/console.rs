//! The terminal: results on standard output; notices, errors and progress on standard error.
//!
//! Progress shows only on a terminal. Colour follows the terminal and `NO_COLOR`.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use loadsift::{Notice, Observer};
use serde::Serialize;

use crate::args::Shared;
use crate::hints;

const BAR: &str = "{msg} {bar:30} {percent:>3}%  {eta} left";

/// What every command is given: the general flags, and the way to the user.
pub struct Console {
    pub json: bool,
    pub quiet: bool,
    pub seed: u64,
    /// The command line, program name first.
    pub arguments: Vec<OsString>,
    bar: ProgressBar,
    said: Mutex<HashSet<Notice>>,
}

/// A failure whose messages have already been printed.
#[derive(Debug)]
pub struct AlreadyReported;

impl Console {
    pub fn new(shared: &Shared, arguments: Vec<OsString>) -> Self {
        let style = ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::hidden().with_style(style);
        Self { json: shared.json, quiet: shared.quiet, seed: shared.seed, arguments, bar, said: Mutex::default() }
    }

    /// Prints a result for people, with a line end.
    pub fn print(&self, text: impl Display) -> io::Result<()> {
        self.print_verbatim(&printable(&text.to_string()))
    }

    /// Prints a result as one line of JSON.
    pub fn print_json(&self, value: &impl Serialize) -> io::Result<()> {
        self.print_verbatim(&serde_json::to_string(value)?)
    }

    /// Prints text that a program will read, with a line end.
    pub fn print_verbatim(&self, text: &str) -> io::Result<()> {
        self.clear_progress();
        writeln!(io::stdout().lock(), "{text}")
    }

    /// Says that a file was written beside the result. It is no result itself, so it goes to standard error.
    pub fn wrote(&self, path: &Path) {
        self.clear_progress();
        if !self.quiet {
            self.tell(AnsiColor::Green.on_default(), "wrote", &path.display().to_string());
        }
    }

    /// The command line, as it would be typed into a POSIX shell.
    pub fn command_line(&self) -> String {
        shell_line(self.arguments.iter().skip(1))
    }

    pub fn notices<'a>(&self, notices: impl IntoIterator<Item = &'a Notice>) {
        notices.into_iter().for_each(|notice| self.notice(notice));
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.clear_progress();
        self.tell(AnsiColor::Red.on_default().bold(), "error", &hints::explain_failure(error));
    }

    pub fn clear_progress(&self) {
        self.bar.finish_and_clear();
    }

    fn tell(&self, style: Style, kind: &str, text: &str) {
        // There is nowhere to report a failure to write to standard error.
        let _ = self.bar.suspend(|| writeln!(anstream::stderr(), "{style}{kind}:{style:#} {}", printable(text)));
    }
}

impl Observer for Console {
    fn begin(&self, stage: &str, steps: usize) {
        if self.quiet {
            return;
        }
        self.bar.reset();
        self.bar.set_length(steps as u64);
        self.bar.set_message(printable(stage));
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(200));
        }
    }

    fn advance(&self) {
        self.bar.inc(1);
    }

    /// Says each thing once, however many files or recipes it applies to.
    fn notice(&self, notice: &Notice) {
        if !self.quiet && self.said.lock().is_ok_and(|mut said| said.insert(notice.clone())) {
            self.tell(AnsiColor::Cyan.on_default(), "note", &hints::explain(notice));
        }
    }
}

/// A `loadsift` command with these arguments, quoted for a POSIX shell.
pub fn shell_line(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
    let words: Vec<String> = arguments.into_iter().map(|word| word.as_ref().to_string_lossy().into_owned()).collect();
    // Only a NUL cannot be quoted, and no argument or path holds one.
    format!("loadsift {}", shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
}

/// Keeps control characters in users' labels and file names from acting on the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

impl Display for AlreadyReported {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("some inputs failed")
    }
}

impl std::error::Error for AlreadyReported {}
