//! `loadsift simulate`.

use std::path::PathBuf;

use loadsift::simulate::{self, Drum, Rotor, Screen};
use serde_json::json;

use crate::console::Console;

const EXAMPLES: &str = "\
Example:
  loadsift simulate rotor -o rotor
  loadsift train rotor --recipe eemd-bp -o rotor.loadsift";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    rig: Kind,
    /// A new or empty folder to write the data set into
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Runs of each class, torque profile or state
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    /// Length of each run
    #[arg(long)]
    seconds: Option<f64>,
    /// Join the runs into one log, with its labels in a table of notes
    #[arg(long)]
    log: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Torque of a threshing drum; the target is `load`
    Drum,
    /// Displacement of a rotor; the target is `load_type`
    Rotor,
    /// Acceleration of a vibrating screen; the target is `efficiency`
    Screen,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    let (drum, rotor, screen) = (Drum::default(), Rotor::default(), Screen::default());
    let (runs, seconds) = match args.rig {
        Kind::Drum => (drum.runs, drum.seconds),
        Kind::Rotor => (rotor.runs, rotor.seconds),
        Kind::Screen => (screen.runs, screen.seconds),
    };
    let (runs, seconds) = (args.runs.unwrap_or(runs), args.seconds.unwrap_or(seconds));
    let rig = match args.rig {
        Kind::Drum => simulate::drum(&Drum { runs, seconds }, console.seed),
        Kind::Rotor => simulate::rotor(&Rotor { runs, seconds }, console.seed),
        Kind::Screen => simulate::screen(&Screen { runs, seconds }, console.seed),
    }?;
    let write = if args.log { simulate::write_log } else { simulate::write };
    write(&rig, &args.output)?;

    let (count, folder) = (rig.runs.len(), args.output.to_string_lossy());
    if console.json {
        console.print_json(&json!({"output": folder, "recordings": count, "target": rig.target, "simulated": true}))?;
    } else {
        console.print(format!(
            "Wrote {count} simulated recordings of {} to {folder}; the target is `{}`",
            rig.channel, rig.target
        ))?;
    }
    Ok(())
}
