//! Seeded changes to a real repository, read back from every way in which git prints them.

use std::collections::BTreeMap;

use fastrand::Rng;
use quorum::Diff;
use quorum::diff::{FileDiff, LineKind};

use crate::repo::Repo;

const NAMES: [&str; 14] = [
    "app.py",
    "a/x.py",
    "b/b/x.py",
    "my b/x y.txt",
    "x and y.txt",
    "café/日本.md",
    "tab\there.txt",
    "line\nbreak.txt",
    "\"quoted\".txt",
    "back\\slash.txt",
    "ends in a space ",
    " starts with one",
    "notes 2026-01-02 03:04:05",
    "dev/null",
];

const LINES: [&str; 14] = [
    "",
    " ",
    "\tindented",
    "trailing  ",
    "-- a/other",
    "++ b/other",
    "- ",
    "@@ -1 +1 @@",
    "diff --git a/x b/x",
    "\\ No newline at end of file",
    "From 1111 Mon Sep 17 00:00:00 2001",
    "Binary files a and b differ",
    "\u{feff}é\u{a0}日本",
    "carriage\rreturn",
];

/// Each is followed by the two commits.
const COMMANDS: [&str; 16] = [
    "diff",
    "diff -U0",
    "diff --function-context --inter-hunk-context=5",
    "diff --patience --full-index --binary",
    "diff --no-renames --no-prefix",
    "diff --src-prefix=before/ --dst-prefix=after/",
    "diff --find-copies-harder",
    "diff --color=always --ws-error-highlight=all --color-moved",
    "diff --patch --stat --summary --raw --numstat",
    "-c core.quotePath=false diff",
    "-c diff.suppressBlankEmpty=true diff",
    "show",
    "log --patch --oneline --stat",
    "format-patch --stdout",
    "format-patch --stdout --attach",
    "format-patch --stdout --cover-letter --base=HEAD~",
];

type Files = BTreeMap<&'static str, Vec<String>>;

fn lines(random: &mut Rng, most: usize) -> Vec<String> {
    let count = random.usize(..=most);
    let line = |_| {
        let kind = random.usize(..LINES.len() * 3);
        LINES.get(kind).map_or(format!("line {}", random.u16(..)), |&line| line.into())
    };
    (0..count).map(line).collect()
}

/// Commits the files, and returns their lines before and after an edit of every kind.
fn change(repo: &Repo, random: &mut Rng) -> (Files, Files) {
    let mut names = NAMES.to_vec();
    random.shuffle(&mut names);
    let (mut before, mut after) = (Files::new(), Files::new());
    let mut executable = Vec::new();
    while let [.., other, name] = names[..] {
        names.pop();
        let old = lines(random, 30);
        let mut new = old.clone();
        for _ in 0..random.usize(..4) {
            let at = random.usize(..=new.len());
            new.splice(at..new.len().min(at + random.usize(..3)), lines(random, 3));
        }
        let fate = random.u8(..7);
        before.extend((fate != 0).then_some((name, old.clone())));
        match fate {
            1 => {}
            2 => after.extend(names.pop().map(|_| (other, new))),
            3 => {
                after.insert(name, old);
                executable.push(name);
            }
            _ => after.extend([(name, new)]),
        }
    }
    let end = if random.bool() { "\n" } else { "\r\n" };
    let mut write = |files: &Files| {
        for (name, lines) in files {
            let open = lines.last().is_some_and(|last| !last.is_empty()) && random.u8(..5) == 0;
            let last_end = if open || lines.is_empty() { "" } else { end };
            repo.write(name, lines.join(end) + last_end);
        }
    };
    write(&before);
    repo.commit("Start");
    for name in before.keys() {
        repo.remove(name);
    }
    write(&after);
    for name in executable {
        repo.make_executable(name);
    }
    repo.commit("Change\n\n+ faster\n- smaller\nOnly in tests: retry");
    (before, after)
}

/// The lines that a section makes of `old`, with each line's numbers checked on the way.
fn applied(file: &FileDiff, old: &[String]) -> Vec<String> {
    let (mut new, mut read) = (Vec::new(), 0);
    for (_, line) in file.lines() {
        new.extend_from_slice(&old[read..line.old as usize - 1]);
        read = line.old as usize - 1;
        assert_eq!(line.new as usize, new.len() + 1);
        if line.kind != LineKind::Added {
            assert_eq!(line.text, old[read]);
            read += 1;
        }
        if line.kind != LineKind::Removed {
            new.push(line.text.to_owned());
        }
    }
    [&new, &old[read..]].concat()
}

fn assert_turns(diff: &Diff, before: &Files, after: &Files, what: &str) {
    let mut files: BTreeMap<&str, _> = before.clone();
    for old in diff.files().iter().filter_map(FileDiff::before).map(|old| old.path.expose()) {
        assert!(before.contains_key(old), "{old:?} in {what}");
        // The source of a copy stays.
        if !after.contains_key(old) {
            files.remove(old);
        }
    }
    for file in diff.files() {
        let old = file.before().map_or(&[][..], |old| &before[old.path.expose()]);
        let new = applied(file, old);
        files.extend(file.after().map(|version| (version.path.expose(), new)));
    }
    assert_eq!(&files, after, "{what}");
}

#[test]
fn what_is_read_from_any_output_of_git_turns_the_old_files_into_the_new() {
    for seed in 0..12 {
        let (repo, mut random) = (Repo::new(), Rng::with_seed(seed));
        let (before, after) = change(&repo, &mut random);
        for command in COMMANDS {
            let args: Vec<_> = command.split(' ').chain(["HEAD~..HEAD"]).collect();
            let text = repo.git(&args);
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();

            for bytes in [text.clone().into_bytes(), utf16] {
                let what = format!("seed {seed}, git {command}:\n{text}");
                let diff = Diff::parse(&bytes).unwrap_or_else(|error| panic!("{error}\n{what}"));
                assert_turns(&diff, &before, &after, &what);
            }
        }
    }
}

#[test]
fn no_silent_gap_when_a_line_of_a_hunk_is_lost_repeated_or_wrapped() {
    let changed = |diff: &Diff| -> usize {
        diff.files().iter().map(|file| file.added().count() + file.removed().count()).sum()
    };
    for seed in 0..6 {
        let (repo, mut random) = (Repo::new(), Rng::with_seed(seed));
        change(&repo, &mut random);
        let text = repo.git(&["diff", "HEAD~..HEAD"]);
        let whole = changed(&Diff::parse(text.as_bytes()).unwrap());
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        for (at, line) in lines.iter().enumerate().filter(|(_, it)| it[1..].starts_with("line ")) {
            for damaged in [String::new(), line.repeat(2), line.replacen("line ", "line\n", 1)] {
                let text =
                    [&lines[..at].concat(), &damaged[..], &lines[at + 1..].concat()].concat();

                if let Ok(diff) = Diff::parse(text.as_bytes()) {
                    assert!(changed(&diff) >= whole, "seed {seed}, line {}:\n{text}", at + 1);
                }
            }
        }
    }
}
