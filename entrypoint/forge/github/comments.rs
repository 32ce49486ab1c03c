//! A pull request's comments, for the flow that every forge shares.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use http::Method;
use quorum::text::Digest;
use quorum::thread::{Author, Comment, CommentId, Dialect, InlineComment, is_marked};
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::Client;
use super::names::{ObjectId, segment};
use super::pull::Pull;
use super::pull_discussion::{PullDiscussion, Writing};
use crate::RunError;
use crate::forge::conversation::{Conversation, WriteError};
use crate::forge::transport::Repeat;

const BODY_CHARS: usize = 65_536;
const REVIEW_BODY: &str = "<!-- quorum:review -->\nQuorum's summary comment has the verdict.";
/// Ends a general comment, so that a command knows which workflow to run again.
const SIGNATURE: &str = "\n<!-- quorum:workflow ";

pub struct PullComments {
    client: Client,
    number: u64,
    head: ObjectId,
    /// The path of the workflow that reviews. `None` in a job that only answers a command.
    workflow: Option<String>,
    /// Read together with the discussion, and good for one use.
    fetched: Mutex<Option<Vec<Comment>>>,
    signatures: Mutex<BTreeSet<String>>,
}

impl PullComments {
    pub fn new(client: &Client, number: u64, head: &ObjectId, workflow: Option<&str>) -> Self {
        Self {
            client: client.clone(),
            number,
            head: head.clone(),
            workflow: workflow.map(String::from),
            fetched: Mutex::default(),
            signatures: Mutex::default(),
        }
    }

    /// Spares the first read its request.
    pub fn start_from(&self, writings: &PullDiscussion) -> Result<(), RunError> {
        let comments = self.convert(writings)?;
        *self.fetched.lock().unwrap_or_else(PoisonError::into_inner) = Some(comments);
        Ok(())
    }

    /// Whether any workflow has posted a review, as of the reads so far.
    pub fn is_signed(&self) -> bool {
        !self.signatures.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// Whether this one has.
    pub fn is_signed_by(&self, workflow: &str) -> bool {
        let signatures = self.signatures.lock().unwrap_or_else(PoisonError::into_inner);
        signatures.contains(&signature(workflow))
    }

    /// Shows that a command was taken. Nothing depends on it.
    pub async fn acknowledge(&self, comment: CommentId) {
        let route = format!("{}/reactions", route_of(comment));
        let reaction = json!({ "content": "+1" });
        self.client.write(Method::POST, &route, &reaction, Repeat::Never).await.ok();
    }

    fn convert(&self, writings: &PullDiscussion) -> Result<Vec<Comment>, RunError> {
        let mut comments = Vec::new();
        for writing in &writings.pull.comments.nodes {
            comments.push(self.comment(writing, CommentId::General, None)?);
        }
        let general = comments.len();
        for thread in &writings.review_threads.nodes {
            let mut first = None;
            for writing in &thread.comments.nodes {
                let comment = self.comment(writing, CommentId::Inline, first)?;
                first.get_or_insert(comment.id);
                comments.push(comment);
            }
        }
        comments[general..].sort_by_key(|comment| comment.id);
        Ok(comments)
    }

    fn comment(
        &self,
        writing: &Writing,
        kind: fn(u64) -> CommentId,
        reply_to: Option<CommentId>,
    ) -> Result<Comment, RunError> {
        let id = writing.full_database_id.as_ref().and_then(|id| id.parse().ok());
        let id = id.ok_or_else(|| RunError::failed("GitHub sent a comment without an id"))?;
        let own = writing.viewer_did_author;
        let mut body = writing.body.as_str();
        if let Some(at) = body.rfind(SIGNATURE).filter(|_| own && is_marked(body))
            && body.len() - at == signature("").len()
        {
            let mut signatures = self.signatures.lock().unwrap_or_else(PoisonError::into_inner);
            signatures.insert(body[at..].to_owned());
            body = &body[..at];
        }
        let author = writing.author.as_ref().map(|actor| Author {
            id: actor.database_id.unwrap_or(0),
            login: actor.login.as_str().into(),
            bot: actor.kind != "User",
            own,
        });
        let edited = writing.last_edited_at.is_some();
        Ok(Comment { id: kind(id), reply_to, author, body: body.into(), edited })
    }

    fn signed(&self, body: &str) -> Value {
        let signed = self.workflow.as_deref().map(|path| body.to_owned() + &signature(path));
        let fitting = signed.filter(|signed| signed.chars().count() <= BODY_CHARS);
        json!({ "body": fitting.as_deref().unwrap_or(body) })
    }

    async fn send(&self, method: Method, route: &str, body: &Value) -> Result<(), WriteError> {
        Ok(self.client.write(method, route, body, Repeat::Never).await?)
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

#[derive(Deserialize)]
struct Standing {
    permission: String,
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
        let route = format!("collaborators/{}/permission", segment(author.login.expose()));
        match self.client.get::<Standing>(&route).await {
            // The roles `maintain` and `triage` arrive here as `write` and `read`.
            Ok(standing) => Ok(matches!(standing.permission.as_str(), "admin" | "write")),
            Err(error) if error.is_not_found() => Ok(false),
            Err(error) => Err(error.stop("check who may give commands", "metadata: read")),
        }
    }

    async fn head(&self) -> Result<String, RunError> {
        Ok(Pull::read(&self.client, self.number).await?.head_ref_oid.to_string())
    }

    async fn create(&self, body: &str) -> Result<(), WriteError> {
        let route = format!("issues/{}/comments", self.number);
        self.send(Method::POST, &route, &self.signed(body)).await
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
