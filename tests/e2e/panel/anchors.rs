use serde_json::{Value, json};

use super::{DEFECT, defective, review};
use crate::support::model::{Answer, FakeModel, finding};
use crate::support::run::diff_adding;

const CHECK_REMOVED: &str = "--- a/src/auth.py\n+++ b/src/auth.py\n@@ -10,3 +10,2 @@\n def delete(user):\n-    require_admin(user)\n     drop(user)\n";

fn citing(diff: &str, file: &str, line: u32, quote: &str) -> Value {
    let entry = finding(file, line, quote);
    let model = FakeModel::start(move |call| {
        if call.lens().is_some() { Answer::keep() } else { Answer::findings([entry.clone()]) }
    });
    review(&model, diff).run().json()
}

fn place(result: &Value) -> Value {
    let kept = &result["kept"][0];
    json!([kept["file"], kept["side"], kept["line"], kept["quoteMatched"]])
}

#[test]
fn a_prefix_quoting_and_a_shortened_path_are_forgiven() {
    for name in ["b/src/app.py", "./src/app.py", "app.py", "\"b/src/\\141pp.py\"", " `src/app.py`"]
    {
        assert_eq!(
            place(&citing(&defective(), name, 3, DEFECT)),
            json!(["src/app.py", "new", 3, true]),
            "{name}"
        );
    }
}

#[test]
fn a_shortened_path_that_fits_two_files_is_dropped_and_counted() {
    let result =
        citing(&(defective() + &diff_adding("lib/app.py", &["x = 1"])), "app.py", 1, "x = 1");

    assert_eq!(result["meta"]["profiles"]["security"]["invalidFindings"], 1);
    assert!(result["meta"]["notices"].to_string().contains("cited no file of the diff"));
}

#[test]
fn a_quote_moves_the_anchor_only_if_it_stands_on_exactly_one_line() {
    let line = |cited, quote| place(&citing(&defective(), "src/app.py", cited, quote));

    assert_eq!(line(1, DEFECT), json!(["src/app.py", "new", 3, true]));
    assert_eq!(line(77, "3 +    grant(request.user)"), json!(["src/app.py", "new", 3, true]));
    assert_eq!(line(4, "request"), json!(["src/app.py", "new", 4, false]));
}

#[test]
fn a_removed_check_is_cited_on_the_old_side() {
    let no_context = "--- a/a.py\n+++ b/a.py\n@@ -11 +10,0 @@\n-    require_admin(user)\n";
    let deleted = "--- a/a.py\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-import auth\n-auth.require()\n";

    assert_eq!(
        place(&citing(CHECK_REMOVED, "src/auth.py", 11, "require_admin(user)")),
        json!(["src/auth.py", "old", 11, true])
    );
    assert_eq!(place(&citing(no_context, "a.py", 10, "")), json!(["a.py", "old", 11, false]));
    assert_eq!(place(&citing(deleted, "a.py", 500, "")), json!(["a.py", "old", 1, false]));
}

#[test]
fn bare_hunks_take_the_finders_name_for_the_file() {
    assert_eq!(
        place(&citing("@@ -1 +1 @@\n-a\n+b\n", "guess.py", 1, "b")),
        json!(["guess.py", "new", 1, true])
    );
}

#[test]
fn an_id_survives_moved_lines_and_changes_with_the_code_or_the_occurrence() {
    let ids = |above: usize, code: &str| {
        let block = ["a", "b", code, "c", "d"];
        let lines = [vec!["pad"; above], block.to_vec(), block.to_vec()].concat();
        let result =
            review(&FakeModel::finding("grant"), diff_adding("a.txt", &lines)).run().json();
        [0, 1].map(|nth| result["kept"][nth]["id"].as_str().unwrap().to_owned())
    };

    let first = ids(1, DEFECT);

    assert_eq!((first[0].len(), first[0] == first[1]), (32, false));
    assert_eq!(ids(9, DEFECT), first);
    assert!(ids(1, "grant(everyone)").iter().all(|id| !first.contains(id)));
}

#[test]
fn the_evidence_of_an_enormous_line_is_the_place_of_the_quote() {
    let line = format!("{} {DEFECT} {}", "a; ".repeat(3000), "b; ".repeat(3000));

    let result = citing(&diff_adding("a.txt", &[&line; 5]), "a.txt", 3, DEFECT);

    let evidence = result["kept"][0]["evidence"].as_str().unwrap();
    assert!(
        evidence.contains(DEFECT)
            && evidence.chars().count() <= 2000
            && evidence.lines().count() == 5
    );
}

#[test]
fn no_silent_gap_where_voters_reject_a_claim_on_a_line_that_they_saw_only_some_of() {
    let line = format!("/* grant( */ {} {DEFECT}", "pad(); ".repeat(12_000));
    for (quote, code) in [("grant( request.user )", 4), ("grant(", 4), (DEFECT, 1)] {
        let model = FakeModel::start(move |call| match (call.lens(), call.user.contains(DEFECT)) {
            (None, _) => Answer::findings([finding("app.txt", 1, quote)]),
            (Some(_), true) => Answer::keep(),
            (Some(_), false) => Answer::reject(),
        });

        review(&model, diff_adding("app.txt", &[&line])).run().exits(code);
    }
}
