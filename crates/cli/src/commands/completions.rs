//! `loadsift completions`.

use clap::CommandFactory;

use super::Cli;
use crate::console::Console;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(loadsift completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "loadsift", &mut script);
    Ok(console.print_verbatim(&String::from_utf8(script)?)?)
}
