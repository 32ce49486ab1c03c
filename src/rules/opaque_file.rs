//! `opaque-file`: code that arrives in a form which no reviewer reads.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::occurrence::{Occurrence, is_added, report_new};
use super::{Family, FileSide, Hit, Rule, Scan, file_name, mentions_tests, script};
use crate::diff::{Body, kind};
use crate::report::Severity;

const ID: &str = "opaque-file";

const ARCHIVES: [&str; 21] = [
    "zip", "tar", "gz", "tgz", "bz2", "xz", "lzma", "lz", "zst", "7z", "rar", "jar", "war", "aar",
    "whl", "egg", "gem", "deb", "rpm", "apk", "dmg",
];

/// In characters. Enough for a command that fetches and runs something.
const MIN_BLOB_BYTES: usize = 120;
/// A blob can be wrapped, as MIME does at 76.
const MIN_BLOB_LINE_BYTES: usize = 60;

const DECODES: &str = r#"(?:b(?:64|32|85|16)decode|base64_decode|decode64|atob|unhexlify|fromhex|frombase64string|gzinflate)\s*\(|buffer\.from\s*\([^)]*["'](?:base64|hex)["']"#;
const RUNS: &str = r"(?:(?:^|[^.\w])(?:eval|exec|function)|\b(?:execsync|system|popen|runinthiscontext|runinnewcontext|iex|invoke-expression))\s*\(";

struct LoaderPatterns {
    at_once: Regex,
    stores: Regex,
    runs_a_name: Regex,
}

static PATTERNS: LazyLock<LoaderPatterns> = LazyLock::new(|| {
    let compiled = |pattern: String| {
        let mut builder = RegexBuilder::new(&pattern);
        builder.unicode(false).case_insensitive(true).build().expect("the patterns are fixed")
    };
    let by_shell =
        r"base64\s+(?:-d|--decode)[^;&]*\|\s*(?:sudo\s+)?(?:(?:ba|z)?sh|python3?|perl)\b";
    LoaderPatterns {
        // Only names, dots and opening brackets may stand between the two calls.
        at_once: compiled(format!(
            r#"{RUNS}(?:[\w.\s(\[\]:]|__import__\(["']\w+["']\))*(?:{DECODES})|{by_shell}"#
        )),
        stores: compiled(format!(r"(\w+)\s*=[\w.\s(]*(?:{DECODES})")),
        runs_a_name: compiled(format!(r"{RUNS}\s*\$?(\w+)\s*[.,)]")),
    }
});

pub(super) struct OpaqueFile;

impl Family for OpaqueFile {
    fn rules(&self) -> Vec<Rule> {
        vec![Rule {
            id: ID.into(),
            severity: Severity::High,
            category: "CWE-506".into(),
            title: "Code that cannot be read in a diff".into(),
            finds: "An added or replaced executable or archive, a changed submodule URL, and a \
                file that holds a long encoded text and runs what it decodes. A new submodule, and \
                an archive among tests, is at most `medium`."
                .into(),
            why: "Neither a person nor a model reviews these bytes, and they can run in every \
                build."
                .into(),
            remedy: "Build the file from source, or fetch it by version and checksum. For a \
                submodule, check who owns the new address. Write encoded code out as code."
                .into(),
        }]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let (file, path) = (scan.file, scan.path());
        if file.after().is_none() {
            return;
        }
        binary(scan);
        if file_name(path) == ".gitmodules" {
            submodules(scan);
        } else if file.added().next().is_some()
            && (kind::is_source(path) || script::holds_commands(file))
        {
            encoded_code(scan);
        }
    }
}

