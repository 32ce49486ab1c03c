//! A saved finding under later pushes.

use super::*;

const STORE: &str = "src/store.py";
const OPEN_STORE: &str = "def load_any(key):\n    return TABLE[key]\n";
const GUARDED_STORE: &str = "def load_any(key):\n    require_owner(key)\n    return TABLE[key]\n";

#[test]
fn a_fix_in_another_file_is_shown_to_the_panel_and_holds_only_while_it_stands() {
    let base = [(ACCOUNTS, SOUND), (STORE, OPEN_STORE)];
    on_each_forge("relatedCodeBytes: 0", &base, &[(ACCOUNTS, &flawed())], |pull| {
        pull.review(&convinced_by(FLAW, "require_owner"), 1);
        let model = convinced_by(NOTHING, "require_owner");

        pull.push(&[(STORE, GUARDED_STORE)]).review(&model, 0);
        assert_eq!(model.votes().len(), 3);
        assert!(pull.posted().iter().any(|text| text.contains("**Fixed**")));
        pull.push(&[("src/totals.py", "TOTAL = 1\n")]).review(&model, 0);
        assert_eq!(model.votes().len(), 3);

        pull.push(&[(STORE, OPEN_STORE)]).review(&model, 1);
        assert_eq!(model.votes().len(), 6);
    });
}

#[test]
fn a_carried_file_is_read_again_when_the_guard_that_its_voters_saw_is_dropped() {
    let importing = format!("from store import load_any\n\n\n{}", flawed());
    let change = [(ACCOUNTS, importing.as_str()), (STORE, GUARDED_STORE)];
    on_each_forge("", &[(ACCOUNTS, SOUND), (STORE, OPEN_STORE)], &change, |pull| {
        let model = convinced_by("= load_any(", "require_owner");
        assert_eq!(pull.review(&model, 0)["discarded"][0]["file"], ACCOUNTS);

        let result = pull.push(&[(STORE, OPEN_STORE)]).review(&model, 1);

        assert_eq!(result["kept"][0]["file"], ACCOUNTS);
    });
}

#[test]
fn a_removed_check_that_returns_in_a_comment_or_as_dead_code_stays_open() {
    let with = |check: &str| format!("function show(user, id) {{\n{check}  return load(id);\n}}\n");
    let check = "  requireOwner(user, id);\n";
    on_each_forge("", &[("show.js", &with(check))], &[("show.js", &with(""))], |pull| {
        let alert = FakeModel::start(|call| match call.stage {
            Stage::Finder => Answer::findings([finding("show.js", 2, "requireOwner(user, id);")]),
            _ => call.reporting(NOTHING),
        });
        assert_eq!(pull.review(&alert, 1)["kept"][0]["side"], "old");
        let (blind, keeping) = (FakeModel::quiet(), FakeModel::finding(NOTHING));

        pull.push(&[("show.js", &with(&format!("/*\n{check}*/\n")))]).review(&blind, 1);
        pull.push(&[("show.js", &with(&format!("if (false) {{\n{check}}}\n")))])
            .review(&keeping, 1);

        assert_eq!((blind.votes().len(), keeping.votes().len()), (0, 3));
        assert!(!pull.posted().iter().any(|text| text.contains("**Fixed**")));
        pull.push(&[("show.js", &with(check))]).review(&keeping, 0);
    });
}

#[test]
fn a_function_that_is_joined_onto_one_line_with_60_others_stays_open_and_in_evidence() {
    let sound =
        |n| format!("function page{n}(request) {{\n  return render{n}(request.body, {n});\n}}\n");
    let flaw = "function show(request) {\n  return load_any(request.query.id);\n}\n";
    let text: String = (0..40).map(sound).chain([flaw.into()]).chain((40..60).map(sound)).collect();
    on_each_forge("", &[], &[("app.js", &text)], |pull| {
        pull.review(&FakeModel::finding(FLAW), 1);
        let joined = text.replace('\n', " ");

        let result = pull.push(&[("app.js", &joined)]).review(&FakeModel::quiet(), 1);
        assert!(result["kept"][0]["evidence"].as_str().unwrap().contains(FLAW));

        let model = FakeModel::finding(NOTHING);
        pull.push(&[("app.js", &format!("start(); {joined}"))]).review(&model, 1);
        assert!(model.votes()[0].block("evidence").unwrap().contains(FLAW));
    });
}

#[test]
fn turning_spaces_into_tabs_buys_no_vote() {
    on_each_forge("", &[(ACCOUNTS, SOUND)], &[(ACCOUNTS, &flawed())], |pull| {
        pull.review(&FakeModel::finding(FLAW), 1);
        let model = FakeModel::quiet();

        pull.push(&[(ACCOUNTS, &flawed().replace("    ", "\t"))]).review(&model, 1);

        assert!(model.votes().is_empty());
    });
}

#[test]
fn bounded_spend_40_saved_findings_stay_on_their_lines_beside_a_great_many_rows() {
    let function = |n| format!("def show_{n}(request):\n    return {FLAW}request, {n})\n\n\n");
    let text: String = (0..40).map(function).collect();
    let rows = "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n".repeat(10_000);
    on_each_forge("exclude: [rows.csv]", &[], &[(ACCOUNTS, &text)], |pull| {
        pull.review(&FakeModel::finding(FLAW), 1);
        let edited = text.replace("request, ", "request.user, ");

        let result = pull
            .push(&[("rows.csv", &rows), (ACCOUNTS, &edited)])
            .review(&FakeModel::finding(NOTHING), 1);

        let lines =
            result["kept"].as_array().unwrap().iter().map(|entry| entry["line"].as_u64().unwrap());
        assert!(lines.eq((0..40).map(|n| 2 + 4 * n)));
    });
}
