//! The manual says what the command does.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sandbox::{Outcome, Sandbox};

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")
}

/// The fenced blocks of one language in a page.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(str::to_owned).collect()
}

/// Every page, and the README.
fn pages() -> Vec<PathBuf> {
    let listed = ["", "papers"].into_iter().flat_map(|folder| docs().join(folder).read_dir().unwrap());
    let pages =
        listed.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.chain([docs().join("../README.md")]).collect()
}

#[cfg(unix)]
#[test]
fn the_tutorial_runs_as_written() {
    let sandbox = Sandbox::new();
    let script = format!("loadsift() {{ \"$0\" \"$@\"; }}\n{}", blocks(&docs().join("tutorial.md"), "sh").concat());
    let mut shell = Command::new("sh");
    shell.args(["-ec", &script, env!("CARGO_BIN_EXE_loadsift")]).current_dir(sandbox.path(""));
    let outcome = Outcome::of(&mut shell).succeeds();
    let last_update = outcome.stdout.lines().rfind(|line| line.contains(r#""state":"#));
    assert!(last_update.unwrap().contains(r#""state":"low""#), "{}", outcome.stdout);
    let events = std::fs::read_to_string(sandbox.path("events.csv")).unwrap();
    assert!([",low", ",high"].iter().all(|state| events.contains(state)), "{events}");
    assert!(["high.svg", "modes.svg", "drum.html", "tuesday.html"].iter().all(|file| sandbox.path(file).exists()));
}

#[test]
fn the_recipes_in_the_manual_train() {
    let (sandbox, recipes) = (Sandbox::with_runs(), blocks(&docs().join("recipes.md"), "toml"));
    assert!(!recipes.is_empty());
    for recipe in recipes {
        sandbox.write("shown.toml", recipe);
        sandbox.run("train runs --recipe shown.toml --no-evaluate -o m.loadsift").succeeds();
    }
}

#[test]
fn every_command_shown_uses_flags_that_exist() {
    let (sandbox, mut checked) = (Sandbox::new(), 0);
    for page in pages() {
        let shown =
            ["sh", "console", ""].map(|language| blocks(&page, language).concat()).concat().replace("\\\n", " ");
        let commands = shown.lines().flat_map(|line| line.split(" | "));
        for call in commands.filter_map(|command| command.trim_start_matches("$ ").strip_prefix("loadsift ")) {
            let mut words = call.split_whitespace().take_while(|word| !["#", ">"].contains(word));
            let help = sandbox.run(&format!("{} --help", words.next().unwrap())).succeeds().stdout;
            for flag in words.filter(|word| word.starts_with("--")) {
                assert!(help.contains(flag.split('=').next().unwrap()), "{}: {flag} in {call}", page.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 30, "{checked}");
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                link.starts_with("http") || page.parent().unwrap().join(link).exists(),
                "{}: {link}",
                page.display()
            );
        }
    }
}
