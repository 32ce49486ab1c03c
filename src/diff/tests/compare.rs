//! A diff from whole files, and whole files for a diff.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::parse::shown;
use crate::diff::{
    Body, Content, FileDiff, GuardedTree, LineKind, Mode, Pair, Snapshot, Tree, TreeError, kind,
};
use crate::text::{Digest, Globs};
use crate::{Diff, async_trait};

fn file(path: &str, bytes: impl AsRef<[u8]>) -> Option<Snapshot> {
    let (blob, content) = (Digest::default().field(&bytes).hex(), bytes.as_ref().to_vec());
    Some(Snapshot {
        path: path.into(),
        mode: Mode::Regular,
        blob,
        content: Content::Bytes(content),
    })
}

fn globs(patterns: &[&str]) -> Globs {
    Globs::new(patterns).unwrap()
}

fn compare(pairs: Vec<Pair>) -> Diff {
    Diff::compare(pairs, &globs(&["vendor/**"]))
}

/// Each section as `path +added -removed`.
fn counts(diff: &Diff) -> Vec<String> {
    let count = |file: &FileDiff| {
        format!("{} +{} -{}", file.path().expose(), file.added().count(), file.removed().count())
    };
    diff.files().iter().map(count).collect()
}

fn numbered(lines: impl Iterator<Item = usize>) -> String {
    lines.map(|n| format!("line {n}\n")).collect()
}

/// The file as a unified diff.
fn unified(file: &FileDiff) -> String {
    let mut text = format!("--- a/{0}\n+++ b/{0}\n", file.path().expose());
    for hunk in file.hunks() {
        let lines: Vec<_> = hunk.lines.clone().map(|at| file.line(at)).collect();
        let span = |first: u32, other| match lines.iter().filter(|l| l.kind != other).count() {
            0 => format!("{},0", first - 1),
            count => format!("{first},{count}"),
        };
        let (old, new) =
            (span(lines[0].old, LineKind::Added), span(lines[0].new, LineKind::Removed));
        text += &format!("@@ -{old} +{new} @@\n");
        text.extend(lines.iter().map(|line| format!("{}{}\n", line.kind.sign(), line.text)));
    }
    text
}

#[derive(Default)]
struct Files {
    files: BTreeMap<String, Vec<u8>>,
    asked: Mutex<Vec<String>>,
}

impl Files {
    fn of(files: impl IntoIterator<Item = (impl ToString, impl Into<Vec<u8>>)>) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.to_string(), bytes.into()));
        Self { files: files.collect(), ..Self::default() }
    }
}

#[async_trait]
impl Tree for Files {
    async fn paths(&self) -> Result<Vec<String>, TreeError> {
        Ok(self.files.keys().cloned().collect())
    }

    async fn read(&self, paths: &[String], max: usize) -> Result<Vec<Option<Vec<u8>>>, TreeError> {
        self.asked.lock().unwrap().extend_from_slice(paths);
        let read = |path| self.files.get(path).filter(|bytes| bytes.len() <= max).cloned();
        Ok(paths.iter().map(read).collect())
    }
}

/// Two versions of a text, with lines that repeat, are unique, or look like a diff's own.
fn versions() -> impl Strategy<Value = (String, String)> {
    const TRICKY: [&str; 8] =
        ["", "}", "    x", "-- a/f", "++ b/f", "@@ -1 +1 @@", "\\ No", "é\ry"];
    (any::<u64>(), prop_oneof![0..40usize, 500..1500usize], 8..2000usize, 2..30u8).prop_map(
        |(seed, length, kinds, rarity)| {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut old, mut new) = (String::new(), String::new());
            for _ in 0..length {
                let kind = random.usize(..kinds);
                let line = TRICKY.get(kind).map_or(kind.to_string(), |&line| line.into()) + "\n";
                let fate = random.u8(..rarity);
                old += if fate == 0 { "" } else { &line };
                new += if fate == 1 { "" } else { &line };
            }
            (old + "end\n", new + "END\n")
        },
    )
}

proptest! {
    #![proptest_config(Config {
        cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn a_comparison_written_out_reads_back_and_restores_the_old_text((old, new) in versions()) {
        let compared = compare(vec![(file("f", &old), file("f", &new))]);
        let mut parsed = Diff::parse(unified(&compared.files()[0]).as_bytes()).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();

        runtime.block_on(parsed.complete_from(&Files::of([("f", new)]), &Globs::default()));

        prop_assert_eq!(shown(&parsed), shown(&compared));
        prop_assert_eq!(parsed.files()[0].old_text(), Some(old.as_str()));
    }
}

