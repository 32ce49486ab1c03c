//! A change in, a report out: rules and flags, then the panel, then the ledger is closed.

mod change;
mod secrets;
mod settings;
mod steering;

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

pub use change::Change;
pub use settings::{Settings, SettingsError};

use crate::diff::{Body, FileDiff, FileIndex, GuardedTree, kind};
use crate::flags;
use crate::model::{Caller, Spent};
use crate::panel::{
    ChangeView, Panel, PanelConfig, PanelInput, Profile, ProfileJob, ProfileOutcome, ProfileRun,
    ReviewPlan, Roles,
};
use crate::report::{
    Digests, Dismissal, Earlier, Finding, Ledger, LedgerOwner, ProfileSummary, ReadStatus, Record,
    Report, ReviewMode, Usage,
};
use crate::rules::{compact_lockfile, languages_without_rules};
use crate::syntax::Parsed;
use crate::text::{Redactor, Untrusted};

/// Kept back from `reviewTimeoutMs` to write the report, or a tenth where that is less.
const TIME_TO_REPORT: Duration = Duration::from_secs(30);
/// For each of downloading and searching the repository, or a quarter of the review where that is less.
const TIME_FOR_TREE: Duration = Duration::from_secs(60);
/// A later deadline would overflow the clock.
const MAX_REVIEW_TIME: Duration = Duration::from_hours(24 * 365);

/// Reviews changes under one set of [`Settings`].
pub struct Reviewer {
    settings: Settings,
    digests: Digests,
}

/// One review, from the point where the rules and the flags have read the change.
struct ReviewRun<'a> {
    settings: &'a Settings,
    change: &'a Change,
    deadline: Instant,
    parsed: Parsed,
    flagged: Vec<(FileIndex, usize)>,
    tree: Option<GuardedTree>,
    redactor: Redactor,
}

impl Reviewer {
    /// Fails where no review could run, such as in a window with no room for a diff.
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        settings.check()?;
        Ok(Self { digests: settings.digests(), settings })
    }

    /// Reviews a change. A model's failure is no error here: it is a gap in the result.
    pub async fn review(&self, change: &Change) -> Record {
        self.report(change, &Earlier::default()).await.record()
    }

    #[doc(hidden)]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    #[doc(hidden)]
    pub fn digests(&self) -> &Digests {
        &self.digests
    }

    #[doc(hidden)]
    pub async fn report(&self, change: &Change, earlier: &Earlier) -> Report {
        let started = Instant::now();
        let (run, mut report, mut ledgers) = self.start(change);
        if let Some(roles) = &self.settings.roles {
            ledgers.extend(run.ask_models(roles, earlier, &mut report).await);
        } else {
            report.notices.extend(change.discussion.cut.clone());
            report.notices.extend(no_rules_notice(change));
        }
        report.flags.retain(|flag| !self.settings.flags_off.contains(&flag.code));
        let (coverage, gaps) = Ledger::close(&change.diff, ledgers);
        report.gaps.extend(gaps);
        Report { coverage, duration: started.elapsed(), ..report }
    }

    /// What a review would read and spend. It calls no model.
    #[doc(hidden)]
    pub fn plan(&self, change: &Change) -> ReviewPlan {
        let settings = &self.settings;
        let (run, report, mut ledgers) = self.start(change);
        let mut plan = ReviewPlan::default();
        if let Some(roles) = &settings.roles {
            let (caller, earlier) = (run.caller(), Earlier::default());
            let panel = run.panel(roles, &caller);
            for profile in &settings.profiles {
                let (job, mut ledger) = run.job(profile, &earlier, &report.findings);
                plan.add_profile(&panel, &job);
                let read = if profile.reads_discussion() {
                    ReadStatus::NotApplicable
                } else {
                    ReadStatus::Reviewed
                };
                job.files.iter().for_each(|&file| ledger.mark_file(file, read));
                ledgers.push(ledger);
            }
        }
        plan.cap(settings.max_review_tokens, settings.providers());
        let coverage = Ledger::close(&change.diff, ledgers).0;
        ReviewPlan {
            files: Report { coverage, redactor: report.redactor, ..Report::default() }
                .record()
                .coverage,
            ..plan
        }
    }

    /// Runs everything that needs no model.
    fn start<'a>(&'a self, change: &'a Change) -> (ReviewRun<'a>, Report, Vec<Ledger<'a>>) {
        let (settings, diff) = (&self.settings, &change.diff);
        let time = settings.review_timeout.min(MAX_REVIEW_TIME);
        let deadline = Instant::now() + (time - TIME_TO_REPORT.min(time / 10));
        let parsed = Parsed::default();
        let mut ledger = Ledger::new(diff, LedgerOwner::Rules);
        let mut rules = settings.rules.run(diff, &parsed, &mut ledger);
        let redactor = settings.redactor.for_review(&secrets::of(diff));
        change
            .discussion
            .posts
            .iter()
            .for_each(|post| redactor.mask_in_outputs(post.text.expose()));
        list_excluded(settings, change, &mut ledger);
        let discussion = change.discussion.read();
        rules.findings.extend(steering::injections_acted_on(
            &settings.rules,
            &redactor,
            diff,
            &discussion,
        ));
        let flags = flags::raise(diff, &discussion, &settings.flags_off);

        let mut report = Report {
            findings: rules.findings,
            gaps: change.gaps.clone(),
            flags: flags.shown,
            notices: [&settings.notices[..], &change.notices].concat(),
            redactor: redactor.clone(),
            base: change.base.clone(),
            head: change.head.clone(),
            rules_read: rules.read,
            digests: self.digests.clone(),
            allow_incomplete: settings.allow_incomplete,
            ..Report::default()
        };
        if flags.left_out > 0 {
            report.notices.push(format!("{} more flags are not shown.", flags.left_out).into());
        }
        let tree =
            change.tree.clone().map(|tree| GuardedTree::new(tree, TIME_FOR_TREE.min(time / 4)));
        (
            ReviewRun { settings, change, deadline, parsed, flagged: flags.lines, tree, redactor },
            report,
            vec![ledger],
        )
    }
}

