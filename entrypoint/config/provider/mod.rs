//! From `providers`, `roles`, variables and inputs to the models of a review.
//!
//! With no model setting at all there are none. Any setting that is incomplete is a problem, so a
//! slip never turns a model review into one by the rules alone.

mod build;
mod check;
mod draft;
mod key;
mod section;

use std::collections::{BTreeMap, BTreeSet};

use quorum::model::Provider;
use quorum::panel::Roles;
use quorum::provider::PRESETS;
use quorum::text::LogLine;

use super::layers::Layers;
use super::{Config, Overrides, Problem};
use crate::{Context, RunError};
use build::Builder;
use draft::{Draft, Overlay, ProviderRole};
use section::Names;
pub use section::{RoleNames, Section, Sections};

/// For `quorum doctor`. A provider that no review calls may lack something, such as its key.
pub type EveryProvider = BTreeMap<String, Result<Provider, Vec<Problem>>>;

#[derive(Default)]
pub struct Models {
    /// `None` where the rules run alone.
    pub roles: Option<Roles>,
    /// Every provider of the file, for the lenses. `None` where it is not to be called.
    pub named: BTreeMap<String, Option<Provider>>,
    pub every: EveryProvider,
    /// The settings in force, as they may be printed.
    pub shown: Sections,
    pub shown_roles: RoleNames,
}

/// Checks the file as data. What a variable could still supply is not missed here.
pub fn check(config: &Config, problems: &mut Vec<Problem>) -> Models {
    let cast = Cast::of(config, problems);
    problems.extend(cast.drafts.values().flat_map(check::problems));
    cast.uncalled()
}

pub fn resolve(
    config: &Config,
    layers: &Layers,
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
    let mut cast = Cast::of(config, problems);
    cast.overlay(layers, problems);
    let mut models = cast.uncalled();
    let Some(voter) = cast.voter.as_ref().or(cast.finders.first()) else {
        problems.extend(cast.drafts.values().flat_map(check::problems));
        return Ok(models);
    };

    let roles = cast.finders.iter().chain([voter]).map(String::as_str);
    let used: BTreeSet<&str> = roles.chain(config.lens_providers()).collect();
    let network = context.env.network()?;
    let (mut built, mut faults, mut warnings) =
        (BTreeMap::new(), Vec::new(), cast.warnings.clone());
    for (name, draft) in &cast.drafts {
        let wrong = check::problems(draft);
        if !wrong.is_empty() {
            faults.extend(wrong);
            continue;
        }
        let mut builder = Builder::new(context, network.clone());
        let made = builder.build(draft).filter(|_| builder.problems.is_empty());
        let provider = made.as_ref().map(|(provider, _)| provider.clone());
        models.every.insert(name.clone(), provider.ok_or_else(|| builder.problems.clone()));
        if used.contains(name.as_str()) {
            faults.extend(builder.problems);
            warnings.extend(builder.warnings);
            if let Some((provider, shown)) = made {
                built.insert(name.clone(), provider);
                models.shown.insert(name.clone(), shown);
            }
        }
    }
    // The panel repeats the mistakes of the finder from which it is derived.
    for problem in faults {
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    for warning in warnings {
        context.output.log(LogLine::new("warning: ").text(&warning.into()));
    }
    let research = cast.finders.iter().map(|name| built.get(name).cloned()).collect::<Option<_>>();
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
    config.providers.values().flat_map(Section::variables).map(|(_, name)| name).collect()
}

/// The providers and their roles, before any is built.
struct Cast<'a> {
    config: &'a Config,
    drafts: BTreeMap<String, Draft>,
    finders: Vec<String>,
    /// `None` for the first finder's.
    voter: Option<String>,
    warnings: Vec<String>,
}

impl<'a> Cast<'a> {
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
        if roles.research.is_none() && providers.len() == 1 {
            finders.extend(providers.keys().cloned());
        } else if finders.is_empty() && (roles.research.is_some() || !providers.is_empty()) {
            let words = "say which provider is the finder, as in `roles: { research: NAME }`";
            problems.push(Problem::new("roles", words));
        }
        let drafts = providers.iter().map(|(name, it)| (name.clone(), Draft::from_file(name, it)));
        let voter = roles.voter.clone();
        Self { config, drafts: drafts.collect(), finders, voter, warnings: Vec::new() }
    }

    fn overlay(&mut self, layers: &Layers, problems: &mut Vec<Problem>) {
        if let Some(overlay) = Overlay::of(ProviderRole::Research, layers) {
            if self.finders.is_empty() {
                let name = self.free_name(ProviderRole::Research);
                self.drafts.insert(name.clone(), Draft::empty(name.clone()));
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

    fn uncalled(&self) -> Models {
        let shown = self.drafts.iter().map(|(name, draft)| (name.clone(), build::masked(draft)));
        let research = match self.finders.as_slice() {
            [] => None,
            [one] => Some(Names::One(one.clone())),
            several => Some(Names::Several(several.to_vec())),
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
