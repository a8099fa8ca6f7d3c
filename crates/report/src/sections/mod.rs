//! The parts of a report, each made from one kind of result.

pub mod comparison;
pub mod conditions;
pub mod features;
pub mod model;
pub mod results;
pub mod search;
pub mod signals;
pub mod summary;
pub mod timeline;

use loadsift::insight::Kinds;

/// What the kinds are, for a caption.
fn kind_noun(kinds: &Kinds, target: &str) -> String {
    if kinds.are_ranges { format!("range of {target}") } else { "class".to_owned() }
}

/// A sentence for a caption, with a space before it, where some classes are not shown.
fn left_out(kinds: &Kinds) -> String {
    let (shown, all) = (kinds.names.len(), kinds.names.len() + kinds.left_out);
    if shown == all { String::new() } else { format!(" Only {shown} of the {all} classes are shown.") }
}
