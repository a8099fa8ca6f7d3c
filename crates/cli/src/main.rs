//! The `loadsift` command.

#[global_allocator]
static ALLOCATOR: loadsift_cli::HugePages = loadsift_cli::HugePages;

fn main() -> std::process::ExitCode {
    loadsift_cli::run(std::env::args_os()).into()
}
