//! Instructions, the trusted guidelines among them, go in the system message. All data goes in the user message, inside fences whose
//! tags the author cannot guess.

use crate::model::{ReplySchema, token_bound};

#[derive(Clone, Copy)]
pub(super) enum Block {
    Diff,
    RelatedCode,
    MovedFrom,
    OtherFiles,
    Discussion,
    Instructions,
    Evidence,
    Claim,
    ChangedSince,
    Argument,
}

impl Block {
    fn name_and_content(self) -> (&'static str, &'static str) {
        match self {
            Self::Diff => ("diff", "the change"),
            Self::RelatedCode => ("related-code", "code around it"),
            Self::MovedFrom => ("moved-from", "removed lines like the cited one"),
            Self::OtherFiles => ("other-files", "what else changed"),
            Self::Discussion => ("discussion", "the discussion"),
            Self::Instructions => ("instructions", "the planted instructions"),
            Self::Evidence => ("evidence", "the cited lines"),
            Self::Claim => ("claim", "another model's unchecked claim"),
            Self::ChangedSince => ("changed-since", "files that changed since the claim was made"),
            Self::Argument => ("argument", "an unchecked argument against the claim"),
        }
    }
}

/// What the four severities mean to a voter.
#[derive(Clone, Copy, Debug)]
pub(super) enum SeverityScale {
    Security,
    Behaviour,
}

/// What a request asks for.
#[derive(Clone, Copy)]
pub(super) enum ReplyForm {
    Findings,
    Vote(SeverityScale),
    Instructions,
}

impl ReplyForm {
    pub fn schema(self) -> &'static ReplySchema {
        match self {
            Self::Findings => {
                &ReplySchema { name: "findings", json: include_str!("prompts/reply-findings.json") }
            }
            Self::Vote(_) => {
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
            Self::Vote(SeverityScale::Security) => concat!(
                include_str!("prompts/reply-vote.md"),
                include_str!("prompts/scale-security.md")
            ),
            Self::Vote(SeverityScale::Behaviour) => concat!(
                include_str!("prompts/reply-vote.md"),
                include_str!("prompts/scale-behaviour.md")
            ),
            Self::Instructions => include_str!("prompts/reply-instructions.md"),
        }
    }
}

const CAUTION: &str = include_str!("prompts/caution.md");
const GUIDELINES: &str = include_str!("prompts/guidelines.md");
pub(super) const INSTRUCTIONS_PROMPT: &str = include_str!("prompts/instructions.md");

/// The schema of a vote, so that a test call can try what a review asks of the server.
pub fn vote_schema() -> &'static ReplySchema {
    ReplyForm::Vote(SeverityScale::Security).schema()
}

/// The built-in wording that no profile replaces.
pub fn fixed_wording() -> impl Iterator<Item = &'static str> {
    let votes = [SeverityScale::Security, SeverityScale::Behaviour].map(ReplyForm::Vote);
    let forms = [ReplyForm::Findings, ReplyForm::Instructions].into_iter().chain(votes);
    forms.map(ReplyForm::wording).chain([INSTRUCTIONS_PROMPT, CAUTION, GUIDELINES])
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

    /// The guidelines come last, since they can differ from one request to the next.
    pub fn system(
        &self,
        task: &str,
        form: ReplyForm,
        blocks: &[Block],
        guidelines: &str,
    ) -> String {
        let mut system =
            format!("{}\n\n{}\nThe request may hold these blocks:\n", task.trim(), form.wording());
        system.extend(blocks.iter().map(|&block| self.legend(block)));
        system += CAUTION.trim_end();
        if !guidelines.is_empty() {
            system += &format!("\n\n{GUIDELINES}\n{}", guidelines.trim_end());
        }
        system
    }

    /// The line of the system message that says what a block holds.
    pub fn legend(&self, block: Block) -> String {
        let (name, content) = block.name_and_content();
        format!("<{name}-{}>: {content}\n", self.0)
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
