use super::*;
use crate::support::model::KEY;

fn priced(model: &FakeModel) -> Quorum {
    let provider = model.yaml("price: { input: 3, output: 15 }");
    let config = format!(
        "providers:\n  main: {provider}\npartBytes: 2000\nmaxFindings: 2\nexclude: [docs/**]\n"
    );
    let long: Vec<_> = (0..300).map(|n| format!("value_{n} = compute({n})")).collect();
    let diff = defective() + &diff_adding("long.py", &long) + &diff_adding("docs/a.md", &["Hi"]);
    quorum().config(config).env("MODEL_KEY", KEY).stdin(diff)
}

#[test]
fn a_dry_run_calls_no_model_and_foretells_a_review_that_finds_nothing() {
    let model = FakeModel::quiet();

    let plan = priced(&model).arg("--dry-run").run().exits(0).json();
    assert!(model.requests().is_empty());
    let result = priced(&model).run().exits(0).json();

    assert!(plan["parts"].as_u64().unwrap() > 2);
    assert_eq!(plan["leastCalls"], model.calls().len());
    assert_eq!(plan["files"], result["coverage"]);
}

#[test]
fn bounded_spend_a_review_that_finds_too_much_stays_within_its_dry_run() {
    let model = FakeModel::finding("0 = compute(");

    let plan = priced(&model).arg("--dry-run").run().exits(0).json();
    let usage = priced(&model).run().exits(1).json()["meta"]["usage"].take();

    let number = |value: &Value| value.as_f64().unwrap();
    let tokens = number(&usage["inputTokens"]) + number(&usage["outputTokens"]);
    assert!(number(&usage["calls"]) <= number(&plan["mostCalls"]), "{usage} {plan}");
    assert!(tokens <= number(&plan["mostTokens"]), "{usage} {plan}");
    assert!(number(&usage["costUsd"]) <= number(&plan["mostCostUsd"]), "{usage} {plan}");
}

#[test]
fn a_dry_run_prints_text_or_json_and_nothing_else() {
    let model = FakeModel::quiet();
    let run = priced(&model).arg("--dry-run");

    let text = run.clone().args(["-f", "text"]).run().exits(0);

    let plan = run.run().exits(0).json();
    let [base, each] = ["baseCostUsd", "findingCostUsd"].map(|name| {
        let cost = plan[name].as_f64().unwrap();
        assert!(cost > 0.0 && cost < plan["mostCostUsd"].as_f64().unwrap(), "{plan}");
        (cost * 100.0).ceil() / 100.0
    });
    let text = text.prints(&format!(
        "Cost:    about {base:.2} USD if nothing is found, and about {each:.2} USD more for each finding\n"
    ));
    let text = text.prints("USD if nothing is found, and about 0.0");
    text.prints("excluded    docs/a.md").prints("Files:   3").prints("USD at most");
    run.args(["-f", "sarif"]).run().exits(2).logs("text or json");
}
