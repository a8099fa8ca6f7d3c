//! The library's hints, in the command line's words.

use loadsift::{Advice, Hint, Notice, Setting, dataset, formats, runtime};

/// An error or a notice, with the flags that would help.
pub fn explain(message: &impl Advice) -> String {
    message.explain(flag)
}

/// The same for any error, with its causes.
pub fn explain_failure(error: &anyhow::Error) -> String {
    // Library errors quote their cause in their own text, so a cause is added only where it says more.
    let mut text = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    explain(&Notice { text, hints: error.chain().find_map(hints_of).unwrap_or_default() })
}

fn hints_of(error: &(dyn std::error::Error + 'static)) -> Option<Vec<Hint>> {
    fn of<E: Advice + std::error::Error + 'static>(error: &(dyn std::error::Error + 'static)) -> Option<Vec<Hint>> {
        error.downcast_ref::<E>().map(E::hints)
    }
    let kinds = [
        of::<loadsift::Error>,
        of::<dataset::Error>,
        of::<dataset::Cause>,
        of::<runtime::Error>,
        of::<formats::Error>,
        of::<formats::Problem>,
    ];
    kinds.into_iter().find_map(|kind| kind(error))
}

fn flag(hint: &Hint) -> String {
    let name = hint.setting.name('-');
    match &hint.value {
        Some(pattern) if hint.setting == Setting::GroupFrom => format!("--{name} '{pattern}'"),
        Some(value) => format!("--{name} {value}"),
        None => format!("--{name}"),
    }
}
