//! From the `profiles` section to the profiles that run. Every profile is checked, run or not.

mod section;

use std::collections::{BTreeMap, BTreeSet};

use quorum::model::Provider;
use quorum::panel::{CategorySuppression, Guideline, Lens, Profile};
use quorum::report::Threshold;
use quorum::text::{Globs, Untrusted};

pub use section::ProfileSection;
use section::{GuidelineSection, LensSection, PolicySection, Wording};

use super::files::Texts;
use super::{Problem, globs};

const MAX_PROFILES: usize = 32;
const MAX_LENSES: usize = 15;
/// The limit for all guidelines of one profile, since each can copy a file of 1 MiB.
const MAX_GUIDELINE_BYTES: usize = 1 << 20;

/// A key with no value, as in `code-review:`, asks for the profile as it is.
pub type ProfileSections = BTreeMap<String, Option<ProfileSection>>;

pub struct Builder<'a> {
    pub sections: &'a ProfileSections,
    pub texts: &'a Texts,
    /// Every provider of the file. `None` where no model is to be called.
    pub providers: &'a BTreeMap<String, Option<Provider>>,
    pub problems: &'a mut Vec<Problem>,
}

impl Builder<'_> {
    /// The profiles that run, and a notice for each gating one that the choice turned off. A bare id
    /// in `chosen` replaces the config's profiles, and `+id` adds to them.
    pub fn build(&mut self, chosen: &[String]) -> (Vec<Profile>, Vec<Untrusted>) {
        if self.sections.len() > MAX_PROFILES {
            self.problem("profiles", format!("there may be {MAX_PROFILES} profiles at most"));
            return Default::default();
        }
        let own = self.sections.keys().map(String::as_str);
        let ids =
            Profile::BUILT_IN.into_iter().chain(own.filter(|id| !Profile::BUILT_IN.contains(id)));
        let ids: Vec<_> = ids.collect();
        let names =
            |id: &str, choice: &String| choice.trim_start_matches('+').eq_ignore_ascii_case(id);
        for unknown in chosen.iter().filter(|choice| !ids.iter().any(|id| names(id, choice))) {
            self.problem(
                "",
                format!("there is no profile {unknown}; there are {}", ids.join(", ")),
            );
        }
        let sections = self.sections;
        let is_enabled = |id: &str| match sections.get(id) {
            Some(section) => section.as_ref().and_then(|section| section.enabled).unwrap_or(true),
            None => Profile::DEFAULT.contains(&id),
        };
        let replaces = chosen.iter().any(|choice| !choice.starts_with('+'));
        let runs =
            |id: &str| chosen.iter().any(|choice| names(id, choice)) || !replaces && is_enabled(id);
        let profiles = ids.into_iter().filter_map(|id| self.profile(id, &mut Vec::new()));
        let (running, rest): (Vec<_>, Vec<_>) = profiles.partition(|profile| runs(&profile.id));
        let turned_off = rest.iter().filter(|profile| profile.gating && is_enabled(&profile.id));
        let notice = |profile: &Profile| {
            format!(
                "The gating profile {} did not run, because the chosen profiles replace the config's. \
                 To add one to them, write + before its id.",
                profile.id
            )
            .into()
        };
        (running, turned_off.map(notice).collect())
    }

    fn profile(&mut self, id: &str, children: &mut Vec<String>) -> Option<Profile> {
        let section = self.sections.get(id).cloned().flatten().unwrap_or_default();
        let at = format!("profiles.{id}");
        self.check_id(&at, id);
        if let Some(meant) =
            Profile::BUILT_IN.iter().find(|it| **it != id && it.eq_ignore_ascii_case(id))
        {
            self.problem(
                at.clone(),
                format!("this would run beside {meant}; write it in small letters"),
            );
        }
        let mut profile = self.base(id, section.extends.as_deref(), children)?;
        profile.id = id.into();
        profile.gating = section.gating.unwrap_or(profile.gating);
        profile.block_at = section.block_at.unwrap_or(profile.block_at);
        profile.full_panel_at = section.full_panel_at.unwrap_or(profile.full_panel_at);
        profile.paths = self.paths(&at, section.paths.as_deref()).or(profile.paths);
        for (index, it) in section.suppress.iter().enumerate() {
            let at = format!("{at}.suppress[{index}]");
            profile.suppress.push(CategorySuppression {
                category: self.filled(&format!("{at}.category"), &it.category),
                paths: self.paths(&at, it.paths.as_deref()),
                reason: self.filled(&format!("{at}.reason"), &it.reason),
            });
        }
        profile.without_comments = section.without_comments.unwrap_or(profile.without_comments);
        if let Some(wording) = &section.prompts.research {
            profile.research_prompt = self.wording(&format!("{at}.prompts.research"), wording);
        } else if section.extends.is_none() && !Profile::BUILT_IN.contains(&id) {
            let built_in = Profile::BUILT_IN.join(", ");
            self.problem(
                &at,
                format!("it needs prompts.research or extends, since it is none of {built_in}"),
            );
        }
        if let Some(wording) = &section.prompts.vote {
            profile.vote_prompt = self.wording(&format!("{at}.prompts.vote"), wording);
        }
        if let Some(lenses) = &section.lenses {
            profile.lenses = self.lenses(&format!("{at}.lenses"), lenses);
        }
        let mut bytes: usize =
            profile.guidelines.iter().map(|guideline| guideline.text.len()).sum();
        for (index, guideline) in section.guidelines.iter().enumerate() {
            let guideline = self.guideline(&format!("{at}.guidelines[{index}]"), guideline);
            bytes += guideline.text.len();
            if bytes > MAX_GUIDELINE_BYTES {
                self.problem(
                    format!("{at}.guidelines"),
                    "together they are over 1 MiB; shorten them",
                );
                break;
            }
            profile.guidelines.push(guideline);
        }
        self.policy(&format!("{at}.policy"), &section.policy, &mut profile);
        Some(profile)
    }

    fn base(
        &mut self,
        id: &str,
        extends: Option<&str>,
        children: &mut Vec<String>,
    ) -> Option<Profile> {
        let Some(parent) = extends else {
            return Some(Profile::built_in(id).unwrap_or_else(|| Profile::new(id, "")));
        };
        children.push(id.into());
        let problem = if Profile::BUILT_IN.contains(&id) {
            "a built-in profile cannot extend another; give yours an id of its own".into()
        } else if children.iter().any(|child| child == parent) {
            format!("it leads in a circle through {parent}")
        } else if self.sections.contains_key(parent) || Profile::BUILT_IN.contains(&parent) {
            return self.profile(parent, children);
        } else {
            format!("there is no profile {parent}")
        };
        self.problem(format!("profiles.{id}.extends"), problem);
        None
    }

    fn policy(&mut self, at: &str, section: &PolicySection, profile: &mut Profile) {
        let policy = &mut profile.policy;
        policy.high = section.high.map_or(policy.high, Threshold::from);
        policy.medium = section.medium.map_or(policy.medium, Threshold::from);
        policy.low = section.low.map_or(policy.low, Threshold::from);
        let voters = profile.lenses.len();
        for (level, threshold) in policy.levels() {
            if matches!(threshold, Threshold::MinVotes(votes) if votes == 0 || votes > voters) {
                let message = format!("minVotes must be from 1 to {voters}, the number of lenses");
                self.problem(format!("{at}.{}", level.as_str()), message);
            }
        }
        if policy.levels().iter().all(|(_, threshold)| *threshold == Threshold::Off) {
            self.problem(at, "every level is off, so nothing could be kept; use enabled: false");
        }
    }

    fn lenses(&mut self, at: &str, sections: &[LensSection]) -> Vec<Lens> {
        if !(1..=MAX_LENSES).contains(&sections.len()) {
            self.problem(at, format!("a panel has from 1 to {MAX_LENSES} lenses"));
        }
        let mut ids = BTreeSet::new();
        let lenses = sections.iter().take(MAX_LENSES).enumerate().map(|(index, lens)| {
            let at = format!("{at}[{index}]");
            self.check_id(&format!("{at}.id"), &lens.id);
            if !ids.insert(&lens.id) {
                self.problem(format!("{at}.id"), "another lens has this id");
            }
            let provider = lens.provider.as_ref().and_then(|name| {
                let provider = self.providers.get(name);
                if provider.is_none() {
                    self.problem(
                        format!("{at}.provider"),
                        format!("there is no provider {name} under providers"),
                    );
                }
                provider.cloned().flatten()
            });
            let question = self.filled(&format!("{at}.question"), &lens.question);
            let mut lens = Lens::new(&lens.id, question);
            lens.provider = provider;
            lens
        });
        lenses.collect()
    }

    fn guideline(&mut self, at: &str, section: &GuidelineSection) -> Guideline {
        let text = match (&section.file, &section.text) {
            (Some(file), None) => self.file(&format!("{at}.file"), file),
            (None, Some(text)) => self.filled(&format!("{at}.text"), text),
            _ => {
                self.problem(at, "a guideline has either file or text");
                String::new()
            }
        };
        let mut guideline = Guideline::new(text);
        guideline.paths = self.paths(at, section.paths.as_deref());
        guideline
    }

    fn paths(&mut self, at: &str, patterns: Option<&[String]>) -> Option<Globs> {
        let (at, patterns) = (format!("{at}.paths"), patterns?);
        if patterns.is_empty() {
            self.problem(&at, "an empty list matches no file; leave the key out to match all");
        }
        Some(globs(&at, patterns, self.problems))
    }

    fn wording(&mut self, at: &str, wording: &Wording) -> String {
        match wording {
            Wording::Text(text) => {
                let name = text.trim();
                if !name.contains(' ') && (name.ends_with(".md") || name.ends_with(".txt")) {
                    self.problem(at, format!("this would be the prompt; write {{ file: {name} }}"));
                }
                self.filled(at, text)
            }
            Wording::File { file } => self.file(&format!("{at}.file"), file),
        }
    }

    fn file(&mut self, at: &str, name: &str) -> String {
        match self.texts.get(name) {
            Some(Ok(text)) => return self.filled(at, text),
            Some(Err(problem)) => self.problem(at, problem),
            None => {}
        }
        String::new()
    }

    fn filled(&mut self, at: &str, text: &str) -> String {
        if text.trim().is_empty() {
            self.problem(at, "it holds no text");
        }
        text.trim().to_owned()
    }

    fn check_id(&mut self, at: &str, id: &str) {
        let plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !plain || !(1..=64).contains(&id.len()) {
            self.problem(at, "an id is 1 to 64 letters, digits, hyphens and underscores");
        }
    }

    /// A profile is built again for each that extends it, and its problems are said once.
    fn problem(&mut self, at: impl Into<String>, message: impl Into<String>) {
        let problem = Problem::new(at, message);
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

/// The section with every default filled in, for `--print-config`.
pub fn shown(sections: &ProfileSections, running: &[Profile]) -> ProfileSections {
    let off = Profile::DEFAULT.into_iter().chain(sections.keys().map(String::as_str));
    let written = |id: &str| sections.get(id).cloned().flatten().unwrap_or_default();
    let off =
        off.map(|id| (id.to_owned(), Some(ProfileSection { enabled: Some(false), ..written(id) })));
    let on = running.iter().map(|profile| {
        let lenses = profile.lenses.iter().map(|lens| LensSection {
            id: lens.id.clone(),
            question: lens.question.clone(),
            provider: lens.provider.as_ref().map(|provider| provider.name().to_owned()),
        });
        let [high, medium, low] = profile.policy.levels().map(|(_, votes)| Some(votes.into()));
        let section = ProfileSection {
            enabled: Some(true),
            gating: Some(profile.gating),
            block_at: Some(profile.block_at),
            full_panel_at: Some(profile.full_panel_at),
            policy: PolicySection { high, medium, low },
            lenses: Some(lenses.collect()),
            without_comments: Some(profile.without_comments),
            ..written(&profile.id)
        };
        (profile.id.clone(), Some(section))
    });
    off.chain(on).collect()
}
