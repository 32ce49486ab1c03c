//! What a review would send, and whether it can send anything, worked out with no call.

use serde::Serialize;

use super::finder::Finder;
use super::planted::{InstructionFinder, Passages};
use super::profile::{Profile, Roles};
use super::request::Fence;
use super::run::ProfileJob;
use super::{Panel, finder, planted, voter};
use crate::model::{Prompt, Provider, token_bound};
use crate::report::Coverage;

/// A request needs this much beside its instructions: tags, a header and some lines of code, or
/// the evidence and a claim.
const MIN_ROOM: usize = 1500;

/// For the estimates: ordinary code takes about four bytes to a token, and a reply is short.
const TYPICAL_BYTES_PER_TOKEN: usize = 4;
const TYPICAL_REPLY_TOKENS: u64 = 200;
/// What a vote typically holds of its file and of related code.
const TYPICAL_VOTE_BYTES: usize = 12_000;

/// What a review is likely to spend, and the most that it spends if no call has to be repeated.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReviewPlan {
    /// Each file, with the status that it has if every call works.
    pub files: Vec<Coverage>,
    pub parts: usize,
    /// The calls of a review that finds nothing.
    pub least_calls: usize,
    /// The calls of a review in which every profile reaches `maxFindings`.
    pub most_calls: usize,
    pub most_tokens: u64,
    /// An estimate for a review that finds nothing, without a model's thinking.
    pub base_cost_usd: Option<f64>,
    /// An estimate for the votes on one finding, under the profile where they cost most.
    pub finding_cost_usd: Option<f64>,
    /// Null where no price is known, as are the two estimates.
    pub most_cost_usd: Option<f64>,
    /// The cap that repeated calls cannot pass either.
    pub max_review_tokens: u64,
    /// What the budget must hold for the finder's largest request.
    #[serde(skip)]
    pub largest_call: u64,
}

/// A window in which a profile's instructions leave no room for any code.
#[derive(Debug, thiserror::Error)]
#[error(
    "provider {provider} has no room for a diff under profile {profile}: it lacks {lacking} tokens; \
     raise contextTokens, lower maxTokens, or shorten the profile's prompts and guidelines"
)]
pub struct NoRoom {
    provider: String,
    profile: String,
    lacking: usize,
}

impl Roles {
    pub(crate) fn check_room(&self, profile: &Profile) -> Result<(), NoRoom> {
        let fence = Fence::draw();
        let guidelines: String = profile.guidelines.iter().map(|it| it.text.as_str()).collect();
        let mut finding = token_bound(&finder::system(&fence, profile, &guidelines));
        if profile.reads_discussion() {
            finding = finding.max(token_bound(&planted::system(&fence)));
        }
        let voting = token_bound(&voter::system(&fence, profile, &guidelines));
        let finders = self.research.iter().map(|provider| (provider, finding));
        let voters = profile
            .lenses
            .iter()
            .map(|lens| (self.voter_for(lens), voting + token_bound(&voter::question(lens))));
        match finders.chain(voters).find(|(provider, fixed)| fixed + MIN_ROOM > provider.room()) {
            Some((provider, fixed)) => Err(NoRoom {
                provider: provider.name().into(),
                profile: profile.id.clone(),
                lacking: fixed + MIN_ROOM - provider.room(),
            }),
            None => Ok(()),
        }
    }
}

impl ReviewPlan {
    fn add(&mut self, provider: &Provider, calls: usize, input: usize) {
        let (input, output) = (
            (calls as u64).saturating_mul(input as u64),
            (calls as u64).saturating_mul(provider.max_reply_tokens() as u64),
        );
        self.most_calls = self.most_calls.saturating_add(calls);
        self.most_tokens = self.most_tokens.saturating_add(input).saturating_add(output);
        self.most_cost_usd = sum([self.most_cost_usd, provider.worst_cost(input, output)]);
    }

    fn add_request(&mut self, provider: &Provider, prompt: &Prompt, related_bytes: usize) {
        let input = prompt.token_bound() + related_bytes + provider.template_tokens();
        self.largest_call = self.largest_call.max((input + provider.reply_tokens()) as u64);
        self.add(provider, 1, input);
    }

    /// Counts a request that is sent even if nothing is found.
    fn add_certain(&mut self, provider: &Provider, prompt: &Prompt) {
        self.least_calls += 1;
        self.base_cost_usd =
            sum([self.base_cost_usd, typical_cost(provider, prompt.token_bound())]);
    }

    /// Lowers the figures to what `maxReviewTokens` lets through.
    pub(crate) fn cap<'a>(
        &mut self,
        max_review_tokens: u64,
        providers: impl Iterator<Item = &'a Provider>,
    ) {
        self.max_review_tokens = max_review_tokens;
        self.most_tokens = self.most_tokens.min(max_review_tokens);
        let all_spent = providers.flat_map(|provider| {
            [provider.worst_cost(max_review_tokens, 0), provider.worst_cost(0, max_review_tokens)]
        });
        let dearest = all_spent.flatten().reduce(f64::max);
        self.most_cost_usd =
            self.most_cost_usd.zip(dearest).map(|(cost, dearest)| cost.min(dearest));
    }

    /// Adds the calls of one profile.
    pub(crate) fn add_profile(&mut self, panel: &Panel<'_>, job: &ProfileJob<'_>) {
        let (profile, limits) = (job.profile, panel.config.limits);
        let instructions = InstructionFinder { panel, profile };
        let passages = if profile.reads_discussion() {
            instructions.passages(job.discussion)
        } else {
            Passages::default()
        };
        let groups = [passages.required, passages.bystanders];
        if job.files.is_empty() || (profile.reads_discussion() && groups.iter().all(Vec::is_empty))
        {
            return;
        }
        let mut largest_part = 0;
        for finder in Finder::all(panel, profile, "") {
            for prompt in groups.iter().flat_map(|it| instructions.requests(it, finder.provider)) {
                self.add_certain(finder.provider, &prompt);
                self.add_request(finder.provider, &prompt, 0);
            }
            for part in finder.parts(&job.files) {
                let (prompt, related) = finder.least_request(&part);
                largest_part = largest_part.max(prompt.token_bound());
                self.add_request(finder.provider, &prompt, related);
                if !profile.reads_discussion() {
                    self.parts += 1;
                    self.add_certain(finder.provider, &prompt);
                }
            }
        }
        // A vote holds at most one part's worth of a file, related code, the evidence and a claim.
        let vote = limits.related_code_bytes.saturating_add(largest_part + 2 * MIN_ROOM);
        let voters = profile.lenses.iter().map(|lens| panel.config.roles.voter_for(lens));
        for provider in voters.clone() {
            let input = vote.min(provider.room()) + provider.template_tokens();
            self.add(provider, limits.max_findings, input);
        }
        let typical = (largest_part + MIN_ROOM).min(TYPICAL_VOTE_BYTES);
        let cost = sum(voters.map(|provider| typical_cost(provider, typical)));
        self.finding_cost_usd = self.finding_cost_usd.into_iter().chain(cost).reduce(f64::max);
    }
}

fn typical_cost(provider: &Provider, bytes: usize) -> Option<f64> {
    provider.worst_cost((bytes / TYPICAL_BYTES_PER_TOKEN) as u64, TYPICAL_REPLY_TOKENS)
}

/// `None` where no cost is known.
fn sum(costs: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    costs.into_iter().flatten().reduce(|a, b| a + b)
}