#[test]
fn hunks_have_three_lines_of_context_as_git_writes_them() {
    let new = numbered((1..=30).filter(|n| ![2, 9, 17].contains(n)));

    let diff = compare(vec![(file("f", numbered(1..=30)), file("f", new))]);

    let text = unified(&diff.files()[0]);
    let headers: Vec<_> = text.lines().filter(|line| line.starts_with("@@")).collect();
    assert_eq!(headers, ["@@ -1,12 +1,10 @@", "@@ -14,7 +12,6 @@"]);
}

#[test]
fn a_few_edits_to_a_long_file_stay_a_few_lines_even_if_no_line_is_unique() {
    let plain = "a\nb\n".repeat(5000);
    let marked = format!("first\n{plain}last\n");
    let thinned = numbered((0..20_000).filter(|n| n % 1000 != 0));

    let diff = compare(vec![
        (file("repeats", plain), file("repeats", marked)),
        (file("unique", numbered(0..20_000)), file("unique", thinned)),
    ]);

    assert!(diff.files()[0].line_count() < 40);
    assert_eq!(counts(&diff)[1], "unique +0 -20");
}

#[test]
fn moved_and_lightly_edited_files_are_renames() {
    let diff = compare(vec![
        (file("a/same.py", "x = 1\n"), None),
        (file("a/edited.py", numbered(0..10)), None),
        (file("a/gone.py", numbered(20..22)), None),
        (None, file("b/same.py", "x = 1\n")),
        (None, file("b/other.py", numbered(0..11))),
    ]);

    assert_eq!(counts(&diff), ["a/gone.py +0 -2", "b/other.py +1 -0", "b/same.py +0 -0"]);
    assert_eq!(diff.files()[1].renamed_from().unwrap().expose(), "a/edited.py");
    assert_eq!(*diff.files()[2].body(), Body::NoContent);
}

#[test]
fn no_silent_gap_where_a_rename_gives_old_bytes_a_new_meaning() {
    for (from, to) in [
        ("vendor/x.py", "src/x.py"),
        ("src/x.py", "vendor/x.py"),
        ("notes.txt", "notes.sh"),
        ("docs/ci.yml", ".github/workflows/ci.yml"),
        ("sample.json", "package.json"),
    ] {
        let mut sections =
            counts(&compare(vec![(file(from, "a\n"), None), (None, file(to, "a\n"))]));

        sections.sort_by_key(|section| section.ends_with("-0"));
        assert_eq!(sections, [format!("{from} +0 -1"), format!("{to} +1 -0")]);
    }
}

#[test]
fn no_silent_gap_where_a_file_becomes_a_link_a_submodule_or_binary() {
    let with_mode = |mode| file("f", "/etc/passwd").map(|file| Snapshot { mode, ..file });
    let submodule = with_mode(Mode::Submodule).map(|s| Snapshot { blob: "abc123".into(), ..s });

    for (new, shown) in [
        (with_mode(Mode::Symlink), Some("/etc/passwd")),
        (submodule, Some("Subproject commit abc123")),
        (file("f", "\0"), None),
    ] {
        let diff = compare(vec![(file("f", "check()\n"), new)]);

        assert_eq!(diff.files()[0].removed().next().unwrap().1.text, "check()");
        assert_eq!(diff.files()[1].added().next().map(|(_, line)| line.text), shown);
    }
}

#[test]
fn no_silent_gap_for_a_script_with_a_nul() {
    let withheld = file("c.sh", "").map(|file| Snapshot { content: Content::Binary, ..file });

    let diff = compare(vec![
        (None, file("a.sh", "#\0\nevil\n")),
        (None, file("b.png", "#!/bin/sh\n#\0\nevil\n")),
        (None, withheld),
        (None, file("tool", "\x7fELF\0")),
    ]);

    assert_eq!(counts(&diff)[..2], ["a.sh +2 -0", "b.png +3 -0"]);
    assert!(matches!(diff.files()[2].body(), Body::Unreadable(_)));
    assert!(diff.files()[3].adds_binary_code());
}

#[test]
fn a_script_is_legible_in_utf16_and_behind_a_false_mark_of_it() {
    let units = || "\u{feff}one\r\ntwo\r\n".encode_utf16();
    let little: Vec<_> = units().flat_map(u16::to_le_bytes).collect();
    let big = units().flat_map(u16::to_be_bytes).collect();

    for bytes in [little, big, b"\xff\xfeone\ntwo\n".to_vec()] {
        let diff = compare(vec![(None, file("a.ps1", bytes))]);

        let lines: Vec<_> = diff.files()[0].added().map(|(_, line)| line.text).collect();
        assert_eq!(lines, ["one", "two"]);
    }
}

