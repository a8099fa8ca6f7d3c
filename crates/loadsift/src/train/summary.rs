//! A blend's members, in words.

use loadsift_conventions::names::rounded;
use loadsift_learn::Stages;
use loadsift_runtime::MemberSummary;
use loadsift_signal::features::Family;

use crate::experiment::FittedMember;
use crate::extraction::FeatureSpec;

/// Heaviest first. Members that differ only in a setting are one, without that setting.
pub(super) fn of_members(members: &[FittedMember]) -> Vec<MemberSummary> {
    let kind = |member: &FittedMember| {
        let methods: Vec<_> = tables(&member.stages).iter().map(|stage| stage.get("method").cloned()).collect();
        let families: Vec<_> = member.spec.families.iter().map(Family::name).collect();
        (families, member.spec.denoise.is_some(), methods, member.leads_beyond.is_some())
    };
    let mut kinds: Vec<Vec<&FittedMember>> = Vec::new();
    for member in members {
        match kinds.iter_mut().find(|alike| kind(alike[0]) == kind(member)) {
            Some(alike) => alike.push(member),
            None => kinds.push(vec![member]),
        }
    }
    let mut summaries: Vec<_> = kinds.iter().map(|alike| of_alike(alike)).collect();
    summaries.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    summaries
}

pub(super) fn of_pipeline(spec: &FeatureSpec, stages: &Stages, weight: f64) -> MemberSummary {
    MemberSummary { features: spec.describe(), stages: describe(&tables(stages)), weight }
}

fn of_alike(members: &[&FittedMember]) -> MemberSummary {
    let mut shared = tables(&members[0].stages);
    for member in members {
        for (shared, own) in shared.iter_mut().zip(tables(&member.stages)) {
            shared.retain(|key, value| own.get(key) == Some(value));
        }
    }
    let mut stages = describe(&shared);
    if let Some([low, high]) = members[0].leads_beyond {
        stages += &format!(", leading outside {} to {}", rounded(low), rounded(high));
    }
    let mut lengths: Vec<usize> = members.iter().map(|member| member.spec.length).collect();
    lengths.retain(|&length| length != members[0].spec.length);
    lengths.sort_unstable();
    lengths.dedup();
    let others: String = lengths.iter().map(|length| format!(", or {length}")).collect();
    let weight = members.iter().map(|member| member.weight).sum();
    MemberSummary { features: members[0].spec.describe() + &others, stages, weight }
}

fn tables(stages: &Stages) -> Vec<toml::Table> {
    toml::Table::try_from(stages).unwrap_or_default().values().filter_map(toml::Value::as_table).cloned().collect()
}

fn describe(stages: &[toml::Table]) -> String {
    stages.iter().map(describe_stage).collect::<Vec<_>>().join(" → ")
}

/// `svm (c 61.58, gamma 0.4833)`.
fn describe_stage(stage: &toml::Table) -> String {
    let setting = |(key, value): (&String, &toml::Value)| match value {
        toml::Value::Float(number) => format!("{key} {}", rounded(*number)),
        toml::Value::String(text) => format!("{key} {text}"),
        toml::Value::Boolean(true) if key == "compact" => key.clone(),
        other => format!("{key} {other}"),
    };
    let method = stage.get("method").and_then(toml::Value::as_str).unwrap_or_default();
    let settings: Vec<String> = stage.iter().filter(|(key, _)| *key != "method").map(setting).collect();
    if settings.is_empty() { method.to_owned() } else { format!("{method} ({})", settings.join(", ")) }
}
