//! Which code beyond the diff a finder and a voter are given.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use quorum::diff::{Diff, GuardedTree, Tree, TreeError};
use quorum::panel::related::{Related, Snippet};
use quorum::syntax::Parsed;
use quorum::text::Globs;

use crate::rules::case::change;

#[derive(Default)]
struct Files {
    texts: BTreeMap<String, String>,
    asked: Mutex<Vec<String>>,
}

#[async_trait]
impl Tree for Files {
    async fn paths(&self) -> Result<Vec<String>, TreeError> {
        Ok(self.texts.keys().cloned().collect())
    }

    async fn read(&self, paths: &[String], _: usize) -> Result<Vec<Option<Vec<u8>>>, TreeError> {
        self.asked.lock().unwrap().extend_from_slice(paths);
        Ok(paths.iter().map(|path| Some(self.texts.get(path)?.clone().into_bytes())).collect())
    }
}

fn files(files: &[(&str, &str)]) -> Arc<Files> {
    let texts = files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
    Arc::new(Files { texts, ..Files::default() })
}

/// A change that writes `NEW` where the file had `OLD`.
fn edited(path: &str, text: &str) -> Diff {
    change(path, Some(&text.replace("NEW", "OLD")), Some(text))
}

async fn for_voter(
    diff: &Diff,
    tree: Arc<Files>,
    bytes: usize,
    without_comments: bool,
) -> Vec<Snippet> {
    let (file, tree, parsed) = (&diff.files()[0], GuardedTree::new(tree), Parsed::default());
    let anchor = diff.anchor_line(0, file.added().next().unwrap().0, 0);
    let exclude = Globs::default();
    let related = Related::new(diff, &parsed, Some(&tree), &exclude);
    related.for_voter(&anchor, 0..file.line_count(), bytes, without_comments).await
}

fn for_finder(diff: &Diff, bytes: usize, without_comments: bool) -> Vec<Snippet> {
    let parsed = Parsed::default();
    Related::new(diff, &parsed, None, &Globs::default()).for_finder(
        0,
        0..diff.files()[0].line_count(),
        bytes,
        without_comments,
    )
}

fn text(snippets: &[Snippet]) -> String {
    snippets.iter().map(|snippet| snippet.text.as_str()).collect()
}

#[tokio::test]
async fn a_voter_gets_the_imported_function_and_no_other_in_every_language() {
    #[rustfmt::skip]
    let cases = [
        ("app/views.py", "from .text import clean as tidy\ndef f(a):\n  run(tidy(NEW))\n", "app/text.py", "def clean(a):\n  WANTED\ndef other():\n  UNWANTED\n"),
        ("src/app/views.py", "from app import text\ndef f(a):\n  text.clean(NEW)\n", "src/app/text.py", "def clean(a):\n  WANTED\n"),
        ("web/a.js", "const { clean } = require('../lib/text');\napp.get('/', () => {\n  clean(NEW);\n});\n", "lib/text.js", "exports.clean = function (a) {\n  WANTED;\n};\nfunction other() { UNWANTED; }\n"),
        ("a.ts", "import { clean } from './text.js';\nfunction f() {\n  clean(NEW);\n}\n", "text.ts", "export const clean = (a: string) => WANTED;\n"),
        ("a.tsx", "import * as text from '@/text';\nconst A = () => <b>{text.clean(NEW)}</b>;\n", "src/text/index.ts", "export function clean() { WANTED; }\n"),
        ("web/a.go", "package web\nimport \"example.com/m/internal/text\"\nfunc f() {\n\ttext.Clean(NEW)\n}\n", "internal/text/b.go", "package text\nfunc Clean(a string) { WANTED() }\nfunc Other() { UNWANTED() }\n"),
        ("web/a.go", "package web\nfunc f() {\n\tclean(NEW)\n}\n", "web/b.go", "package web\nfunc clean(a string) { WANTED() }\n"),
        ("src/p/web/A.java", "import p.util.Text;\nclass A {\n  void f() { Text.clean(NEW); }\n}\n", "src/p/util/Text.java", "class Text {\n  static void clean(String a) { WANTED(); }\n  void other() { UNWANTED(); }\n}\n"),
        ("src/web/a.rs", "use crate::{text::{clean, B}, c};\nfn f() {\n  clean(NEW);\n}\n", "src/text.rs", "pub fn clean(a: A) { WANTED }\nfn other() { UNWANTED }\n"),
        ("src/web/a.rs", "use super::text;\nfn f() {\n  text::clean(NEW);\n}\n", "src/web/text/mod.rs", "pub fn clean(a: A) { WANTED }\n"),
        ("app/a.rb", "require_relative 'text'\ndef f\n  Text.clean(NEW)\nend\n", "app/text.rb", "module Text\n  def self.clean(a)\n    WANTED\n  end\n  def other; UNWANTED; end\nend\n"),
        ("a.php", "<?php\nuse App\\Util\\Text;\nfunction f() {\n  Text::clean(NEW);\n}\n", "src/Util/Text.php", "<?php\nclass Text {\n  static function clean($a) { WANTED; }\n  function other() { UNWANTED; }\n}\n"),
        ("a.php", "<?php\nrequire_once __DIR__ . '/lib/text.php';\nclean(NEW);\n", "lib/text.php", "<?php\nfunction clean($a) { WANTED; }\n"),
        ("a.js", "import tidy from './text';\nfunction f() {\n  tidy(NEW);\n}\n", "text.js", "export default function (a) {\n  WANTED;\n}\nfunction other() { UNWANTED; }\n"),
        ("a.ts", "import { default as tidy } from './text';\ntidy(NEW);\n", "text.ts", "function clean() { WANTED; }\nfunction other() { UNWANTED; }\nexport default clean;\n"),
        ("a.js", "const tidy = require('./text');\ntidy(NEW);\n", "text.js", "function clean() { WANTED; }\nfunction other() { UNWANTED; }\nmodule.exports = clean;\n"),
        ("a.js", "const tidy = require('./text');\ntidy(NEW);\n", "text.js", "module.exports = (a) => WANTED;\n"),
        ("src/a.rs", "use crate::text;\nfn f() {\n  run(format!(\"{}\", text::clean(NEW)));\n}\n", "src/text.rs", "pub fn clean(a: A) { WANTED }\nfn other() { UNWANTED }\n"),
        ("src/a.rs", "fn f() {\n  crate::text::clean(NEW);\n}\n", "src/text.rs", "pub fn clean(a: A) { WANTED }\n"),
        ("app/controllers/a.rb", "def f\n  SafeText.clean NEW\nend\n", "app/lib/safe_text.rb", "class SafeText\n  def self.clean(a)\n    WANTED\n  end\nend\n"),
        ("src/A.php", "<?php\nnamespace App;\nText::clean(NEW);\n", "src/Text.php", "<?php\nclass Text {\n  static function clean($a) { WANTED; }\n}\n"),
        ("src/a.c", "#include \"text.h\"\nvoid f(void) {\n  clean(NEW);\n}\n", "src/text.c", "char *clean(char *a) { WANTED; }\nvoid other(void) { UNWANTED; }\n"),
    ];
    for (path, source, imported, definitions) in cases {
        let tree = files(&[(path, source), (imported, definitions)]);

        let text = text(&for_voter(&edited(path, source), tree, 4000, false).await);

        assert!(text.contains("WANTED") && !text.contains("UNWANTED"), "{path}: {text}");
    }
}

