//! How an alarm did.

use loadsift::alarm::AlarmEvaluation;

use super::table;

pub fn alarm(evaluation: &AlarmEvaluation) -> String {
    let lines = table(&[], evaluation.lines().into_iter().map(|(heading, words)| [heading.to_owned(), words]));
    let parts = [format!("With 95% intervals over groups, by {}", evaluation.grouping), lines];
    parts.into_iter().chain(evaluation.caveats.iter().cloned()).collect::<Vec<_>>().join("\n")
}
