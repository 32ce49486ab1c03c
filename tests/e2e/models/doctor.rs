use std::net::TcpListener;

use super::assert_hidden;
use crate::support::model::{Answer, FakeModel, Fault, KEY, Protocol, Setup};
use crate::support::run::{Quorum, quorum};

fn doctor() -> Quorum {
    quorum().arg("doctor").env("MODEL_KEY", KEY)
}

#[test]
fn doctor_tries_each_provider_with_one_small_call() {
    let models = Protocol::ALL.map(|it| Setup::speaking(it).start(|_| Answer::keep()));
    let [a, b, c, d] = models.each_ref().map(|model| model.yaml(""));
    let config = format!(
        "providers: {{ a: {a}, b: {b}, c: {c}, spare: {d} }}\nroles: {{ research: [a, b], voter: c }}"
    );

    let ran = doctor().config(config).run().exits(0).prints("quorum.yml is valid");

    assert_eq!(ran.stdout.matches("fake-model answered").count(), 4);
    for model in models {
        let [call] = &model.calls()[..] else { panic!("not one call") };
        assert!(call.system.len() + call.user.len() < 500);
    }
}

#[test]
fn doctor_says_what_to_do_about_each_failure() {
    let cases = [
        (Fault::BadKey.into(), "check the key"),
        (Fault::UnknownModel.into(), "check the model id"),
        (Fault::Quota.into(), "add credit"),
        (Fault::CutOff.into(), "raise maxTokens"),
        (Fault::Unavailable.into(), "that the server is up"),
        (Fault::Status(400, format!("{KEY} takes no temperature")).into(), "takes no temperature"),
        (Answer::text("Hello!"), "choose a stronger model"),
    ];
    for (answer, words) in cases {
        let model = FakeModel::start(move |_| answer.clone());

        let ran = doctor().config(format!("providers: {{ main: {} }}", model.yaml(""))).run();

        assert_hidden(&ran.exits(3).prints("failed: provider main").prints(words), KEY);
        assert_eq!(model.calls().len(), 1);
    }
}

#[test]
fn doctor_names_the_address_at_which_nobody_listens() {
    let model = FakeModel::start(|_| Answer::keep());
    let closed =
        format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let quorum = doctor().envs(model.env()).envs(model.env_for("VOTER"));

    let ran = quorum.env("QUORUM_VOTER_BASE_URL", &closed).run().exits(3);

    ran.prints("ok: provider research").prints(&closed).logs("1 of 2 providers failed");
}

#[test]
fn doctor_only_notes_what_a_provider_lacks_that_no_review_calls() {
    let model = FakeModel::start(|_| Answer::keep());
    let main = model.yaml("");
    let spare = main.replace("MODEL_KEY", "SPARE_KEY");
    let config =
        format!("providers: {{ main: {main}, spare: {spare} }}\nroles: {{ research: main }}");

    doctor().config(config).run().exits(0).prints("SPARE_KEY, which is not set");

    assert_eq!(model.calls().len(), 1);
}

#[test]
fn doctor_refuses_a_wrong_config_and_says_when_there_is_no_model() {
    doctor().config("provider: {}").run().exits(2).logs("quorum.yml:1");
    doctor().run().exits(0).prints("the rules alone");
}
