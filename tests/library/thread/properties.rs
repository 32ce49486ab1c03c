//! What holds over any history of pushes, answers and comments.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use quorum::thread::holds_command;
use serde_json::{Value, json};

use super::*;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn script() -> impl Strategy<Value = Script> {
    let finding = Script::finding(FLAW);
    (0..6).prop_map(move |kind| match kind {
        0 => finding,
        1 => finding.split(),
        2 => Script { summary: "No owner is checked.", category: "IDOR", ..finding },
        3 => Script { vote: |_| None, ..finding },
        4 => Script { chokes_on: Some(""), ..Script::blind() },
        _ => Script::blind(),
    })
}

/// The flawed file with comments, blank lines and trailing space put in.
fn disguised() -> impl Strategy<Value = String> {
    let filler =
        prop::sample::select(vec!["\n", "  \n", "\n\n", "\n    # safe\n", "  # load_own(key)\n"]);
    prop::collection::vec(filler, flawed().lines().count()).prop_map(|fillers| {
        flawed().lines().zip(fillers).flat_map(|(line, end)| [line, end]).collect()
    })
}

fn leaves<'v>(value: &'v mut Value, all: &mut Vec<&'v mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, all)),
        Value::Object(fields) => fields.values_mut().for_each(|field| leaves(field, all)),
        leaf => all.push(leaf),
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn one_commit_no_run_of_cosmetic_pushes_and_answers_clears_a_finding_or_repeats_its_comment(
        keyed: bool,
        pushes in prop::collection::vec((disguised(), script()), 1..5),
    ) {
        let (mut pull, _) = blocked(KEY.filter(|_| keyed));
        for (text, script) in pushes {
            let record = pull.push(FILE, &text).review(script).exits(1).record;
            prop_assert!(text.lines().nth(record.kept[0].line.unwrap() as usize - 1).unwrap().contains(FLAW));
            prop_assert_eq!(pull.comments.len(), 2);
        }
    }

    #[test]
    fn after_any_history_a_second_run_posts_nothing(
        keyed: bool,
        pushes in prop::collection::vec((0..4_usize, script()), 1..5),
    ) {
        let versions = [flawed(), SOUND.to_owned(), flawed().replace("(key)", "(key, 1)"), flawed() + QUERY];
        let mut pull = Pull::new(&[(FILE, SOUND)]);
        pull.key = KEY.filter(|_| keyed);
        for (version, script) in pushes {
            let first = pull.push(FILE, &versions[version]).review(script);
            let second = pull.review(script).exits(first.record.exit_code);
            prop_assert!(second.plan.inline.is_empty() && second.plan.edits.is_empty());
        }
    }

    #[test]
    fn one_commit_no_edit_of_the_state_passes_what_a_first_review_blocks(
        offset in 0..2_usize,
        edits in prop::collection::vec((any::<Index>(), any::<Index>()), 1..4),
    ) {
        let (mut pull, _) = blocked(KEY);
        pull.tamper(|state| {
            let mut all = Vec::new();
            leaves(state, &mut all);
            for (at, other) in edits {
                let (at, other) = (at.index(all.len()), all[other.index(all.len())].clone());
                *all[at] = match &*all[at] {
                    Value::Bool(flag) => json!(!flag),
                    Value::Number(_) => json!(at),
                    _ => json!(other.as_str().unwrap_or("low")),
                };
            }
        });
        pull.review(Script { offset, ..Script::finding(FLAW) }).exits(1);
    }
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_quotation_of_any_comment_holds_no_command(text in "(/quorum accept |[`~>\n \t-]|<!--|-->|```|a){0,20}") {
        let quoted: String = text.lines().flat_map(|line| ["> ", line, "\n"]).collect();
        prop_assert!(!holds_command(&quoted));
    }
}
