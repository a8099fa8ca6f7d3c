//! `loadsift monitor`: a model beside the machine.
//!
//! One thread receives samples and cuts them into windows. The command's own thread takes those from a bounded queue,
//! judges them in the pool, and tells the results. Nothing in the samples ends the monitor: a fault is reported and
//! counted.
//!
//! ```text
//! input ─┐                           ┌─ screen: JSON lines, or the view
//! replay ├─ intake ─ queue ── watch ─┤
//! mqtt ──┘                           └─ mqtt
//! ```

mod args;
mod input;
mod intake;
mod line;
mod log;
mod mqtt;
mod outlet;
mod queue;
mod replay;
mod screen;
mod stop;
mod view;
mod watch;

use std::sync::Arc;

use anyhow::Result;
use loadsift::Observer;

pub use self::args::Args;
use self::intake::Intake;
use self::replay::Replay;
use self::screen::Screen;
use self::stop::Stop;
use self::watch::Watch;
use crate::console::{AlreadyReported, Console};

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let broker = args.mqtt.broker()?;
    let model = args.costs.load(&args.model)?;
    if model.about().simulated {
        console.notice(&crate::show::SIMULATED.into());
    }
    let intake = Arc::new(Intake::new(&model, args)?);
    let replay = args.replay.as_ref().map(|path| Replay::open(&model, path, args, console)).transpose()?;
    let mut watch = Watch::new(&model, &intake, Screen::new(model.about(), args, console)?)?;

    let stop = Stop::on_signals()?;
    let mut link = broker.map(|broker| mqtt::Link::open(broker, &intake)).transpose()?;
    match replay {
        Some(replay) => intake.fill_from(move |intake| replay.play(intake))?,
        None if args.mqtt.subscribes() => {}
        None => intake.fill_from(input::read)?,
    }
    let outcome = watch.run(&stop, link.as_mut());
    link.into_iter().for_each(mqtt::Link::close);
    let was_all_refused = watch.was_all_refused();
    let written = watch.summarise(outcome.is_ok());
    outcome?;
    written?;
    if was_all_refused { Err(AlreadyReported.into()) } else { Ok(()) }
}
