//! Where a key goes, seen from the servers.

use super::{DEFECT, assert_hidden, resolving, review, review_by};
use crate::support::model::{Call, FakeModel, Fault, KEY, MODEL, Protocol, Setup};
use crate::support::run::Quorum;

fn open_to_all() -> FakeModel {
    Setup { key: None, ..Setup::default() }.start(|call| call.reporting(DEFECT))
}

#[test]
fn bound_key_travels_in_one_header_on_every_protocol() {
    let headers = ["authorization", "x-api-key", "x-goog-api-key", "authorization"];
    for (protocol, header) in Protocol::ALL.into_iter().zip(headers) {
        let model = Setup::speaking(protocol).start(Call::nothing);

        assert_hidden(&review(&model).env("QUORUM_LOG", "trace").run().exits(0), KEY);

        for mut seen in model.requests() {
            assert!(seen.headers.remove(header).unwrap().ends_with(KEY));
            assert!(!seen.holds(KEY), "{seen:?}");
        }
    }
}

#[test]
fn bound_key_no_protocol_follows_a_redirect() {
    let elsewhere = open_to_all();
    for protocol in Protocol::ALL {
        let moved = |status| {
            Fault::Raw(status, vec![("location", elsewhere.origin() + "/v1/messages")], "".into())
        };
        for redirect in [Fault::Redirect(elsewhere.origin()), moved(302), moved(308)] {
            let model = Setup::speaking(protocol).start(move |_| redirect.clone().into());
            let quorum = review(&model).env("QUORUM_RESEARCH_RETRIES", "");

            quorum.run().exits(3).logs("follows no redirect");

            assert_eq!((model.calls().len(), elsewhere.requests().len()), (1, 0));
        }
    }
}

fn with_extras(finder: &FakeModel) -> Quorum {
    review_by(&finder.yaml(
        "headers: { X-Team: own-header }, query: { team: own-query }, extraBody: { user: own-body }",
    ))
}

const EXTRAS: [&str; 5] = [KEY, "own-header", "own-query", "own-body", MODEL];

#[test]
fn bound_key_a_panel_that_falls_back_to_the_finders_settings_takes_none_to_another_origin() {
    for protocol in Protocol::ALL {
        let finder = Setup::speaking(protocol).start(|call| call.reporting(DEFECT));
        let panel = open_to_all();
        let moved = with_extras(&finder).env("QUORUM_VOTER_BASE_URL", panel.origin());
        moved.run().exits(2).logs("set QUORUM_VOTER_MODEL");

        let ran = moved.env("QUORUM_VOTER_MODEL", "other").run().exits(1);

        ran.logs("set QUORUM_VOTER_CONTEXT_TOKENS");
        assert_eq!((finder.calls().len(), panel.votes().len()), (1, 3));
        assert_eq!(EXTRAS.map(|it| (finder.saw(it), panel.saw(it))), [(true, false); 5]);
    }
}

#[test]
fn a_panel_at_the_finders_origin_keeps_its_settings() {
    let model = FakeModel::finding(DEFECT);

    with_extras(&model).env("QUORUM_VOTER_MODEL", format!("{MODEL}-small")).run().exits(1);

    let vote = &model.votes()[0];
    assert!(vote.model.ends_with("-small") && EXTRAS.iter().all(|it| vote.request.holds(it)));
}

#[test]
fn bound_key_each_role_sends_its_own_key_and_a_failed_one_is_not_replaced_by_the_other() {
    let finder = FakeModel::finding(DEFECT);
    let setup = Setup { key: Some("the-panels-own-key".into()), ..Setup::default() };
    let panel = setup.start(|_| Fault::Unavailable.into());

    review(&finder).envs(panel.env_for("VOTER")).run().exits(4);

    assert_eq!((finder.calls().len(), panel.votes().len()), (1, 3));
    assert!(!panel.saw(KEY) && !finder.saw("the-panels-own-key"));
}

