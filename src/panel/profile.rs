//! What a review looks for, who judges it, and how the votes count.

use super::request::SeverityScale;
use crate::model::Provider;
use crate::report::{BlockAt, Policy, Severity, category_key};
use crate::text::{Digest, Globs};

const SECURITY: &str = "security";
const TRUST_BOUNDARY: &str = "trust-boundary";
const CODE_REVIEW: &str = "code-review";

/// One kind of review: what its finder looks for, who votes, and what blocks.
#[derive(Clone)]
#[non_exhaustive]
pub struct Profile {
    /// Its name in the result. No two profiles of a review may share one.
    pub id: String,
    /// Whether its findings and gaps decide the exit code.
    pub gating: bool,
    /// The grade from which a finding of high confidence blocks, if the profile gates.
    pub block_at: BlockAt,
    /// Where it does not gate, a candidate below this gets one vote, and a low one none.
    #[doc(hidden)]
    pub full_panel_at: Severity,
    #[doc(hidden)]
    pub policy: Policy,
    /// The files that it reads. `None` is all.
    #[doc(hidden)]
    pub paths: Option<Globs>,
    #[doc(hidden)]
    pub suppress: Vec<CategorySuppression>,
    /// What the finder looks for. Quorum adds the format of the reply.
    pub research_prompt: String,
    /// How a voter judges a claim.
    pub vote_prompt: String,
    /// One voter for each.
    pub lenses: Vec<Lens>,
    /// Instructions for the finder and the voters.
    pub guidelines: Vec<Guideline>,
    /// Read every part a second time with its comments blanked, not only a flagged one.
    #[doc(hidden)]
    pub without_comments: bool,
    pub(super) scale: SeverityScale,
    extra_input: Option<ExtraInput>,
}

/// What a profile gets beside the change.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum ExtraInput {
    RuleHits,
    Discussion,
}

/// Sets a recurring kind of finding aside, with no vote.
#[derive(Clone)]
pub struct CategorySuppression {
    pub category: String,
    /// `None` applies it to every file.
    pub paths: Option<Globs>,
    pub reason: String,
}

/// The question that one voter answers.
#[derive(Clone)]
#[non_exhaustive]
pub struct Lens {
    /// Its name beside the vote in the result.
    pub id: String,
    /// A yes keeps the claim.
    pub question: String,
    /// Takes the place of the panel's provider.
    #[doc(hidden)]
    pub provider: Option<Provider>,
}

impl Lens {
    /// A voter who keeps a claim where the answer to `question` is yes.
    pub fn new(id: impl Into<String>, question: impl Into<String>) -> Self {
        Self { id: id.into(), question: question.into(), provider: None }
    }
}

/// A convention of the project. Models take it as an instruction, so it must be trusted text.
#[derive(Clone)]
#[non_exhaustive]
pub struct Guideline {
    /// The convention, in plain words.
    pub text: String,
    /// `None` applies it to every file.
    #[doc(hidden)]
    pub paths: Option<Globs>,
}

