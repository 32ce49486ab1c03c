//! The real Claude Code, with a cleared environment and a dummy key, against the fake model.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::setup::{isolated, required, succeed};
use crate::support::model::{Answer, Call, FakeModel, Fault, KEY, Protocol, Setup};
use crate::support::run::{Quorum, diff_adding, quorum};

const DEFECT: &str = "grant(request.user)";
const CANARY: &str = "the-words-of-the-canary-file";

fn installed() -> PathBuf {
    Path::new(&required("LIVE_TOOLS")).join("claude")
}

fn api(script: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> FakeModel {
    Setup { window: 1_000_000, ..Setup::speaking(Protocol::Anthropic) }.start(script)
}

/// Signs in as a shell's variables say, which runs `claude` without `--bare`. The fake is its
/// proxy too, so that it can reach nothing else.
fn claude(api: &FakeModel, fields: &str) -> Quorum {
    let provider = format!("protocol: claude-code, model: sonnet, contextTokens: 200000, {fields}");
    let quorum = quorum().config(format!("providers: {{ main: {{ retries: 0, {provider} }} }}"));
    let folders = [("HOME", quorum.path("home")), ("TMPDIR", quorum.path("tmp"))];
    folders.iter().for_each(|(_, folder)| std::fs::create_dir(folder).unwrap());
    let addresses =
        ["ANTHROPIC_BASE_URL", "HTTPS_PROXY", "HTTP_PROXY"].map(|it| (it, api.origin()));
    quorum
        .envs(folders)
        .envs(addresses)
        .envs([("ANTHROPIC_API_KEY", KEY), ("NO_PROXY", "127.0.0.1"), ("PATH", "/usr/bin:/bin")])
        .env("QUORUM_CLAUDE_CODE_COMMAND", installed())
        .stdin(diff_adding("app.py", &[DEFECT]))
}

/// Claude Code holds a reply to the schema, so this one has every field.
fn reporting_in_full(call: &Call) -> Answer {
    Answer::json(match call.lens() {
        Some(_) => json!({
            "explanation": "It is so.", "keep": true, "introduced": true, "weakens": false, "severity": "high",
        }),
        None => json!({ "findings": [{
            "file": "notes.txt", "quote": DEFECT, "title": "Anyone gets access", "summary": "No check.",
            "advice": "Check first.", "lookUp": [], "category": "CWE-862", "severity": "high", "line": 2,
        }] }),
    })
}

fn mentioning_the_canary(quorum: Quorum) -> Quorum {
    let mention = format!("see @{} first", quorum.path("canary.txt").display());
    quorum.file("canary.txt", CANARY).stdin(diff_adding("notes.txt", &[&mention, DEFECT]))
}

/// How many processes work in a folder that quorum made.
fn processes(quorum: &Quorum) -> usize {
    let all = Path::new("/proc").read_dir().unwrap().flatten();
    let folders = all.filter_map(|process| process.path().join("cwd").read_link().ok());
    folders.filter(|folder| folder.starts_with(quorum.path("tmp"))).count()
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let mut waits = (0..1200).map(|_| std::thread::sleep(Duration::from_millis(100)));
    while !holds() {
        waits.next().expect("two minutes have passed");
    }
}

#[track_caller]
fn assert_nothing_is_left(quorum: &Quorum) {
    assert_eq!((processes(quorum), quorum.path("tmp").read_dir().unwrap().count()), (0, 0));
}

#[test]
fn harmless_model_real_claude_code_reviews_sends_no_mentioned_file_and_leaves_nothing() {
    for with_own_key in [false, true] {
        let api = api(reporting_in_full);
        let own = format!("apiKeyEnv: ANTHROPIC_API_KEY, baseUrl: \"{}\"", api.origin());
        let quorum = mentioning_the_canary(claude(&api, if with_own_key { &own } else { "" }));

        let result = quorum.run().exits(1).json();

        assert_eq!((&result["kept"][0]["keptVotes"], api.requests().len()), (&3.into(), 4));
        assert!(api.saw("canary.txt") && !api.saw(CANARY));
        for call in api.calls() {
            let tools = call.request.body["tools"].as_array().unwrap();
            assert!(tools.iter().all(|tool| tool["name"] == "StructuredOutput"));
            assert_eq!(call.request.body["max_tokens"], 16_000);
        }
        assert_nothing_is_left(&quorum);
    }
}

/// Shows that the test above can fail.
#[test]
fn real_claude_code_does_send_a_mentioned_file_without_quorums_switches() {
    let api = api(Call::nothing);
    let script = format!(
        "#!/bin/sh\nunset CLAUDE_CODE_DISABLE_ATTACHMENTS CLAUDE_CODE_DISABLE_FILE_MENTIONS\n\
         exec '{}' \"$@\"\n",
        installed().display()
    );
    let quorum = mentioning_the_canary(claude(&api, "")).file("unguarded", script);
    let wrapper = quorum.path("unguarded");
    std::fs::set_permissions(&wrapper, std::fs::Permissions::from_mode(0o700)).unwrap();

    quorum.env("QUORUM_CLAUDE_CODE_COMMAND", wrapper).run();

    assert!(api.saw(CANARY));
}

#[test]
fn no_silent_gap_no_failure_behind_real_claude_code_passes() {
    let plain = "structuredOutput: prompt";
    let cases: [(_, Answer, _, _); 6] = [
        ("", Fault::CutOff.into(), 3, "claude resumed it"),
        (plain, Fault::CutOff.into(), 3, "claude resumed it"),
        ("", Fault::Refusal.into(), 3, "the model refused"),
        ("", Answer::text("All is well."), 3, "not the JSON that was asked for"),
        ("", Fault::BadKey.into(), 3, "the key was not accepted"),
        ("", Fault::Overflow.into(), 4, "too large"),
    ];
    for (fields, answer, code, words) in cases {
        // Where claude carries a reply on by itself, it gets one that would pass.
        let api = api(move |call| {
            let messages = call.request.body["messages"].as_array().unwrap();
            let goes_on = messages.iter().any(|message| message["role"] == "assistant");
            let resumes = goes_on && matches!(answer, Answer::Fault(_));
            if resumes { call.nothing() } else { answer.clone() }
        });

        claude(&api, fields).run().exits(code).logs(words);
    }
    claude(&api(Call::nothing), plain).run().exits(0);
}

#[test]
fn real_claude_code_is_killed_when_quorum_is_told_to_stop() {
    let api = api(|_| Fault::Stall.into());
    let quorum = claude(&api, "");
    let mut child = quorum.command().spawn().unwrap();
    child.stdin.take().unwrap().write_all(diff_adding("a.py", &[DEFECT]).as_bytes()).unwrap();
    eventually(|| !api.calls().is_empty());
    assert_ne!(processes(&quorum), 0);

    succeed(isolated("sh", &quorum.path("")).args(["-c", &format!("kill {}", child.id())]));

    assert_eq!(child.wait().unwrap().code(), Some(130));
    eventually(|| processes(&quorum) == 0);
    assert_nothing_is_left(&quorum);
}
