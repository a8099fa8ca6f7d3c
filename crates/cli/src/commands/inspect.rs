//! `loadsift inspect`.

use crate::console::Console;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Console) -> anyhow::Result<()> {
    anyhow::bail!("`inspect` is not built yet")
}
