//! From `providers`, `roles`, variables and inputs to the models of a review.
//!
//! With no model setting at all there are none. Any setting that is incomplete is a problem, so a
//! typo never turns a model review into one by the rules alone.

mod build;
mod check;
mod draft;
mod fallback;
mod key;
pub mod section;

use std::collections::{BTreeMap, BTreeSet};

use quorum::model::Provider;
use quorum::panel::Roles;
use quorum::provider::PRESETS;
use quorum::text::LogLine;

use super::layers::ConfigLayers;
use super::{Config, Overrides, Problem};
use crate::{Context, RunError};
use build::ProviderBuilder;
use draft::{Overlay, ProviderDraft, ProviderRole};
use section::{FinderNames, ProviderSection, ProviderSections, RoleNames};

/// Each provider without its fallback, for `quorum doctor`. One that no review calls may lack
/// something, such as its key.
pub type EveryProvider = BTreeMap<String, Result<Provider, Vec<Problem>>>;

#[derive(Default)]
pub struct Models {
    /// `None` where the rules run alone.
    pub roles: Option<Roles>,
    /// Every provider of the file, for the lenses. `None` where it is not to be called.
    pub named: BTreeMap<String, Option<Provider>>,
    pub every: EveryProvider,
    /// The settings in force, as they may be printed.
    pub shown: ProviderSections,
    pub shown_roles: RoleNames,
}

/// Checks the file as data. It does not report what a variable could still supply.
pub fn check(config: &Config, problems: &mut Vec<Problem>) -> Models {
    let drafted = ProviderDrafts::of(config, problems);
    problems.extend(drafted.drafts.values().flat_map(check::problems));
    drafted.without_models()
}

pub fn resolve(
    config: &Config,
    layers: &ConfigLayers,
    overrides: &Overrides,
    context: &Context,
    problems: &mut Vec<Problem>,
) -> Result<Models, RunError> {
    let usual = PRESETS.iter().flat_map(|it| &it.key).flat_map(|key| key.variables).copied();
    let secrets = usual.chain(variables(config)).filter_map(|name| context.env.get(name));
    context.output.redactor().hold(secrets);
    if overrides.rules_only {
        return Ok(check(config, problems));
    }
    let mut drafted = ProviderDrafts::of(config, problems);
    drafted.overlay(layers, problems);
    let mut models = drafted.without_models();
    let Some(voter) = drafted.voter.as_ref().or(drafted.finders.first()) else {
        problems.extend(drafted.drafts.values().flat_map(check::problems));
        return Ok(models);
    };

    let roles = drafted.finders.iter().chain([voter]).map(String::as_str);
    let called = roles.chain(config.lens_providers());
    let used: BTreeSet<&str> =
        called.flat_map(|name| fallback::chain(&drafted.drafts, name)).collect();
    let network = context.env.network()?;
    let (mut built, mut provider_problems, mut warnings) =
        (BTreeMap::new(), Vec::new(), drafted.warnings.clone());
    for (name, draft) in &drafted.drafts {
        let wrong = check::problems(draft);
        if !wrong.is_empty() {
            provider_problems.extend(wrong);
            continue;
        }
        let mut builder = ProviderBuilder::new(context, network.clone());
        let made = builder.build(draft).filter(|_| builder.problems.is_empty());
        let provider = made.as_ref().map(|(provider, _)| provider.clone());
        models.every.insert(name.clone(), provider.ok_or_else(|| builder.problems.clone()));
        if used.contains(name.as_str()) {
            provider_problems.extend(builder.problems);
            warnings.extend(builder.warnings);
            if let Some((provider, shown)) = made {
                built.insert(name.clone(), provider);
                models.shown.insert(name.clone(), shown);
            }
        }
    }
    // A voter that is derived from the finder has the same problems, so each is reported once.
    for problem in provider_problems {
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    for warning in warnings {
        context.output.log(LogLine::new("warning: ").text(&warning.into()));
    }
    let built = fallback::attach(&drafted.drafts, &built);
    let research =
        drafted.finders.iter().map(|name| built.get(name).cloned()).collect::<Option<_>>();
    models.roles =
        research.zip(built.get(voter).cloned()).map(|(research, voter)| Roles { research, voter });
    if models.roles.is_none() && problems.is_empty() {
        problems.push(Problem::new("", "the model settings are incomplete"));
    }
    models.named.iter_mut().for_each(|(name, provider)| *provider = built.get(name).cloned());
    Ok(models)
}

/// The variables from which the file takes secrets.
pub fn variables(config: &Config) -> Vec<&str> {
    config.providers.values().flat_map(ProviderSection::variables).map(|(_, name)| name).collect()
}

/// The providers and their roles, before any is built.
struct ProviderDrafts<'a> {
    config: &'a Config,
    drafts: BTreeMap<String, ProviderDraft>,
    finders: Vec<String>,
    /// `None` for the first finder's.
    voter: Option<String>,
    warnings: Vec<String>,
}

