//! What a model takes and answers, and what it is made of.

use loadsift::About;
use loadsift::runtime::Explanation;

use super::{percent, table};

/// Shares below this are left out of the account.
const LEAST_SHARE: f64 = 0.05;

pub fn model(about: &About) -> String {
    table(&[], loadsift_report::facts(about).map(|(name, value)| [name.to_owned(), value]))
}

pub fn account(account: &Explanation) -> String {
    let members =
        account.members.iter().map(|member| [percent(member.weight), member.features.clone(), member.stages.clone()]);
    let mut text = table(&["weight", "features", "learner"], members);
    let mut list = |title: &str, mut shares: Vec<(String, f64)>| {
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let named: Vec<String> = shares
            .iter()
            .filter(|(_, share)| *share >= LEAST_SHARE)
            .map(|(name, share)| format!("{name} ({})", percent(*share)))
            .collect();
        if shares.len() > 1 && !named.is_empty() {
            text += &format!("\n{title} that carry the answer: {}", named.join(", "));
        }
    };
    list("Channels", account.channels.iter().map(|one| (one.channel.clone(), one.share)).collect());
    list("Parts of the signal", loadsift_report::signal_parts(account));
    text
}
