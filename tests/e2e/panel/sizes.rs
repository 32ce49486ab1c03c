use std::collections::HashSet;

use super::{DEFECT, defective, each, review};
use crate::support::model::{Answer, Call, FakeModel, Fault, Setup, Stage, finding};
use crate::support::run::diff_adding;

fn numbered(lines: usize) -> Vec<String> {
    (1..=lines).map(|n| format!("value_{n} = compute({n})")).collect()
}

fn seen(model: &FakeModel) -> HashSet<String> {
    model.finder_calls().iter().flat_map(Call::added_lines).map(|line| line.text).collect()
}

#[test]
fn windows_of_8k_32k_and_200k_work_with_every_other_setting_at_its_default() {
    let mut lines = numbered(2000);
    lines[1500] = DEFECT.into();
    for window in [8000, 32_000, 200_000] {
        let model = Setup::window(window).start(|call| call.reporting(DEFECT));

        let result = review(&model, diff_adding("big.py", &lines)).run().exits(1).json();

        assert_eq!(
            (&result["kept"][0]["line"], each(&result["coverage"], "status")),
            (&1501.into(), vec!["reviewed"])
        );
        assert_eq!((seen(&model).len(), model.votes().len()), (2000, 3));
        assert!(model.votes()[0].block("diff").unwrap().contains("1501 +grant"));
        let reply = 16_000.min(window / 4);
        assert!(
            model
                .calls()
                .iter()
                .all(|call| call.system.len() + call.user.len() + 512 + reply <= window)
        );
    }
}

#[test]
fn no_silent_gap_all_of_20_000_lines_in_one_file_reach_the_finder() {
    let (model, lines) = (FakeModel::quiet(), numbered(20_000));

    review(&model, diff_adding("big.py", &lines)).run().exits(0);

    assert_eq!(seen(&model), lines.into_iter().collect());
}

#[test]
fn bounded_spend_text_that_decomposes_is_counted_at_its_longest() {
    let model = Setup::window(32_000).start(Call::nothing);

    review(&model, diff_adding("a.txt", &vec!["\u{FDFA}".repeat(10); 200])).run().exits(0);

    // The ligature has 3 bytes, and 33 once decomposed.
    assert!(model.calls().iter().all(|call| call.user.matches('\u{FDFA}').count() * 33 < 24_000));
    assert!(model.calls().len() >= 3);
}

#[test]
fn parts_keep_files_whole_and_name_the_others() {
    let model = FakeModel::quiet();
    let diff: String = ["a", "b", "c"]
        .iter()
        .map(|name| diff_adding(&format!("{name}.txt"), &numbered(30)))
        .collect();

    review(&model, diff).config("partBytes: 2048\nconcurrency: 1").run().exits(0);

    let calls = model.finder_calls();
    assert_eq!(calls.iter().map(|call| call.added_lines().len()).collect::<Vec<_>>(), [60, 30]);
    assert_eq!(calls[1].block("other-files"), Some("a.txt\nb.txt\n"));
}

#[test]
fn a_part_that_overflows_or_is_cut_off_is_halved_until_it_is_read() {
    for fault in [Fault::Overflow, Fault::CutOff] {
        let model = FakeModel::start(move |call| {
            if call.added_lines().len() > 80 { fault.clone().into() } else { call.nothing() }
        });

        review(&model, diff_adding("a.txt", &numbered(200))).run().exits(0).logs("in halves");

        let read = model
            .calls()
            .into_iter()
            .map(|call| call.added_lines())
            .filter(|lines| lines.len() <= 80);
        assert_eq!(read.flatten().map(|line| line.text).collect::<HashSet<_>>().len(), 200);
        assert_eq!(model.calls().len(), 7);
    }
}

#[test]
fn bounded_spend_halving_stops_after_fifteen_calls() {
    let model = FakeModel::start(|_| Fault::Overflow.into());

    review(&model, diff_adding("a.txt", &numbered(200))).run().exits(4);

    assert_eq!(model.calls().len(), 15);
}

#[test]
fn a_window_with_no_room_for_a_diff_is_refused_with_what_to_change() {
    let model = Setup::window(3000).start(Call::nothing);

    review(&model, defective()).run().exits(2).logs("raise contextTokens");

    assert_eq!(model.requests().len(), 0);
}

#[test]
fn votes_start_while_later_parts_are_still_unread() {
    let model = FakeModel::finding("value_1 =");

    review(&model, diff_adding("a.txt", &numbered(300)))
        .config("partBytes: 1024\nconcurrency: 1")
        .run()
        .exits(1);

    assert_eq!(model.calls().last().unwrap().stage, Stage::Finder);
}

#[test]
fn a_dry_run_calls_no_model_and_foretells_the_calls() {
    let model = FakeModel::quiet();
    let quorum = review(&model, diff_adding("a.txt", &numbered(300))).config("partBytes: 1024");

    let plan = quorum.clone().arg("--dry-run").run().exits(0).json();
    assert_eq!(model.requests().len(), 0);
    let usage = &quorum.run().json()["meta"]["usage"];

    assert_eq!((&plan["parts"], &plan["leastCalls"]), (&usage["calls"], &usage["calls"]));
    assert!(plan["mostTokens"].as_u64() > usage["inputTokens"].as_u64());
}

#[test]
fn in_a_file_too_long_to_search_a_quote_still_moves_the_anchor_within_its_part() {
    let mut lines = numbered(21_000);
    lines[15_000] = DEFECT.into();
    let model = FakeModel::start(|call| match call.stage {
        Stage::Finder if call.added_lines().iter().any(|line| line.text == DEFECT) => {
            Answer::findings([finding("big.py", 14_990, DEFECT)])
        }
        _ => call.reporting(DEFECT),
    });

    let result = review(&model, diff_adding("big.py", &lines)).run().exits(1).json();

    assert_eq!(result["kept"][0]["line"], 15_001);
}
