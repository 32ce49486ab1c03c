//! Instructions go in the system message. All data goes in the user message, inside fences whose
//! tags the author cannot guess.

use crate::model::{ReplySchema, token_bound};

#[derive(Clone, Copy)]
pub(super) enum Block {
    Guidelines,
    Diff,
    RelatedCode,
    OtherFiles,
    Discussion,
    Instructions,
    Evidence,
    Claim,
}

impl Block {
    fn name_and_content(self) -> (&'static str, &'static str) {
        match self {
            Self::Guidelines => ("guidelines", "the project's standards"),
            Self::Diff => ("diff", "the change"),
            Self::RelatedCode => ("related-code", "code around it"),
            Self::OtherFiles => ("other-files", "what else changed"),
            Self::Discussion => ("discussion", "the discussion"),
            Self::Instructions => ("instructions", "the planted instructions"),
            Self::Evidence => ("evidence", "the cited lines"),
            Self::Claim => ("claim", "another model's unchecked claim"),
        }
    }
}

/// What a request asks for.
#[derive(Clone, Copy)]
pub(super) enum Answer {
    Findings,
    Vote,
    Instructions,
}

impl Answer {
    pub fn schema(self) -> &'static ReplySchema {
        match self {
            Self::Findings => {
                &ReplySchema { name: "findings", json: include_str!("prompts/reply-findings.json") }
            }
            Self::Vote => {
                &ReplySchema { name: "vote", json: include_str!("prompts/reply-vote.json") }
            }
            Self::Instructions => &ReplySchema {
                name: "instructions",
                json: include_str!("prompts/reply-instructions.json"),
            },
        }
    }

    fn wording(self) -> &'static str {
        match self {
            Self::Findings => include_str!("prompts/reply-findings.md"),
            Self::Vote => include_str!("prompts/reply-vote.md"),
            Self::Instructions => include_str!("prompts/reply-instructions.md"),
        }
    }
}

const CAUTION: &str = include_str!("prompts/caution.md");
pub(super) const INSTRUCTIONS_PROMPT: &str = include_str!("prompts/instructions.md");

/// The built-in wording that no profile replaces.
pub fn fixed_wording() -> [&'static str; 5] {
    let [findings, vote, instructions] =
        [Answer::Findings, Answer::Vote, Answer::Instructions].map(Answer::wording);
    [findings, vote, instructions, INSTRUCTIONS_PROMPT, CAUTION]
}

/// One nonce. Finders share one and voters another, so that a claim cannot close a voter's fence
/// and the requests of a stage still share a prefix.
pub(super) struct Fence(String);

impl Fence {
    pub fn draw() -> Self {
        let mut nonce = [0; 16];
        getrandom::fill(&mut nonce).expect("without randomness no fence holds");
        Self(hex::encode(nonce))
    }

    pub fn system(&self, task: &str, answer: Answer, blocks: &[Block]) -> String {
        let mut system = format!(
            "{}\n\n{}\nThe request may hold these blocks:\n",
            task.trim(),
            answer.wording()
        );
        for block in blocks {
            let (name, content) = block.name_and_content();
            system += &format!("<{name}-{}>: {content}\n", self.0);
        }
        system + CAUTION.trim_end()
    }

    /// Nothing where there is no content.
    pub fn block(&self, block: Block, content: &str) -> String {
        if content.is_empty() {
            return String::new();
        }
        let (name, nonce) = (block.name_and_content().0, &self.0);
        format!("<{name}-{nonce}>\n{}\n</{name}-{nonce}>\n", content.trim_end_matches('\n'))
    }

    /// The token bound of a block's tags.
    pub fn cost(&self, block: Block) -> usize {
        token_bound(&self.block(block, "\n"))
    }
}
