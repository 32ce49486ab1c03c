//! The adapter against a scripted stand-in. `tests/live` runs the real Claude Code.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::{DEFECT, assert_hidden, defective, review_by};
use crate::support::model::KEY;
use crate::support::run::{Quorum, Ran, repository_file};

/// Starts a process that would outlive the stand-in, with its pipes, and notes both ids.
const LINGER: &str = "sleep 600 &\necho $$ $! >$HOME/started\nmv $HOME/started $HOME/ids\n";

pub fn stand_in() -> PathBuf {
    repository_file("tests/e2e/models/claude")
}

fn result(changes: &Value) -> Value {
    let mut result = json!({
        "type": "result", "subtype": "success", "is_error": false, "result": r#"{"findings":[]}"#,
        "structured_output": { "findings": [] }, "stop_reason": "tool_use", "num_turns": 2,
        "terminal_reason": "completed", "safety_stops": 0, "total_cost_usd": 0.5,
        "modelUsage": { "any": { "inputTokens": 700, "cacheReadInputTokens": 200, "outputTokens": 9 } },
    });
    result.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    result
}

/// A review by a stand-in that succeeds, until its `script` or `result` is written over.
fn claude(fields: &str) -> Quorum {
    let quorum = review_by(&format!(
        "{{ protocol: claude-code, model: sonnet, contextTokens: 200000, retries: 0, {fields} }}"
    ));
    let [home, temporary] = ["", "tmp"].map(|name| quorum.path(name));
    std::fs::create_dir(&temporary).unwrap();
    quorum
        .envs([("HOME", home), ("TMPDIR", temporary), ("QUORUM_CLAUDE_CODE_COMMAND", stand_in())])
        .file("version", "2.1.358 (Claude Code)\n")
        .file("result", result(&json!({})).to_string())
        .file("script", "cat $HOME/result")
}

fn variables(ran: &Ran) -> BTreeMap<String, String> {
    let printed = ran.read("variables");
    let pairs = printed.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..1200).any(|_| {
        holds() || {
            std::thread::sleep(Duration::from_millis(50));
            false
        }
    });
    assert!(held, "{what} took over a minute");
}

