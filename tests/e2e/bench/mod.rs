//! `quorum bench`, with a scripted model whose every answer is known.

mod input;
mod resume;
mod scores;
mod shipped;

use serde_json::{Value, json};

use crate::support::model::{Answer, Call, FakeModel, Fault, KEY, Stage};
use crate::support::run::{Quorum, diff_adding, quorum};

fn bench() -> Quorum {
    quorum().args(["bench", "suite"]).env("MODEL_KEY", KEY)
}

/// A case that adds `app.py`, whose tenth line is `line`.
fn case(quorum: Quorum, id: &str, line: &str, labels: Value) -> Quorum {
    let mut lines = vec!["pass"; 9];
    lines.push(line);
    quorum
        .file(&format!("suite/{id}/change.diff"), diff_adding("app.py", &lines))
        .file(&format!("suite/{id}/case.json"), labels.to_string())
}

fn defect_at(line: u32) -> Value {
    json!({ "kind": "defect", "expect": [{ "path": "app.py", "start": line, "end": line }] })
}

fn defect(more: Value) -> Value {
    let mut labels = defect_at(10);
    labels.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    labels
}

fn control() -> Value {
    json!({ "kind": "control", "expect": [] })
}

/// The code says what happens to it: `found()` is reported, the lenses that it names keep it, and
/// `outage()` fails the finder.
fn script(call: &Call) -> Answer {
    match &call.stage {
        Stage::Voter(lens) => Answer::vote(call.block("evidence").unwrap().contains(lens.as_str())),
        _ if call.user.contains("outage()") => Fault::Unavailable.into(),
        _ => call.reporting("found("),
    }
}

const BY_ALL: &str = "found(reachability, impact, defenses)";

fn with_config(quorum: Quorum, name: &str, model: &FakeModel, more: &str) -> Quorum {
    let provider = model.yaml(&format!("retries: 0, {more}"));
    let config = format!("providers: {{ main: {provider} }}\nroles: {{ research: main }}");
    quorum.file(name, config).args(["--config", name])
}

/// Before the panel, after it, and blocking, each as `count/of`.
fn counts(recall: &Value) -> [String; 3] {
    ["beforePanel", "afterPanel", "blocking"]
        .map(|stage| format!("{}/{}", recall[stage]["count"], recall[stage]["of"]))
}
