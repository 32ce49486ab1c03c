//! The cap on a reply's tokens: its default, and replies that reach it.

use super::{DEFECT, gaps, review, review_by};
use crate::support::model::{Call, FakeModel, Fault, KEY, Protocol, Setup, Streaming};
use crate::support::run::{Quorum, quorum};

fn hosted(model: &FakeModel, fields: &str, settings: &str) -> Quorum {
    let provider = model.yaml(&format!("preset: openai, {fields}"));
    let config = format!("providers: {{ main: {provider} }}\n{settings}");
    quorum().config(config).env("MODEL_KEY", KEY).stdin(super::defective())
}

fn caps(model: &FakeModel) -> Vec<u64> {
    model.requests().iter().filter_map(|seen| seen.body["max_completion_tokens"].as_u64()).collect()
}

#[test]
fn a_hosted_model_has_room_to_think_and_a_cap_that_is_too_low_says_so() {
    let model =
        Setup { thinking_tokens: 25_000, ..Setup::default() }.start(|it| it.reporting(DEFECT));

    hosted(&model, "", "").run().exits(1);
    assert_eq!(caps(&model), [32_768; 4]);

    hosted(&model, "maxTokens: 16000", "").run().exits(3).logs("raise maxTokens");
}

#[test]
fn a_model_that_refuses_the_larger_default_gets_the_smaller_one_from_then_on() {
    let model = Setup { max_reply: 16_384, ..Setup::default() }.start(|it| it.reporting(DEFECT));

    hosted(&model, "retries: 0", "").run().exits(1);
    assert_eq!(caps(&model), [32_768, 16_000, 16_000, 16_000, 16_000]);

    hosted(&model, "maxTokens: 20000", "").run().exits(3).logs("lower maxTokens");
}

#[test]
fn bounded_spend_the_larger_default_shrinks_to_what_the_budget_has_left() {
    let model = FakeModel::finding(DEFECT);

    hosted(&model, "", "maxReviewTokens: 32000").run().exits(1);

    assert!(caps(&model).iter().all(|cap| (16_000..32_000).contains(cap)), "{:?}", caps(&model));
}

#[test]
fn the_larger_default_takes_no_room_from_the_request() {
    let model = Setup::window(131_072).start(Call::nothing);
    let guidelines = "profiles: { security: { guidelines: [{ file: notes.md }] } }";

    hosted(&model, "", guidelines).file("notes.md", "Be careful. ".repeat(8500)).run().exits(0);

    let ([call], [cap]) = (&model.calls()[..], &caps(&model)[..]) else { panic!("not one call") };
    assert!(*cap > 16_000 && call.system.len() + call.user.len() + *cap as usize <= 131_072);
}

#[test]
fn no_silent_gap_a_reply_that_spent_its_cap_and_breaks_off_is_cut_off_whatever_the_server_says() {
    let text = r#"Perhaps {"findings": []} but look at the second line, where"#;
    for protocol in Protocol::ALL {
        for (streaming, says_stop) in [
            (Streaming::AsAsked, true),
            (Streaming::AsAsked, false),
            (Streaming::Never, true),
            (Streaming::Never, false),
        ] {
            let setup = Setup { streaming, ..Setup::speaking(protocol) };
            let model = setup.start(move |_| Fault::SpentCap { text, says_stop }.into());

            let ran = review(&model).run().exits(3).logs("the reply was cut off");

            assert_eq!(gaps(&ran.json()), ["research-failed"]);
        }
    }
}

#[test]
fn an_answer_that_is_whole_passes_though_it_spent_its_cap() {
    for text in [r#"{"findings": []}"#, "```json\n{\"findings\": []}\n```\n"] {
        let model = FakeModel::start(move |_| Fault::SpentCap { text, says_stop: true }.into());

        review_by(&model.yaml("")).run().exits(0);
    }
}
