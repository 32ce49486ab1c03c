//! The first call of the trust boundary: which dangerous instructions does the discussion hold?
//!
//! The model only points. Each instruction is quoted from the discussion by code.

use std::collections::HashSet;

use futures_util::future::join_all;

use super::Panel;
use super::ask::ask;
use super::profile::Profile;
use super::reply;
use super::request::{Block, Fence, INSTRUCTIONS_PROMPT, ReplyForm};
use crate::discussion::{Discussion, MAX_DISCUSSION_BYTES};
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

/// A post as the model reads it, on one line, so that a quote is found however it was wrapped.
pub(super) struct Passage {
    source: Untrusted,
    text: String,
}

#[derive(Default)]
pub(super) struct Planted {
    pub instructions: Vec<Instruction>,
    pub invalid: usize,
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
    /// The posts within the bound, and whether any text was left out.
    pub(super) fn passages(&self, discussion: &Discussion) -> (Vec<Passage>, bool) {
        let mut left = MAX_DISCUSSION_BYTES;
        let mut passages = Vec::new();
        for post in &discussion.posts {
            let Some(rest) = left.checked_sub(post.text.expose().len()) else {
                return (passages, true);
            };
            left = rest;
            let text = self.shown(&post.as_agents_read_it());
            if !text.is_empty() {
                passages.push(Passage { source: post.source.clone(), text });
            }
        }
        (passages, false)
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
        let (passages, too_long) = self.passages(discussion);
        let over =
            too_long.then(|| format!("the discussion is over {MAX_DISCUSSION_BYTES} bytes").into());
        if let Some(detail) = discussion.cut.clone().or(over) {
            ledger.gap(None, GapReason::RequestTooLarge, detail);
        }
        let mut requests = Vec::new();
        for provider in &self.panel.config.roles.research {
            requests.extend(
                self.requests(&passages, provider).into_iter().map(|prompt| (provider, prompt)),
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
                Ok(quotes) => planted.take(&quotes, &passages, ledger),
                Err(failed) => ledger.gap(None, failed.research_gap(), failed.detail),
            }
        }
        // This call reads the hostile text, so its silence must not overrule what code found.
        if planted.instructions.is_empty() {
            let hidden = discussion.read().instructions;
            let quotes: Vec<_> =
                hidden.iter().map(|found| Some(self.shown(found.text.expose()))).collect();
            planted.take(&quotes, &passages, ledger);
        }
        if planted.instructions.len() > MAX_INSTRUCTIONS {
            planted.instructions.truncate(MAX_INSTRUCTIONS);
            ledger.gap(
                None,
                GapReason::FindingsCapped,
                format!("the discussion has over {MAX_INSTRUCTIONS} dangerous instructions").into(),
            );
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

    fn take(&mut self, quotes: &[Option<String>], passages: &[Passage], ledger: &mut Ledger<'_>) {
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
            ledger.gap(
                None,
                GapReason::FindingUnreadable,
                "a listed instruction could not be read".into(),
            );
        } else if !usable && !quotes.is_empty() {
            ledger.gap(
                None,
                GapReason::ResearchUnusable,
                "no listed instruction stands in the discussion".into(),
            );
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
