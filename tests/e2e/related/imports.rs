//! From a call to its definition, through each language's imports.

use super::*;

fn of_vote(files: &[(&str, &str)]) -> String {
    review(&changed(files, |_| {}), PLAIN, &["--tree", "."], 200_000).of_vote()
}

#[test]
fn a_voter_gets_the_imported_function_and_no_other_in_every_language() {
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
        ("apps/web/a.ts", "import { clean } from '@acme/text';\nclean(NEW);\n", "packages/text/src/html.ts", "export function clean() { WANTED; }\n"),
    ];
    for (path, source, imported, definitions) in cases {
        let text = of_vote(&[(path, source), (imported, definitions)]);

        assert!(text.contains("WANTED") && !text.contains("UNWANTED"), "{source}\n{text}");
    }
}

#[test]
fn a_name_is_followed_through_a_package_s_root_file() {
    let text = of_vote(&[
        ("a.py", "from text import clean\nclean(NEW)\n"),
        ("text/__init__.py", "from markup.html import escape as clean\n"),
        ("markup/html.py", "def escape(a):\n  WANTED\n"),
    ]);

    assert_eq!(text, "from markup/html.py\n1  def escape(a):\n2    WANTED\n");
}

#[test]
fn a_change_to_a_credential_file_does_not_open_the_rest_of_it() {
    let repo = changed(&[("deploy/.env", "FAR=1\nGAPB=NEW\n")], |_| {});

    for review in both_ways(&repo, PLAIN) {
        assert!(!review.model.saw("FAR=1"));
    }
}
