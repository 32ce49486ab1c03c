//! Related code as a block of a request, within the room that the request has left.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Panel;
use super::listing::Listings;
use super::request::{Block, Fence};
use crate::context::{ChangedLine, CodeBudget, DiffExcerpt, RelatedCode};
use crate::diff::FileIndex;
use crate::model::token_bound;
use crate::report::Candidate;
use crate::text::Untrusted;

/// What a request spends on uses and on other definitions: a fifth of `relatedCodeBytes`, or more
/// of a small setting. They are sent with every vote, so they would be most of a review's cost.
pub(super) fn other_bytes(panel: &Panel<'_>) -> usize {
    (panel.config.limits.related_code_bytes / 5).max(4096)
}

#[derive(Default)]
pub(super) struct RelatedBlock {
    pub text: String,
    pub snippets: Vec<ShownSnippet>,
    /// For a changed file, each other file from which code is shown.
    pub sources: BTreeSet<(FileIndex, Untrusted)>,
}

/// Lines that a request holds as related code.
pub(super) struct ShownSnippet {
    pub path: Untrusted,
    pub lines: Range<u32>,
    pub origin: ChangedLine,
}

impl RelatedBlock {
    /// The most related code that fits in `room`.
    pub fn capacity(panel: &Panel<'_>, fence: &Fence, room: usize) -> usize {
        let left = room.saturating_sub(fence.cost(Block::RelatedCode));
        left.min(panel.config.limits.related_code_bytes)
    }

    pub async fn for_finder(panel: &Panel<'_>, shown: &[DiffExcerpt], room: usize) -> Self {
        let bytes = Self::capacity(panel, &panel.finder_fence, room);
        let budget = CodeBudget { bytes, other_bytes: other_bytes(panel), without_comments: false };
        let code = panel.change.context.for_finder(shown, budget);
        let code = tokio::time::timeout_at(panel.config.deadline, code).await;
        Self::new(&panel.change.listings, code.unwrap_or_default(), bytes)
    }

    pub async fn for_voter(
        panel: &Panel<'_>,
        candidate: &Candidate,
        shown: DiffExcerpt,
        room: usize,
        other_bytes: usize,
    ) -> Self {
        let Candidate { anchor, look_up, without_comments, .. } = candidate;
        let bytes = Self::capacity(panel, &panel.voter_fence, room);
        let budget = CodeBudget { bytes, other_bytes, without_comments: *without_comments };
        let code = panel.change.context.for_voter(anchor, shown, look_up, budget);
        let code = tokio::time::timeout_at(panel.config.deadline, code).await;
        Self::new(&panel.change.listings, code.unwrap_or_default(), bytes)
    }

    /// Hidden characters grow when they are written out, so the last lines may not fit after all.
    fn new(listings: &Listings<'_>, code: RelatedCode, mut left: usize) -> Self {
        let mut text = String::new();
        let mut push = |row: String| {
            let Some(rest) = left.checked_sub(token_bound(&row)) else { return false };
            left = rest;
            text += &row;
            true
        };
        let mut snippets = Vec::new();
        for snippet in code.snippets {
            let mut header = format!("from {}\n", listings.shown_path(&snippet.path));
            let mut lines = snippet.first_line..snippet.first_line;
            for line in snippet.text.lines() {
                let header = std::mem::take(&mut header);
                if !push(format!("{header}{}  {}\n", lines.end, listings.shown(line))) {
                    break;
                }
                lines.end += 1;
            }
            snippets.push(ShownSnippet { path: snippet.path, lines, origin: snippet.origin });
        }
        for (name, files) in code.counts {
            let (name, unit) = (listings.shown(&name), if files == 1 { "file" } else { "files" });
            push(format!(
                "note: {name} stands in {files} {unit}, and has more uses than are shown\n"
            ));
        }
        Self { text, snippets, sources: code.sources }
    }
}
