//! A change in, a report out: rules and flags, then the panel, then the ledger is closed.

mod change;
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
use crate::panel::{Brief, Means, Minutes, Panel, Plan, Profile, Roles, Subject};
use crate::report::{
    Digests, Earlier, Finding, Ledger, Mode, Owner, ProfileSummary, Record, Report, Settlement,
    Usage,
};
use crate::rules::compact_lockfile;
use crate::syntax::Parsed;
use crate::text::Untrusted;

/// Kept back from `reviewTimeoutMs` to write the report, or a tenth where that is less.
const TIME_TO_REPORT: Duration = Duration::from_secs(30);
/// A later deadline would overflow the clock.
const LONGEST_REVIEW: Duration = Duration::from_hours(24 * 365);

/// Reviews changes under one set of [`Settings`].
pub struct Reviewer {
    settings: Settings,
    digests: Digests,
}

/// One review, from the point where the rules and the flags have read the change.
struct Run<'a> {
    settings: &'a Settings,
    change: &'a Change,
    deadline: Instant,
    parsed: Parsed,
    flagged: Vec<(FileIndex, usize)>,
    tree: Option<GuardedTree>,
}

impl Reviewer {
    /// Fails where no review could run, such as in a window with no room for a diff.
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        settings.check()?;
        Ok(Self { digests: settings.digests(), settings })
    }

    /// Reviews a change. A model's failure is no error here: it is a gap in the result.
    pub async fn review(&self, change: &Change) -> Record {
        self.report(change, &Earlier::default()).await.record(&self.settings.redactor)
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
            ledgers.extend(run.hold_panel(roles, earlier, &mut report).await);
        } else {
            report.notices.extend(change.discussion.cut.clone());
        }
        let (coverage, gaps) = Ledger::close(&change.diff, ledgers);
        report.gaps.extend(gaps);
        Report { coverage, duration: started.elapsed(), ..report }
    }

    /// What a review would read and spend. It calls no model.
    #[doc(hidden)]
    pub fn plan(&self, change: &Change) -> Plan {
        let settings = &self.settings;
        let (run, report, mut ledgers) = self.start(change);
        let mut plan = Plan::default();
        if let Some(roles) = &settings.roles {
            let (caller, earlier) = (run.caller(), Earlier::default());
            let panel = run.panel(roles, &caller);
            for profile in &settings.profiles {
                let (brief, mut ledger) = run.brief(profile, &earlier, &report.findings);
                panel.forecast(&brief, &mut plan);
                let read = if profile.reads_discussion() {
                    Settlement::NotApplicable
                } else {
                    Settlement::Reviewed
                };
                brief.files.iter().for_each(|&file| ledger.settle_file(file, read));
                ledgers.push(ledger);
            }
        }
        plan.cap(settings.max_review_tokens, settings.providers());
        let coverage = Ledger::close(&change.diff, ledgers).0;
        Plan {
            files: Report { coverage, ..Report::default() }.record(&settings.redactor).coverage,
            ..plan
        }
    }

    /// Everything that code finds by itself. The secrets among it are masked from here on.
    fn start<'a>(&'a self, change: &'a Change) -> (Run<'a>, Report, Vec<Ledger<'a>>) {
        let (settings, diff) = (&self.settings, &change.diff);
        let time = settings.review_timeout.min(LONGEST_REVIEW);
        let deadline = Instant::now() + (time - TIME_TO_REPORT.min(time / 10));
        let parsed = Parsed::default();
        let mut ledger = Ledger::new(diff, Owner::Rules);
        let mut rules = settings.rules.run(diff, &parsed, &mut ledger);
        settings.redactor.hold(&rules.secrets);
        list_excluded(settings, change, &mut ledger);
        let discussion = change.discussion.read();
        rules.findings.extend(steering::injections_acted_on(&settings.rules, diff, &discussion));
        let flags = flags::raise(diff, &discussion);

        let mut report = Report {
            findings: rules.findings,
            gaps: change.gaps.clone(),
            flags: flags.shown,
            notices: change.notices.clone(),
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
        let tree = change.tree.clone().map(GuardedTree::new);
        (
            Run { settings, change, deadline, parsed, flagged: flags.lines, tree },
            report,
            vec![ledger],
        )
    }
}

