//! Tables, progress, colour, help and completions.

use std::process::{Command, Stdio};

use super::{AWKWARD, tool, with_thirteen_classes};
use crate::sandbox::{Outcome, Sandbox};

const TRAIN: &str = "train runs --recipe quick.toml -o m.loadsift --report r.html";

/// What a command writes to a terminal, which util-linux's `script` provides.
fn on_a_terminal(sandbox: &Sandbox, arguments: &str, no_colour: &str) -> Option<String> {
    let mut command = Command::new(tool(&["script"])?);
    command.args(["-qec", &format!("stty cols 100 rows 30; \"$LOADSIFT\" {arguments}"), "/dev/null"]);
    command.env("LOADSIFT", env!("CARGO_BIN_EXE_loadsift")).env("TERM", "xterm").env("NO_COLOR", no_colour);
    command.env("SHELL", "/bin/sh").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
    Some(Outcome::of(command.current_dir(sandbox.path("")).stdin(Stdio::null())).succeeds().stdout)
}

fn has_colour(text: &str) -> bool {
    let is_style = |rest: &str| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m');
    text.split("\u{1b}[").skip(1).any(is_style)
}

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.run("--help").succeeds().stdout;
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = lines.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let names: Vec<String> = names.map(str::to_owned).collect();
    assert!(names.len() > 10, "{help}");
    names
}

#[test]
fn progress_and_colour_show_on_a_terminal_and_not_in_a_pipe() {
    let sandbox = Sandbox::with_runs();
    let piped = sandbox.run(TRAIN).succeeds();
    assert!(!(piped.stdout + &piped.stderr).contains(['\u{1b}', '\r']) && !piped.stderr.contains("left"));

    let Some(shown) = on_a_terminal(&sandbox, TRAIN, "") else { return };
    assert!(shown.contains("Extracting features") && shown.contains(" left") && has_colour(&shown), "{shown}");
    let plain = on_a_terminal(&sandbox, TRAIN, "1").unwrap();
    assert!(plain.contains(" left") && !has_colour(&plain), "{plain}");
    assert!(!has_colour(&on_a_terminal(&sandbox, "train --help", "1").unwrap()));
    let quiet = on_a_terminal(&sandbox, &format!("{TRAIN} --quiet"), "").unwrap();
    assert!(quiet.contains("accuracy") && !quiet.contains('\u{1b}') && !quiet.contains("r.html"), "{quiet}");
}

#[test]
fn columns_line_up_under_wide_letters() {
    let printed = with_thirteen_classes().run("train manifest.csv --recipe quick.toml -o m.loadsift").succeeds().stdout;
    let rows: Vec<&str> = printed.lines().skip_while(|line| !line.ends_with(" right")).take(14).collect();
    let columns = |row: &str| row.chars().map(|letter| if letter >= '\u{3000}' { 2 } else { 1 }).sum::<usize>();
    assert!(rows.len() == 14 && rows.iter().any(|row| row.contains(AWKWARD[2])), "{printed}");
    assert!(rows.iter().all(|row| columns(row) == columns(rows[0])), "{printed}");
}

#[test]
fn every_command_has_an_example_whose_flags_it_takes() {
    let sandbox = Sandbox::new();
    for command in commands(&sandbox) {
        let help = sandbox.run(&format!("{command} --help")).succeeds().stdout;
        let (options, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("`{command}` has no example"));
        let own = format!("loadsift {command}");
        assert!(examples.contains(&own), "{examples}");
        let uses = examples.lines().filter_map(|line| line.split_once(&own)?.1.split('|').next());
        for flag in uses.flat_map(str::split_whitespace).filter(|word| word.starts_with("--")) {
            assert!(options.contains(flag), "`{command}` has no {flag}");
        }
    }
}

#[test]
fn completions_know_every_command() {
    let sandbox = Sandbox::new();
    let commands = commands(&sandbox);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = sandbox.run(&format!("completions {shell}")).succeeds().stdout;
        assert!(commands.iter().all(|command| script.contains(command)), "{shell}");
    }
    let Some(bash) = tool(&["bash"]) else { return };
    let complete = r#"source <("$0" completions bash); COMP_WORDS=(loadsift train --rep); COMP_CWORD=2
                      _loadsift loadsift --rep train; echo "${COMPREPLY[@]}""#;
    let offered = Outcome::of(Command::new(bash).args(["-c", complete, env!("CARGO_BIN_EXE_loadsift")]));
    assert_eq!(offered.succeeds().stdout, "--report\n");
}
