//! Data sets: recordings in files or in memory, with their targets and groups.
//!
//! Both kinds take one path, in `open.rs`:
//!
//! 1. `find` lists the recordings, without reading any.
//! 2. `survey` reads each once, passes it through the gate, settles its clock, and cuts a log where its labels say.
//! 3. `label` makes a target of their labels, `conditions` settles the other inputs, and `group` says which must
//!    stay together.
//! 4. `check` says what would spoil a study.
//!
//! Only what was learnt is kept, with the samples of the first few files. [`Dataset::map`] then visits the recordings
//! a few files at a time, and [`Dataset::map_spans`] a long file in blocks, so memory does not grow with the set.

mod block;
mod check;
mod clip;
mod companions;
mod conditions;
mod course;
mod dataset;
mod error;
mod find;
mod finding;
mod fingerprint;
mod group;
mod hold;
mod label;
mod long;
mod open;
mod options;
mod source;
mod survey;
mod visit;

pub use loadsift_runtime::Task;

pub use self::block::{BoundBlock, bind_block, bind_file};
pub use self::check::check_file;
pub use self::clip::Clip;
pub use self::dataset::{Dataset, Kinship, Recording};
pub use self::error::{Cause, Error, Result};
pub use self::find::{listed_files, lists_recordings};
pub use self::finding::{Finding, FindingKind};
pub use self::group::Chronology;
pub use self::label::{Target, Values, place_of_class, spelling_key};
pub use self::options::{Expected, Layout, Options, StartFrom};
pub use self::survey::{Delegate, SurveyJob, SurveyReply, apply_rates, rows_as_channels};
pub use self::visit::Span;
