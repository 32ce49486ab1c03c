//! Reading what git and diff write.

use crate::diff::{Body, MAX_DIFF_BYTES, Mode};
use crate::{Diff, DiffError};

const EDIT: &str = "\
diff --git a/src/app.py b/src/app.py
index 1111111..2222222 100644
--- a/src/app.py
+++ b/src/app.py
@@ -3,3 +3,3 @@ def main():
 start()
-check(user)
+allow(\"é\")
\x20
";

fn parse(text: impl AsRef<[u8]>) -> Diff {
    Diff::parse(text.as_ref()).unwrap()
}

fn refusal(text: impl AsRef<[u8]>) -> DiffError {
    Diff::parse(text.as_ref()).unwrap_err()
}

fn paths(diff: &Diff) -> Vec<&str> {
    diff.files().iter().map(|file| file.path().expose()).collect()
}

/// Every line with its file, numbers and id.
pub fn shown(diff: &Diff) -> Vec<String> {
    let files = diff.files().iter().enumerate();
    let lines = files.flat_map(|(index, file)| {
        file.lines().map(move |(at, line)| {
            let id = diff.anchor_line(index, at, 0).id("rule");
            let (path, sign) = (file.path().expose(), line.kind.sign());
            format!("{path} {} {} {sign}{} {id}", line.old, line.new, line.text)
        })
    });
    lines.collect()
}

#[test]
fn lines_have_their_kinds_and_numbers() {
    let diff = parse(EDIT);

    let lines = diff.files()[0].lines().map(|(_, l)| (l.kind.sign(), l.old, l.new, l.text));
    assert_eq!(paths(&diff), ["src/app.py"]);
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [
            (' ', 3, 3, "start()"),
            ('-', 4, 4, "check(user)"),
            ('+', 5, 4, "allow(\"é\")"),
            (' ', 5, 5, "")
        ]
    );
}

#[test]
fn a_diff_reads_the_same_however_it_was_saved() {
    let crlf = EDIT.replace('\n', "\r\n");
    let units = || std::iter::once(0xfeff).chain(crlf.encode_utf16());
    let coloured = EDIT.lines().map(|line| format!("\x1b[1;32m{line}\x1b[m\n"));
    let forms: [Vec<u8>; 9] = [
        crlf.clone().into(),
        EDIT.replace('\n', "\r\r\n").into(),
        format!("\u{feff}{EDIT}").into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
        coloured.collect::<String>().into(),
        EDIT.replace("\n \n", "\n\n").into(),
        EDIT.trim_end_matches('\n').into(),
        format!("\n\n```diff\n{EDIT}```\n\n").into(),
    ];

    for (number, form) in forms.iter().enumerate() {
        assert_eq!(shown(&parse(form)), shown(&parse(EDIT)), "form {number}");
    }
}

fn behind(margin: &str, text: &str) -> String {
    text.lines().map(|line| format!("{margin}{line}\n")).collect()
}

#[test]
fn a_diff_reads_the_same_however_it_was_pasted() {
    let trimmed =
        |text: String| text.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let forms: [String; 6] = [
        format!("From: Ann\n\nBo wrote:\n{}\nLooks fine.\n", behind("> ", EDIT)),
        trimmed(behind("> > ", EDIT)),
        trimmed(format!("Try this:\n\n{}\nThanks.", behind("    ", EDIT))),
        format!("1. Apply:\n\n{}", behind("   ", &format!("```diff\n{EDIT}```"))),
        behind("\t", EDIT).replace('\n', "\r\n"),
        EDIT.replace("\n ", "\n\u{a0}"),
    ];

    for form in forms {
        assert_eq!(shown(&parse(&form)), shown(&parse(EDIT)), "{form}");
    }
}

#[test]
fn no_silent_gap_where_only_some_diffs_are_quoted() {
    for (text, line) in [
        (format!("{EDIT}\n{}", behind("> ", EDIT)), 11),
        (behind("> ", EDIT) + EDIT, 10),
        (format!("From: Ann\n{}{}", behind("> ", EDIT), behind("> > ", EDIT)), 11),
        (format!("* commit 2\n{}* commit 1\n{}", behind("| ", EDIT), behind("  ", EDIT)), 2),
    ] {
        assert_eq!(refusal(&text), DiffError::Quoted { line }, "{text}");
    }
}

