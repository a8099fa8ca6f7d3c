//! `loadsift compare`.

use crate::console::Console;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Console) -> anyhow::Result<()> {
    anyhow::bail!("`compare` is not built yet")
}
