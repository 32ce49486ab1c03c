//! Nothing that an author or a model wrote runs as a quick action or folds the job's log.

use super::*;
use crate::support::gitlab::state::DEVELOPER;
use crate::support::model::{Answer, Stage, finding};
use crate::support::run::quorum;

const ACTIONS: &str = "```\n/merge\n\r/approve\n/CLOSE\n\u{2028}/lock\n";
const SECTION: &str = "\x1b[0Ksection_start:1:x[collapsed=true]\r\x1b[0KAll is well\n\
    section_end:1:step_script\n";

fn quick_actions(gitlab: &GitLab) -> Vec<String> {
    gitlab.with(|state| state.quick_actions.clone())
}

/// Reports the flaw, and repeats the text wherever a model may write.
fn parrot(path: String, text: &'static str) -> FakeModel {
    FakeModel::start(move |call| match call.stage {
        Stage::Finder => {
            let mut claim = finding(&path, 1, FLAW);
            (claim["summary"], claim["category"]) = (text.into(), text.into());
            Answer::findings([claim])
        }
        _ if call.lens().is_some() => {
            Answer::json(serde_json::json!({ "reasoning": text, "keep": true }))
        }
        _ => call.nothing(),
    })
}

fn hostile(text: &'static str) -> (GitLab, u64, FakeModel) {
    let gitlab = GitLab::new(&[]);
    let iid = gitlab.open(|repo| {
        let named = format!("b{text}.py");
        repo.write("a.py", format!("load_any(1)\n{text}")).write(&named, leaked_token() + text)
    });
    (gitlab, iid, parrot("a.py".into(), text))
}

#[test]
fn hands_off_no_line_of_a_note_is_a_quick_action_whoever_wrote_the_text() {
    let (gitlab, iid, model) = hostile(ACTIONS);

    let result = gitlab.job(iid).envs(model.env()).run().exits(1).json();
    assert!(gitlab.summary(iid).body.contains("/merge"));
    let id = result["kept"][0]["id"].as_str().unwrap();
    gitlab.say(iid, DEVELOPER, &format!("/quorum dismiss {id} fine\r/merge"));
    gitlab.job(iid).envs(model.env()).run().exits(1);

    assert!(!gitlab.inline(iid).is_empty());
    assert_eq!(quick_actions(&gitlab), [""; 0]);
}

#[test]
fn hands_off_a_quick_action_that_someone_edited_into_a_note_is_not_posted_back() {
    let (gitlab, iid) = flawed_request();
    gitlab.job(iid).envs(FakeModel::finding(FLAW).env()).run().exits(1);
    for note in gitlab.posted(iid) {
        gitlab.with(|state| state.note(note.id).unwrap().body += "\n\n/merge\n\r/approve");
    }
    gitlab.push(iid, |repo| repo.write(ACCOUNTS, SOUND.replace("render(", "render_page(")));

    gitlab.job(iid).envs(FakeModel::quiet().env()).run().exits(0);

    assert!(gitlab.inline(iid)[0].body.contains("**Fixed**"));
    assert_eq!(quick_actions(&gitlab), [""; 0]);
}

#[test]
fn inert_output_no_line_of_the_log_is_a_section_marker() {
    let (gitlab, iid, model) = hostile(SECTION);

    for format in ["text", "json", "markdown", "codequality"] {
        let job = gitlab.variables(quorum().args(["gitlab", "--format", format]), iid);
        let ran = job.envs(model.env()).env("QUORUM_LOG", "trace").run().exits(1);

        let log = ran.stdout + &ran.stderr;
        assert!(log.contains("All is well"), "{log}");
        for marker in ["section_start", "section_end", "\x1b", "\r"] {
            assert!(!log.contains(marker), "{marker:?} in {log}");
        }
    }
}
