//! The `loadsift` command: arguments, printing and transports, with no numerics.
//!
//! Results go to standard output; progress, notices and errors go to standard error. A closed pipe is a quiet exit.

mod args;
mod commands;
mod console;
mod hints;
mod output;
mod show;

use std::ffi::OsString;
use std::io;

use clap::Parser;

use crate::commands::Cli;
use crate::console::{AlreadyReported, Console};

/// Runs a command line, program name first. Gives the exit status: 0, 1 for bad input or a failed job, or 2 for bad
/// usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    silence_caught_panics();
    let console = Console::new(&cli.shared, arguments);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.shared.threads.map_or(0, usize::from)).build();
    match pool.map_err(anyhow::Error::from).and_then(|pool| pool.install(|| cli.command.run(&console))) {
        Ok(()) => 0,
        Err(error) if error.chain().any(is_closed_pipe) => 0,
        Err(error) if error.is::<AlreadyReported>() => 1,
        Err(error) => {
            console.error(&error);
            1
        }
    }
}

/// A reader turns another library's panic on a damaged file into an error, which is all that the user should see.
fn silence_caught_panics() {
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !loadsift::formats::is_guarded() {
                earlier(panic);
            }
        }));
    });
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
