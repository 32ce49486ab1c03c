use std::sync::{Mutex, mpsc};

use serde_json::Value;

use super::{BY_ALL, bench, case, control, counts, defect_at, script, with_config};
use crate::support::model::{FakeModel, Fault};
use crate::support::run::{Quorum, repository_file};

const JOURNAL: &str = "runs.jsonl";

fn suite() -> Quorum {
    let suite = case(case(bench(), "a", BY_ALL, defect_at(10)), "b", "fine()", control());
    suite.args(["--journal", JOURNAL])
}

#[test]
fn a_run_that_was_killed_goes_on_from_the_review_that_it_was_in() {
    let (arrive, arrived) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let model = FakeModel::start(move |call| {
        if call.number == 4 {
            arrive.send(()).unwrap();
            let _ = released.lock().unwrap().recv();
        }
        script(call)
    });
    let quorum = suite().envs(model.env());
    let mut first = quorum.command().spawn().unwrap();
    arrived.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    first.kill().unwrap();
    first.wait().unwrap();
    drop(release);

    let scores = quorum.run().exits(0).logs("to run: 1; taken from the journal: 1").json();

    assert_eq!(model.calls().len(), 6);
    assert_eq!(counts(&scores["configs"][0]["recall"]), ["1/1", "1/1", "1/1"]);
    assert_eq!(quorum.run().exits(0).json(), scores);
    assert_eq!(model.calls().len(), 6);
}

#[test]
fn only_more_trials_other_settings_or_another_diff_are_reviewed_anew() {
    let model = FakeModel::start(script);
    let quorum = with_config(suite(), "a.yml", &model, "");
    quorum.run().exits(0).logs("to run: 2;");

    quorum.clone().args(["--trials", "3"]).run().exits(0).logs("to run: 4;");
    let relabelled = case(quorum.clone(), "a", BY_ALL, defect_at(1)).run().logs("to run: 0;");
    case(quorum.clone(), "b", "other()", control()).run().exits(0).logs("to run: 1;");
    with_config(quorum.clone(), "b.yml", &model, "temperature: 1").run().logs("to run: 2;");
    quorum.args(["-p", "code-review"]).run().exits(0).logs("to run: 2;");

    assert_eq!(counts(&relabelled.json()["configs"][0]["recall"]), ["0/1", "0/1", "0/1"]);
}

#[test]
fn a_line_that_was_cut_short_is_passed_over_and_harms_no_later_one() {
    let model = FakeModel::start(script);
    let quorum = suite().envs(model.env());
    let whole = quorum.run().exits(0).read(JOURNAL);
    let quorum = quorum.file(JOURNAL, &whole[..whole.len() - 40]);

    quorum.run().exits(0).logs("line 2 of the journal was cut short").logs("to run: 1;");

    quorum.run().exits(0).logs("to run: 0;");
}

#[test]
fn a_failed_review_stands_until_it_is_retried() {
    let model = FakeModel::start(|call| match call.number {
        0 => Fault::Unavailable.into(),
        _ => script(call),
    });
    let quorum = suite().envs(model.env());
    let found = |scores: Value| scores["configs"][0]["recall"]["blocking"]["count"].clone();
    quorum.run().exits(0);

    assert_eq!(found(quorum.run().logs("to run: 0;").json()), 0);
    assert_eq!(found(quorum.clone().arg("--retry-failed").run().logs("to run: 1;").json()), 1);
    assert_eq!(found(quorum.run().logs("to run: 0;").json()), 1);
}

#[test]
fn a_file_that_is_no_journal_is_refused_and_left_as_it_is() {
    for text in ["notes\n", "{\n  \"configs\": []\n}\n", "{\"journalVersion\":2}\n"] {
        let ran = suite().file(JOURNAL, text).run().exits(2).logs("of runs.jsonl is no line");

        assert_eq!(ran.read(JOURNAL), text);
    }
}

#[test]
fn a_journal_of_version_1_still_opens() {
    let sample =
        std::fs::read_to_string(repository_file("tests/samples/journal-v1.jsonl")).unwrap();

    let ran = suite().file(JOURNAL, &sample).run().exits(0);

    assert!(ran.read(JOURNAL).starts_with(&sample) && !ran.stderr.contains("cut short"));
}