impl<'a> ProviderDrafts<'a> {
    fn of(config: &'a Config, problems: &mut Vec<Problem>) -> Self {
        let (providers, roles) = (&config.providers, &config.roles);
        let mut finders = roles.finders().to_vec();
        let named = finders.iter().map(|name| ("roles.research", name));
        for (at, name) in named.chain(roles.voter.iter().map(|name| ("roles.voter", name))) {
            if !providers.contains_key(name) {
                problems
                    .push(Problem::new(at, format!("there is no provider {name} under providers")));
            }
        }
        if finders.iter().collect::<BTreeSet<_>>().len() < finders.len() {
            problems.push(Problem::new("roles.research", "a provider is listed twice; keep one"));
        }
        let drafts: BTreeMap<_, _> = (providers.iter())
            .map(|(name, section)| (name.clone(), ProviderDraft::from_file(name, section)))
            .collect();
        let fallback_problems = fallback::problems(&drafts);
        let is_fallback =
            |name: &String| drafts.values().any(|it| it.section.fallback.as_ref() == Some(name));
        let primaries: Vec<_> = providers.keys().filter(|name| !is_fallback(name)).collect();
        if roles.research.is_none() && (primaries.len() == 1 || !fallback_problems.is_empty()) {
            finders.extend(primaries.into_iter().take(1).cloned());
        } else if finders.is_empty() && (roles.research.is_some() || !providers.is_empty()) {
            let words = "say which provider is the finder, as in `roles: { research: NAME }`";
            problems.push(Problem::new("roles", words));
        }
        problems.extend(fallback_problems);
        let voter = roles.voter.clone();
        Self { config, drafts, finders, voter, warnings: Vec::new() }
    }

    fn overlay(&mut self, layers: &ConfigLayers, problems: &mut Vec<Problem>) {
        if let Some(overlay) = Overlay::of(ProviderRole::Research, layers) {
            if self.finders.is_empty() {
                let name = self.free_name(ProviderRole::Research);
                self.drafts.insert(name.clone(), ProviderDraft::empty(name.clone()));
                self.finders.push(name);
            }
            if let Some(finder) = self.drafts.get_mut(&self.finders[0]) {
                finder.apply(&overlay, problems);
            }
        }
        let Some(overlay) = Overlay::of(ProviderRole::Voter, layers) else { return };
        let Some(current) = self.voter.as_ref().or(self.finders.first()).cloned() else {
            let words =
                "QUORUM_VOTER_ variables are set, but no finder is; set QUORUM_RESEARCH_MODEL";
            return problems.push(Problem::new("", words));
        };
        let name = self.free_name(ProviderRole::Voter);
        let Some(draft) = self.drafts.get_mut(&current) else { return };
        if !self.finders.contains(&current) {
            return draft.apply(&overlay, problems);
        }
        let (voter, moved) = draft.derive(name.clone(), &overlay, problems);
        if moved && layers.get("QUORUM_VOTER_CONTEXT_TOKENS").is_none() {
            let words = "the panel is on another server, and is taken to have the finder's window; \
                         set QUORUM_VOTER_CONTEXT_TOKENS";
            self.warnings.push(words.into());
        }
        self.drafts.insert(name.clone(), voter);
        self.voter = Some(name);
    }

    fn free_name(&self, role: ProviderRole) -> String {
        let mut name = role.name().to_owned();
        while self.drafts.contains_key(&name) {
            name.push('+');
        }
        name
    }

    fn without_models(&self) -> Models {
        let shown = self.drafts.iter().map(|(name, draft)| (name.clone(), build::masked(draft)));
        let research = match self.finders.as_slice() {
            [] => None,
            [one] => Some(FinderNames::One(one.clone())),
            several => Some(FinderNames::Several(several.to_vec())),
        };
        let voter = self.voter.as_ref().or(self.finders.first()).cloned();
        Models {
            named: self.config.providers.keys().map(|name| (name.clone(), None)).collect(),
            shown: shown.collect(),
            shown_roles: RoleNames { research, voter },
            ..Models::default()
        }
    }
}
