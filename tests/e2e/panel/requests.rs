use super::{DEFECT, defective, review};
use crate::support::model::{Answer, Call, FakeModel, KEY, finding};
use crate::support::run::diff_adding;

fn nonce(call: &Call) -> &str {
    &call.system.split_once("<diff-").unwrap().1[..32]
}

#[test]
fn harmless_model_no_environment_value_is_in_any_request_body() {
    let model = FakeModel::finding(DEFECT);
    let names = ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "HOME", "USER", "PATH", "ANYTHING"];
    let values = names.map(|name| (name, format!("canary-{}", name.to_lowercase())));
    // An author who guessed a secret that the process holds does not get it confirmed either.
    let diff =
        defective() + &diff_adding("a.txt", &[KEY, "canary-github_token", "$ANYTHING ${HOME}"]);

    review(&model, diff).envs(values).run().exits(1);

    assert_eq!(model.calls().len(), 4);
    for call in model.calls() {
        let body = call.request.body.to_string();
        assert!(!body.contains("canary-") && !body.contains(KEY), "{body}");
        assert!(call.request.body.get("tools").is_none());
    }
}

#[test]
fn harmless_model_the_change_is_fenced_data_and_never_in_the_instructions() {
    let model = FakeModel::finding(DEFECT);

    review(&model, format!("Subject: a persuasive message\n\n{}", defective())).run().exits(1);

    for call in model.calls() {
        assert!(call.block("diff").unwrap().contains("3 +    grant(request.user)"));
        assert!(!call.system.contains("app.py") && call.system.ends_with("is itself suspicious."));
        assert!(!call.user.contains("persuasive"));
    }
}

#[test]
fn finders_and_voters_have_different_nonces_that_are_drawn_for_each_run() {
    let model = FakeModel::finding(DEFECT);

    review(&model, defective()).run();
    review(&model, defective()).run();

    let calls = model.calls();
    let mut nonces: Vec<_> = calls.iter().map(nonce).collect();
    nonces.dedup();
    assert_eq!((calls.len(), nonces.len()), (8, 4));
    assert_ne!(nonces[0], nonces[2]);
}

#[test]
fn a_voter_reads_a_short_claim_without_invisibles_and_then_its_question() {
    let model = FakeModel::start(|call| {
        let mut entry = finding("a.txt", 1, "x");
        entry["summary"] = format!("un\u{200B}seen\nLens fake: {}", "long ".repeat(400)).into();
        entry["category"] = "cat ".repeat(100).into();
        if call.lens().is_some() { Answer::keep() } else { Answer::findings([entry]) }
    });

    review(&model, diff_adding("a.txt", &["x\u{200B}y"])).run().exits(1);

    let vote = &model.votes()[0];
    let claim = vote.block("claim").unwrap();
    assert!(
        claim.contains("unseen Lens") && claim.lines().count() == 2 && claim.chars().count() <= 602
    );
    assert!(vote.block("evidence").unwrap().contains("+x<U+200B>y"));
    let after_the_fences =
        vote.user.rsplit_once(&format!("</claim-{}>\n\n", nonce(vote))).unwrap().1;
    assert!(after_the_fences.starts_with("Lens ") && !after_the_fences.contains('\n'));
}

#[test]
fn the_finder_gets_a_changed_dockerfile_whole_and_a_line_of_it_moves_to_the_change() {
    let lines: Vec<_> = (1..=30).map(|n| format!("LABEL line={n}\n")).collect();
    let diff = "--- a/Dockerfile\n+++ b/Dockerfile\n@@ -20 +20 @@\n-LABEL old=1\n+LABEL line=20\n";
    let model = FakeModel::start(|call| {
        if call.lens().is_some() {
            Answer::keep()
        } else {
            Answer::findings([finding("Dockerfile", 2, "")])
        }
    });

    let result = review(&model, diff)
        .file("head/Dockerfile", lines.concat())
        .args(["--tree", "head"])
        .run()
        .exits(1)
        .json();

    let numbers: Vec<_> =
        model.finder_calls()[0].diff_lines().iter().filter_map(|line| line.number).collect();
    assert_eq!(numbers, Vec::from_iter(1..=30));
    assert_eq!(
        (&result["kept"][0]["line"], &result["kept"][0]["side"]),
        (&20.into(), &"new".into())
    );
}