#[tokio::test]
async fn a_name_is_followed_through_a_package_s_front_file() {
    let tree = files(&[
        ("text/__init__.py", "from .html import clean\n"),
        ("text/html.py", "def clean(a):\n  WANTED\n"),
    ]);
    let diff = edited("a.py", "from text import clean\nclean(NEW)\n");

    assert_eq!(text(&for_voter(&diff, tree, 4000, false).await), "def clean(a):\n  WANTED\n");
}

#[tokio::test]
async fn an_import_of_a_denied_file_or_a_path_outside_the_tree_is_never_read() {
    let denied = [".env.js", "deep/.git/hook.js", "../outside.js", "keys/id_rsa", "a.pem"];
    let tree = files(&denied.map(|path| (path, "function clean() { SECRET; }\n")));
    let imports: String = denied.iter().map(|path| format!("require('./{path}');\n")).collect();

    let snippets =
        for_voter(&edited("a.js", &format!("{imports}clean(NEW);\n")), tree.clone(), 4000, false)
            .await;

    assert!(!text(&snippets).contains("SECRET"));
    assert!(tree.asked.lock().unwrap().is_empty());
}

#[tokio::test]
async fn a_change_to_a_credential_file_does_not_open_the_rest_of_it() {
    let diff = edited("deploy/.env", &format!("{}B=NEW\n", "A=1\n".repeat(9)));

    assert!(for_finder(&diff, 4000, false).is_empty());
    assert!(for_voter(&diff, files(&[]), 4000, false).await.is_empty());
}

fn long_function() -> String {
    let steps = |from: u32| {
        (from..from + 300).map(|n| format!("    step({n})  # why\n")).collect::<String>()
    };
    format!(
        "def helper():\n    HELPER\ndef unrelated():\n    UNWANTED\ndef f(a):\n{}    helper(NEW)\n{}def caller():\n    f(CALLER)\n",
        steps(0),
        steps(300)
    )
}

#[tokio::test]
async fn a_voter_gets_the_definition_then_callees_then_callers_within_the_room_and_no_line_twice() {
    let source = long_function();
    let diff = edited("a.py", &source);

    let snippets = for_voter(&diff, files(&[]), 2000, false).await;

    let text = text(&snippets);
    let places =
        ["def f(a)", "step(296)", "HELPER", "CALLER"].map(|wanted| text.find(wanted).unwrap());
    assert!(places.is_sorted() && text.len() <= 2000 && !text.contains("UNWANTED"), "{text}");
    let mut seen: HashSet<_> = diff.files()[0].lines().map(|(_, line)| line.new).collect();
    for snippet in &snippets {
        for (number, line) in (snippet.first_line..).zip(snippet.text.lines()) {
            assert!(seen.insert(number));
            assert_eq!(source.lines().nth(number as usize - 1), Some(line));
        }
    }
}

#[tokio::test]
async fn the_pass_without_comments_gets_none_in_related_code() {
    let diff = edited("a.py", &long_function());

    for snippets in [for_finder(&diff, 2000, true), for_voter(&diff, files(&[]), 2000, true).await]
    {
        assert!(text(&snippets).contains("step(296)\n") && !text(&snippets).contains("why"));
    }
}

#[test]
fn a_finder_gets_the_enclosing_definition_or_else_nearby_lines() {
    let whole = text(&for_finder(&edited("a.py", &long_function()), 100_000, false));
    let nearby = text(&for_finder(&edited("a.txt", &long_function()), 100_000, false));

    assert!(
        whole.starts_with("def f(a):\n")
            && whole.ends_with("step(599)  # why\n")
            && !whole.contains("NEW")
    );
    assert!(
        nearby.starts_with("    step(290)") && nearby.ends_with("step(309)  # why\n"),
        "{nearby}"
    );
}
