//! Rate limits, redirects and replies that never end.

use super::*;
use crate::support::github::Fault;

#[test]
fn a_rate_limit_is_waited_out_on_reads_queries_and_writes() {
    let (github, number) = clean_pull();
    github.on_pull_request_target(number).run().exits(0);
    let writing = github.requests().iter().position(|request| request.is_write()).unwrap();

    for (at, fault) in [
        (0, Fault::PrimaryLimit(0)),
        (3, Fault::PrimaryLimit(0)),
        (writing, Fault::SecondaryLimit(403, 1)),
    ] {
        github.reset();
        github.with(|state| state.comments.clear());
        github.fail_at(at, fault);
        github
            .on_pull_request_target(number)
            .run()
            .exits(0)
            .logs("rate limit is reached; waiting 1 s");
        assert_eq!(github.conversation(number).len(), 1);
    }
}

#[test]
fn bounded_spend_a_rate_limit_that_lasts_too_long_fails_at_once_with_its_cause() {
    let (github, number) = clean_pull();

    for fault in [Fault::PrimaryLimit(3000), Fault::SecondaryLimit(429, 0)] {
        github.reset();
        github.fail_when(|_| true, fault);
        github.on_pull_request_target(number).run().exits(3).logs("rate limit");
        assert!(github.requests().len() < 30);
    }
}

#[test]
fn bound_key_no_redirect_is_followed() {
    let ((github, number), elsewhere) = (clean_pull(), GitHub::new(&[]));
    github.fail_when(|_| true, Fault::Redirect(elsewhere.api_url()));

    github.on_pull_request_target(number).run().exits(3).logs("no redirect is followed");

    assert!(elsewhere.requests().is_empty());
}

#[test]
fn bound_key_the_token_goes_to_no_second_host() {
    let ((github, number), elsewhere) = (clean_pull(), GitHub::new(&[]));

    let job = github.on_pull_request_target(number);
    job.env("GITHUB_GRAPHQL_URL", &elsewhere.graphql_url()).run().exits(2).logs("different hosts");

    assert!(elsewhere.requests().is_empty());
}

#[test]
fn bounded_spend_a_reply_that_never_ends_is_cut_off() {
    let (github, number) = clean_pull();
    github.fail_when(|request| request.sent().contains("defaultBranchRef"), Fault::Endless);

    github.on_pull_request_target(number).run().exits(3).logs("over 64 MiB");
}

#[test]
fn a_token_with_a_line_break_inside_is_refused_and_one_around_it_is_forgiven() {
    let (github, number) = clean_pull();
    let run =
        |token: &str| github.on_pull_request_target(number).input("github-token", token).run();

    run("two\nlines").exits(2).logs("paste it again");
    run(&format!(" {}\r\n", github.token())).exits(0);
}

#[test]
fn a_missing_permission_is_named() {
    let (github, number) = clean_pull();
    github.grant("contents", crate::support::github::state::Access::None);

    github.on_pull_request_target(number).run().exits(3).logs("contents: read");
}
