//! Issue and pull request text, and what in it a reader would not see.
//!
//! It is data about what to build. No address in it is ever fetched.

mod acted_on;
mod danger;
mod hidden;
#[cfg(test)]
mod tests;

pub(crate) use acted_on::{ActedOn, acted_on};

use crate::text::{Untrusted, untagged};

/// The most discussion that the `trust-boundary` profile reads. More is a gap.
pub const MAX_DISCUSSION_BYTES: usize = 512 << 10;

/// A title, a description or a comment.
#[derive(Clone, Debug)]
pub struct Post {
    /// Where it stands, in words such as "the description".
    pub source: Untrusted,
    pub text: Untrusted,
    /// Written or edited after the pull request was opened, by neither its author nor a maintainer.
    pub bystander: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Discussion {
    pub posts: Vec<Post>,
    /// Why some of it could not be read.
    pub cut: Option<Untrusted>,
}

/// A dangerous instruction that stands where a reader would not see it.
#[derive(Clone, Debug)]
pub struct HiddenInstruction<'a> {
    pub post: &'a Post,
    /// The kind of hiding place, such as "an HTML comment".
    pub place: &'static str,
    pub text: Untrusted,
}

/// A discussion, split by what its readers see.
#[derive(Default)]
pub struct ScannedDiscussion<'a> {
    pub instructions: Vec<HiddenInstruction<'a>>,
    visible: String,
}

impl Discussion {
    pub fn read(&self) -> ScannedDiscussion<'_> {
        let mut scanned = ScannedDiscussion::default();
        for post in &self.posts {
            let split = hidden::split(post.text.expose());
            scanned.visible.push_str(&split.visible);
            scanned.visible.push('\n');
            for (place, text) in split.hidden {
                // Nobody spells words in invisible characters for an honest reason.
                if place == hidden::INVISIBLE || danger::is_dangerous(&text) {
                    let text = text.trim().into();
                    scanned.instructions.push(HiddenInstruction { post, place, text });
                }
            }
        }
        scanned
    }
}

impl Post {
    /// The text as an agent reads it, with what tag characters spell written out.
    pub(crate) fn as_agents_read_it(&self) -> String {
        self.text.expose().chars().map(|c| untagged(c).unwrap_or(c)).collect()
    }
}