impl<'a> ReviewRun<'a> {
    async fn ask_models(
        &self,
        roles: &Roles,
        earlier: &Earlier,
        report: &mut Report,
    ) -> Vec<Ledger<'a>> {
        let caller = self.caller();
        let panel = self.panel(roles, &caller);
        suppress_rule_hits(&self.settings.profiles, &mut report.findings);
        let rule_findings = report.findings.clone();
        let (mut ledgers, mut refused_paths, mut has_files) = (Vec::new(), BTreeSet::new(), false);
        // Gating profiles finish first, so that no other can take the tokens or the time they need.
        for gating in [true, false] {
            self.limit_tokens(&caller, earlier, gating);
            let profiles = self.settings.profiles.iter().filter(|profile| profile.gating == gating);
            let (jobs, mut own): (Vec<_>, Vec<_>) =
                profiles.clone().map(|profile| self.job(profile, earlier, &rule_findings)).unzip();
            has_files |= jobs.iter().any(|job| !job.files.is_empty());
            let runs = jobs.into_iter().zip(&mut own);
            let runs: Vec<_> =
                runs.map(|(job, ledger)| ProfileRun::review(&panel, job, ledger)).collect();
            for (profile, mut outcome) in profiles.zip(join_all(runs).await) {
                refused_paths.append(&mut outcome.refused_paths);
                add_outcome(report, profile, outcome, usage(caller.spent(&profile.id)));
            }
            ledgers.append(&mut own);
            report.charged.total = caller.charged();
            if gating {
                report.charged.gating = caller.charged();
            }
        }
        report.findings.extend(steering::refused_paths(
            &self.settings.rules,
            &self.change.diff,
            &refused_paths,
        ));
        report.notices.extend(caller.notices());
        report.notices.extend(self.tree.iter().flat_map(GuardedTree::notices));
        if has_files && self.settings.related_code_bytes > 0 && self.tree.is_none() {
            report.notices.push("The models saw no related code, because only the diff was at hand. --tree or --range supplies it.".into());
        }
        let models = self.settings.providers().map(|provider| provider.model_id().to_owned());
        let models: BTreeSet<_> = models.chain(caller.fallback_models()).collect();
        report.models = models.into_iter().map(Untrusted::from).collect();
        report.mode = ReviewMode::Panel;
        ledgers
    }

    /// Lowers the budget to what is left of `maxPullRequestTokens`. For the gating profiles only
    /// their own earlier calls count, so that no other profile can make a review incomplete.
    fn limit_tokens(&self, caller: &Caller, earlier: &Earlier, gating: bool) {
        if let Some((cap, charged)) = self.settings.max_pull_request_tokens.zip(earlier.charged) {
            let left = cap.saturating_sub(if gating { charged.gating } else { charged.total });
            if left < self.settings.max_review_tokens {
                caller.limit_tokens(left, "maxPullRequestTokens");
            }
        }
    }

    fn caller(&self) -> Caller {
        let time = self.deadline.saturating_duration_since(Instant::now());
        Caller::new(self.settings.concurrency, self.settings.max_review_tokens, time)
    }

    fn panel<'p>(&'p self, roles: &'p Roles, caller: &'p Caller) -> Panel<'p> {
        let change = ChangeView::new(PanelInput {
            diff: &self.change.diff,
            parsed: &self.parsed,
            tree: self.tree.as_ref(),
            exclude: &self.settings.exclude,
            flagged: &self.flagged,
            compactor: compact_lockfile,
            part_bytes: (roles.research.iter().map(|finder| finder.room() / 2))
                .fold(self.settings.part_bytes, usize::min),
            redactor: &self.redactor,
        });
        let config =
            PanelConfig { roles, caller, deadline: self.deadline, limits: self.settings.limits() };
        Panel::new(change, config, self.settings.progress.clone())
    }

    /// Opens a profile's ledger, and marks what the profile need not read.
    fn job<'b>(
        &'b self,
        profile: &'b Profile,
        earlier: &'b Earlier,
        rule_findings: &'b [Finding],
    ) -> (ProfileJob<'b>, Ledger<'a>) {
        let id = Untrusted::from(profile.id.as_str());
        let diff = &self.change.diff;
        let mut ledger =
            Ledger::new(diff, LedgerOwner::Profile { id: id.clone(), gating: profile.gating });
        let mut files = Vec::new();
        for (index, file) in diff.files().iter().enumerate() {
            if is_excluded(self.settings, file) {
                ledger.mark_file(index, ReadStatus::NotApplicable);
            } else if !paths(file).any(|path| profile.reads_path(path)) {
                ledger.skip_outside_paths(index);
            } else if earlier.carried.contains(&(id.clone(), index)) {
                ledger.mark_file(index, ReadStatus::Carried);
            } else if *file.body() == Body::Text {
                files.push(index);
            }
        }
        let revotes = earlier.revotes.iter().filter(|revote| revote.profile == id).collect();
        (
            ProfileJob {
                profile,
                files,
                discussion: &self.change.discussion,
                rule_findings,
                revotes,
                dismissed: &earlier.dismissed,
            },
            ledger,
        )
    }
}

