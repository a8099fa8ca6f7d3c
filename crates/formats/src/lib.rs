//! Readers for the files that test rigs and spreadsheets write, and writers for results.
//!
//! [`read`] takes a signal file in any known format and gives its channels, with the names, units and sample rate that
//! the file states. Time, index and label columns are set aside. [`read_table`] gives the cells of a manifest or trial
//! table as text. What cannot be read is refused by name, never guessed at.

mod archive;
mod arrays;
mod axis;
mod binary;
mod error;
mod guard;
mod hdf5;
pub mod limits;
mod lvm;
mod mat5;
mod names;
mod numpy;
mod options;
mod pages;
mod parquet;
mod read;
mod signal;
mod table;
mod tdms;
mod text;
mod uff;
mod wav;
mod write;
mod xlsx;

pub use axis::{Timing, time_column};
pub use error::{Error, Problem, Result};
pub use guard::is_guarded;
pub use loadsift_conventions::units::TimeUnit;
pub use names::lists_files;
pub use options::{Decimal, ReadOptions};
pub use read::{read, read_text};
pub use signal::{Aside, Channel, Labels, Role, SignalFile};
pub use table::{Row, Table, is_manifest, read_table, read_table_with};
pub use text::decoded;
pub use text::number::{is_missing, parse as parse_number};
pub use text::stream::{RowReader, Rows};
pub use write::{Cell, CsvWriter, write_atomically, write_npy};
