//! Incremental review: a profile does not read a file again while nothing that shaped its last
//! complete review of that file has changed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::code::{CodeIndex, Position};
use super::fingerprint::Fingerprint;
use super::saved::{SavedClaim, is_about, put};
use super::state::{ReviewedFile, State, add_new};
use crate::diff::{Body, FileDiff, FileIndex, Version};
use crate::discussion::Post;
use crate::panel::Profile;
use crate::report::{
    Dismissal, Finding, FindingOrigin, Flag, FlagCode, Report, ResultList, Status,
};
use crate::review::{Change, Reviewer};
use crate::text::{Digest, Untrusted};

/// The source of the title's [`Post`]. Code cannot have followed a title that was written after
/// it, so a new title alone sends nothing to a model.
pub const TITLE: &str = "the title";

/// As many as a review raises.
const MAX_FLAGS: usize = 20;

/// Each file of this change under each profile, with the saved review of it that still holds.
#[derive(Default)]
pub(super) struct Carry<'a> {
    files: Vec<ProfileFile<'a>>,
    discussion: Option<Fingerprint>,
    flags: Vec<Flag>,
    /// A maintainer asked for every file to be read again.
    pub is_full_review: bool,
}

struct ProfileFile<'a> {
    profile: &'a Profile,
    index: FileIndex,
    key: Fingerprint,
    earlier: Option<ReviewedFile>,
}

impl<'a> Carry<'a> {
    pub fn new(
        reviewer: &'a Reviewer,
        change: &Change,
        state: &State,
        code: &CodeIndex<'_>,
    ) -> Self {
        let digests = reviewer.digests();
        let settings = Digest::default()
            .field(env!("CARGO_PKG_VERSION"))
            .fields([&digests.config, &digests.rules, &digests.prompts].map(Untrusted::expose));
        let discussed = with_discussion(settings.clone(), change);
        let reviewed: HashMap<_, _> = state.reviewed.iter().map(|it| (&it.key, it)).collect();
        let mut files = Vec::new();
        for (index, file) in change.diff.files().iter().enumerate() {
            for profile in &reviewer.settings().profiles {
                let shared = if profile.reads_discussion() { &discussed } else { &settings };
                let Some(key) = file_key(shared.clone().field(&profile.id), file) else { continue };
                let earlier = reviewed.get(&key).copied().cloned();
                let earlier = earlier.filter(|it| it.seen.iter().all(|it| it.is_unchanged(code)));
                files.push(ProfileFile { profile, index, key, earlier });
            }
        }
        let discussion = Fingerprint::new(discussed);
        let flags = state.flags.clone().filter(|(of, _)| *of == discussion).map(|(_, it)| it);
        Self {
            files,
            discussion: Some(discussion),
            flags: flags.unwrap_or_default(),
            is_full_review: false,
        }
    }

    pub fn carried(&self) -> HashSet<(Untrusted, FileIndex)> {
        let carried =
            self.files.iter().filter(|file| file.earlier.is_some() && !self.is_full_review);
        carried.map(|file| (file.profile.id.as_str().into(), file.index)).collect()
    }

    /// Adds the saved findings that do not block, where this run has no result of its own.
    pub fn restore(&self, report: &mut Report, code: &CodeIndex<'_>) {
        for &ProfileFile { profile, index: file, ref earlier, .. } in &self.files {
            for &(at, ref claim) in earlier.iter().flat_map(|it| &it.findings) {
                if at.is_some_and(|at| at >= code.diff.files()[file].line_count()) {
                    continue;
                }
                let (position, findings) = (Position { file, at }, &mut report.findings);
                let slot = findings.iter().position(|it| {
                    Position::of(&it.anchor) == Some(position) && is_about(claim, it)
                });
                let anchor = code.anchor(position, 0);
                if claim.votes.is_empty() && slot.is_none() {
                    let description = claim.candidate(anchor.clone()).description;
                    let reason =
                        profile.suppression(claim.category.expose(), anchor.path().expose());
                    let (profile, severity) = (claim.profile.clone(), claim.severity);
                    findings.push(Finding {
                        dismissal: reason.map(|it| Dismissal::by_config(&it.reason)),
                        ..Finding::new(
                            anchor,
                            description,
                            FindingOrigin::Unvoted { profile, severity },
                        )
                    });
                } else if !claim.votes.is_empty()
                    && slot.is_none_or(|slot| findings[slot].panel().is_none())
                {
                    put(findings, slot, claim.result(anchor, profile));
                }
            }
        }
        add_new(&mut report.flags, self.flags.clone(), |it| (it.code as u8, it.detail.clone()));
    }