impl Guideline {
    /// A guideline for every file.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), paths: None }
    }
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
    #[doc(hidden)]
    pub const BUILT_IN: [&str; 3] = [SECURITY, TRUST_BOUNDARY, CODE_REVIEW];
    #[doc(hidden)]
    pub const DEFAULT: [&str; 2] = [SECURITY, TRUST_BOUNDARY];

    /// `security`, `trust-boundary` or `code-review`. `None` for any other id.
    pub fn built_in(id: &str) -> Option<Self> {
        let base = Self::new(id, "");
        Some(match id {
            SECURITY => Self {
                block_at: BlockAt::High,
                scale: SeverityScale::Security,
                extra_input: Some(ExtraInput::RuleHits),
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
                scale: SeverityScale::Security,
                extra_input: Some(ExtraInput::Discussion),
                ..base
            },
            CODE_REVIEW => Self {
                gating: false,
                block_at: BlockAt::High,
                research_prompt: include_str!("prompts/code-review.md").into(),
                lenses: lenses(&[
                    (
                        "trigger",
                        "Is the claim true of this code, for some realistic input or order of events? Keep the claim if so.",
                    ),
                    (
                        "consequence",
                        "Does something follow that a user or a maintainer would want fixed? Keep the claim if so.",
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

    /// A profile of your own. It gates, blocks at [`BlockAt::Any`], and has one voter, who is asked
    /// whether the claim is true.
    pub fn new(id: impl Into<String>, research_prompt: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            gating: true,
            block_at: BlockAt::Any,
            full_panel_at: Severity::High,
            paths: None,
            suppress: Vec::new(),
            policy: Policy::default(),
            research_prompt: research_prompt.into(),
            vote_prompt: include_str!("prompts/vote.md").into(),
            lenses: lenses(&[(
                "accuracy",
                "Is the claim true of this code? Keep the claim if so.",
            )]),
            guidelines: Vec::new(),
            without_comments: false,
            scale: SeverityScale::Behaviour,
            extra_input: None,
        }
    }

    /// Only such a profile is ever shown the discussion.
    pub(crate) fn reads_discussion(&self) -> bool {
        self.extra_input == Some(ExtraInput::Discussion)
    }

    /// Whether the hits of the syntax rules go to its panel.
    pub(crate) fn judges_rule_hits(&self) -> bool {
        self.extra_input == Some(ExtraInput::RuleHits)
    }

    /// `None` for a profile that does not gate.
    pub(crate) fn gate(&self) -> Option<BlockAt> {
        self.gating.then_some(self.block_at)
    }

    /// Whether its `paths` take in this file. A path that cannot be trusted is read.
    pub(crate) fn reads_path(&self, path: &str) -> bool {
        !is_plain(path) || self.paths.as_ref().is_none_or(|paths| paths.matches(path))
    }

    /// A category that names several weaknesses is never suppressed for one of them.
    pub(crate) fn suppression(&self, category: &str, path: &str) -> Option<&CategorySuppression> {
        let numbers = category.split(|c: char| !c.is_ascii_digit()).filter(|it| it.len() > 1);
        let names_one = numbers.count() <= 1 || !category.to_lowercase().contains("cwe");
        self.suppress.iter().filter(|_| names_one).find(|it| {
            category_key(&it.category) == category_key(category)
                && it.paths.as_ref().is_none_or(|paths| is_plain(path) && paths.matches(path))
        })
    }

    /// How many lenses vote on a candidate that its finder gave this severity.
    pub(super) fn voters_for(&self, severity: Option<Severity>) -> usize {
        match severity {
            _ if self.gets_full_panel(severity) => self.lenses.len(),
            Some(Severity::Low) => 0,
            _ => 1,
        }
    }

    pub(super) fn gets_full_panel(&self, severity: Option<Severity>) -> bool {
        self.gating || severity.is_none_or(|severity| severity >= self.full_panel_at)
    }

    /// Adds every setting that shapes its findings, other than its wording.
    pub(crate) fn add_settings(&self, digest: Digest) -> Digest {
        let Self {
            id,
            gating,
            block_at,
            full_panel_at,
            policy,
            without_comments,
            scale,
            extra_input,
            ..
        } = self;
        let patterns = |paths: &Option<Globs>| format!("{:?}", paths.as_ref().map(Globs::patterns));
        let suppressed =
            self.suppress.iter().flat_map(|it| [it.category.clone(), patterns(&it.paths)]);
        digest
            .field(format!("{id} {gating} {block_at:?} {full_panel_at:?} {policy:?}"))
            .field(format!("{without_comments} {scale:?} {extra_input:?}"))
            .field(patterns(&self.paths))
            .fields(suppressed)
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

/// Bare hunks have no path, and `docs/../src/a.py` is not under `docs`.
fn is_plain(path: &str) -> bool {
    !path.is_empty() && !path.split('/').any(|step| step == "..")
}

fn lenses(questions: &[(&str, &str)]) -> Vec<Lens> {
    questions.iter().map(|&(id, question)| Lens::new(id, question)).collect()
}
