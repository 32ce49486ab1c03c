//! Fits related code into the room that a request has left.

use std::ops::Range;

use super::Panel;
use super::listing::Listings;
use super::related::Snippet;
use super::request::{Block, Fence};
use crate::model::token_bound;

pub(super) struct RelatedBlock<'a> {
    listings: &'a Listings<'a>,
    text: String,
    left: usize,
}

impl<'a> RelatedBlock<'a> {
    pub fn new(panel: &'a Panel<'a>, fence: &Fence, room: usize) -> Self {
        let left = room.saturating_sub(fence.cost(Block::RelatedCode));
        let left = left.min(panel.config.limits.related_code_bytes);
        Self { listings: &panel.change.listings, text: String::new(), left }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    /// Adds as many of the snippet's lines as fit, and gives their numbers.
    pub fn add(&mut self, snippet: &Snippet) -> Option<Range<u32>> {
        let mut header = Some(format!("from {}\n", self.listings.shown_path(&snippet.path)));
        let mut lines = snippet.first_line..snippet.first_line;
        for line in snippet.text.lines() {
            let row = format!(
                "{}{}  {}\n",
                header.take().unwrap_or_default(),
                lines.end,
                self.listings.shown(line)
            );
            let Some(left) = self.left.checked_sub(token_bound(&row)) else { break };
            self.left = left;
            self.text += &row;
            lines.end += 1;
        }
        (!lines.is_empty()).then_some(lines)
    }

    pub fn finish(self) -> String {
        self.text
    }
}
