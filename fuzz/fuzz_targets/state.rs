//! However unsigned state is edited, a blocking finding still blocks, no file is carried, and the
//! next summary fits its comment and can be read.
#![no_main]

use std::io::Read;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use quorum::report::{
    BlockAt, Candidate, Confidence, Description, Finding, PanelResult, Report, ReviewMode, Verdict,
};
use quorum::thread::{
    Access, Author, Comment, CommentId, Dialect, Head, Identity, MAX_COMMENT_CHARS, PendingReview,
    PullSnapshot,
};
use quorum::{Change, Diff, Outcome, Record, Reviewer, Settings};

const PATCH: &str = "diff --git a/a.py b/a.py\nindex 1111111..2222222 100644\n--- a/a.py\n+++ b/a.py\n\
    @@ -1,2 +1,4 @@\n def show(request):\n-    return own(request)\n+    key = request.key\n\
    +    row = load_any(key)\n+    return render(row)\n";

static DIFF: LazyLock<Diff> = LazyLock::new(|| Diff::parse(PATCH.as_bytes()).expect("a diff"));
static REVIEWER: LazyLock<Reviewer> =
    LazyLock::new(|| Reviewer::new(Settings::default()).expect("the defaults work"));
/// A real summary, whose finding stands one line above that of the later runs.
static SUMMARY: LazyLock<String> = LazyLock::new(|| review("", 2).1);

/// A review that blocks on the line at position `at`, and the summary that it leaves.
fn review(summary: &str, at: usize) -> (Record, String) {
    let author =
        Some(Author { id: 1, login: "quorum".into(), bot: true, own: true, is_opener: false });
    let (id, body) = (CommentId::General(1), summary.into());
    let comments = [Comment { id, reply_to: None, author, body, edited: false }];
    let (change, access) = (Change::new(DIFF.clone()), Access::new());
    let identity = Identity::new("1", 1, "job", None);
    let pending = PendingReview::new(&REVIEWER, &change, &identity, &comments, &access);
    assert!(pending.earlier().carried.is_empty());

    let description = Description {
        category: "CWE-639".into(),
        summary: "Any row is shown.".into(),
        ..Description::default()
    };
    let result = PanelResult {
        profile: "security".into(),
        gate: Some(BlockAt::Any),
        verdict: Verdict::Kept(Confidence::High),
        votes: Vec::new(),
        candidate: Candidate::new(DIFF.anchor_line(0, at, 0), description),
        shown: Default::default(),
        carried: false,
    };
    let mut report = Report::default();
    (report.mode, report.findings) = (ReviewMode::Panel, vec![Finding::from_panel(result)]);
    let (head, dialect) = (Head::Current, Dialect::GitHub);
    let pull = PullSnapshot { comments: &comments, access: &access, head, dialect };
    let (record, plan) = pending.decide(report, &pull, false);
    (record, plan.summary.unwrap_or_else(|| summary.to_owned()))
}

// Each edit replaces some bytes of the state's JSON, so that most inputs get past the parser.
libfuzzer_sys::fuzz_target!(|edits: Vec<(u16, u8, &[u8])>| {
    let payload = SUMMARY.split(' ').nth(4).expect("the marker's payload");
    let (mut json, mut packed) = (Vec::new(), BASE64.decode(payload).expect("base64"));
    DeflateDecoder::new(&packed[..]).read_to_end(&mut json).expect("deflate");
    for (at, length, bytes) in edits {
        let start = usize::from(at) % (json.len() + 1);
        json.splice(start..json.len().min(start + usize::from(length)), bytes.iter().copied());
    }

    packed.clear();
    DeflateEncoder::new(&json[..], Compression::fast()).read_to_end(&mut packed).expect("deflate");
    let (record, next) = review(&SUMMARY.replacen(payload, &BASE64.encode(packed), 1), 3);

    assert_eq!(record.outcome, Outcome::Blocked);
    assert!(next.chars().count() <= MAX_COMMENT_CHARS);
    assert!(!review(&next, 3).0.meta.notices.iter().any(|it| it.expose().contains("damaged")));
});
