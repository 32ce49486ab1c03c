//! Incremental review: a profile does not read a file again while nothing that shaped its last
//! complete review of that file has changed.

use std::collections::{HashMap, HashSet};

use super::Subject;
use super::claim::{Claim, finder};
use super::sketch::Key;
use super::spot::{Code, Place};
use super::state::{Note, State, add_new};
use crate::diff::{Body, FileDiff, FileIndex, Version};
use crate::discussion::{Discussion, Post};
use crate::panel::Profile;
use crate::report::{Finding, Flag, FlagCode, Report, Status, Verdict};
use crate::text::{Digest, Redactor, Untrusted};

/// The source of the title's [`Post`]. Code cannot have followed a title that was written after
/// it, so a new title alone sends nothing to a model.
pub const TITLE: &str = "the title";

/// As many as a review raises.
const MAX_FLAGS: usize = 20;

/// The key of each file and profile of this change, in the order of the files.
#[derive(Default)]
pub(super) struct Keys<'a> {
    entries: Vec<(&'a Profile, FileIndex, Key)>,
    discussion: Option<Key>,
}

impl<'a> Keys<'a> {
    pub fn new(subject: &Subject<'a>) -> Self {
        let digests = [&subject.digests.config, &subject.digests.rules, &subject.digests.prompts];
        let setting = Digest::default().field(env!("CARGO_PKG_VERSION"));
        let setting = setting.fields(digests.map(Untrusted::expose));
        let discussed = with_discussion(setting.clone(), subject.discussion);
        let mut entries = Vec::new();
        for (index, file) in subject.diff.files().iter().enumerate() {
            for profile in subject.profiles {
                let shared = if profile.reads_discussion() { &discussed } else { &setting };
                let key = with_file(shared.clone().field(&profile.id), file).map(Key::new);
                entries.extend(key.map(|key| (profile, index, key)));
            }
        }
        Self { entries, discussion: Some(Key::new(discussed)) }
    }

    pub fn carried(&self, state: &State) -> HashSet<(Untrusted, FileIndex)> {
        let reviewed: HashSet<_> = state.reviewed.iter().collect();
        let carried = self.entries.iter().filter(|(_, _, key)| reviewed.contains(key));
        carried.map(|(profile, index, _)| (profile.id.as_str().into(), *index)).collect()
    }

    /// Adds what the earlier review said of the files that this one did not read.
    pub fn restore(&self, state: &State, code: &Code<'_>, report: &mut Report) {
        let by_key: HashMap<_, _> = self.entries.iter().map(|entry| (&entry.2, entry)).collect();
        for note in &state.notes {
            let Some(&&(profile, file, _)) = by_key.get(&note.file) else { continue };
            let place = Place { file, at: note.at };
            let exists = note.at.is_none_or(|at| at < code.diff.files()[file].line_count());
            let Some(anchor) = exists.then(|| code.anchor(place)) else { continue };
            let standing = note.claim.standing(&anchor, &note.finder, &report.findings);
            if standing.is_none_or(|index| report.findings[index].panel().is_none()) {
                note.claim.restore(anchor, &note.finder, profile.gate(), &mut report.findings);
            }
        }
        if let Some((key, flags)) = &state.flags
            && self.discussion.as_ref() == Some(key)
        {
            add_new(&mut report.flags, flags.clone(), |flag| {
                (flag.code as u8, flag.detail.clone())
            });
        }
    }

    /// State that holds what has been reviewed to the end. A finder can cite any file of the
    /// change, so after any gap a profile keeps only the files that `earlier` had.
    pub fn reviewed(&self, earlier: &State, report: &Report, redactor: &Redactor) -> State {
        let gaps = report.gaps.iter().filter_map(|gap| gap.profile.as_ref());
        let judgements = report.findings.iter().filter_map(|finding| finding.panel());
        let unjudged = judgements.filter(|panel| panel.verdict == Verdict::Unreviewed);
        let open: HashSet<_> =
            gaps.chain(unjudged.map(|panel| &panel.profile)).map(Untrusted::expose).collect();
        let carried: HashSet<_> = earlier.reviewed.iter().collect();
        let steering = report.findings.iter().filter(|finding| is_from_finder(finding));
        let steering: HashSet<_> = steering.map(|finding| finding.anchor.file()).collect();
        let mut state = State::default();
        let mut complete = HashMap::new();
        for (profile, index, key) in &self.entries {
            let (id, Some(file)) = (profile.id.as_str(), report.coverage.get(*index)) else {
                continue;
            };
            let is_open = open.contains(id) && !carried.contains(key) || steering.contains(index);
            if !is_open && file.status != Status::Excluded {
                state.reviewed.push(key.clone());
                complete.insert((id, *index), key);
            }
        }
        for finding in &report.findings {
            let Some(panel) = finding.panel().filter(|panel| !panel.blocks()) else {
                continue;
            };
            let key = complete.get(&(panel.profile.expose(), finding.anchor.file()));
            if let Some((&key, claim)) = key.zip(Claim::new(finding, redactor)) {
                let at = finding.anchor.position();
                state.notes.push(Note { file: key.clone(), at, finder: finder(finding), claim });
            }
        }
        let flag = |flag: &Flag| Flag { detail: redactor.redact(&flag.detail), ..flag.clone() };
        let flags: Vec<_> = report
            .flags
            .iter()
            .filter(|flag| is_from_model(flag))
            .take(MAX_FLAGS)
            .map(flag)
            .collect();
        state.flags = self.discussion.clone().filter(|_| !flags.is_empty()).map(|key| (key, flags));
        state
    }
}

fn is_from_model(flag: &Flag) -> bool {
    flag.code == FlagCode::DangerousInstruction
}

/// This rule fires on a finder's answer, so a file that is not sent again would lose it.
fn is_from_finder(finding: &Finding) -> bool {
    finding.rule().is_some_and(|hit| hit.rule.expose() == "refused-path")
}

/// The forge leaves out quorum's comments and maintainers' commands. A stranger's imitation counts.
fn with_discussion(digest: Digest, discussion: &Discussion) -> Digest {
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
fn with_file(digest: Digest, file: &FileDiff) -> Option<Digest> {
    let side = |digest: Digest, version: Option<&Version>| match version {
        None => Some(digest.fields([""; 3])),
        Some(Version { path, mode, blob, .. }) => {
            Some(digest.field(path.expose()).field([*mode as u8]).field(blob.as_ref()?))
        }
    };
    side(side(digest, file.before())?, file.after()).filter(|_| *file.body() == Body::Text)
}
