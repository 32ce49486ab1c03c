//! The review of a pull request on any forge. This fetches what `quorum::thread` needs, and posts
//! what it decides.

use quorum::report::{Earlier, Record, Stop};
use quorum::review::{Change, Reviewer};
use quorum::text::Untrusted;
use quorum::thread::{
    Access, Answer, Comment, CommentId, CommentPlan, Head, Identity, PendingReview, PullSnapshot,
    accounts_to_check, answer,
};

use super::conversation::Conversation;
use super::posting::Poster;
use crate::error::RunError;

/// Reads of the comments after a review, while each brings a command from a new account.
const MAX_REREADS: usize = 3;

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

impl Thread<'_> {
    /// Comments that cannot be read are an error, since they may hold an open finding. Comments
    /// that cannot be written are a notice.
    pub async fn review(
        &self,
        reviewer: &Reviewer,
        change: &Change,
        advisory: bool,
    ) -> Result<Record, RunError> {
        let (mut comments, mut access) = (self.conversation.comments().await?, Access::new());
        self.check_access(&comments, &mut access).await;
        let pending = PendingReview::new(reviewer, change, &self.identity, &comments, &access);
        let report = reviewer.report(change, pending.earlier()).await;

        // Another run may have saved state meanwhile, so the comments are the last thing read
        // before the write. Giving up on a failed read would lose this run's findings.
        let head = self.head(change).await;
        for _ in 0..MAX_REREADS {
            comments = self.conversation.comments().await.unwrap_or(comments);
            if !self.check_access(&comments, &mut access).await {
                break;
            }
        }
        let dialect = self.conversation.dialect();
        let pull = PullSnapshot { comments: &comments, access: &access, head, dialect };
        let (mut record, plan) = pending.decide(report, &pull, advisory);
        if self.posting == Posting::On {
            let notices = Poster::new(self.conversation).carry_out(plan, &self.identity).await;
            let redactor = &reviewer.settings().redactor;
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
            let plan = CommentPlan::withdrawing(&self.identity, &comments, &head.into());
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
        let (comments, mut access) = (self.conversation.comments().await?, Access::new());
        self.check_access(&comments, &mut access).await;
        let report = reviewer.report(change, &Earlier::default()).await;
        let pending = PendingReview::new(reviewer, change, &self.identity, &comments, &access);
        Ok(pending.decide_queued(report, &comments, &access, pull_head))
    }

    /// Checks the commands of one comment and replies. Also gives a notice for each failed reply.
    pub async fn answer(&self, to: CommentId) -> Result<(Answer, Vec<Untrusted>), RunError> {
        let (comments, mut access) = (self.conversation.comments().await?, Access::new());
        let own: Vec<_> = comments.iter().filter(|comment| comment.id == to).cloned().collect();
        for author in accounts_to_check(&own, &Access::new()) {
            access.insert(author.id, Some(self.conversation.may_write(author).await?));
        }
        let (answer, replies) = answer(to, &comments, &access, &self.conversation.head().await?);
        let mut poster = Poster::new(self.conversation);
        for reply in replies.iter().filter(|_| self.posting == Posting::On) {
            poster.reply(reply).await;
        }
        Ok((answer, poster.notices()))
    }

    /// Looks up the writers of commands that `access` lacks, and says whether there were any.
    async fn check_access(&self, comments: &[Comment], access: &mut Access) -> bool {
        let authors = accounts_to_check(comments, access);
        for author in &authors {
            access.insert(author.id, self.conversation.may_write(author).await.ok());
        }
        !authors.is_empty()
    }

    async fn head(&self, change: &Change) -> Head {
        if self.posting == Posting::Off {
            return Head::Current;
        }
        match self.conversation.head().await {
            Ok(head) if change.head.as_ref().is_some_and(|it| it.expose() == head) => Head::Current,
            Ok(_) => Head::Replaced,
            Err(_) => Head::Unknown,
        }
    }
}
