//! Carries out a comment plan. Nothing is posted twice, and no failure here changes a verdict.

use quorum::text::Untrusted;
use quorum::thread::{Comment, CommentPlan, Dialect, Edit, Identity, InlineComment};

use super::conversation::{Conversation, WriteError};

/// Tries of one write whose answer was lost.
const TRIES: usize = 3;
/// Refusals after which no smaller batch is tried. It takes six to find one bad line of thirty.
const MAX_REFUSALS: usize = 12;
const READ_ONLY: &str = "This token cannot write comments, so none was posted and no finding is remembered for the next run. The log and the job's reports hold the whole review.";
const UNRESOLVED: &str = "A thread could not be resolved or reopened, which takes the Developer role. Its first note is up to date.";

pub struct Poster<'a> {
    conversation: &'a dyn Conversation,
    notices: Vec<Untrusted>,
}

impl<'a> Poster<'a> {
    pub fn new(conversation: &'a dyn Conversation) -> Self {
        Self { conversation, notices: Vec::new() }
    }

    /// Returns what could not be done, as notices.
    pub async fn carry_out(mut self, plan: CommentPlan, identity: &Identity) -> Vec<Untrusted> {
        let saved = match (&plan.summary, &plan.summary_comment) {
            (None, _) => Ok(()),
            (Some(body), Some(comment)) => self.edit(comment, body).await,
            (Some(body), None) => {
                self.create(body, |comments| !identity.summaries(comments).is_empty()).await
            }
        };
        if let Err(error) = &saved {
            self.note(
                "The summary comment was not saved, so the next run will not remember this one",
                error,
            );
        }
        if !matches!(saved, Err(WriteError::Forbidden)) {
            self.post_inline(&plan.inline).await;
        }
        if saved.is_ok()
            && let Err(error) = self.apply(&plan.edits).await
        {
            self.note("An earlier comment could not be brought up to date", &error);
        }
        if let Some(help) = plan.help.filter(|_| saved.is_ok()) {
            self.reply(&help).await;
        }
        self.notices
    }

    pub async fn reply(&mut self, body: &str) {
        let is_there = |comments: &[Comment]| comments.iter().any(|it| it.is_posting_of(body));
        if let Err(error) = self.create(body, is_there).await {
            self.note("The reply was not posted", &error);
        }
    }

    /// What could not be done.
    pub fn notices(self) -> Vec<Untrusted> {
        self.notices
    }

    /// One bad line makes GitHub refuse a whole review without naming it, so a batch is halved.
    async fn post_inline(&mut self, comments: &[InlineComment]) {
        let size = match self.conversation.dialect() {
            Dialect::GitHub => comments.len().max(1),
            Dialect::GitLab => 1,
        };
        let mut batches: Vec<_> = comments.chunks(size).rev().collect();
        let (mut refusals, mut missing, mut last_error) = (0, comments.len(), None);
        while refusals < MAX_REFUSALS
            && let Some(batch) = batches.pop()
        {
            let is_there = |comments: &[Comment]| {
                batch
                    .iter()
                    .any(|new| comments.iter().any(|comment| comment.is_posting_of(&new.body)))
            };
            match self.once(|| self.conversation.post_inline(batch), is_there).await {
                Ok(()) => missing -= batch.len(),
                Err(error @ WriteError::Rejected(_)) => {
                    refusals += 1;
                    last_error = Some(error);
                    if batch.len() > 1 {
                        batches.extend(batch.chunks(batch.len().div_ceil(2)).rev());
                    }
                }
                Err(error) => {
                    last_error = Some(error);
                    break;
                }
            }
        }
        if let Some(error) = last_error.filter(|_| missing > 0) {
            let what = format!(
                "Findings that are in the summary but got no comment on their line ({missing})"
            );
            self.note(&what, &error);
        }
    }

    async fn apply(&mut self, edits: &[Edit]) -> Result<(), WriteError> {
        for Edit { comment, body, resolved } in edits {
            self.edit(comment, body).await?;
            if let Some(resolved) = *resolved
                && self.conversation.set_resolved(comment, resolved).await.is_err()
                && !self.notices.contains(&UNRESOLVED.into())
            {
                self.notices.push(UNRESOLVED.into());
            }
        }
        Ok(())
    }

    async fn create(
        &self,
        body: &str,
        is_there: impl Fn(&[Comment]) -> bool,
    ) -> Result<(), WriteError> {
        self.once(|| self.conversation.create(body), is_there).await
    }

    /// An edit can be repeated without harm.
    async fn edit(&self, comment: &Comment, body: &str) -> Result<(), WriteError> {
        let mut outcome = self.conversation.edit(comment, body).await;
        for _ in 1..TRIES {
            if let Err(WriteError::Unknown(_)) = outcome {
                outcome = self.conversation.edit(comment, body).await;
            }
        }
        outcome
    }

    /// Repeats a write only after reading that it left nothing.
    async fn once<F: Future<Output = Result<(), WriteError>>>(
        &self,
        write: impl Fn() -> F,
        is_there: impl Fn(&[Comment]) -> bool,
    ) -> Result<(), WriteError> {
        let mut tries = 0;
        loop {
            tries += 1;
            let outcome = write().await;
            let Err(WriteError::Unknown(_)) = outcome else { return outcome };
            match self.conversation.comments().await {
                Ok(comments) if is_there(&comments) => return Ok(()),
                Ok(_) if tries < TRIES => {}
                _ => return outcome,
            }
        }
    }

    fn note(&mut self, what: &str, error: &WriteError) {
        let notice = match error {
            WriteError::Forbidden => READ_ONLY.into(),
            WriteError::Rejected(why) | WriteError::Unknown(why) => {
                format!("{what}: {}", why.expose()).into()
            }
        };
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }
}
