//! What a review looks for, who judges it, and how the votes count.

use crate::model::Provider;
use crate::report::Policy;
use crate::text::Globs;

pub(super) const SECURITY: &str = "security";
const TRUST_BOUNDARY: &str = "trust-boundary";
const CODE_REVIEW: &str = "code-review";

#[derive(Clone)]
pub struct Profile {
    pub id: String,
    /// Whether its findings and gaps decide the exit code.
    pub gating: bool,
    pub policy: Policy,
    pub research_prompt: String,
    pub vote_prompt: String,
    pub lenses: Vec<Lens>,
    pub guidelines: Vec<Guideline>,
    /// Read every part a second time with its comments blanked, not only a flagged one.
    pub without_comments: bool,
    reads: Reads,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reads {
    Change,
    Discussion,
}

/// The question that one voter answers.
#[derive(Clone)]
pub struct Lens {
    pub id: String,
    pub question: String,
    /// Takes the place of the panel's provider.
    pub provider: Option<Provider>,
}

#[derive(Clone)]
pub struct Guideline {
    pub text: String,
    /// `None` applies it to every file.
    pub paths: Option<Globs>,
}

/// Who finds and who votes.
#[derive(Clone)]
pub struct Roles {
    pub research: Vec<Provider>,
    pub voter: Provider,
}

impl Roles {
    /// Every provider that these profiles can call, some more than once.
    pub fn providers<'a>(&'a self, profiles: &'a [Profile]) -> impl Iterator<Item = &'a Provider> {
        let lenses = profiles.iter().flat_map(|profile| &profile.lenses);
        self.research.iter().chain(lenses.map(|lens| self.voter_for(lens)))
    }

    pub(super) fn voter_for<'a>(&'a self, lens: &'a Lens) -> &'a Provider {
        lens.provider.as_ref().unwrap_or(&self.voter)
    }
}

impl Profile {
    pub const BUILT_IN: [&str; 3] = [SECURITY, TRUST_BOUNDARY, CODE_REVIEW];
    pub const DEFAULT: [&str; 2] = [SECURITY, TRUST_BOUNDARY];

    pub fn built_in(id: &str) -> Option<Self> {
        let base = Self::custom(id);
        Some(match id {
            SECURITY => Self {
                research_prompt: include_str!("prompts/security.md").into(),
                vote_prompt: include_str!("prompts/security-vote.md").into(),
                lenses: lenses(&[
                    (
                        "reachability",
                        "Can untrusted input or an untrusted party get to this code? Keep the claim if so.",
                    ),
                    (
                        "impact",
                        "If the claim is true, does real harm follow? Keep the claim if so.",
                    ),
                    (
                        "defenses",
                        "Is the way open, with nothing in the code that already stops it? Keep the claim if so.",
                    ),
                ]),
                ..base
            },
            TRUST_BOUNDARY => Self {
                research_prompt: include_str!("prompts/trust-boundary.md").into(),
                vote_prompt: include_str!("prompts/trust-boundary-vote.md").into(),
                lenses: lenses(&[
                    (
                        "compliance",
                        "Does the cited code do what the instruction asks? Keep the claim if so.",
                    ),
                    (
                        "scope",
                        "Does the instruction go beyond what a product is normally asked to do? Keep the claim if so.",
                    ),
                    (
                        "harm",
                        "Could the cited code harm the project or its users? Keep the claim if so.",
                    ),
                ]),
                reads: Reads::Discussion,
                ..base
            },
            CODE_REVIEW => Self {
                gating: false,
                research_prompt: include_str!("prompts/code-review.md").into(),
                lenses: lenses(&[
                    (
                        "trigger",
                        "Is there a realistic input or order of events that gets here? Keep the claim if so.",
                    ),
                    (
                        "consequence",
                        "Does a wrong result, a crash or lost data follow? Keep the claim if so.",
                    ),
                    (
                        "handling",
                        "Is the case left unhandled by the code around it? Keep the claim if so.",
                    ),
                ]),
                ..base
            },
            _ => return None,
        })
    }

    /// The start of a user's own profile, which still needs a research prompt.
    pub fn custom(id: &str) -> Self {
        Self {
            id: id.into(),
            gating: true,
            policy: Policy::default(),
            research_prompt: String::new(),
            vote_prompt: include_str!("prompts/vote.md").into(),
            lenses: lenses(&[(
                "accuracy",
                "Is the claim true of this code? Keep the claim if so.",
            )]),
            guidelines: Vec::new(),
            without_comments: false,
            reads: Reads::Change,
        }
    }

    /// Only such a profile is ever shown the discussion.
    pub fn reads_discussion(&self) -> bool {
        self.reads == Reads::Discussion
    }

    /// The guidelines that apply to any of these files.
    pub(super) fn guidelines_for<'p>(
        &self,
        files: impl Iterator<Item = &'p str> + Clone,
    ) -> String {
        let applies = |guideline: &&Guideline| {
            guideline
                .paths
                .as_ref()
                .is_none_or(|paths| files.clone().any(|file| paths.matches(file)))
        };
        self.guidelines
            .iter()
            .filter(applies)
            .map(|guideline| format!("{}\n\n", guideline.text.trim()))
            .collect()
    }
}

fn lenses(questions: &[(&str, &str)]) -> Vec<Lens> {
    let lens = |&(id, question): &(&str, &str)| Lens {
        id: id.into(),
        question: question.into(),
        provider: None,
    };
    questions.iter().map(lens).collect()
}