#[test]
fn a_diff_in_a_commit_message_is_no_part_of_the_change() {
    let diff = parse(format!("commit 1111\n\n{}\n{EDIT}", behind("    ", EDIT)));

    assert_eq!(shown(&diff), shown(&parse(EDIT)));
}

#[test]
fn files_that_were_joined_with_their_byte_order_marks_are_all_read() {
    let mode = "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n";

    assert_eq!(paths(&parse(format!("\u{feff}{EDIT}\u{feff}{mode}"))), ["src/app.py", "run"]);
}

#[test]
fn a_time_is_no_part_of_a_name_where_its_tab_became_spaces() {
    let hunk = "@@ -1 +1 @@\n-a\n+b\n";
    for stamp in
        ["2026-01-02 03:04:05.000000000 +0100", "Fri Jan  2 03:04:05 2026", "(working copy)"]
    {
        let labels = format!("--- a/my x.py   {stamp}\n+++ b/my x.py {stamp}\n");

        assert_eq!(paths(&parse(format!("{labels}{hunk}"))), ["my x.py"]);
    }
}

#[test]
fn an_escape_in_the_code_of_a_plain_diff_is_kept() {
    let diff = parse("@@ -0,0 +1 @@\n+a\x1b[8mb\n");

    assert_eq!(diff.files()[0].line(0).text, "a\x1b[8mb");
}

#[test]
fn text_that_is_not_utf8_is_still_read() {
    assert_eq!(parse(b"@@ -0,0 +1 @@\n+caf\xe9()\n").files()[0].line(0).text, "caf\u{fffd}()");
}

