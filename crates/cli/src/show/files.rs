//! Results as files for people: the flags `--report` and `--plot`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use loadsift::Dataset;
use loadsift_report::{Format, Plot, Report};

use crate::console::Console;
use crate::output;

#[derive(clap::Args, Default)]
pub struct ReportFlag {
    /// Also write a report: one HTML page that opens offline
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// The report's title
    #[arg(long, value_name = "TEXT", requires = "report")]
    pub title: Option<String>,
    /// A note at the top of the report, such as the rig and the purpose of the test
    #[arg(long, value_name = "TEXT", requires = "report")]
    pub note: Option<String>,
}

#[derive(clap::Args)]
pub struct PlotFlag {
    /// Also draw the result, as SVG or PNG
    #[arg(long, value_name = "FILE.svg|png", value_parser = PathBufValueParser::new().try_map(picture))]
    pub plot: Option<PathBuf>,
}

impl ReportFlag {
    /// Refuses a path that cannot be written, or that is a file of the data set at `source` or one of `others`.
    pub fn check<'a>(
        &self,
        source: &Path,
        dataset: &Dataset,
        others: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        output::check_apart(path, others)?;
        output::check_beside(path, source, dataset)?;
        Ok(Report::check_destination(path)?)
    }

    /// Makes the report and writes it, if one was asked for.
    pub fn write(&self, console: &Console, make: impl FnOnce() -> Result<Report>) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        make()?.headed(self.title.as_deref(), self.note.as_deref()).with_command(&console.command_line()).save(path)?;
        console.wrote(path);
        Ok(())
    }
}

impl PlotFlag {
    /// Refuses a path that cannot be written, or that is one of `others`.
    pub fn check<'a>(&self, others: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        self.plot.as_ref().map_or(Ok(()), |path| output::check_apart(path, others))
    }

    /// Draws the plot and writes it, if one was asked for.
    pub fn write(&self, console: &Console, draw: impl FnOnce() -> Result<Plot>) -> Result<()> {
        let Some(path) = &self.plot else { return Ok(()) };
        draw()?.save(path)?;
        console.wrote(path);
        Ok(())
    }
}

fn picture(path: PathBuf) -> Result<PathBuf, loadsift_report::Error> {
    Format::of(&path).map(|_| path)
}