/// A killed process that nobody has collected yet has no working directory.
#[track_caller]
fn assert_nothing_is_left(quorum: &Quorum) {
    for id in std::fs::read_to_string(quorum.path("ids")).unwrap().split_whitespace() {
        eventually("the end of a child", || {
            Path::new(&format!("/proc/{id}/cwd")).read_link().is_err()
        });
    }
    assert_eq!(quorum.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn harmless_model_claude_runs_isolated_in_an_empty_folder_with_the_data_on_stdin() {
    let ran = claude("maxTokens: 900").run().exits(0);

    let arguments = ran.read("arguments");
    let flags = "-p\n--output-format=json\n--tools\n\n--setting-sources\n\n--strict-mcp-config\n\
        --no-session-persistence\n--disable-slash-commands\n--max-turns=1\n--model=sonnet\n";
    assert!(arguments.starts_with(flags) && !arguments.contains(DEFECT), "{arguments}");
    let (input, instructions) = (ran.read("input"), ran.read("instructions"));
    assert!(input.starts_with("<diff-") && input.contains(DEFECT));
    assert!(instructions.contains("\"findings\"") && !instructions.contains(DEFECT));
    assert_eq!(ran.read("listing"), "");
    let variables = variables(&ran);
    let set = ["DISABLE_ATTACHMENTS", "DISABLE_FILE_MENTIONS", "MAX_RETRIES", "MAX_OUTPUT_TOKENS"];
    assert_eq!(set.map(|name| &variables[&format!("CLAUDE_CODE_{name}")]), ["1", "1", "0", "900"]);
    let expected = json!({
        "calls": 1, "inputTokens": 900, "cachedTokens": 200, "outputTokens": 9, "costUsd": 0.5,
    });
    assert_eq!(ran.json()["meta"]["usage"], expected);
}

#[test]
fn bound_key_claude_gets_only_the_variables_that_its_auth_mode_allows() {
    let given = [
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_EXTRA_BODY",
        "CLAUDE_CODE_PLUGIN_DIRS",
        "AWS_SECRET_ACCESS_KEY",
        "GITHUB_TOKEN",
        "NODE_OPTIONS",
    ];
    let modes: [(_, &[_]); 4] = [
        ("", &given[..3]),
        ("auth: login", &["CLAUDE_CODE_OAUTH_TOKEN"]),
        ("auth: api-key", &["ANTHROPIC_API_KEY"]),
        ("apiKeyEnv: MODEL_KEY", &[]),
    ];
    for (fields, passed) in modes {
        let ran = claude(fields).envs(given.map(|name| (name, format!("dummy-{name}")))).run();

        let ran = ran.exits(0);
        let variables = variables(&ran);
        let seen = variables.values().filter_map(|value| value.strip_prefix("dummy-"));
        let seen: Vec<_> = seen.filter(|name| given.contains(name)).collect();
        assert_eq!(seen, passed, "{fields}");
        assert_eq!(ran.read("variables").contains(KEY), passed.is_empty());
        assert_eq!(ran.stderr.contains("will bill ANTHROPIC_API_KEY"), fields.is_empty());
        assert_eq!(ran.read("arguments").contains("--bare"), fields.contains("api"));
    }
}

#[test]
fn no_silent_gap_a_result_that_exits_0_wrongly_is_a_failure() {
    let cases = [
        ("", json!({ "num_turns": 3 }), "claude resumed it"),
        ("structuredOutput: prompt", json!({ "num_turns": 2 }), "claude resumed it"),
        ("", json!({ "safety_stops": 1 }), "the model refused"),
        ("", json!({ "structured_output": null }), "no structured output"),
        ("", json!({ "num_turns": 0 }), "does not say that a model completed"),
        ("", json!({ "usage": { "server_tool_use": { "web_fetch_requests": 1 } } }), "a tool was"),
        ("", json!({ "type": "system" }), "printed no result"),
    ];
    for (fields, changes, words) in cases {
        claude(fields).file("result", result(&changes).to_string()).run().exits(3).logs(words);
    }
    let plain = result(&json!({ "num_turns": 1, "structured_output": null }));
    claude("structuredOutput: prompt").file("result", plain.to_string()).run().exits(0);
}

#[test]
fn claudes_errors_are_told_apart_and_hold_no_key() {
    let cases = [
        (json!({ "api_error_status": 401, "result": format!("bad {KEY}") }), 3, "not accepted"),
        (json!({ "api_error_status": 429 }), 3, "rate limit"),
        (json!({ "terminal_reason": "prompt_too_long" }), 4, "too large"),
        (json!({ "result": "exceeded the output token maximum" }), 3, "cut off"),
        (json!({ "subtype": "error_max_turns" }), 3, "error_max_turns"),
    ];
    for (changes, code, words) in cases {
        let quorum = claude("apiKeyEnv: MODEL_KEY").file("result", result(&changes).to_string());

        let ran = quorum.file("script", "cat $HOME/result; exit 1").run();

        assert_hidden(&ran.exits(code).logs(words), KEY);
    }
    claude("").file("script", "yes").run().exits(3).logs("more than 8 MiB");
}

#[test]
fn a_claude_that_is_too_old_is_not_asked() {
    let quorum = claude("").file("version", "2.1.310 (Claude Code)\n");

    quorum.run().exits(3).logs("upgrade to 2.1.311");

    assert!(!quorum.path("input").exists());
}

#[test]
fn hands_off_no_claude_is_taken_from_the_working_directory_or_a_config() {
    let quorum = claude("").env("QUORUM_CLAUDE_CODE_COMMAND", "");
    std::os::unix::fs::symlink(stand_in(), quorum.path("claude")).unwrap();
    let folder = stand_in().parent().unwrap().display().to_string();

    quorum.clone().env("PATH", ".::tmp/..").run().exits(2).logs("there is no claude on PATH");
    quorum.clone().env("QUORUM_CLAUDE_CODE_COMMAND", "./claude").run().exits(2).logs("absolute");
    claude(&format!("command: \"{folder}/claude\"")).run().exits(2).logs("main.command");
    assert!(!quorum.path("input").exists());

    let ran = quorum.env("PATH", format!(".::{folder}")).run().exits(0);
    assert_eq!(variables(&ran)["PATH"], folder);
}

#[test]
fn an_option_that_claude_cannot_honour_is_refused() {
    claude("temperature: 0").run().exits(2).logs("cannot be passed to claude-code");
    claude("auth: api-key").run().exits(2).logs("ANTHROPIC_API_KEY is not set");
    claude("auth: login, apiKeyEnv: MODEL_KEY").run().exits(2).logs("key unused");
    claude("baseUrl: \"https://models.example\"").run().exits(2).logs("would be sent your login");
}

#[test]
fn a_grandchild_that_holds_the_pipes_cannot_hang_the_call_and_is_killed() {
    let quorum = claude("").file("script", format!("{LINGER}cat $HOME/result"));

    quorum.run().exits(0);

    assert_nothing_is_left(&quorum);
}

#[test]
fn a_timeout_kills_claude_with_its_children() {
    let quorum = claude("timeoutMs: 5000").file("script", format!("{LINGER}wait"));

    quorum.run().exits(3).logs("timed out");

    assert_nothing_is_left(&quorum);
}

#[test]
fn a_signal_kills_claude_with_its_children() {
    for signal in ["INT", "TERM"] {
        let quorum = claude("").file("script", format!("{LINGER}wait"));
        let mut child = quorum.command().spawn().unwrap();
        child.stdin.take().unwrap().write_all(defective().as_bytes()).unwrap();
        eventually("the start of claude", || quorum.path("ids").exists());

        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("/bin/sh").args(["-c", &kill]).status().unwrap().success());

        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_nothing_is_left(&quorum);
    }
}
