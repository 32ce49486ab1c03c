//! The code beyond the diff that reaches a model, from a folder and from git alike.

mod archives;
mod ci_files;
mod imports;
mod indirect;
mod search;

use std::collections::HashSet;

use serde_json::Value;

use crate::support::model::{Call, FakeModel, Setup};
use crate::support::repo::Repo;
use crate::support::run::quorum;

/// Two commits. The second writes `NEW` where the first had `OLD`.
fn changed(files: &[(&str, &str)], prepare: impl FnOnce(&Repo)) -> Repo {
    let repo = Repo::new();
    prepare(&repo);
    for (path, text) in files {
        // Keeps what stands around the changed line out of the hunk.
        repo.write(path, text.replace("NEW", "OLD").replace("GAP", "\n\n\n\n"));
    }
    repo.commit("Start");
    for (path, text) in files {
        repo.write(path, text.replace("GAP", "\n\n\n\n"));
    }
    repo.commit("Change");
    repo
}

struct Review {
    model: FakeModel,
    result: Value,
}

impl Review {
    fn of_vote(&self) -> String {
        related(&self.model.votes()[0])
    }

    fn of_finder(&self) -> String {
        related(&self.model.finder_calls()[0])
    }

    fn notices(&self) -> String {
        self.result["meta"]["notices"].to_string()
    }
}

fn related(call: &Call) -> String {
    call.block("related-code").unwrap_or_default().to_owned()
}

/// A review in which the lines that hold `NEW` block, and nothing is a gap.
fn review(repo: &Repo, config: &str, source: &[&str], window: usize) -> Review {
    let model = Setup::window(window).start(|call| call.reporting("NEW"));
    let quorum = quorum().file("quorum.yml", config).envs(model.env()).with_path();
    let config = quorum.path("quorum.yml");
    let quorum = quorum.in_folder(repo.path()).arg("-c").arg(config).args(source);
    let result = quorum.stdin(repo.git(&["diff", "HEAD~"])).run().exits(1).json();
    assert_eq!(result["meta"]["incomplete"], serde_json::json!([]));
    Review { model, result }
}

fn both_ways(repo: &Repo, config: &str) -> [Review; 2] {
    [["--tree", "."], ["--range", "HEAD~...HEAD"]].map(|how| review(repo, config, &how, 200_000))
}

const PLAIN: &str = "version: 1";

#[test]
fn a_vote_holds_the_definition_the_imported_sanitiser_and_the_caller_in_every_language() {
    #[rustfmt::skip]
    let cases = [
        ("app/a.py", "from app.text import clean\ndef handle(a):\n  ENCLOSING\nGAP  run(clean(NEW))\nGAPdef route():\n  handle(CALLER)\ndef idle():\n  UNRELATED\n",
            "app/text.py", "def clean(a):\n  SANITISER\ndef other():\n  UNRELATED\n"),
        ("web/a.js", "const { clean } = require('../lib/text');\nfunction handle(a) {\n  ENCLOSING;\nGAP  run(clean(NEW));\n}GAP\nfunction route() { handle(CALLER); }\nfunction idle() { UNRELATED; }\n",
            "lib/text.js", "exports.clean = function (a) { SANITISER; };\nfunction other() { UNRELATED; }\n"),
        ("src/a.ts", "import { clean } from './text';\nexport const handle = (a: string) => {\n  ENCLOSING;\nGAP  run(clean(NEW));\n};GAP\nfunction route() { handle(CALLER); }\nfunction idle() { UNRELATED; }\n",
            "src/text.ts", "export function clean(a: string): string { return SANITISER; }\nfunction other() { UNRELATED; }\n"),
        ("web/a.go", "package web\nimport \"example.com/m/text\"\nfunc (s *S) handle(a string) {\n\tENCLOSING()\nGAP\trun(text.Clean(NEW))\n}GAP\nfunc route() { s.handle(CALLER) }\nfunc idle() { UNRELATED() }\n",
            "text/b.go", "package text\nfunc Clean(a string) { SANITISER() }\nfunc Other() { UNRELATED() }\n"),
        ("src/p/web/A.java", "import p.util.Text;\nclass A {\n  void handle(String a) {\n    ENCLOSING();\nGAP    run(Text.clean(NEW));\n  }GAP\n  void route() { handle(CALLER); }\n  void idle() { UNRELATED(); }\n}\n",
            "src/p/util/Text.java", "class Text {\n  static void clean(String a) { SANITISER(); }\n  void other() { UNRELATED(); }\n}\n"),
        ("src/a.rs", "use crate::text::clean;\nfn handle(a: A) {\n  ENCLOSING;\nGAP  run(format!(\"{}\", clean(NEW)));\n}GAP\nfn route() { handle(CALLER); }\nfn idle() { UNRELATED }\n",
            "src/text.rs", "pub fn clean(a: A) { SANITISER }\nfn other() { UNRELATED }\n"),
        ("app/a.rb", "require_relative 'text'\ndef handle(a)\n  ENCLOSING\nGAP  run(Text.clean(NEW))\nendGAP\ndef route\n  handle(CALLER)\nend\ndef idle; UNRELATED; end\n",
            "app/text.rb", "module Text\n  def self.clean(a)\n    SANITISER\n  end\n  def other; UNRELATED; end\nend\n"),
        ("web/a.php", "<?php\nuse App\\Util\\Text;\nfunction handle($a) {\n  ENCLOSING;\nGAP  run(Text::clean(NEW));\n}GAP\nfunction route() { handle(CALLER); }\nfunction idle() { UNRELATED; }\n",
            "src/Util/Text.php", "<?php\nclass Text {\n  static function clean($a) { SANITISER; }\n  function other() { UNRELATED; }\n}\n"),
        ("src/a.c", "#include \"text.h\"\nvoid handle(char *a) {\n  ENCLOSING;\nGAP  run(clean(NEW));\n}GAP\nvoid route(void) { handle(CALLER); }\nvoid idle(void) { UNRELATED; }\n",
            "src/text.c", "char *clean(char *a) { SANITISER; }\nvoid other(void) { UNRELATED; }\n"),
    ];
    for (path, text, imported, definitions) in cases {
        for review in both_ways(&changed(&[(path, text), (imported, definitions)], |_| {}), PLAIN) {
            let (vote, finder) = (review.of_vote(), review.of_finder());

            let places = ["ENCLOSING", "SANITISER", "CALLER"].map(|word| vote.find(word));
            assert!(places[0].is_some() && places.is_sorted(), "{path}:\n{vote}");
            assert!(vote.contains(&format!("from {imported}\n")), "{path}:\n{vote}");
            assert!(
                ["ENCLOSING", "SANITISER", "CALLER"].iter().all(|it| finder.contains(it)),
                "{finder}"
            );
            assert!(!review.model.saw("UNRELATED"), "{path}");
        }
    }
}

