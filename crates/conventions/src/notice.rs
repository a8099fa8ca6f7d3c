//! What the user is told, and what they can do about it.
//!
//! A library never spells an option, since it cannot know whether its user types `--resample 1000` or `resample=1000`.
//! It gives a [`Hint`], and the front end puts that into words.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something that the user can set.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[allow(missing_docs, reason = "each is the option of the same name")]
pub enum Setting {
    Channels,
    ColumnsFrom,
    Conditions,
    Decimal,
    Encoding,
    GroupBy,
    GroupFrom,
    HeaderLine,
    Healthy,
    IgnoreTime,
    LabelOffset,
    Layout,
    NoEvaluate,
    Resample,
    SampleRate,
    Sheet,
    SkipLines,
    StartFrom,
    Target,
    Task,
    Time,
    TimeUnit,
    Window,
}

/// A setting that would help.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct Hint {
    /// What to set.
    pub setting: Setting,
    /// What to set it to, where that is known.
    pub value: Option<String>,
    /// When or why, such as `to convert it`. It may be empty.
    pub purpose: String,
}

/// Something that the user should know. It prints without its hints.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct Notice {
    /// What was found or assumed.
    pub text: String,
    /// What the user could do about it.
    pub hints: Vec<Hint>,
}

/// An error or a notice that may know what would help.
pub trait Advice: fmt::Display {
    /// The alternatives, likeliest first.
    fn hints(&self) -> Vec<Hint>;

    /// The cause and then the hints, with each setting in the words that `spell` has for it.
    fn explain(&self, spell: fn(&Hint) -> String) -> String {
        let advice = |hint: &Hint| match hint.purpose.as_str() {
            "" => format!("; give {}", spell(hint)),
            purpose => format!("; {purpose}, give {}", spell(hint)),
        };
        self.to_string() + &self.hints().iter().map(advice).collect::<String>()
    }
}

impl Setting {
    /// Its name in lower case, with `joint` between the words: `sample-rate` or `sample_rate`.
    pub fn name(self, joint: char) -> String {
        let mut name = String::new();
        for letter in format!("{self:?}").chars() {
            if letter.is_uppercase() && !name.is_empty() {
                name.push(joint);
            }
            name.push(letter.to_ascii_lowercase());
        }
        name
    }

    /// A hint to give this setting.
    pub fn hint(self, purpose: impl Into<String>) -> Hint {
        Hint { setting: self, value: None, purpose: purpose.into() }
    }

    /// A hint to give this setting one value.
    pub fn hint_of(self, value: impl ToString, purpose: impl Into<String>) -> Hint {
        Hint { value: Some(value.to_string()), ..self.hint(purpose) }
    }
}

impl Notice {
    /// A notice with no hints.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), hints: Vec::new() }
    }

    /// The same with one more hint.
    pub fn with(mut self, hint: Hint) -> Self {
        self.hints.push(hint);
        self
    }

    /// The same with the file, or whatever else it is about, in front.
    pub fn about(self, place: impl fmt::Display) -> Self {
        Self { text: format!("{place}: {}", self.text), ..self }
    }

    /// What an error says and advises, for when the job goes on in spite of it.
    pub fn of(error: &impl Advice) -> Self {
        Self { text: error.to_string(), hints: error.hints() }
    }
}

impl From<String> for Notice {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for Notice {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Advice for Notice {
    fn hints(&self) -> Vec<Hint> {
        self.hints.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_front_end_spells_the_hints_and_leaves_the_text_alone() {
        let notice = Notice::new("`--sheet.csv` is odd")
            .with(Setting::SampleRate.hint_of(5, ""))
            .with(Setting::Channels.hint("to choose"));
        let keyword = |hint: &Hint| format!("{}={}", hint.setting.name('_'), hint.value.as_deref().unwrap_or("…"));
        assert_eq!(notice.explain(keyword), "`--sheet.csv` is odd; give sample_rate=5; to choose, give channels=…");
    }
}