#[test]
fn bound_key_a_named_key_follows_an_override_of_its_own_base_url() {
    let (old, new) = (FakeModel::quiet(), FakeModel::quiet());

    review_by(&old.yaml("")).env("QUORUM_RESEARCH_BASE_URL", new.base_url()).run().exits(0);

    assert!(old.requests().is_empty() && new.saw(KEY));
}

#[test]
fn bound_key_a_vendors_usual_variable_goes_to_no_other_server() {
    let model = open_to_all();
    let provider = format!(
        "{{ preset: openai, baseUrl: \"{}\", model: any, contextTokens: 200000 }}",
        model.base_url()
    );

    let ran = review_by(&provider).env("OPENAI_API_KEY", KEY).run().exits(1);

    ran.logs("it is not sent OPENAI_API_KEY");
    assert!(!model.saw(KEY));
}

#[test]
fn inert_output_a_quoted_error_holds_no_key_header_value_or_path() {
    let secrets = [KEY, "blue-team", "from-a-variable", "s3cr3t"];
    for protocol in Protocol::ALL {
        let setup = Setup { prefix: "/hook/s3cr3t", ..Setup::speaking(protocol) };
        let model = setup.start(|call| {
            let seen = &call.request;
            let echoed = ["authorization", "x-api-key", "x-goog-api-key", "x-team", "x-pass"];
            let values: Vec<_> = echoed.iter().filter_map(|name| seen.header(name)).collect();
            Fault::Status(400, format!("echo {} {values:?}", seen.uri)).into()
        });
        let headers = "headers: { X-Team: blue-team, X-Pass: { env: PASS } }";
        let quorum = review_by(&model.yaml(headers)).env("PASS", "from-a-variable");

        let failed = quorum.run().exits(3).logs("echo [redacted]");
        let printed = quorum.arg("--print-config").run().exits(0);

        for secret in secrets {
            assert!(model.saw(secret));
            [&failed, &printed].into_iter().for_each(|ran| assert_hidden(ran, secret));
        }
    }
}

#[test]
fn bound_key_a_key_in_an_address_is_refused_and_not_repeated() {
    let cases = [
        (format!("baseUrl: \"https://me:{KEY}@models.example/v1\""), "user name or a password"),
        (format!("baseUrl: \"https://models.example/v1?key={KEY}\""), "has a query"),
        (format!("preset: gemini, apiKeyEnv: MODEL_KEY, query: {{ key: {KEY} }}"), "holds the key"),
        (format!("preset: openai, apiKeyEnv: {KEY}"), "never the secret itself"),
    ];
    for (fields, words) in cases {
        assert_hidden(&resolving(&fields).env("MODEL_KEY", KEY).run().exits(2).logs(words), KEY);
    }
}

#[test]
fn bound_key_no_credential_of_the_forge_or_the_runner_can_be_named() {
    let names =
        ["GITHUB_TOKEN", "gh_token", "GITLAB_TOKEN", "CI_JOB_TOKEN", "INPUT_X", "ACTIONS_X"];
    for name in names {
        let fields =
            format!("preset: vllm, apiKeyEnv: {name}, headers: {{ X-A: {{ env: {name} }} }}");

        let ran = resolving(&fields).env(name, "a-dummy-token").run().exits(2);

        ran.logs("apiKeyEnv: this names a credential").logs("X-A: this names a credential");
    }
    let under_another_name = resolving("preset: vllm, apiKeyEnv: MODEL_KEY").env("GH_TOKEN", KEY);
    under_another_name.run().exits(2).logs("MODEL_KEY holds a credential of the forge");
}

#[test]
fn a_key_is_read_without_the_line_end_that_was_pasted_with_it() {
    let model = FakeModel::quiet();

    review(&model).env("QUORUM_RESEARCH_API_KEY", format!(" {KEY}\r\n")).run().exits(0);
    review(&model).env("QUORUM_RESEARCH_API_KEY", "two\nlines").run().exits(2).logs("line break");
}