    /// The files that are now reviewed to the end. A finder can cite any file of the change, so
    /// after any gap a profile keeps only the files that it had before.
    pub fn reviewed(&self, report: &Report, code: &CodeIndex<'_>) -> Vec<ReviewedFile> {
        let unreviewed = report.findings.iter().filter(|it| it.list() == ResultList::Unreviewed);
        let unreviewed = unreviewed.filter_map(|it| Some(&it.panel()?.profile));
        let gaps = report.gaps.iter().filter_map(|gap| gap.profile.as_ref());
        let incomplete: HashSet<_> = gaps.chain(unreviewed).map(Untrusted::expose).collect();
        let mut by_file = HashMap::<_, Vec<_>>::new();
        report.findings.iter().for_each(|it| by_file.entry(it.anchor.file()).or_default().push(it));
        let review = |&ProfileFile { profile, index, ref key, ref earlier }: &ProfileFile<'_>| {
            let findings = by_file.get(&index).map_or(&[][..], Vec::as_slice);
            let id = Untrusted::from(profile.id.as_str());
            let earlier = earlier.as_ref().filter(|_| !self.is_full_review);
            if findings.iter().any(|finding| depends_on_finder(finding))
                || report.coverage.get(index)?.status == Status::Excluded
            {
                return None;
            } else if incomplete.contains(id.expose()) {
                return earlier.cloned();
            }
            let mut shown: BTreeSet<_> =
                report.shown.get(&(id.clone(), index)).into_iter().flatten().collect();
            let mut saved = Vec::new();
            for finding in findings {
                let claim = SavedClaim::new(finding, &report.redactor);
                let panel = finding.panel();
                if claim.profile == id {
                    shown.extend(panel.iter().flat_map(|panel| &panel.shown));
                    let is_listed = finding.list() != ResultList::Discarded;
                    let is_saved = is_listed && !panel.is_some_and(|panel| panel.blocks());
                    saved.extend(is_saved.then(|| (finding.anchor.position(), claim)));
                }
            }
            let before = earlier.and_then(|it| it.seen.as_ref());
            let seen =
                (!shown.is_empty() || before.is_some()).then(|| code.seen_beside(before, shown));
            Some(ReviewedFile { key: key.clone(), seen, findings: saved })
        };
        self.files.iter().filter_map(review).collect()
    }

    /// What a model flagged in the discussion, which a carried file would otherwise lose.
    pub fn flags(&self, report: &Report) -> Option<(Fingerprint, Vec<Flag>)> {
        let flags = report.flags.iter().filter(|flag| flag.code == FlagCode::DangerousInstruction);
        let masked =
            |flag: &Flag| Flag { detail: report.redactor.redact(&flag.detail), ..flag.clone() };
        let flags: Vec<_> = flags.take(MAX_FLAGS).map(masked).collect();
        self.discussion.clone().filter(|_| !flags.is_empty()).map(|of| (of, flags))
    }
}

/// This rule fires on a finder's answer, so a file that is not sent again would lose it.
fn depends_on_finder(finding: &Finding) -> bool {
    finding.rule().is_some_and(|hit| hit.rule.expose() == "refused-path")
}

/// The forge leaves out quorum's comments and maintainers' commands. A stranger's imitation counts.
fn with_discussion(digest: Digest, Change { discussion, .. }: &Change) -> Digest {
    let counts = |post: &&Post| post.source.expose() != TITLE;
    let digest = digest.field([u8::from(discussion.cut.is_some())]);
    discussion.posts.iter().filter(counts).fold(digest, |digest, post| {
        digest
            .field(post.source.expose())
            .field(post.text.expose())
            .field([u8::from(post.bystander)])
    })
}

/// `None` for a file that no model reads, or whose blobs are not known.
fn file_key(digest: Digest, file: &FileDiff) -> Option<Fingerprint> {
    let side = |digest: Digest, version: Option<&Version>| match version {
        None => Some(digest.fields([""; 3])),
        Some(Version { path, mode, blob, .. }) => {
            Some(digest.field(path.expose()).field([*mode as u8]).field(blob.as_ref()?))
        }
    };
    let digest = side(side(digest, file.before())?, file.after())?;
    (*file.body() == Body::Text).then(|| Fingerprint::new(digest))
}
