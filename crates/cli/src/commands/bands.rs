//! `loadsift bands`.

use crate::console::Console;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Console) -> anyhow::Result<()> {
    anyhow::bail!("`bands` is not built yet")
}
