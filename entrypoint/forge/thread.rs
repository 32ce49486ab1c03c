//! The review of a pull request on any forge: read its comments, review, fold in what earlier runs
//! and maintainers said, and post.

use std::collections::HashMap;

use quorum::report::{Earlier, Outcome, Record, Stop};
use quorum::review::{Change, Reviewer};
use quorum::text::{Redactor, Untrusted};
use quorum::thread::{
    Comment, CommentId, Head, Identity, Memory, Plan, Request, Ruling, Subject, check_now,
    refusal_reply, requests,
};

use super::conversation::Conversation;
use super::posting::Poster;
use crate::error::RunError;

/// Strangers can post commands too, and each new account costs a request.
const MAX_ACCOUNTS: usize = 50;
const REPLACED: &str =
    "This commit is no longer the head of its branch, so its findings were not posted.";
const HEAD_UNKNOWN: &str = "The branch's head could not be read again, so no findings were posted.";
const ADVISORY: &str = "Quorum runs in advisory mode, so its job passes all the same.";

const QUEUED: &str = "This is a merge queue's commit. Its pull request has met the panel already, so the rules ran alone, with that pull request's dismissals and accept.";

pub struct Thread<'a> {
    pub conversation: &'a dyn Conversation,
    pub identity: Identity,
    pub posting: Posting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posting {
    On,
    /// State and commands are read, and nothing is written.
    Off,
}

/// What became of a new comment.
#[derive(Clone, Debug)]
pub enum Answer {
    NoCommand,
    Refused(Untrusted),
    /// It holds a command that a new run of the review will apply.
    Granted,
}

impl Thread<'_> {
    /// Comments that cannot be read are an error, since they may hold an open finding. Comments
    /// that cannot be written are a notice.
    pub async fn review(
        &self,
        reviewer: &Reviewer,
        change: &Change,
        advisory: bool,
    ) -> Result<Record, RunError> {
        let redactor = &reviewer.settings().redactor;
        let before = self.conversation.comments().await?;
        let mut memory = Memory::recall(subject(reviewer, change), &self.identity, &before);
        let mut report = reviewer.report(change, &memory.earlier()).await;

        // A review takes minutes, in which another run may save state. To give up here would
        // lose this run's findings, and with them the guard against a reroll.
        let comments = self.conversation.comments().await.unwrap_or(before);
        let rulings = self.rulings(requests(&comments)).await;
        let stale = match self.posting {
            Posting::On => self.staleness(change).await,
            Posting::Off => None,
        };
        let head = if stale.is_some() { Head::Replaced } else { Head::Current };
        report.notices.extend(stale.map(Untrusted::from));
        memory.fold(&mut report, &comments, &rulings, head);
        let mut record = report.record();
        if advisory && record.outcome != Outcome::Pass {
            record.meta.notices.insert(0, ADVISORY.into());
        }
        if self.posting == Posting::On {
            let plan = memory.plan(&report, &record, &comments, self.conversation.dialect(), head);
            let notices = Poster::new(self.conversation).carry_out(plan, &self.identity).await;
            record.meta.notices.extend(notices.iter().map(|notice| redactor.redact(notice)));
        }
        Ok(record)
    }

    /// After a mistake in the set-up, the summary must not go on showing an earlier commit's pass.
    pub async fn withdraw(&self, error: &RunError, head: &str) {
        if error.stop == Stop::Refused
            && self.posting == Posting::On
            && self.conversation.head().await.is_ok_and(|now| now == head)
            && let Ok(comments) = self.conversation.comments().await
        {
            let plan = Plan::withdrawing(&self.identity, &comments, &head.into());
            Poster::new(self.conversation).carry_out(plan, &self.identity).await;
        }
    }

    /// For a merge queue's commit, with a reviewer that has no models. It posts nothing.
    pub async fn review_queued(
        &self,
        reviewer: &Reviewer,
        change: &Change,
        pull_head: &str,
    ) -> Result<Record, RunError> {
        let comments = self.conversation.comments().await?;
        let rulings = self.rulings(requests(&comments)).await;
        let mut report = reviewer.report(change, &Earlier::default()).await;
        report.notices.push(QUEUED.into());
        let memory = Memory::recall(subject(reviewer, change), &self.identity, &comments);
        memory.fold_queued(&mut report, &rulings, pull_head);
        Ok(report.record())
    }

    /// Checks the commands of one comment, and replies once to those that it refuses.
    pub async fn answer(
        &self,
        comment: CommentId,
        redactor: &Redactor,
    ) -> Result<Answer, RunError> {
        let comments = self.conversation.comments().await?;
        let mut asked = requests(&comments);
        asked.retain(|request| request.comment == comment);
        let Some(first) = asked.first() else { return Ok(Answer::NoCommand) };
        let may_write = self.conversation.may_write(&first.author).await?;
        let head = self.conversation.head().await?;
        let rulings: Vec<_> =
            asked.into_iter().map(|request| request.rule(Some(may_write))).collect();
        let check = |ruling| Some((ruling, check_now(ruling, &comments, &head).err()?));
        let mut refused: Vec<_> = rulings.iter().filter_map(check).collect();
        let granted = refused.len() < rulings.len();
        refused.dedup_by_key(|(_, refusal)| *refusal);
        let trouble = self.reply(refusal_reply(comment, &refused, &comments)).await;
        Ok(match refused.first().filter(|_| !granted) {
            None => Answer::Granted,
            Some((_, refusal)) => {
                let trouble =
                    trouble.map(|trouble| format!(". {}", trouble.expose())).unwrap_or_default();
                Answer::Refused(redactor.redact(&format!("{}{trouble}", refusal.why()).into()))
            }
        })
    }

    async fn reply(&self, body: Option<String>) -> Option<Untrusted> {
        let body = body.filter(|_| self.posting == Posting::On)?;
        let is_there =
            |comments: &[Comment]| comments.iter().any(|comment| comment.is_posting_of(&body));
        Poster::new(self.conversation).reply(&body, is_there).await
    }

    /// The newest commands are checked first, so that a crowd cannot shut a maintainer out.
    async fn rulings(&self, requests: Vec<Request>) -> Vec<Ruling> {
        let mut access = HashMap::new();
        for Request { author, .. } in requests.iter().rev() {
            if access.len() < MAX_ACCOUNTS && !access.contains_key(&author.id) {
                access.insert(author.id, self.conversation.may_write(author).await.ok());
            }
        }
        let rule = |request: Request| {
            let may_write = access.get(&request.author.id).copied().flatten();
            request.rule(may_write)
        };
        requests.into_iter().map(rule).collect()
    }

    async fn staleness(&self, change: &Change) -> Option<&'static str> {
        match self.conversation.head().await {
            Ok(head) if change.head.as_ref().is_some_and(|reviewed| reviewed.expose() == head) => {
                None
            }
            Ok(_) => Some(REPLACED),
            Err(_) => Some(HEAD_UNKNOWN),
        }
    }
}

fn subject<'a>(reviewer: &'a Reviewer, change: &'a Change) -> Subject<'a> {
    Subject {
        diff: &change.diff,
        discussion: &change.discussion,
        profiles: &reviewer.settings().profiles,
        digests: reviewer.digests(),
        redactor: &reviewer.settings().redactor,
    }
}
