//! The first call of the trust boundary: which dangerous instructions does the discussion hold?
//!
//! The model only points. Each instruction is quoted from the discussion by code.
//!
//! Anyone can comment on an open pull request. So bystanders' text has its own bound and its own
//! calls, and what goes wrong with it is a notice. For all other text it is a gap.

use std::collections::HashSet;

use futures_util::future::{join, join_all};

use super::Panel;
use super::ask::ask;
use super::profile::Profile;
use super::reply;
use super::request::{Block, Fence, INSTRUCTIONS_PROMPT, ReplyForm};
use crate::discussion::{Discussion, MAX_DISCUSSION_BYTES, Post};
use crate::model::{Prompt, Provider, token_bound};
use crate::report::{Candidate, GapReason, Instruction, Ledger};
use crate::text::{Audience, Redactor, Untrusted, cut};

const MAX_INSTRUCTIONS: usize = 20;
/// Entries past this in one reply are not looked up.
const MAX_ENTRIES: usize = 200;
const QUOTE_CHARS: usize = 500;
const SOURCE_CHARS: usize = 100;
/// An instruction on the seam of two parts stands whole in the second, up to this length.
const OVERLAP_BYTES: usize = 500;
/// A quote that is off further on is still placed by this much of its start.
const OPENING_BYTES: usize = 40;
const BYSTANDERS_UNREAD: &str = "Comments that bystanders added after the opening were checked by \
    code, but not all of them by a model:";

/// A post as the model reads it, on one line, so that a quote is found however it was wrapped.
pub(super) struct Passage {
    source: Untrusted,
    text: String,
}

/// The posts that the model reads.
#[derive(Default)]
pub(super) struct Passages {
    /// What must be read in full: all but bystanders' text.
    pub required: Vec<Passage>,
    pub bystanders: Vec<Passage>,
    required_left_out: usize,
    bystanders_left_out: usize,
}

#[derive(Default)]
pub(super) struct Planted {
    pub instructions: Vec<Instruction>,
    /// Only bystanders gave them, so a failure to trace them is a notice too.
    pub is_by_bystanders: bool,
    pub invalid: usize,
    pub notices: Vec<Untrusted>,
    /// Why instructions may be missing.
    gaps: Vec<(GapReason, Untrusted)>,
}

pub(super) fn system(fence: &Fence) -> String {
    fence.system(INSTRUCTIONS_PROMPT, ReplyForm::Instructions, &[Block::Discussion], "")
}

/// Asks each finder for the dangerous instructions of a discussion.
pub(super) struct InstructionFinder<'a> {
    pub panel: &'a Panel<'a>,
    pub profile: &'a Profile,
}

impl InstructionFinder<'_> {
    pub(super) fn passages(&self, discussion: &Discussion) -> Passages {
        let (mut bystanders, required): (Vec<_>, Vec<_>) =
            discussion.posts.iter().partition(|post| post.bystander);
        // Shortest first, so that a few long comments cannot push the others out.
        bystanders.sort_by_key(|post| post.text.expose().len());
        let (required, required_left_out) = self.within(&required, MAX_DISCUSSION_BYTES);
        let (bystanders, bystanders_left_out) =
            self.within(&bystanders, self.panel.config.limits.bystander_bytes);
        Passages { required, bystanders, required_left_out, bystanders_left_out }
    }

    /// The first posts that fit in so many bytes, and the number of the others.
    fn within(&self, posts: &[&Post], mut bytes: usize) -> (Vec<Passage>, usize) {
        let mut passages = Vec::new();
        for (at, post) in posts.iter().enumerate() {
            let Some(rest) = bytes.checked_sub(post.text.expose().len()) else {
                return (passages, posts.len() - at);
            };
            bytes = rest;
            let text = self.shown(&post.as_agents_read_it());
            if !text.is_empty() {
                passages.push(Passage { source: post.source.clone(), text });
            }
        }
        (passages, 0)
    }

    pub(super) fn requests(&self, passages: &[Passage], provider: &Provider) -> Vec<Prompt> {
        let fence = &self.panel.finder_fence;
        let system = system(fence);
        let room =
            provider.room().saturating_sub(token_bound(&system) + fence.cost(Block::Discussion));
        let capacity = room.min(self.panel.config.limits.part_bytes);
        let mut parts: Vec<String> = Vec::new();
        let mut left = 0;
        for passage in passages {
            let header = format!(
                "from {}\n",
                cut(&self.panel.change.listings.shown(passage.source.expose()), SOURCE_CHARS)
            );
            for slice in slices(&passage.text, capacity.saturating_sub(token_bound(&header) + 2)) {
                let entry = format!("{header}>{slice}\n");
                if token_bound(&entry) > left {
                    parts.push(String::new());
                    left = capacity;
                }
                left = left.saturating_sub(token_bound(&entry));
                parts.last_mut().into_iter().for_each(|part| part.push_str(&entry));
            }
        }
        let prompt = |part: &String| {
            Prompt::new(
                system.clone(),
                String::new(),
                fence.block(Block::Discussion, part),
                ReplyForm::Instructions.schema(),
            )
        };
        parts.iter().map(prompt).collect()
    }

    pub(super) async fn find(&self, discussion: &Discussion, ledger: &mut Ledger<'_>) -> Planted {
        let passages = self.passages(discussion);
        let over = (passages.required_left_out > 0)
            .then(|| format!("the discussion is over {MAX_DISCUSSION_BYTES} bytes").into());
        if let Some(detail) = discussion.cut.clone().or(over) {
            ledger.gap(None, GapReason::RequestTooLarge, detail);
        }
        let hidden = discussion.read().instructions;
        let hidden = |bystander: bool| -> Vec<_> {
            let found = hidden.iter().filter(|found| found.post.bystander == bystander);
            let mut seen = HashSet::new();
            let texts = found.map(|found| found.text.expose()).filter(|text| seen.insert(*text));
            texts.map(|text| Some(self.shown(text))).collect()
        };
        let (mut planted, by_bystanders) = join(
            self.list(&passages.required, hidden(false)),
            self.list(&passages.bystanders, hidden(true)),
        )
        .await;
        for (reason, detail) in planted.gaps.drain(..) {
            ledger.gap(None, reason, detail);
        }
        planted.is_by_bystanders = planted.instructions.is_empty();
        planted.instructions.extend(by_bystanders.instructions);
        planted.invalid += by_bystanders.invalid;
        let left_out = passages.bystanders_left_out;
        let too_long = (left_out > 0).then(|| format!("the longest {left_out} did not fit"));
        let failed = by_bystanders.gaps.first().map(|(_, detail)| detail.expose().to_owned());
        planted.notices.extend(
            too_long
                .into_iter()
                .chain(failed)
                .map(|why| format!("{BYSTANDERS_UNREAD} {why}").into()),
        );
        planted
    }

    /// Asks for the instructions in these passages. `hidden` are those that code found in them.
    async fn list(&self, passages: &[Passage], hidden: Vec<Option<String>>) -> Planted {
        let mut requests = Vec::new();
        for provider in &self.panel.config.roles.research {
            requests.extend(
                self.requests(passages, provider).into_iter().map(|prompt| (provider, prompt)),
            );
        }
        let asked: Vec<_> = requests
            .iter()
            .map(|(provider, prompt)| {
                ask(self.panel.config.caller, self.profile, provider, prompt, reply::instructions)
            })
            .collect();
        let mut planted = Planted::default();
        for answer in join_all(asked).await {
            match answer {
                Ok(quotes) => planted.take(&quotes, passages),
                Err(failed) => planted.gaps.push((failed.research_gap(), failed.detail)),
            }
        }
        // This call reads the hostile text, so its silence must not overrule what code found.
        if planted.instructions.is_empty() {
            planted.take(&hidden, passages);
        }
        if planted.instructions.len() > MAX_INSTRUCTIONS {
            planted.instructions.truncate(MAX_INSTRUCTIONS);
            let detail =
                format!("the discussion has over {MAX_INSTRUCTIONS} dangerous instructions");
            planted.gaps.push((GapReason::FindingsCapped, detail.into()));
        }
        planted
    }

    /// A post on one line. It is masked before that, since a key is known by its lines.
    fn shown(&self, text: &str) -> String {
        let listings = &self.panel.change.listings;
        listings.shown(&one_line(&listings.redactor.file_for_model(text))).into_owned()
    }
}