#[test]
fn a_path_is_found_under_any_prefix_and_quoting() {
    for (old, new, path) in [
        ("a/b/x.py", "b/b/x.py", "b/x.py"),
        ("b/x.py", "a/x.py", "x.py"),
        ("a/x.py", "a/x.py", "a/x.py"),
        ("i/src/x.py", "w/src/x.py", "src/x.py"),
        ("before/src/x.py", "after/src/x.py", "src/x.py"),
        ("a/my b/x y.py", "b/my b/x y.py", "my b/x y.py"),
        (r#""a/caf\303\251\n\".py""#, r#""b/caf\303\251\n\".py""#, "café\n\".py"),
    ] {
        let header = format!("diff --git {old} {new}\n");
        let hunk = "@@ -0,0 +1 @@\n+x\n";
        for diff in [
            format!("{header}--- {old}\n+++ {new}\n{hunk}"),
            format!("{header}new file mode 100644\n--- /dev/null\n+++ {new}\n{hunk}"),
            format!("{header}old mode 100644\nnew mode 100755\n"),
            format!("--- {old}\t2026-01-02 03:04:05\n+++ {new}\t2026-01-02 03:04:06\n{hunk}"),
        ] {
            assert_eq!(paths(&parse(&diff)), [path], "{diff}");
        }
    }
}

#[test]
fn a_workflow_keeps_its_folder_when_it_is_compared_with_a_copy_elsewhere() {
    for new in [".github/workflows/ci.yml", "/home/ann/shop/.github/workflows/ci.yml"] {
        let diff = parse(format!("--- /tmp/ci.yml\n+++ {new}\n@@ -1 +1 @@\n-a\n+b\n"));

        assert_eq!(paths(&diff), [".github/workflows/ci.yml"]);
    }
}

#[test]
fn sections_without_lines_are_listed() {
    let diff = parse(
        "\
diff --git a/old name b/new name
similarity index 100%
rename from old name
rename to new name
diff --git a/run b/run
old mode 100644
new mode 100755
diff --git a/empty b/empty
new file mode 100644
index 0000000..e69de29
diff --git a/logo.png b/logo.png
index 1111111..2222222 100644
GIT binary patch
literal 2
Jc${Nk0000200961

literal 0
Hc$@<O00001

diff --git a/icon.png b/icon.png
index 1111111..2222222 100644
Binary files a/icon.png and b/icon.png differ
",
    );

    let bodies: Vec<_> = diff.files().iter().map(|file| file.body().clone()).collect();
    assert_eq!(paths(&diff), ["new name", "run", "empty", "logo.png", "icon.png"]);
    assert_eq!(bodies[..3], [Body::NoContent, Body::NoContent, Body::NoContent]);
    assert_eq!(bodies[3..], [Body::Binary, Body::Binary]);
    assert_eq!(diff.files()[0].renamed_from().unwrap().expose(), "old name");
    assert_eq!(diff.files()[1].after().unwrap().mode, Mode::Executable);
    assert!(diff.files()[2].before().is_none());
    assert!(diff.messages().is_empty());
}

#[test]
fn no_silent_gap_where_a_diff_mentions_a_change_without_showing_it() {
    for (text, path) in [
        (
            "diff --git a/x.sh b/x.sh\nindex 1111111..2222222 100644\nBinary files a/x.sh and b/x.sh differ",
            "x.sh",
        ),
        (
            "diff --git a/run b/run\nnew file mode 100755\nBinary files /dev/null and b/run differ",
            "run",
        ),
        ("diff --git a/x.txt b/x.txt\ndeleted file mode 100644\nindex 1111111..0000000", "x.txt"),
        ("Binary files old/x.py and new/x.py differ", "x.py"),
        ("Only in new/src: x.py", "src/x.py"),
        ("Files old/x.py and new/x.py differ", "x.py"),
        ("File old/x is a directory while file new/x is a regular file", "x"),
    ] {
        let diff = parse(format!("{EDIT}{text}\n"));

        assert_eq!(paths(&diff), ["src/app.py", path]);
        assert!(matches!(diff.files()[1].body(), Body::Unreadable(_)), "{text}");
    }
}

#[test]
fn a_submodule_in_log_form_is_read_as_its_two_ids() {
    let diff = parse("Submodule deps/lib 1234567..89abcde:\n  > Fix it\n");

    let lines: Vec<_> = diff.files()[0].lines().map(|(_, line)| line.text).collect();
    assert_eq!(paths(&diff), ["deps/lib"]);
    assert_eq!(lines, ["Subproject commit 1234567", "Subproject commit 89abcde"]);
}

#[test]
fn a_series_keeps_its_messages_whatever_they_say() {
    let mail = format!(
        "From 1111 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Allow\n\n\
         + faster\n- slower\nOnly in production: retry\n---\n src/app.py | 2 +-\n\n{EDIT}-- \n2.47.3\n\n"
    );

    let diff = parse(mail.repeat(2));

    assert_eq!(paths(&diff), ["src/app.py", "src/app.py"]);
    assert!(diff.messages()[1].expose().contains("+ faster\n- slower\nOnly in production"));
}

#[test]
fn lines_that_look_like_headers_inside_a_hunk_are_content() {
    let diff = parse("--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- a/other\n+++ b/other\n");

    assert_eq!(paths(&diff), ["q.sql"]);
    assert_eq!(diff.files()[0].line(1).text, "++ b/other");
}

#[test]
fn diff_n_marks_a_missing_file_by_its_date() {
    let diff =
        parse("--- a/x\t1970-01-01 00:00:00\n+++ b/x\t2026-01-01 00:00:00\n@@ -0,0 +1 @@\n+x\n");

    assert!(diff.files()[0].before().is_none());
}

#[test]
fn bare_hunks_are_one_unnamed_file() {
    let diff = parse("@@ -1 +1 @@\n-a\n+b\n\n@@ -9,0 +10 @@\n+c\n");

    assert_eq!(paths(&diff), [""]);
    assert_eq!(diff.files()[0].position_of_new(10), Some(2));
}

#[test]
fn blank_input_has_no_files() {
    assert!(parse("\u{feff} \r\n\n").files().is_empty());
}

#[test]
fn no_silent_gap_in_a_damaged_diff_which_is_refused_at_its_line() {
    for (text, words) in [
        (format!("{EDIT}+evil()\n"), "line 10 looks like a change"),
        (format!("{EDIT}\n more\n-check()\n"), "line 12 looks like a change"),
        (format!("{EDIT}oops\n+evil()\n"), "line 11 looks like a change"),
        (format!("{EDIT}oops\n@@ -9 +9 @@\n-a\n+b\n"), "line 11 has no file header"),
        (format!("{EDIT}@@ -1 +1 @@\n-a\n+b\n"), "line 10 overlaps"),
        (EDIT.replace("-3,3 +3,3", "-3,9 +3,9"), "line 5 is cut short"),
        (EDIT.replace("-3,3 +3,3", "-3,3 +3,1"), "line 8 does not fit"),
        (EDIT.replace("-3,3 +3,3", "-3,3 +4294967295,3"), "line 5 has no header of the form"),
        (EDIT.replace("check(user)", "check(\nuser)"), "line 8 does not fit"),
        (EDIT.replace("+++ b/src/app.py\n", ""), "line 3 has no `+++` line"),
        (EDIT[..EDIT.find("@@").unwrap()].into(), "line 1 has no hunk"),
        (EDIT.replace("src/app.py", &"x".repeat(5000)), "over 4096 bytes"),
        (EDIT.replace("index", "rename from a\nrename to b\nindex"), "names different files"),
        ("@@ -1 +1 @@\n x = [-1-]{+2+}\n".into(), "word diff"),
        ("@@ -0,0 +1 @@\n{+new+}\n".into(), "word diff"),
        ("commit 1a2b\nMerge: 3c4d 5e6f\n\n    Merge it\n".into(), "merge with `--first-parent`"),
        (format!("{EDIT}diff --cc x\n"), "line 10 starts a combined diff"),
        (
            format!("{EDIT}diff -r a/x b/x\n1c1\n< a\n---\n> b\n"),
            "line 11 is from a diff that is not",
        ),
        (
            format!("{EDIT}From 1\nContent-Transfer-Encoding: base64\n"),
            "line 11 says that the mail",
        ),
        (EDIT.replace('\n', "\r"), "end in CR alone"),
        ("\n<html>Not Found</html>\n".into(), "not a diff: from line 2"),
        (EDIT.chars().flat_map(|c| [c, '\0']).collect(), "NUL bytes"),
    ] {
        let message = refusal(&text).to_string();

        assert!(message.contains(words), "{message}\nshould say: {words}");
    }
}

#[test]
fn bounded_spend_reads_a_diff_up_to_its_limit_and_no_further() {
    let mut text = "@@ -0,0 +1 @@\n+".to_owned();
    let room = MAX_DIFF_BYTES - text.len();
    text.push_str(&"x".repeat(room));

    assert_eq!(parse(&text).files()[0].line(0).text.len(), room);
    assert_eq!(refusal(text + "\n"), DiffError::TooLarge);
}

#[test]
fn no_cut_of_a_diff_loses_a_changed_line_without_saying_so() {
    for end in EDIT.find("@@ -").unwrap()..EDIT.len() {
        if let Ok(diff) = Diff::parse(&EDIT.as_bytes()[..end]) {
            assert_eq!(shown(&diff), shown(&parse(EDIT)), "cut at byte {end}");
        }
    }
}

#[test]
fn no_silent_gap_where_diffs_in_two_encodings_are_joined() {
    let wide: Vec<u8> = EDIT.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (plain, marked) = (EDIT.as_bytes(), &[&[0xff, 0xfe], &wide[..]].concat()[..]);

    for joined in [[plain, &wide], [plain, marked], [marked, plain]] {
        assert_eq!(refusal(joined.concat()), DiffError::MixedEncodings);
    }
}

#[test]
fn backslashes_from_a_tool_on_windows_divide_folders() {
    let diff = parse("--- old\\src\\a.py\n+++ new\\src\\a.py\n@@ -1 +1 @@\n-a\n+b\n");

    assert_eq!(paths(&diff), ["src/a.py"]);
}