impl<'a> Run<'a> {
    async fn hold_panel(
        &self,
        roles: &Roles,
        earlier: &Earlier,
        report: &mut Report,
    ) -> Vec<Ledger<'a>> {
        let profiles = &self.settings.profiles;
        let caller = self.caller();
        let panel = self.panel(roles, &caller);
        let (briefs, mut ledgers): (Vec<_>, Vec<_>) =
            profiles.iter().map(|profile| self.brief(profile, earlier, &report.findings)).unzip();
        let wants_related = self.settings.related_code_bytes > 0
            && briefs.iter().any(|brief| !brief.files.is_empty());
        let sittings: Vec<_> = briefs
            .into_iter()
            .zip(&mut ledgers)
            .map(|(brief, ledger)| panel.sit(brief, ledger))
            .collect();

        let mut refused_paths = BTreeSet::new();
        for (profile, minutes) in profiles.iter().zip(join_all(sittings).await) {
            let Minutes {
                findings,
                seconds,
                flags,
                notices,
                invalid_findings,
                refused_paths: cited,
            } = minutes;
            seconds.into_iter().for_each(|second| second.apply(&mut report.findings));
            report.findings.extend(findings);
            report.flags.extend(flags);
            report.notices.extend(notices);
            refused_paths.extend(cited);
            let usage = usage(caller.spent(&profile.id));
            report.usage += usage;
            let summary = ProfileSummary { gating: profile.gating, invalid_findings, usage };
            report.profiles.insert(profile.id.as_str().into(), summary);
        }
        report.findings.extend(steering::refused_paths(
            &self.settings.rules,
            &self.change.diff,
            &refused_paths,
        ));
        report.notices.extend(caller.notices());
        report.notices.extend(self.tree.as_ref().and_then(GuardedTree::notice));
        if wants_related && self.tree.is_none() {
            report.notices.push("The models saw no related code, because only the diff was at hand. --tree or --range supplies it.".into());
        }
        let models: BTreeSet<_> =
            self.settings.providers().map(|provider| provider.model_id()).collect();
        report.models = models.into_iter().map(Untrusted::from).collect();
        report.mode = Mode::Panel;
        ledgers
    }

    fn caller(&self) -> Caller {
        let time = self.deadline.saturating_duration_since(Instant::now());
        Caller::new(self.settings.concurrency, self.settings.max_review_tokens, time)
    }

    fn panel<'p>(&'p self, roles: &'p Roles, caller: &'p Caller) -> Panel<'p> {
        let subject = Subject {
            diff: &self.change.diff,
            parsed: &self.parsed,
            tree: self.tree.as_ref(),
            exclude: &self.settings.exclude,
            flagged: &self.flagged,
            compactor: compact_lockfile,
        };
        let Settings { redactor, progress, .. } = self.settings;
        let limits = self.settings.limits();
        Panel::new(
            subject,
            Means {
                roles,
                caller,
                deadline: self.deadline,
                limits,
                redactor,
                progress: progress.clone(),
            },
        )
    }

    /// Opens a profile's ledger, and settles what the profile need not read.
    fn brief<'b>(
        &'b self,
        profile: &'b Profile,
        earlier: &'b Earlier,
        rule_findings: &'b [Finding],
    ) -> (Brief<'b>, Ledger<'a>) {
        let id = Untrusted::from(profile.id.as_str());
        let diff = &self.change.diff;
        let mut ledger =
            Ledger::new(diff, Owner::Profile { id: id.clone(), gating: profile.gating });
        let mut files = Vec::new();
        for (index, file) in diff.files().iter().enumerate() {
            if is_excluded(self.settings, file) {
                ledger.settle_file(index, Settlement::NotApplicable);
            } else if earlier.carried.contains(&(id.clone(), index)) {
                ledger.settle_file(index, Settlement::Carried);
            } else if *file.body() == Body::Text {
                files.push(index);
            }
        }
        let earlier_claims =
            earlier.claims.iter().filter(|(of, _)| *of == id).map(|(_, claim)| claim).collect();
        (
            Brief {
                profile,
                files,
                discussion: &self.change.discussion,
                rule_findings,
                earlier_claims,
            },
            ledger,
        )
    }
}

/// A file that moves into an excluded folder takes its lines out of one that is reviewed.
fn is_excluded(settings: &Settings, file: &FileDiff) -> bool {
    let mut paths = std::iter::once(file.path()).chain(file.renamed_from());
    paths.all(|path| kind::is_excluded(&settings.exclude, path.expose()))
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
