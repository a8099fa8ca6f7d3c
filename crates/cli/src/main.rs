//! The `loadsift` command.

fn main() -> std::process::ExitCode {
    loadsift_cli::run(std::env::args_os()).into()
}
