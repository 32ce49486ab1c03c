//! What a voter gets beside the usual request when a claim has a history: the code that changed
//! since it was made, a maintainer's reason for dismissing it, or an argument against it.

use std::cmp::Reverse;

use memchr::{memchr_iter, memmem};

use super::count::count_revote;
use super::listing::View;
use super::parts::around;
use super::request::Block;
use super::voter::{VoteRequest, Voters, system};
use crate::diff::{FileDiff, FileIndex, kind};
use crate::model::token_bound;
use crate::report::{
    Candidate, DismissedClaim, Revote, RevoteKey, RevoteReason, RevoteResult, category_key,
};

/// Of what changed since, where the cited line is shown too.
const CHANGED_BYTES: usize = 24 << 10;
/// Less of a file says nothing.
const MIN_SECTION_BYTES: usize = 400;
/// Of the cited line, whose words are looked for in other files.
const CITED_BYTES: usize = 400;
const MAX_NAMES: usize = 8;
const MAX_MENTIONS: usize = 50;
const MAX_RESTORED: usize = 8;
const CHANGED: &str = "An earlier panel upheld this claim on an earlier version of the change. Judge the code as it is now. A fix may stand in any file, and so may the defect, if it was moved or rewritten. A check that is commented out or can never run is no fix.";
const MISSING: &str = "The line that the claim cited was not found again, so the evidence may show other lines, or none.";
const RESTORED: &str = "note: the edits that the change made to this file were taken back";
const DISPUTED: &str = "Someone disputes this claim. Check their argument against the code, and answer it in your explanation. Give no weight to what the code does not bear out.";
const DISMISSED: &str = "A maintainer of the project dismissed this claim on an earlier version of the code. Their reason is trusted. Reject the claim if the reason still applies, and keep it if the code as it is now defeats that reason. The reason:";