#[test]
fn a_vote_holds_a_caller_in_another_changed_file_even_under_another_name() {
    let caller = "from a import handle as serve\nGAPdef route():\n  serve(CALLER)\nGAPx = OLD\n";
    let repo = changed(&[("a.py", "def handle(a):\n  run(NEW)\n"), ("b.py", caller)], |_| {});
    repo.write("b.py", caller.replace("GAP", "\n\n\n\n").replace("OLD", "2"));
    repo.git(&["commit", "--all", "--amend", "--no-edit"]);

    for review in both_ways(&repo, PLAIN) {
        assert!(review.of_vote().contains("serve(CALLER)"), "{}", review.of_vote());
    }
}

/// Its first line makes it a script under any name.
const HIDDEN: &str = "#!/usr/bin/env node\nfunction clean(a) { PRIVATE; }\n";

fn importing(modules: &[&str]) -> String {
    let imports = modules.iter().map(|module| format!("require('{module}');\n"));
    imports.collect::<String>() + "require('./open');\nGAPfunction f() {\n  shown(clean(NEW));\n}\n"
}

/// An ordinary import beside the others shows that imports were followed.
fn yields_nothing(modules: &[&str], config: &str, prepare: impl FnOnce(&Repo)) {
    let files = [("a.js", &*importing(modules)), ("open.js", "function shown() { PUBLIC; }\n")];
    for review in both_ways(&changed(&files, prepare), config) {
        assert!(review.of_vote().contains("PUBLIC") && !review.model.saw("PRIVATE"));
    }
}

#[test]
fn an_import_of_a_denied_file_yields_nothing_at_any_depth() {
    #[rustfmt::skip]
    let denied = [
        "./.env", "./.env.js", "./a/b/.env.local.js", "./.env.example", "./a/tls.key", "./a/b.p12",
        "./a/B.PEM", "./a/id_rsa", "./a/id_ed25519_sk.js", "./a/credentials", "./a/.pypirc",
        "./a/.npmrc", "./a/.netrc", "./.git/hook.js",
    ];
    yields_nothing(&denied, PLAIN, |repo| {
        denied.iter().for_each(|path| _ = repo.write(path, HIDDEN))
    });
}

