//! The way to standard output and standard error.
//!
//! A monitor that only prints waits for its reader, and loses nothing. One that publishes must not wait for long, or
//! the broker would hold a stale state, so it writes from a thread of its own.

use std::io::{self, Write};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const MOST_WAITING: usize = 256;
/// A reader that makes no room for this long is taken to be stuck.
const PATIENCE: Duration = Duration::from_secs(1);
const RETRY_EVERY: Duration = Duration::from_millis(1);

pub enum Text {
    /// For standard output.
    Results(Vec<u8>),
    /// One line for standard error, which may have colours.
    Remark(String),
}

pub enum Outlet {
    Direct,
    Queued { sender: SyncSender<Text>, writer: JoinHandle<io::Result<()>>, is_stuck: bool },
}

impl Outlet {
    pub fn queued() -> io::Result<Self> {
        let (sender, texts) = sync_channel(MOST_WAITING);
        let writer = thread::Builder::new().spawn(move || texts.iter().try_for_each(|text: Text| text.write()))?;
        Ok(Self::Queued { sender, writer, is_stuck: false })
    }

    /// Says whether the text was taken.
    pub fn write(&mut self, mut text: Text) -> io::Result<bool> {
        let Self::Queued { sender, is_stuck, .. } = self else { return text.write().map(|()| true) };
        let began = Instant::now();
        loop {
            match sender.try_send(text) {
                Err(TrySendError::Disconnected(_)) => return self.drain().map(|()| false),
                Err(TrySendError::Full(untaken)) if !*is_stuck && began.elapsed() < PATIENCE => text = untaken,
                outcome => {
                    *is_stuck = outcome.is_err();
                    return Ok(outcome.is_ok());
                }
            }
            thread::sleep(RETRY_EVERY);
        }
    }

    /// Waits until all is written, and writes directly from then on.
    pub fn drain(&mut self) -> io::Result<()> {
        let Self::Queued { sender, writer, .. } = std::mem::replace(self, Self::Direct) else { return Ok(()) };
        drop(sender);
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Text {
    fn write(&self) -> io::Result<()> {
        match self {
            Self::Results(bytes) => {
                let mut out = io::stdout().lock();
                out.write_all(bytes).and_then(|()| out.flush())
            }
            Self::Remark(line) => {
                // The monitor goes on without anyone to read its faults.
                let _ = writeln!(anstream::stderr(), "{line}");
                Ok(())
            }
        }
    }
}
