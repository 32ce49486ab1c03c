//! What one vendor's server does that the others do not.

use super::{DEFECT, review, review_by};
use crate::support::model::Protocol::{Anthropic, Ollama};
use crate::support::model::{Call, Fault, Setup, Streaming};

#[test]
fn a_reply_that_missed_anthropics_schema_is_asked_for_again() {
    let model = Setup::speaking(Anthropic).start(|call| match call.number {
        0 => Fault::SchemaFailed.into(),
        _ => call.reporting(DEFECT),
    });

    review(&model).run().exits(1);

    assert_eq!(model.finder_calls().len(), 2);
}

#[test]
fn a_cyber_refusal_says_what_it_is_and_what_to_do() {
    for streaming in [Streaming::AsAsked, Streaming::Never] {
        let setup = Setup { streaming, ..Setup::speaking(Anthropic) };
        let model = setup.start(|_| Fault::RefusalFor("cyber").into());

        review(&model).run().exits(3).logs("cyber safeguard").logs("name one in fallback");
    }
}

#[test]
fn a_key_that_spans_workspaces_is_told_which_header_to_send() {
    let model = Setup { spans_workspaces: true, ..Setup::speaking(Anthropic) }.start(Call::nothing);

    let ran = review(&model).run().exits(3).logs("headers: { anthropic-workspace-id: ID }");

    ran.logs("stopped calling provider research");
    review_by(&model.yaml("headers: { anthropic-workspace-id: wrkspc_01 }")).run().exits(0);
}

#[test]
fn a_count_without_the_cached_prefix_is_no_cut_on_ollamas_own_api() {
    let model = Setup::speaking(Ollama).start(|_| Fault::SilentCut.into());

    review(&model).run().exits(0);

    assert_eq!(model.calls()[0].request.body["truncate"], false);
}