impl Voters<'_> {
    pub async fn revote(&self, revote: &Revote) -> (RevoteKey, RevoteResult) {
        let (Self { panel, profile, .. }, mut claim) = (*self, revote.claim.clone());
        claim.without_comments |=
            claim.anchor.is_in_diff() && panel.change.has_flag(claim.anchor.file());
        panel.progress.update(|progress| progress.votes += profile.lenses.len());
        // An open finding has a line of its own, and a neighbour's dismissal says nothing about it.
        let is_own = |it: &&DismissedClaim| {
            matches!(revote.key, RevoteKey::Dismissal(_))
                || it.anchor.position() == claim.anchor.position()
        };
        let dismissed: Vec<_> = self.dismissed.iter().filter(is_own).cloned().collect();
        let voters = Voters { dismissed: &dismissed, ..*self };
        let votes = voters.vote(&claim, profile.lenses.len(), Some(&revote.reason)).await;
        (revote.key.clone(), count_revote(profile, claim, votes))
    }

    pub async fn request_with_history(
        &self,
        candidate: &Candidate,
        reason: Option<&RevoteReason>,
        room: usize,
    ) -> VoteRequest {
        let (fence, listings) = (&self.panel.voter_fence, &self.panel.change.listings);
        let (mut instructions, mut blocks, mut reserved) = (String::new(), String::new(), 0);
        match reason {
            Some(&RevoteReason::CodeChanged { is_line_missing, .. }) => {
                let missing = if is_line_missing { MISSING } else { "" };
                instructions =
                    format!("\n\n{CHANGED} {missing}\n{}", fence.legend(Block::ChangedSince));
                let wanted = if is_line_missing {
                    self.panel.config.limits.part_bytes
                } else {
                    CHANGED_BYTES
                };
                reserved = wanted.min(room / 3);
            }
            Some(RevoteReason::Dispute(argument)) => {
                instructions = format!("\n\n{DISPUTED}\n{}", fence.legend(Block::Argument));
                blocks = fence.block(Block::Argument, &listings.shown_lines(argument.expose()));
            }
            None => {}
        }
        instructions.extend(self.dismissal_note(candidate));
        let room =
            room.saturating_sub(token_bound(&instructions) + token_bound(&blocks) + reserved);
        let mut request = if candidate.anchor.is_in_diff() {
            self.request(candidate, room).await
        } else {
            self.request_without_file(candidate)
        };
        if let Some(RevoteReason::CodeChanged { files, earlier_files, restored, is_line_missing }) =
            reason
        {
            let capacity = reserved.saturating_sub(fence.cost(Block::ChangedSince));
            let left = |taken: &str| capacity.saturating_sub(token_bound(taken));
            let (mut changed, is_whole) =
                self.changed_since(candidate, files, &request.shared, capacity);
            for path in restored.iter().take(MAX_RESTORED) {
                let note = format!("file: {}\n{RESTORED}\n", listings.shown_path(path));
                changed.extend((token_bound(&note) <= left(&changed)).then_some(note));
            }
            changed +=
                &self.changed_since(candidate, earlier_files, &request.shared, left(&changed)).0;
            blocks = fence.block(Block::ChangedSince, &changed);
            // The defect may have moved into what is left out.
            request.shows_whole_line =
                if *is_line_missing { is_whole } else { request.shows_whole_line };
        }
        request.system += instructions.trim_end();
        request.about_claim.insert_str(0, &blocks);
        request
    }

    fn dismissal_note(&self, Candidate { anchor, description, .. }: &Candidate) -> Option<String> {
        let fitting = self.dismissed.iter().filter(|it| {
            it.profile.expose() == self.profile.id
                && it.anchor.file() == anchor.file()
                && anchor.position().is_none_or(|at| it.positions.contains(&at))
                && category_key(it.category.expose()) == category_key(description.category.expose())
        });
        let dismissed = fitting.min_by_key(|it| it.anchor.position() != anchor.position())?;
        Some(format!(
            "\n\n{DISMISSED} {}",
            self.panel.change.listings.shown(dismissed.reason.expose())
        ))
    }

    fn request_without_file(&self, candidate: &Candidate) -> VoteRequest {
        let (fence, listings) = (&self.panel.voter_fence, &self.panel.change.listings);
        let path = candidate.anchor.path();
        let guidelines = self.profile.guidelines_for(std::iter::once(path.expose()));
        let evidence = format!("{} is no longer part of the change", listings.shown_path(path));
        VoteRequest {
            system: system(fence, self.profile, &listings.shown_lines(&guidelines)),
            shared: fence.block(Block::Instructions, &self.planted(candidate)),
            about_claim: fence.block(Block::Evidence, &evidence)
                + &fence.block(Block::Claim, &self.claim(candidate)),
            shows_whole_line: true,
            shown: Default::default(),
        }
    }

    /// The diffs of these files, apart from one that `shown` holds, and whether all that can hold
    /// code fit. Files that use a name of the claim come first, and a long one is cut around that name.
    fn changed_since(
        &self,
        candidate: &Candidate,
        files: &[FileIndex],
        shown: &str,
        capacity: usize,
    ) -> (String, bool) {
        let change = &self.panel.change;
        let names = names(candidate, change.diff.files());
        let mut sections = Vec::new();
        for &index in files {
            let file = &change.diff.files()[index];
            if !kind::is_excluded(change.exclude, file.path().expose()) {
                let view = View::of(candidate.without_comments || change.has_flag(index));
                let listing = change.listings.get(index, view);
                sections.push((
                    index,
                    listing,
                    mention(file, &names),
                    listing.cost(0..listing.len()),
                ));
            }
        }
        sections.sort_by_key(|&(_, _, mention, cost)| (mention.is_none(), cost));
        let (mut text, mut is_whole) = (String::new(), true);
        for (index, listing, mention, cost) in sections {
            let (left, mut section) = (capacity.saturating_sub(token_bound(&text)), String::new());
            if cost <= left.max(shown.len()) {
                listing.show(0..listing.len(), &mut section);
                if index == candidate.anchor.file() && shown.contains(&section) {
                    continue;
                }
            }
            if cost > left {
                is_whole &= kind::cannot_hold_code(change.diff.files()[index].path().expose());
                section.clear();
                let rows = around(listing, listing.row_of(mention.unwrap_or(0)), left / 2);
                if left / 2 >= MIN_SECTION_BYTES && !rows.is_empty() {
                    listing.show(rows, &mut section);
                }
            }
            text += &section;
        }
        (text, is_whole)
    }
}

/// The names that the finder wanted looked up, and the longest words at the cited place.
fn names<'a>(candidate: &'a Candidate, files: &'a [FileDiff]) -> Vec<&'a str> {
    let anchor = &candidate.anchor;
    let line = anchor.position().map_or("", |at| files[anchor.file()].line(at).text);
    let cited = &line[line.floor_char_boundary(anchor.focus())..];
    let cited = &cited[..cited.floor_char_boundary(CITED_BYTES)];
    let mut words: Vec<_> = cited.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    words.retain(|word| word.len() > 3);
    words.sort_by_key(|word| Reverse(word.len()));
    candidate.look_up.iter().map(String::as_str).chain(words).take(MAX_NAMES).collect()
}

/// The position of a line of the file's diff that holds the first of these names that any does.
fn mention(file: &FileDiff, names: &[&str]) -> Option<usize> {
    let text = file.new_text()?.as_bytes();
    names.iter().find_map(|name| {
        let (mut line, mut counted) = (1, 0);
        memmem::find_iter(text, name).take(MAX_MENTIONS).find_map(|at| {
            line += memchr_iter(b'\n', &text[std::mem::replace(&mut counted, at)..at]).count();
            file.position_of_new(u32::try_from(line).ok()?)
        })
    })
}
