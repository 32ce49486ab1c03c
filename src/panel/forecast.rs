//! What a review would send, and whether it can send anything, worked out with no call.

use serde::Serialize;

use super::profile::{Profile, Roles};
use super::request::Fence;
use super::sitting::Brief;
use super::{Panel, finder, planted, voter};
use crate::model::{Prompt, Provider, token_bound};
use crate::report::Coverage;

/// A request needs this much beside its instructions: tags, a header and some lines of code, or
/// the evidence and a claim.
const LEAST_ROOM: usize = 1500;

/// The most that a review spends if no call has to be repeated.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Plan {
    /// Each file, with the status that it has if every call works.
    pub files: Vec<Coverage>,
    pub parts: usize,
    /// The calls of a review that finds nothing.
    pub least_calls: usize,
    /// The calls of a review in which every profile reaches `maxFindings`.
    pub most_calls: usize,
    pub most_tokens: u64,
    /// Null where no price is known.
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
    pub fn check_room(&self, profile: &Profile) -> Result<(), NoRoom> {
        let fence = Fence::draw();
        let guidelines: usize =
            profile.guidelines.iter().map(|guideline| token_bound(&guideline.text)).sum();
        let mut finding = token_bound(&finder::system(&fence, profile)) + guidelines;
        if profile.reads_discussion() {
            finding = finding.max(token_bound(&planted::system(&fence)));
        }
        let voting = token_bound(&voter::system(&fence, profile)) + guidelines;
        let finders = self.research.iter().map(|provider| (provider, finding));
        let voters = profile
            .lenses
            .iter()
            .map(|lens| (self.voter_for(lens), voting + token_bound(&voter::question(lens))));
        match finders.chain(voters).find(|(provider, fixed)| fixed + LEAST_ROOM > provider.room()) {
            Some((provider, fixed)) => Err(NoRoom {
                provider: provider.name().into(),
                profile: profile.id.clone(),
                lacking: fixed + LEAST_ROOM - provider.room(),
            }),
            None => Ok(()),
        }
    }
}

impl Plan {
    fn add(&mut self, provider: &Provider, calls: usize, input: usize) {
        let (input, output) = (
            (calls as u64).saturating_mul(input as u64),
            (calls as u64).saturating_mul(provider.reply_tokens() as u64),
        );
        self.most_calls = self.most_calls.saturating_add(calls);
        self.most_tokens = self.most_tokens.saturating_add(input).saturating_add(output);
        self.most_cost_usd = self
            .most_cost_usd
            .into_iter()
            .chain(provider.worst_cost(input, output))
            .reduce(|a, b| a + b);
    }

    fn add_request(&mut self, provider: &Provider, prompt: &Prompt) {
        let input = prompt.token_bound() + provider.template_tokens();
        self.largest_call = self.largest_call.max((input + provider.reply_tokens()) as u64);
        self.add(provider, 1, input);
    }

    /// Lowers the figures to what `maxReviewTokens` lets through.
    pub fn cap<'a>(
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
}

impl Panel<'_> {
    pub fn forecast(&self, brief: &Brief<'_>, plan: &mut Plan) {
        let profile = brief.profile;
        let passages =
            if profile.reads_discussion() { self.passages(brief.discussion).0 } else { Vec::new() };
        if brief.files.is_empty() || (profile.reads_discussion() && passages.is_empty()) {
            return;
        }
        let mut largest_part = 0;
        for finder in self.finders(profile, "") {
            for prompt in self.discussion_requests(&passages, finder.provider) {
                plan.least_calls += 1;
                plan.add_request(finder.provider, &prompt);
            }
            for part in finder.parts(&brief.files) {
                let prompt = finder.request(&part, true).0;
                largest_part = largest_part.max(prompt.token_bound());
                plan.add_request(finder.provider, &prompt);
                if !profile.reads_discussion() {
                    plan.parts += 1;
                    plan.least_calls += 1;
                }
            }
        }
        // A vote holds at most one part's worth of a file, related code, the evidence and a claim.
        let vote = self.limits.related_code_bytes.saturating_add(largest_part + 2 * LEAST_ROOM);
        for lens in &profile.lenses {
            let provider = self.roles.voter_for(lens);
            plan.add(
                provider,
                self.limits.max_findings,
                vote.min(provider.room()) + provider.template_tokens(),
            );
        }
    }
}
