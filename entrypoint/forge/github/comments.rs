//! A pull request's comments, for the flow that every forge shares.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use http::Method;
use quorum::text::Digest;
use quorum::thread::{Author, Comment, CommentId, Dialect, InlineComment, is_marked};
use serde_json::{Value, json};

use super::client::GitHubClient;
use super::names::ObjectId;
use super::pull::Pull;
use super::pull_discussion::{AuthoredText, PullDiscussion};
use crate::RunError;
use crate::forge::conversation::{Conversation, WriteError};
use crate::forge::transport::Repeat;

const BODY_CHARS: usize = 65_536;
const REVIEW_BODY: &str = "<!-- quorum:review -->\nQuorum's summary comment has the verdict.";
/// Ends a general comment, so that a command knows which workflow to run again.
const SIGNATURE: &str = "\n<!-- quorum:workflow ";
/// A read can lag behind a write.
const READ_BACK_DELAYS: [Duration; 2] = [Duration::ZERO, Duration::from_secs(1)];

pub struct PullComments {
    client: GitHubClient,
    number: u64,
    head: ObjectId,
    /// The path of the workflow that reviews. `None` in a job that only answers a command.
    workflow: Option<String>,
    /// Read together with the discussion, and good for one use.
    fetched: Mutex<Option<Vec<Comment>>>,
    signatures: Mutex<BTreeSet<String>>,
    /// Whether GitHub has taken a new comment from this run.
    created: AtomicBool,
}

impl PullComments {
    pub fn new(
        client: &GitHubClient,
        number: u64,
        head: &ObjectId,
        workflow: Option<&str>,
    ) -> Self {
        Self {
            client: client.clone(),
            number,
            head: head.clone(),
            workflow: workflow.map(String::from),
            fetched: Mutex::default(),
            signatures: Mutex::default(),
            created: AtomicBool::new(false),
        }
    }

    /// Lets the first read use comments that are already at hand.
    pub fn start_from(&self, discussion: &PullDiscussion) -> Result<(), RunError> {
        let comments = self.convert(discussion)?;
        *self.fetched.lock().unwrap_or_else(PoisonError::into_inner) = Some(comments);
        Ok(())
    }

    /// Whether any workflow has posted a review, as of the reads so far.
    pub fn is_signed(&self) -> bool {
        !self.signatures.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// Whether the workflow with this path has.
    pub fn is_signed_by(&self, workflow: &str) -> bool {
        let signatures = self.signatures.lock().unwrap_or_else(PoisonError::into_inner);
        signatures.contains(&signature(workflow))
    }

    /// Whether this run created a summary that it does not recognise on reading back. The next run
    /// would then start without saved state.
    pub async fn lost_own_summary(&self) -> bool {
        let Some(workflow) = &self.workflow else { return false };
        if !self.created.load(Ordering::Relaxed) {
            return false;
        }
        for delay in READ_BACK_DELAYS {
            tokio::time::sleep(delay).await;
            if self.comments().await.is_err() || self.is_signed_by(workflow) {
                return false;
            }
        }
        true
    }

    /// Adds a thumbs-up to a command. Nothing depends on it, so a failure is ignored.
    pub async fn acknowledge(&self, comment: CommentId) {
        let route = format!("{}/reactions", route_of(comment));
        let reaction = json!({ "content": "+1" });
        self.client.write(Method::POST, &route, &reaction, Repeat::Never).await.ok();
    }

    fn convert(&self, discussion: &PullDiscussion) -> Result<Vec<Comment>, RunError> {
        let mut comments = Vec::new();
        for text in &discussion.pull.comments.nodes {
            comments.push(self.comment(text, CommentId::General, None)?);
        }
        let general = comments.len();
        for thread in &discussion.review_threads.nodes {
            let mut first = None;
            for text in &thread.comments.nodes {
                let comment = self.comment(text, CommentId::Inline, first)?;
                first.get_or_insert(comment.id);
                comments.push(comment);
            }
        }
        comments[general..].sort_by_key(|comment| comment.id);
        let opener = discussion.pull.description.author.as_ref().and_then(|it| it.database_id);
        for author in comments.iter_mut().filter_map(|comment| comment.author.as_mut()) {
            author.is_opener = Some(author.id) == opener;
        }
        Ok(comments)
    }

    fn comment(
        &self,
        text: &AuthoredText,
        kind: fn(u64) -> CommentId,
        reply_to: Option<CommentId>,
    ) -> Result<Comment, RunError> {
        let id = text.full_database_id.as_ref().and_then(|id| id.parse().ok());
        let id = id.ok_or_else(|| RunError::failed("GitHub sent a comment without an id"))?;
        let own = text.viewer_did_author;
        let mut body = text.body.as_str();
        if let Some(at) = body.rfind(SIGNATURE).filter(|_| own && is_marked(body))
            && body.len() - at == signature("").len()
        {
            let mut signatures = self.signatures.lock().unwrap_or_else(PoisonError::into_inner);
            signatures.insert(body[at..].to_owned());
            body = &body[..at];
        }
        let author = text.author.as_ref().map(|actor| Author {
            id: actor.database_id.unwrap_or(0),
            login: actor.login.as_str().into(),
            bot: actor.kind != "User",
            own,
            is_opener: false,
        });
        let edited = text.last_edited_at.is_some();
        Ok(Comment { id: kind(id), reply_to, author, body: body.into(), edited })
    }

    fn signed(&self, body: &str) -> Value {
        let signed = self.workflow.as_deref().map(|path| body.to_owned() + &signature(path));
        let fitting = signed.filter(|signed| signed.chars().count() <= BODY_CHARS);
        json!({ "body": fitting.as_deref().unwrap_or(body) })
    }

    async fn send(&self, method: Method, route: &str, body: &Value) -> Result<(), WriteError> {
        Ok(self.client.write(method, route, body, Repeat::Never).await.map(drop)?)
    }
}

fn signature(workflow: &str) -> String {
    format!("{SIGNATURE}{} -->", Digest::default().field(workflow).short_hex())
}

fn route_of(comment: CommentId) -> String {
    match comment {
        CommentId::General(id) => format!("issues/comments/{id}"),
        CommentId::Inline(id) => format!("pulls/comments/{id}"),
    }
}

#[async_trait]
impl Conversation for PullComments {
    fn dialect(&self) -> Dialect {
        Dialect::GitHub
    }

