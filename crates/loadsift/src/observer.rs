//! How a caller follows a long job, and stops it.

use std::sync::atomic::{AtomicBool, Ordering};

use loadsift_conventions::Notice;

use crate::error::{Error, Result};

/// Follows a long job. Methods are called from worker threads; each does nothing by default.
pub trait Observer: Sync {
    /// A stage of `steps` steps begins, and the one before it is over.
    fn begin(&self, _stage: &str, _steps: usize) {}

    /// One step of the current stage is done.
    fn advance(&self) {}

    /// Something that the user should know, as soon as it is known.
    fn notice(&self, _notice: &Notice) {}

    /// Raising this flag ends the job soon after, with an error.
    fn stop_flag(&self) -> &AtomicBool {
        static NEVER: AtomicBool = AtomicBool::new(false);
        &NEVER
    }
}

/// The observer that shows nothing and stops nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Observer for Silent {}

impl dyn Observer + '_ {
    pub(crate) fn check(&self) -> Result<()> {
        if self.stop_flag().load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }
}

/// Lets work be stopped without counting toward the stage in progress.
pub(crate) struct StopOnly<'a>(pub &'a dyn Observer);

impl Observer for StopOnly<'_> {
    fn stop_flag(&self) -> &AtomicBool {
        self.0.stop_flag()
    }
}
