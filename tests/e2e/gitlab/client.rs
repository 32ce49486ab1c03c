//! Where the token goes, whom the connection trusts, and what a wrong set-up is told.

use super::*;
use crate::support::listener::{Listening, Tls};

fn over_tls(tls: &Tls) -> (GitLab, u64) {
    let gitlab = GitLab::serving(Repo::holding(&[(ACCOUNTS, SOUND)]), Some(tls));
    let iid = gitlab.open(|repo| repo.write(ACCOUNTS, flawed()));
    (gitlab, iid)
}

#[test]
fn bound_key_no_read_or_write_follows_a_redirect() {
    let (gitlab, iid) = flawed_request();
    let elsewhere = GitLab::serving(gitlab.repo.clone(), None);
    let redirect = || Fault::Redirect(format!("{}/user", elsewhere.api_url()));

    gitlab.fail_when(|request| request.is_write(), redirect());
    assert!(notices(&gitlab.job(iid).run().exits(0).json()).contains("307"));
    gitlab.fail_when(|request| request.path.ends_with("/raw"), redirect());
    gitlab.job(iid).run().exits(3).logs("no redirect is followed");

    assert!(elsewhere.requests().is_empty());
}

#[test]
fn bound_key_the_token_goes_to_gitlab_alone_in_one_header_and_into_no_output() {
    let gitlab = GitLab::new(&[]);
    let token = gitlab.token();
    let iid = gitlab.open(|repo| repo.write("a.py", "load_any(1)\n"));
    let model = FakeModel::finding(FLAW);

    let ran = gitlab.job(iid).envs(model.env()).env("QUORUM_LOG", "trace").run().exits(1);

    assert!(!model.saw(&token) && !ran.stdout.contains(&token) && !ran.stderr.contains(&token));
    for request in gitlab.requests() {
        assert_eq!(request.headers["private-token"], token);
        assert_eq!(request.sent().matches(&token).count(), 1);
        assert!(!request.sent().contains(crate::support::model::KEY));
    }
}

#[test]
fn bound_key_a_certificate_of_an_unknown_ca_gets_no_request() {
    let (gitlab, iid) = over_tls(&Tls::new());
    let job = gitlab.job(iid).env("GITLAB_CA_BUNDLE", Tls::new().ca_pem);

    gitlab.job(iid).run().exits(3).logs("name that CA in GITLAB_CA_BUNDLE");
    job.clone().env("GITLAB_SSL_VERIFY", "true").run().exits(3);
    for unclear in ["0", "no", "off", "flase"] {
        job.clone().env("GITLAB_SSL_VERIFY", unclear).run().exits(2).logs("true or false");
    }

    assert!(gitlab.requests().is_empty());
}

#[test]
fn the_ca_may_be_text_a_file_with_crlf_or_the_bundle_that_models_share() {
    let tls = Tls::new();
    let (gitlab, iid) = over_tls(&tls);
    let job =
        gitlab.job(iid).file("ca.pem", format!("\u{FEFF}{}", tls.ca_pem.replace('\n', "\r\n")));
    let with = |name: &str, value: &str| job.clone().env(name, value).run();

    assert!(!with("GITLAB_CA_BUNDLE", &tls.ca_pem).exits(0).stderr.contains("warning"));
    with("GITLAB_CA_BUNDLE", "ca.pem").exits(0);
    with("QUORUM_CA_BUNDLE", "ca.pem").exits(0);
    with("GITLAB_CA_BUNDLE", "missing.pem").exits(2).logs("GITLAB_CA_BUNDLE");
    let job = job.file("notes.txt", "no certificate").env("GITLAB_CA_BUNDLE", "notes.txt");
    job.run().exits(2).logs("GITLAB_CA_BUNDLE: the CA bundle holds no certificate");
}

#[test]
fn verification_is_off_only_for_an_explicit_false_and_with_a_warning() {
    let (gitlab, iid) = over_tls(&Tls::new());

    let ran = gitlab.job(iid).env("GITLAB_SSL_VERIFY", "false").run();

    ran.exits(0).logs("warning: GITLAB_SSL_VERIFY=false").logs("can steal GITLAB_TOKEN");
}

#[test]
fn bound_key_neither_of_gitlabs_tls_settings_makes_a_models_certificate_trusted() {
    let tls = Tls::new();
    let (gitlab, iid) = over_tls(&tls);
    let (asked, requests) = std::sync::mpsc::channel();
    let app = axum::Router::new().fallback(move || {
        asked.send(()).unwrap();
        std::future::ready("{}")
    });
    let (server, model) = (Listening::start(app, Some(&tls)), FakeModel::quiet());
    let job = gitlab.job(iid).envs(model.env()).env("QUORUM_RESEARCH_BASE_URL", &server.origin);

    job.clone().env("GITLAB_SSL_VERIFY", "false").run().exits(3);
    job.clone().env("GITLAB_CA_BUNDLE", &tls.ca_pem).run().exits(3);
    assert!(requests.try_recv().is_err());

    job.file("ca.pem", &tls.ca_pem).env("QUORUM_CA_BUNDLE", "ca.pem").run();
    assert!(requests.try_recv().is_ok());
}

#[test]
fn a_wrong_variable_is_named() {
    let (gitlab, iid) = flawed_request();
    let cases = [
        ("GITLAB_TOKEN", "", 2, "A fork's pipeline gets none"),
        ("GITLAB_TOKEN", "two words", 2, "GITLAB_TOKEN holds a space"),
        ("GITLAB_TOKEN", "a-token-that-expired", 3, "401 Unauthorized; check the token"),
        ("CI_MERGE_REQUEST_IID", "", 2, "merge_request_event"),
        ("CI_MERGE_REQUEST_IID", "1/notes", 2, "CI_MERGE_REQUEST_IID must be the number"),
        ("CI_MERGE_REQUEST_IID", "9", 2, "merge request 9 does not exist"),
        ("CI_MERGE_REQUEST_PROJECT_ID", "9", 2, "check the token's project"),
        ("CI_API_V4_URL", "", 2, "CI_API_V4_URL must be"),
        ("CI_COMMIT_SHA", "main", 2, "CI_COMMIT_SHA is not the id of a commit"),
    ];
    for (name, value, code, words) in cases {
        gitlab.job(iid).env(name, value).run().exits(code).logs(words);
    }
    assert_eq!(gitlab.posted(iid), []);
}

#[test]
fn a_rate_limit_is_waited_out_unless_it_is_too_long() {
    let (gitlab, iid) = flawed_request();

    gitlab.fail_at(0, Fault::PrimaryLimit(1));
    gitlab.job(iid).run().exits(0).logs("rate limit is reached; waiting 1 s");

    gitlab.fail_when(|_| true, Fault::PrimaryLimit(3600));
    gitlab.job(iid).run().exits(3).logs("run the job again later");
}