    async fn comments(&self) -> Result<Vec<Comment>, RunError> {
        let fetched = self.fetched.lock().unwrap_or_else(PoisonError::into_inner).take();
        match fetched {
            Some(comments) => Ok(comments),
            None => self.convert(&PullDiscussion::read(&self.client, self.number).await?),
        }
    }

    async fn may_write(&self, author: &Author) -> Result<bool, RunError> {
        // A person can have the name that GraphQL gives a bot.
        if author.bot {
            return Ok(false);
        }
        let allowed = self.client.has_write_access(author.login.expose()).await;
        allowed.map_err(|error| error.stop("check who may give commands", "metadata: read"))
    }

    async fn head(&self) -> Result<String, RunError> {
        Ok(Pull::read(&self.client, self.number).await?.head_ref_oid.to_string())
    }

    async fn create(&self, body: &str) -> Result<(), WriteError> {
        let route = format!("issues/{}/comments", self.number);
        self.send(Method::POST, &route, &self.signed(body)).await?;
        self.created.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn edit(&self, comment: &Comment, body: &str) -> Result<(), WriteError> {
        let body = match comment.id {
            CommentId::General(_) => self.signed(body),
            CommentId::Inline(_) => json!({ "body": body }),
        };
        self.send(Method::PATCH, &route_of(comment.id), &body).await
    }

    async fn post_inline(&self, comments: &[InlineComment]) -> Result<(), WriteError> {
        let draft = |comment: &InlineComment| {
            let side = if comment.new_line.is_some() { "RIGHT" } else { "LEFT" };
            let mut draft = json!({ "path": comment.path, "body": comment.body, "side": side,
                "line": comment.new_line.or(comment.old_line) });
            if let Some(start) = comment.start_line.filter(|start| Some(*start) < comment.new_line)
            {
                draft["start_line"] = start.into();
                draft["start_side"] = side.into();
            }
            draft
        };
        let review = json!({ "commit_id": self.head.as_str(), "event": "COMMENT",
            "body": REVIEW_BODY, "comments": comments.iter().map(draft).collect::<Vec<_>>() });
        self.send(Method::POST, &format!("pulls/{}/reviews", self.number), &review).await
    }
}