#[test]
fn no_silent_gap_commands_behind_a_mark_of_utf16_stay_legible_however_they_are_padded() {
    let padding: Vec<_> =
        "# padding\n".repeat(50).encode_utf16().flat_map(u16::to_le_bytes).collect();

    let diff = compare(vec![(None, file("run.sh", [b"\xff\xfe\nevil\n", &padding[..]].concat()))]);

    assert!(diff.files()[0].added().any(|(_, line)| line.text == "evil"));
}

#[test]
fn bounded_spend_leaves_out_only_what_does_not_fit_and_excluded_files_take_no_room() {
    let large = |path: &str| (None, file(path, "x".repeat(9 << 20)));

    let diff =
        compare(vec![large("a"), large("b"), (None, file("c", "small\n")), large("vendor/d")]);

    assert_eq!(counts(&diff), ["a +1 -0", "b +0 -0", "c +1 -0", "vendor/d +1 -0"]);
    assert!(matches!(diff.files()[1].body(), Body::TooLarge(_)));
}

#[test]
fn a_file_that_steers_the_build_is_excluded_only_by_a_pattern_that_names_it() {
    for (pattern, path, excluded) in [
        ("vendor/**", "vendor/x.js", true),
        ("vendor/**", "vendor/../src/x.js", false),
        ("vendor/**", "vendor/package.json", false),
        ("vendor/**", "vendor/Dockerfile", false),
        ("**/*.json", "web/package-lock.json", false),
        ("**/*.yml", ".github/workflows/ci.yml", false),
        (".github/**", ".github/workflows/ci.yml", false),
        ("**/package-lock.json", "web/package-lock.json", true),
        ("**/{Cargo.lock,go.sum}", "go.sum", true),
        ("*.lock", "yarn.lock", true),
        (".github/workflows/*.yml", ".github/workflows/ci.yml", true),
    ] {
        assert_eq!(kind::is_excluded(&globs(&[pattern]), path), excluded, "{pattern} on {path}");
    }
}

#[tokio::test]
async fn a_tree_that_disagrees_with_the_diff_is_not_used() {
    let mut diff = Diff::parse(b"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n").unwrap();

    let notices = diff.complete_from(&Files::of([("f", "old\n")]), &Globs::default()).await;

    assert_eq!(diff.files()[0].new_text(), None);
    assert!(notices[0].expose().ends_with("1, starting with f"));
}

#[tokio::test]
async fn a_tree_supplies_what_a_rename_or_a_nul_kept_out_of_the_diff() {
    let text = "\
diff --git a/notes.txt b/notes.sh\nsimilarity index 100%\nrename from notes.txt\nrename to notes.sh
diff --git a/x.sh b/x.sh\nnew file mode 100644\nBinary files /dev/null and b/x.sh differ\n";
    let mut diff = Diff::parse(text.as_bytes()).unwrap();
    let tree = Files::of([("notes.sh", "evil\n"), ("x.sh", "#\0\nevil\n")]);

    diff.complete_from(&tree, &Globs::default()).await;

    assert_eq!(counts(&diff), ["notes.txt +0 -1", "notes.sh +1 -0", "x.sh +2 -0"]);
}

#[tokio::test]
async fn harmless_model_context_never_comes_from_a_credential_file_or_outside_the_tree() {
    let paths =
        ["a.py", ".env", "app/.ENV.local", "k.pem", ".aws/config", ".git/config", "../x", "/x"];
    let files = Arc::new(Files::of(paths.map(|path| (path, "text"))));
    let tree = GuardedTree::new(files.clone(), Duration::MAX);

    tree.read(&paths.map(String::from)).await;
    let texts = tree.read(&paths.map(String::from)).await;

    assert_eq!(texts.iter().flatten().count(), 1);
    assert_eq!(*files.asked.lock().unwrap(), ["a.py"]);
    assert_eq!(tree.paths().await, ["a.py"]);
}

#[tokio::test]
async fn bounded_spend_on_context_is_200_kb_a_file_and_64_mb_a_review() {
    let text = |n: usize| format!("{n:03}") + &"x".repeat(if n == 0 { 199_998 } else { 199_997 });
    let files = Files::of((0..330).map(|n| (format!("{n:03}.py"), text(n))));
    let paths = files.paths().await.unwrap();
    let tree = GuardedTree::new(Arc::new(files), Duration::MAX);

    let large = tree.read(&paths[..1]).await;
    let texts = tree.read(&paths[1..]).await;

    let notices: String = tree.notices().iter().map(|notice| notice.expose()).collect();
    assert!(large[0].is_none() && notices.contains("000.py is over 200 KB"), "{notices}");
    assert!(texts.iter().flatten().count() == 320 && notices.contains("64 MB"), "{notices}");
}
