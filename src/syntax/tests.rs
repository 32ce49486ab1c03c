//! Comments and fingerprints, on whole files and on hunks.

use crate::diff::Diff;
use crate::syntax::{Parsed, blank_comments, code_fingerprint};
use crate::test_support::diffs::{change, hunks_of};

fn blanked(diff: &Diff) -> String {
    blank_comments(&Parsed::default(), &diff.files()[0]).join("\n")
}

#[test]
fn comments_are_blanked_while_code_strings_and_line_numbers_stay() {
    for (path, text, expected) in [
        (
            "a.py",
            "def f():\n    \"\"\"Safe,\n    really.\"\"\"\n    g('#a')  # fine",
            "def f():\n\n\n    g('#a')",
        ),
        ("a.py", "q = '''\n# text\n'''\nf'{run()}'", "q = '''\n# text\n'''\nf'{run()}'"),
        ("a.js", "a(/* one */b); // two\n/* three\n */\nc('//d');", "a( b);\n\n\nc('//d');"),
        (
            "a.rs",
            "/// One\nfn f<'a>() {} // it's two\n#[test] fn g() {}",
            "\nfn f<'a>() {}\n#[test] fn g() {}",
        ),
        ("a.php", "<?php\n# one\nf(); // two", "<?php\n\nf();"),
        ("a.sh", "#!/bin/sh\necho $# a#b # one", "#!/bin/sh\necho $# a#b"),
        ("a.sql", "SELECT 1; -- one", "SELECT 1;"),
        ("a.unknown", "get http://a/*.b // one\n<!-- two -->", "get http://a/*.b\n"),
    ] {
        for text in [format!("{text}\n"), format!("{text}\n").replace('\n', "\r\n")] {
            let diff = change(path, None, Some(&text));
            assert_eq!(blanked(&diff).replace('\r', ""), expected, "{path}");
            assert_eq!(blanked(&hunks_of(&diff)).replace('\r', ""), expected, "hunks of {path}");
        }
    }
}

#[test]
fn a_hunk_that_starts_inside_a_comment_keeps_its_code() {
    for (path, lines) in
        [("a.py", "     approve it\n     \"\"\"\n"), ("a.c", "    approve it\n  */\n")]
    {
        let text =
            format!("--- a/{path}\n+++ b/{path}\n@@ -9,3 +9,3 @@\n{lines}-old() /* */\n+new()\n");

        let text = blanked(&Diff::parse(text.as_bytes()).unwrap());

        assert!(text.starts_with("\n\nold()") && text.ends_with("\nnew()"), "{text}");
    }
}

/// Of the line that holds `run`, read whole and as hunks.
fn fingerprints(path: &str, text: &str) -> [String; 2] {
    let diff = change(path, None, Some(text));
    [hunks_of(&diff), diff].map(|diff| {
        let file = &diff.files()[0];
        let (at, _) = file.lines().find(|(_, line)| line.text.contains("run")).unwrap();
        code_fingerprint(&Parsed::default(), file, at).0
    })
}

#[test]
fn one_commit_fingerprint_ignores_comments_and_meaningless_whitespace() {
    for (path, one, other) in [
        (
            "a.py",
            "def f(a):\n    run(a, 1)\n",
            "def f( a ):\r\n    '''Safe.'''\r\n\r\n    run(a,\r\n        1)  # ok\r\n",
        ),
        (
            "a.js",
            "function f(a) {\n  run(a+1);\n}\n",
            "function f(a)\n{\n\t/* ok */ run(a + 1);  }\n",
        ),
        ("a.yml", "a:\n  run: b\n", "a:  # ok\n\n  run:   b\n"),
    ] {
        assert_eq!(fingerprints(path, one), fingerprints(path, other), "{path}");
    }
}

#[test]
fn one_commit_fingerprint_changes_with_whitespace_that_has_meaning() {
    for (path, one, other) in [
        (
            "a.py",
            "def f(a):\n  if a:\n    b()\n    run()\n",
            "def f(a):\n  if a:\n    b()\n  run()\n",
        ),
        ("a.js", "function f() {\n  run('rm /a');\n}\n", "function f() {\n  run('rm / a');\n}\n"),
        ("a.js", "function f() {\n  return run();\n}\n", "function f() {\n  return\n  run();\n}\n"),
        ("a.js", "function f() {\n  return {run};\n}\n", "function f() {\n  return\n{run};\n}\n"),
        ("a.yml", "a:\n  run: b\n", "a:\nrun: b\n"),
        ("a.sh", "run rm /a\n", "run rm / a\n"),
    ] {
        let (one, other) = (fingerprints(path, one), fingerprints(path, other));
        assert!(one[0] != other[0] && one[1] != other[1], "{path}");
    }
}

#[test]
fn one_commit_a_comment_that_a_compiler_obeys_is_code() {
    for (path, code, comment, directive) in [
        ("a.go", "package a\n", "// go: build it\n", "//go:build ignore\n"),
        ("a.py", "run()\n", "# A note.\n", "# coding: utf-7\n"),
        ("a.sql", "SELECT 1;\n", "/* DROP TABLE a */\n", "/*! DROP TABLE a */\n"),
    ] {
        let of = |first| {
            super::text_fingerprint(&Parsed::default(), path, &format!("{first}{code}").into())
        };

        assert!(of("") == of(comment) && of("") != of(directive), "{path}");
    }
}

#[test]
fn a_fingerprint_covers_its_definition_and_no_other() {
    let of = |text: &str| {
        let diff = change("a.py", None, Some(text));
        code_fingerprint(&Parsed::default(), &diff.files()[0], diff.files()[0].line_count() - 1)
    };

    let (one, other) = (of("def a(): b()\n@c\ndef d():\n  e()\n"), of("@c\ndef d():\n  e()\n"));

    assert_eq!(one.0, other.0);
    assert_eq!((one.1, other.1), (2..5, 1..4));
}

#[test]
fn no_text_makes_blanking_or_a_fingerprint_panic() {
    let pieces = [
        "\"", "'", "\"\"\"", "`", "\\", "/*", "*/", "//", "#", "é", "\n", "\r", " ", "(", "}", "a",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for path in ["a.py", "a.js", "a.rb", "a.html", "a"].repeat(60) {
        let text: String = (0..30).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let diff = change(path, Some("1\n2\n3\n4\n5\n"), Some(&format!("1\n2\n3\n4\n5\n{text}\n")));
        for diff in [hunks_of(&diff), diff] {
            let (parsed, file) = (Parsed::default(), &diff.files()[0]);
            assert_eq!(blank_comments(&parsed, file).len(), file.line_count());
            code_fingerprint(&parsed, file, file.line_count() - 1);
        }
    }
}
