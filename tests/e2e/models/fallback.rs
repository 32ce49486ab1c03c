//! `fallback`: who takes a request that a provider refuses or stays down for.

use serde_json::{Value, json};

use super::{DEFECT, defective, gaps, needs_fix, parts};
use crate::support::model::Protocol::{Anthropic, Gemini};
use crate::support::model::{Call, FakeModel, Fault, KEY, MODEL, Setup};
use crate::support::run::{Quorum, diff_adding, quorum};

const SPARE_KEY: &str = "dummy-spare-key-4567";

fn spare_setup() -> Setup {
    Setup { key: Some(SPARE_KEY.into()), ..Setup::speaking(Gemini) }
}

fn with_fallback(main: &FakeModel, fields: &str, spare: &FakeModel, settings: &str) -> Quorum {
    configured(quorum(), providers(main, fields, spare) + settings).stdin(defective())
}

fn configured(quorum: Quorum, config: String) -> Quorum {
    quorum.config(config).env("MODEL_KEY", KEY).env("SPARE_KEY", SPARE_KEY)
}

fn providers(main: &FakeModel, fields: &str, spare: &FakeModel) -> String {
    let main = main.yaml(&format!("fallback: spare, {fields}"));
    let spare =
        spare.yaml("retries: 0").replace("MODEL_KEY", "SPARE_KEY").replace(MODEL, "spare-model");
    format!("providers:\n  main: {main}\n  spare: {spare}\n")
}

fn mentions_fallback(result: &Value) -> bool {
    result["meta"]["notices"].to_string().contains("the fallback spare (spare-model) answered")
}

#[test]
fn bound_key_a_fallback_takes_a_refused_request_with_its_own_key_and_is_named() {
    let main = Setup::speaking(Anthropic).start(|call| match call.lens() {
        None => Fault::RefusalFor("cyber").into(),
        Some(_) => call.reporting(DEFECT),
    });
    let spare = spare_setup().start(|call| call.reporting(DEFECT));

    let result = with_fallback(&main, "", &spare, "").run().exits(1).logs("cyber").json();

    assert_eq!((spare.calls().len(), main.votes().len()), (1, 3));
    assert_eq!(result["meta"]["models"], json!([MODEL, "spare-model"]));
    assert!(mentions_fallback(&result) && gaps(&result).is_empty());
    assert!(!spare.saw(KEY) && !main.saw(SPARE_KEY));
}

#[test]
fn a_fallback_that_was_not_needed_is_neither_called_nor_named() {
    let (main, spare) = (FakeModel::quiet(), spare_setup().start(Call::nothing));

    let result = with_fallback(&main, "", &spare, "").run().exits(0).json();

    assert_eq!(result["meta"]["models"], json!([MODEL]));
    assert!(!mentions_fallback(&result) && spare.requests().is_empty());
}

#[test]
fn a_provider_that_stays_down_or_has_no_quota_is_not_waited_for_again() {
    for (fault, calls) in [(Fault::Unavailable, 2), (Fault::Quota, 1)] {
        let main = FakeModel::start(move |_| fault.clone().into());
        let spare = spare_setup().start(|call| call.reporting(DEFECT));

        with_fallback(&main, "retries: 1", &spare, "").run().exits(1);

        assert_eq!((main.calls().len(), spare.calls().len()), (calls, 4));
    }
}

#[test]
fn a_provider_that_hangs_leaves_its_fallback_time_to_answer() {
    let (main, spare) =
        (FakeModel::start(|_| Fault::Stall.into()), spare_setup().start(Call::nothing));
    let settings = "reviewTimeoutMs: 9000\npartBytes: 1024\nconcurrency: 1";

    with_fallback(&main, "timeoutMs: 3000", &spare, settings).stdin(parts(4)).run().exits(0);

    assert_eq!((main.calls().len(), spare.calls().len()), (1, 4));
}

#[test]
fn no_silent_gap_a_part_is_split_to_fit_the_fallbacks_own_window() {
    let main = FakeModel::start(|_| Fault::Refusal.into());
    let spare = Setup { window: 32_000, ..spare_setup() }.start(|call| call.reporting(DEFECT));
    let lines: Vec<_> = (0..1500).map(|n| format!("value_{n} = compute({n})")).collect();

    let review = with_fallback(&main, "", &spare, "").stdin(diff_adding("a.txt", &lines));
    review.run().exits(0);

    let calls = spare.calls();
    assert!(calls.iter().all(|call| call.system.len() + call.user.len() <= 24_000));
    assert!(lines.iter().all(|line| calls.iter().any(|call| call.user.contains(line))));
}

#[test]
fn no_silent_gap_when_both_fail_the_gap_names_both() {
    for (fault, is_lasting) in [(Fault::BadKey, true), (Fault::Unavailable, false)] {
        let main = FakeModel::start(|_| Fault::Refusal.into());
        let spare = spare_setup().start(move |_| fault.clone().into());

        let result = with_fallback(&main, "", &spare, "").run().exits(3).json();

        let detail = result["meta"]["incomplete"][0]["detail"].as_str().unwrap();
        assert!(detail.contains("provider main: ") && detail.contains("provider spare: "));
        assert_eq!((needs_fix(detail), &result["meta"]["models"]), (is_lasting, &json!([MODEL])));
    }
}

#[test]
fn a_fallback_that_is_unknown_circular_or_without_its_key_is_a_config_error() {
    let provider = |next: &str| format!("{{ model: m, contextTokens: 32000, fallback: {next} }}");
    let cases = [
        (format!("a: {}", provider("b")), "providers.a.fallback: there is no provider b"),
        (format!("a: {}", provider("a")), "providers.a.fallback: it leads in a circle"),
        (format!("a: {}, b: {}", provider("b"), provider("a")), "b.fallback: it leads in a circle"),
    ];
    for (providers, words) in cases {
        let config = format!("providers: {{ {providers} }}");

        quorum().config(config).arg("--print-config").run().exits(2).logs(words);
    }
    let model = FakeModel::quiet();
    with_fallback(&model, "", &model, "").env("SPARE_KEY", "").run().exits(2).logs("SPARE_KEY");
}

#[test]
fn doctor_does_not_let_a_fallback_cover_for_a_provider() {
    let main = FakeModel::start(|_| Fault::BadKey.into());
    let spare = spare_setup().start(|call| call.reporting(DEFECT));

    let ran = configured(quorum().arg("doctor"), providers(&main, "", &spare)).run().exits(3);

    ran.prints("failed: provider main").prints("ok: provider spare");
}

#[test]
fn a_fallback_takes_a_small_request_that_is_refused_for_its_size() {
    let main = FakeModel::start(|_| Fault::Overflow.into());
    let spare = spare_setup().start(Call::nothing);

    with_fallback(&main, "", &spare, "").run().exits(0);

    assert_eq!((main.calls().len(), spare.calls().len()), (1, 1));
}
