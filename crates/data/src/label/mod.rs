//! From each recording's label to the target of a data set.

mod column;
mod order;
mod spelling;
mod target;

pub(crate) use self::column::{DEFAULT_TARGETS, choose_column};
pub use self::order::place_of_class;
pub use self::spelling::spelling_key;
pub(crate) use self::spelling::{Spellings, natural_order};
pub(crate) use self::target::{Label, MOST_NUMBERED_CLASSES, is_no_label};
pub use self::target::{Target, Values};
