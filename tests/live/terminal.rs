//! The binary on a real terminal, which util-linux's `script` supplies.

use std::time::Duration;

use crate::setup::{isolated, printed, root};
use crate::support::model::FakeModel;
use crate::support::run::quorum;

const RED: &str = "\x1b[91m";

/// The exit code, and all that the terminal was sent.
fn on_a_terminal(rest: &str, variables: Vec<(String, String)>) -> (i32, String) {
    let diff = std::fs::read(root().join("examples/pull-request.diff")).unwrap();
    let folder = quorum().file("x.diff", diff);
    let mut script = isolated("script", &folder.path(""));
    script.env("TERM", "xterm").env("PROGRAM", env!("CARGO_BIN_EXE_quorum")).envs(variables);
    let line = format!("stty cols 100 rows 40; \"$PROGRAM\" {rest}");
    let output = script.args(["--quiet", "--return", "--command", &line, "/dev/null"]).output();
    let output = output.unwrap();
    (output.status.code().unwrap(), printed(&output))
}

#[test]
fn a_terminal_gets_a_progress_bar_and_then_one_coloured_text_report() {
    let model = FakeModel::start(|call| {
        std::thread::sleep(Duration::from_millis(700));
        call.reporting("name: Greet")
    });

    let (code, shown) = on_a_terminal("x.diff", model.env());

    let (bar, report) = shown.rsplit_once("\x1b[2K").unwrap();
    assert_eq!(code, 1);
    assert!(bar.contains("reading") && bar.contains("voting"), "{shown}");
    assert!(report.contains(RED) && report.contains("app/users.py"), "{shown}");
    assert_eq!(report.matches("Blocked by").count(), 1, "{shown}");
}

#[test]
fn no_color_turns_the_colours_off() {
    let (_, shown) = on_a_terminal("x.diff", vec![("NO_COLOR".into(), "1".into())]);

    assert!(shown.contains("Blocked by") && !shown.contains('\x1b'), "{shown}");
}

#[test]
fn with_no_diff_named_a_terminal_is_told_so_and_not_waited_for() {
    let (code, shown) = on_a_terminal("", Vec::new());

    assert!(code == 2 && shown.contains("name a diff file"), "{shown}");
}