/// A file that moves into an excluded folder takes its lines out of one that is reviewed.
fn is_excluded(settings: &Settings, file: &FileDiff) -> bool {
    paths(file).all(|path| kind::is_excluded(&settings.exclude, path))
}

/// The file's path, and its earlier one if it was renamed.
fn paths(file: &FileDiff) -> impl Iterator<Item = &str> {
    std::iter::once(file.path()).chain(file.renamed_from()).map(Untrusted::expose)
}

/// Dismisses each hit that waits for a panel, if all the profiles that would judge it suppress it.
fn suppress_rule_hits(profiles: &[Profile], findings: &mut [Finding]) {
    let waits = |it: &&mut Finding| it.rule().is_some_and(|hit| hit.for_panel && !hit.blocks);
    for finding in findings.iter_mut().filter(waits) {
        let (category, path) = (&finding.description.category, finding.anchor.path());
        let judges = profiles.iter().filter(|profile| profile.judges_rule_hits());
        let all: Option<Vec<_>> =
            judges.map(|it| it.suppression(category.expose(), path.expose())).collect();
        if let Some(first) = all.as_ref().and_then(|all| all.first()) {
            finding.dismissal.get_or_insert(Dismissal::by_config(&first.reason));
        }
    }
}

fn add_outcome(report: &mut Report, profile: &Profile, outcome: ProfileOutcome, usage: Usage) {
    let ProfileOutcome { counted, revotes, flags, notices, invalid_findings, shown, .. } = outcome;
    let id = Untrusted::from(profile.id.as_str());
    for (index, result) in counted.on_rule_findings {
        report.findings[index].add_panel(result);
    }
    report.findings.extend(counted.findings);
    report.revotes.extend(revotes);
    report.flags.extend(flags);
    report.notices.extend(notices);
    report.shown.extend(shown.into_iter().map(|(file, paths)| ((id.clone(), file), paths)));
    report.usage += usage;
    report.profiles.insert(id, ProfileSummary { gating: profile.gating, invalid_findings, usage });
}

/// With no model, nothing looks for unsafe code in these languages.
fn no_rules_notice(change: &Change) -> Option<Untrusted> {
    let languages = Vec::from_iter(languages_without_rules(&change.diff)).join(", ");
    let notice =
        format!("No model ran, and no built-in rule looks for unsafe code in {languages}.");
    (!languages.is_empty()).then(|| notice.into())
}

fn list_excluded(settings: &Settings, change: &Change, ledger: &mut Ledger<'_>) {
    for (index, file) in change.diff.files().iter().enumerate() {
        if is_excluded(settings, file) {
            ledger.exclude(index);
        }
    }
}

fn usage(spent: Spent) -> Usage {
    let Spent { calls, input_tokens, cached_tokens, output_tokens, cost_usd, .. } = spent;
    Usage { calls, input_tokens, cached_tokens, output_tokens, cost_usd }
}
