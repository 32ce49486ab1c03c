//! Suggestions, and writes that GitHub refuses.

use super::*;
use crate::support::github::Fault;
use crate::support::github::state::Place;

#[test]
fn a_rules_fix_is_posted_as_a_suggestion_on_the_last_line_that_it_replaces() {
    let github = GitHub::new(&[]);
    let workflow = "on: issues\npermissions: {}\njobs:\n  greet:\n    runs-on: ubuntu-latest\n    steps:\n      \
        - run: |\n          echo \"${{ github.event.issue.title }}\"\n          date\n";
    let number = github.open(|repo| repo.write(".github/workflows/greet.yml", workflow));

    let (_, result) = with_result(github.on_pull_request_target(number));

    let (fix, posted) = (&result["kept"][0]["fix"], &github.inline(number)[0]);
    let block = format!("```suggestion\n{}\n```", fix["replacement"].as_str().unwrap());
    assert!(posted.text.body.contains(&block), "{}", posted.text.body);
    assert!(matches!(posted.place, Place::Line { line, .. } if fix["endLine"] == line));
    let review = github.requests().into_iter().find(|request| request.path.ends_with("/reviews"));
    assert_eq!(review.unwrap().body["comments"][0]["start_line"], fix["startLine"]);
}

#[test]
fn one_line_that_github_refuses_costs_no_other_finding_its_comment() {
    let github = GitHub::new(&[]);
    let function = |n| format!("def show(request):\n    return {FLAW}request, {n})\n");
    let number = github
        .open(|repo| (0..6).fold(repo, |repo, n| repo.write(&format!("view{n}.py"), function(n))));
    let holds_the_line = |body: &Value| body["comments"].to_string().contains("view4.py");
    github.fail_when(move |request| holds_the_line(&request.body), Fault::Status(422));

    reviewing(&github, number, &FakeModel::finding(FLAW)).run().exits(1).logs("got no comment");

    assert_eq!(github.inline(number).len(), 5);
    assert!(github.conversation(number)[0].text.body.contains("view4.py:2"));
}

#[test]
fn a_failure_to_comment_does_not_fail_a_clean_change() {
    let (github, number) = clean_pull();

    for status in [403, 422, 500] {
        github.reset();
        github.fail_when(|request| request.is_write(), Fault::Status(status));

        github.on_pull_request_target(number).run().exits(0).logs("notice: ");
    }
}
