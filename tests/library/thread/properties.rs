//! What holds over any history of pushes, answers and comments.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use quorum::thread::holds_command;
use serde_json::{Value, json};

use super::pull::{MAINTAINER, OPENER};
use super::script::Stage;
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
        2 => Script { summary: "No owner is checked.", category: "cwe-639", ..finding },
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

#[derive(Clone, Copy, Debug)]
enum Event {
    /// One of [`version`]'s.
    Edit(usize),
    OtherFile(usize),
    Comment,
    Say(&'static str, &'static str),
}

/// The last is the base's. The second changes a neighbour of the cited line, and the third that line.
fn version(nth: usize) -> String {
    let edited = |from, to| flawed().replace(from, to);
    [
        flawed(),
        edited("touch(", "stamp("),
        edited("(key)", "(key, 1)"),
        edited("load_any(key)", "own"),
        SOUND.into(),
    ][nth]
        .clone()
}

fn event() -> impl Strategy<Value = Event> {
    let said = [
        (MAINTAINER, "dismiss"),
        (OPENER, "dismiss"),
        (OPENER, "dispute"),
        (MAINTAINER, "review"),
        (MAINTAINER, "accept"),
    ];
    prop_oneof![
        3 => (0..5_usize).prop_map(Event::Edit),
        2 => (0..9_usize).prop_map(Event::OtherFile),
        1 => Just(Event::Comment),
        2 => prop::sample::select(said.to_vec()).prop_map(|(login, verb)| Event::Say(login, verb)),
    ]
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn one_commit_a_blocking_finding_closes_only_by_a_vote_on_new_code_a_revert_or_a_dismissal(
        keyed: bool,
        history in prop::collection::vec((event(), 0..6_usize), 1..10),
    ) {
        let (mut pull, mut id) = blocked(KEY.filter(|_| keyed));
        let panels = [
            Script::keeping(),
            Script::finding(FLAW),
            Script::blind().split(),
            Script::voting(|_| None),
            Script::blind(),
            Script { severity: Some("low"), ..Script::keeping() },
        ];
        let (mut code, mut comments) = ((0, None), String::new());
        // The versions that a panel upheld, the cited lines that were dismissed, and whether it is open.
        let (mut upheld, mut dismissed, mut is_open) = (vec![code], Vec::new(), true);
        for (event, panel) in history {
            let line = |nth: usize| nth.max(1);
            match event {
                Event::Edit(nth) => code.0 = nth,
                Event::OtherFile(nth) => code.1 = Some(nth),
                Event::Comment => comments += "# A note.\n",
                Event::Say(login, verb) => {
                    let target = if verb == "accept" { pull.commit() } else { id.clone() };
                    pull.say(login, &format!("/quorum {verb} {target} it is public"));
                    if (login, verb) == (MAINTAINER, "dismiss") {
                        dismissed.push(line(code.0));
                        dismissed.extend(upheld.iter().map(|it| line(it.0)).filter(|_| !is_open));
                    }
                }
            }
            pull.push(FILE, &(version(code.0) + &comments));
            code.1.iter().for_each(|nth| _ = pull.push("other.py", &format!("OTHER = {nth}\n")));

            let run = pull.review(panels[panel]);

            let blocking = run.record.kept.iter().find(|entry| entry.blocking);
            let votes = run.requests(Stage::Voter);
            let was_voted_on = votes.iter().any(|vote| !vote.contains("<argument-"));
            if !run.record.dismissed.is_empty() {
                prop_assert!(dismissed.contains(&line(code.0)) || code.0 >= 3 && !dismissed.is_empty());
            } else if let Some(entry) = blocking {
                (id, is_open) = (entry.id.expose().to_owned(), true);
                upheld.extend(Some(code).filter(|_| was_voted_on && panel < 3 && dismissed.is_empty()));
            } else {
                prop_assert!(!upheld.contains(&code), "it closed on code that blocked");
                prop_assert!(!is_open || code.0 == 4 || was_voted_on && panel >= 4, "it closed with no vote against it");
                is_open = false;
            }
        }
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
