//! From each recording's label to the target of a data set.

mod column;
mod order;
mod quantity;
mod reference;
mod spelling;
mod target;
mod track;

pub(crate) use self::column::{DEFAULT_TARGETS, choose_column, says_nothing};
pub use self::order::place_of_class;
pub(crate) use self::reference::{Reference, Timescale};
pub(crate) use self::spelling::{Spellings, natural_order};
pub(crate) use self::target::{Label, is_no_label};
pub use self::target::{Target, Values};
pub(crate) use self::track::Track;
pub use loadsift_conventions::names::spelling_key;
