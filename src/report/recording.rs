//! From a [`Report`] to its [`Record`]: the one place where a result's text is redacted.

use super::{
    Acceptance, Coverage, Dismissal, Dispute, Entry, Finding, FindingOrigin, Flag, Gap,
    Instruction, Meta, NotBlocking, Origin, Outcome, PanelResult, Record, Report, ResultList,
    SCHEMA_VERSION, Tally, Verdict, Vote,
};
use crate::text::{Audience, Redactor, Untrusted};

/// Why a run ended without a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Usage, config or input is wrong: exit 2.
    Refused,
    /// The source could not be read, or quorum crashed: exit 3.
    Failed,
}

impl Record {
    /// The result of a run that never reached the gate.
    #[doc(hidden)]
    pub fn stopped(stop: Stop, error: &Untrusted, redactor: &Redactor) -> Self {
        let mut record = Report::default().record();
        record.outcome = Outcome::Error;
        record.exit_code = match stop {
            Stop::Refused => 2,
            Stop::Failed => 3,
        };
        record.meta.error = Some(redactor.redact(error));
        record
    }
}

impl Report {
    /// Runs the gate, and masks secrets in every text.
    pub fn record(&self) -> Record {
        let redactor = &self.redactor;
        let (outcome, exit_code) = self.gate();
        let entries = |list| {
            let mut findings: Vec<_> = self.findings.iter().filter(|f| f.list() == list).collect();
            findings.sort_by_key(|f| (!f.blocks(), f.anchor.file(), f.anchor.position(), &f.id));
            findings.into_iter().map(|finding| finding.entry(redactor)).collect()
        };
        let mask = |text: &Untrusted| redactor.redact(text);
        let coverage =
            self.coverage.iter().map(|file| Coverage { file: mask(&file.file), ..*file });
        Record {
            schema_version: SCHEMA_VERSION,
            outcome,
            exit_code,
            kept: entries(ResultList::Kept),
            minor: entries(ResultList::Minor),
            discarded: entries(ResultList::Discarded),
            unreviewed: entries(ResultList::Unreviewed),
            dismissed: entries(ResultList::Dismissed),
            coverage: coverage.collect(),
            meta: self.meta(redactor),
        }
    }

    fn meta(&self, redactor: &Redactor) -> Meta {
        let mask = |text: &Untrusted| redactor.redact(text);
        let gap = |gap: &Gap| Gap {
            file: gap.file.as_ref().map(mask),
            detail: mask(&gap.detail),
            ..gap.clone()
        };
        let flag = |flag: &Flag| Flag {
            file: flag.file.as_ref().map(mask),
            detail: mask(&flag.detail),
            ..*flag
        };
        let accepted = |by: &Acceptance| Acceptance { reason: mask(&by.reason), ..by.clone() };
        Meta {
            version: env!("CARGO_PKG_VERSION").into(),
            mode: self.mode,
            base: self.base.clone(),
            head: self.head.clone(),
            pull_request: self.pull_request,
            duration_ms: u64::try_from(self.duration.as_millis()).unwrap_or(u64::MAX),
            profiles: self.profiles.clone(),
            usage: self.usage,
            incomplete: self.gaps.iter().map(gap).collect(),
            flags: self.flags.iter().map(flag).collect(),
            notices: self.notices.iter().map(mask).collect(),
            accepted: self.accepted.as_ref().map(accepted),
            error: self.failed_research().map(|gap| mask(&gap.detail)),
            rules_read: self.rules_read,
            models: self.models.iter().map(mask).collect(),
            digests: self.digests.clone(),
        }
    }
}

impl Finding {
    /// This finding as the result shows it.
    pub fn entry(&self, redactor: &Redactor) -> Entry {
        let mask = |text: &Untrusted| redactor.redact(text);
        let (rule, panel) = (self.rule(), self.panel());
        let (profile, finder_severity) = match &self.origin {
            FindingOrigin::Rule(_) => (None, None),
            FindingOrigin::RuleAndPanel(_, panel) => (Some(&panel.profile), None),
            FindingOrigin::Panel(panel) => (Some(&panel.profile), panel.candidate.severity),
            FindingOrigin::Unvoted { profile, severity } => (Some(profile), *severity),
        };
        let not_blocking = panel.map_or(Some(NotBlocking::BelowGate), PanelResult::not_blocking);
        let vote = |vote: &Vote| Vote {
            reasoning: mask(&vote.reasoning),
            error: vote.error.as_ref().map(mask),
            ..vote.clone()
        };
        let dismissal = |by: &Dismissal| Dismissal { reason: mask(&by.reason), ..by.clone() };
        Entry {
            id: self.id.as_str().into(),
            origin: if rule.is_some() { Origin::Rule } else { Origin::Panel },
            profile: profile.cloned(),
            rule: rule.map(|hit| hit.rule.clone()),
            severity: rule.map(|hit| hit.severity),
            grade: panel.and_then(PanelResult::grade),
            finder_severity,
            blocking: self.blocks(),
            not_blocking: not_blocking
                .filter(|_| self.list() == ResultList::Kept && !self.blocks()),
            file: mask(self.anchor.path()),
            line: self.anchor.line(),
            side: self.anchor.side(),
            category: mask(&self.description.category),
            title: mask(&self.description.title),
            summary: mask(&self.description.summary),
            advice: mask(&self.description.advice),
            evidence: self.anchor.evidence(redactor, Audience::Output).into(),
            evidence_line: self.anchor.evidence_line(),
            quote_matched: panel.map(|panel| panel.candidate.quote_matched),
            confidence: panel.and_then(|panel| match panel.verdict {
                Verdict::Kept(level) => Some(level),
                _ => None,
            }),
            kept_votes: panel.map(|panel| Tally::of(&panel.votes).keep),
            total_votes: panel.map(|panel| panel.votes.len()),
            votes: panel.iter().flat_map(|panel| &panel.votes).map(vote).collect(),
            // A fix with a mask in it would break the code.
            fix: rule
                .and_then(|hit| hit.fix.clone())
                .filter(|fix| mask(&fix.replacement) == fix.replacement),
            instruction: rule
                .and_then(|hit| hit.instruction.as_ref())
                .or(panel.and_then(|panel| panel.candidate.instruction.as_ref()))
                .map(|said| Instruction { quote: mask(&said.quote), source: mask(&said.source) }),
            dismissal: self.dismissal.as_ref().map(dismissal),
            expired_dismissal: self.expired_dismissal.as_ref().map(dismissal),
            dispute: self
                .dispute
                .as_ref()
                .map(|it| Dispute { answer: mask(&it.answer), ..it.clone() }),
            carried: self.is_carried(),
        }
    }
}