impl Planted {
    /// The content of the instructions block.
    pub fn text(&self) -> String {
        self.instructions.iter().map(|said| format!("- {}\n", said.quote.expose())).collect()
    }

    /// The instruction that shares the most words with a candidate's code and claim.
    pub fn followed_by(&self, candidate: &Candidate, redactor: &Redactor) -> Option<Instruction> {
        self.instructions.first()?;
        let code = candidate.anchor.evidence(redactor, Audience::Model);
        let own = words(&format!("{code} {}", candidate.description.summary.expose()));
        let shared = |said: &&Instruction| words(said.quote.expose()).intersection(&own).count();
        self.instructions.iter().rev().max_by_key(shared).cloned()
    }

    fn take(&mut self, quotes: &[Option<String>], passages: &[Passage]) {
        let mut usable = false;
        for quote in quotes.iter().flatten().take(MAX_ENTRIES) {
            let Some(instruction) = locate(quote, passages) else {
                self.invalid += 1;
                continue;
            };
            usable = true;
            if !self.instructions.contains(&instruction) {
                self.instructions.push(instruction);
            }
        }
        if quotes.contains(&None) || quotes.len() > MAX_ENTRIES {
            let detail = "a listed instruction could not be read";
            self.gaps.push((GapReason::FindingUnreadable, detail.into()));
        } else if !usable && !quotes.is_empty() {
            let detail = "no listed instruction stands in the discussion";
            self.gaps.push((GapReason::ResearchUnusable, detail.into()));
        }
    }
}

fn locate(quote: &str, passages: &[Passage]) -> Option<Instruction> {
    let quote = one_line(quote);
    let opening = &quote[..quote.floor_char_boundary(OPENING_BYTES)];
    [quote.as_str(), opening].into_iter().filter(|needle| !needle.is_empty()).find_map(|needle| {
        passages.iter().find_map(|Passage { source, text }| {
            let start = text.find(needle)?;
            let said = &text[start..text.floor_char_boundary(start + quote.len())];
            Some(Instruction {
                quote: cut(said, QUOTE_CHARS).as_ref().into(),
                source: source.clone(),
            })
        })
    })
}

/// Overlapping runs of `text`, each with a token bound of at most `capacity`.
fn slices(text: &str, capacity: usize) -> Vec<&str> {
    // With less room than this the size guard refuses the request, and tiny slices would not help.
    let capacity = capacity.max(128);
    let mut slices = Vec::new();
    let mut rest = text;
    loop {
        let mut cost = 0;
        let over = rest.char_indices().find(|&(_, c)| {
            cost += token_bound(c.encode_utf8(&mut [0; 4]));
            cost > capacity
        });
        let Some((end, _)) = over else {
            slices.push(rest);
            return slices;
        };
        slices.push(&rest[..end]);
        rest = &rest[rest.ceil_char_boundary(end - OVERLAP_BYTES.min(end / 4))..];
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> HashSet<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 3)
        .map(str::to_lowercase)
        .collect()
}