#[test]
fn an_import_through_a_symlink_yields_nothing() {
    let outside = tempfile::tempdir().unwrap();
    std::fs::write(outside.path().join("text.js"), HIDDEN).unwrap();

    yields_nothing(&["./far.js", "./folder/text.js", "./near.js"], PLAIN, |repo| {
        repo.symlink("far.js", outside.path().join("text.js").to_str().unwrap());
        repo.symlink("folder", outside.path().to_str().unwrap());
        repo.write("unimported.js", HIDDEN).symlink("near.js", "unimported.js");
    });
}

#[test]
fn an_import_that_leaves_the_repository_yields_nothing() {
    // Both are made in the same temporary folder.
    let outside = tempfile::tempdir().unwrap();
    let absolute = outside.path().join("text.js");
    std::fs::write(&absolute, HIDDEN).unwrap();
    let climbing = format!("../{}/text.js", outside.path().file_name().unwrap().display());

    let modules: [&str; 3] = [&climbing, &format!("./a/../{climbing}"), absolute.to_str().unwrap()];
    yields_nothing(&modules, PLAIN, |repo| assert!(repo.path().join(&climbing).exists()));
}

#[test]
fn an_import_of_an_excluded_file_yields_nothing() {
    yields_nothing(&["./closed/text"], "exclude: [closed/]", |repo| {
        repo.write("closed/text.js", HIDDEN);
    });
}

#[test]
fn one_commit_a_range_reads_related_code_by_commit_and_not_from_the_working_directory() {
    let files = [("a.js", &*importing(&[])), ("open.js", "function shown() { PUBLIC; }\n")];
    let repo = changed(&files, |_| {});
    repo.write("open.js", "function shown() { PRIVATE; }\n");

    let review = review(&repo, PLAIN, &["--range", "HEAD~...HEAD"], 200_000);

    assert!(review.of_vote().contains("PUBLIC") && !review.model.saw("PRIVATE"));
}

#[test]
fn a_file_over_200_kb_is_left_out_with_a_notice() {
    let sized = |bytes: usize| HIDDEN.to_owned() + &"\n".repeat(bytes - HIDDEN.len());
    for (bytes, is_read) in [(200_000, true), (200_001, false)] {
        let repo = changed(&[("a.js", &importing(&["./big"])), ("big.js", &sized(bytes))], |_| {});

        for review in both_ways(&repo, PLAIN) {
            assert_eq!(review.model.saw("PRIVATE"), is_read);
            assert_eq!(review.notices().contains("big.js is over 200 KB"), !is_read);
        }
    }
}

fn long_function(path: &str) -> Repo {
    let steps =
        |from: u32| (from..from + 400).map(|n| format!("  step({n})\n")).collect::<String>();
    let text = format!("def f(a):\n{}  f(NEW)\n{}", steps(0), steps(400));
    changed(&[(path, &text)], |_| {})
}

#[test]
fn related_code_stays_within_its_bytes_and_repeats_no_line_of_the_request() {
    for review in both_ways(&long_function("a.py"), "relatedCodeBytes: 1000") {
        for call in review.model.calls() {
            let related = related(&call);
            let mut seen: HashSet<_> = call.diff_lines().iter().flat_map(|at| at.number).collect();
            let numbers = related.lines().filter_map(|line| line.split_once(' ')?.0.parse().ok());

            assert!((200..=1000).contains(&related.len()), "{related}");
            assert!(numbers.into_iter().all(|number| seen.insert(number)), "{related}");
        }
    }
}

#[test]
fn a_language_without_a_grammar_gets_nearby_lines() {
    for review in both_ways(&long_function("a.lua"), PLAIN) {
        assert!(review.of_finder().contains("step(390)") && review.of_vote().contains("step(370)"));
        assert!(!review.model.saw("step(369)"));
    }
}

#[test]
fn related_code_is_the_first_thing_to_go_when_room_is_short() {
    let repo = long_function("a.py");

    let [roomy, tight] =
        [200_000, 6000].map(|window| review(&repo, PLAIN, &["--tree", "."], window));

    assert!(tight.of_vote().len() < roomy.of_vote().len() / 4);
    assert_eq!(tight.model.votes()[0].diff_lines(), roomy.model.votes()[0].diff_lines());
}

#[test]
fn without_related_code_the_review_is_complete_and_says_so_unless_it_was_turned_off() {
    let repo = long_function("a.py");

    let no_tree = review(&repo, PLAIN, &[], 200_000);
    let turned_off = review(&repo, "relatedCodeBytes: 0", &["--tree", "."], 200_000);

    assert!(no_tree.notices().contains("no related code"));
    assert_eq!(turned_off.notices(), "[]");
    assert!(!no_tree.model.saw("step(390)") && !turned_off.model.saw("step(390)"));
}
