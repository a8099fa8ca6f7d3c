//! Readers for the files that test rigs and spreadsheets write, and writers for results.
//!
//! [`read`] takes a signal file in any known format and gives its channels, with the names, units and sample rate that
//! the file states. Time, index and label columns are set aside. [`read_blocks`] does the same for a file that is too
//! long for memory. [`read_table`] gives the cells of a manifest or trial table as text. What cannot be read is refused
//! by name, never guessed at.
//!
//! Each format only hands over its columns (`contents`). Which of them are channels, and which clock is each one's, is
//! decided in one place (`roles`).

mod archive;
mod arrays;
mod axis;
mod binary;
mod blocks;
mod contents;
mod error;
mod guard;
mod hdf5;
mod json;
pub mod limits;
mod long_form;
mod lvm;
mod mat5;
mod moment;
mod names;
mod number;
mod numpy;
mod options;
mod pages;
mod parquet;
mod rate;
mod read;
mod roles;
mod signal;
mod split_clock;
mod storage;
mod stored;
mod table;
mod tdms;
mod text;
mod timing;
mod uff;
mod wav;
mod write;
mod xlsx;

pub use axis::time_column;
pub use blocks::{Block, Blocks, Bookmark, read, read_blocks, read_blocks_from};
pub use error::{Error, Problem, Result};
pub use guard::is_guarded;
pub use loadsift_conventions::units::TimeUnit;
pub use moment::{Moment, Origin, TimeKind, parse_time};
pub use names::lists_files;
pub use number::{is_missing, parse as parse_number};
pub use options::{Decimal, ReadOptions};
pub use read::read_text;
pub use signal::{Aside, Channel, Labels, Role, SignalFile};
pub use table::{Row, Table, is_manifest, read_table, read_table_with};
pub use text::decoded;
pub use text::stream::{RowReader, Rows};
pub use timing::Timing;
pub use write::{Cell, CsvWriter, write_atomically, write_npy};