fn binary(scan: &mut Scan<'_>) {
    let file = scan.file;
    let name = file_name(scan.path()).to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, last)| last);
    let is_binary = matches!(file.body(), Body::Binary | Body::Unreadable(_) | Body::TooLarge(_));
    if file.adds_binary_code() {
        scan.report(Hit::file(ID, "This is code in binary form, which a diff does not show."));
    } else if is_binary && ARCHIVES.contains(&extension) {
        let hit = Hit::file(ID, "This is an archive, whose files a diff does not show.");
        scan.report(hit.at_most(mentions_tests(scan.path()).then_some(Severity::Medium)));
    }
}

fn submodules(scan: &mut Scan<'_>) {
    let url = |line: &str| {
        let (key, url) = line.split_once('=')?;
        let url = url.trim().trim_matches('"').trim_end_matches('/').trim_end_matches(".git");
        key.trim().to_ascii_lowercase().ends_with("url").then(|| url.to_owned())
    };
    let file = scan.file;
    let old: HashSet<_> = file.removed().filter_map(|(_, line)| url(line.text)).collect();
    for (at, line) in file.added() {
        let Some(new) = url(line.text).filter(|new| !old.contains(new)) else { continue };
        // A second `url` in a section overrides the first.
        let earlier = (file.hunk_at(at).lines.start..at).rev().take(4).map(|at| file.line(at));
        let header = earlier.into_iter().find(|line| line.text.contains("[submodule"));
        let is_new = old.is_empty() && header.is_some_and(|header| header.kind == line.kind);
        let hit = match is_new {
            true => Hit::line(ID, at, format!("A new submodule comes from {new}."))
                .at_most(Severity::Medium),
            false => Hit::line(ID, at, format!("A submodule now comes from {new}.")),
        };
        scan.report(hit);
    }
}

fn encoded_code(scan: &mut Scan<'_>) {
    let file = scan.file;
    let after = FileSide::after(file);
    let blobs = blob_lines(&after);
    if blobs.is_empty() {
        return;
    }
    // A new blob is new code, even for a loader that was there before.
    let has_new_blob = blobs.iter().any(|&number| is_added(file, number));
    let before = if has_new_blob { Vec::new() } else { loaders(&FileSide::before(file)) };
    report_new(scan, &before, loaders(&after));
}

fn blob_lines(side: &FileSide<'_>) -> Vec<u32> {
    let is_encoded = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let (mut found, mut length) = (Vec::new(), 0);
    for (number, line) in side.numbered_lines() {
        let longest = match line.len() < MIN_BLOB_LINE_BYTES {
            true => 0,
            false => {
                line.as_bytes().split(|byte| !is_encoded(byte)).map(<[u8]>::len).max().unwrap_or(0)
            }
        };
        length = if longest >= MIN_BLOB_LINE_BYTES { length + longest } else { 0 };
        found.extend((length >= MIN_BLOB_BYTES).then_some(number));
    }
    found
}

fn loaders(side: &FileSide<'_>) -> Vec<Occurrence> {
    let (mut occurrences, mut decoded) = (Vec::new(), HashSet::new());
    let mut unfinished = "";
    for (number, line) in side.numbered_lines() {
        let stores = PATTERNS.stores.captures_iter(line.as_bytes());
        decoded.extend(stores.filter_map(|found| Some(found.get(1)?.as_bytes())));
        // A formatter puts a long argument on the line after its bracket.
        let call = [unfinished.as_bytes(), line.as_bytes()].concat();
        unfinished = if line.trim_end().ends_with('(') { line } else { "" };
        // `function (name)` declares, and `Function(name)` runs.
        let runs_decoded = |found: regex::bytes::Captures<'_>| {
            decoded.contains(&found[1]) && !found[0].windows(8).any(|word| word == b"function")
        };
        if PATTERNS.at_once.is_match(&call)
            || (!decoded.is_empty() && PATTERNS.runs_a_name.captures_iter(&call).any(runs_decoded))
        {
            let summary = "This runs decoded text, and the file holds a long encoded one.";
            occurrences.push(Occurrence::new(ID, number, line.trim(), summary));
        }
    }
    occurrences
}
