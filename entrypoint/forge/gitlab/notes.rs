//! A merge request's notes, for the flow that every forge shares.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use http::Method;
use quorum::thread::{Author, Comment, CommentId, Dialect, InlineComment};
use serde::Deserialize;
use serde_json::{Value, json};

use super::TO_READ;
use super::client::Client;
use super::merge_request::{DiffVersion, MergeRequest, Target};
use super::people::User;
use crate::RunError;
use crate::forge::conversation::{Conversation, WriteError};
use crate::forge::failure::ApiError;
use crate::forge::names::segment;

/// GitLab itself ends a conversation at 5,000 notes.
const THREAD_PAGES: usize = 50;

/// A lone note is a thread of one.
#[derive(Deserialize)]
pub(super) struct NoteThread {
    id: String,
    pub notes: Vec<ApiNote>,
}

/// Times are all of the form `2026-01-31T12:00:00.000Z`.
#[derive(Deserialize)]
pub(super) struct ApiNote {
    id: u64,
    #[serde(rename = "type")]
    kind: Option<String>,
    pub body: String,
    pub author: Option<User>,
    pub created_at: String,
    system: bool,
    /// Older servers have only this name for an internal note.
    confidential: Option<bool>,
    internal: Option<bool>,
}

impl Client {
    /// The threads of a merge request or an issue, whole or not at all. GitLab's own notes are left
    /// out, and so are internal ones, which a public note must not quote.
    pub(super) async fn threads(&self, of: &str) -> Result<Vec<NoteThread>, ApiError> {
        let list = self.list(&format!("{of}/discussions"), THREAD_PAGES).await?;
        let mut threads: Vec<NoteThread> = list.whole("they are over 5,000 threads or 64 MiB")?;
        let is_public = |note: &ApiNote| note.internal.or(note.confidential) != Some(true);
        for thread in &mut threads {
            thread.notes.retain(|note| !note.system && is_public(note));
        }
        Ok(threads)
    }
}

pub struct Notes<'a> {
    client: &'a Client,
    target: &'a Target,
    /// The thread of each note that was read.
    threads: Mutex<HashMap<CommentId, String>>,
}

impl<'a> Notes<'a> {
    pub fn new(client: &'a Client, target: &'a Target) -> Self {
        Self { client, target, threads: Mutex::default() }
    }

    fn comments_of(&self, thread: NoteThread) -> Vec<Comment> {
        let on_a_line = thread.notes.iter().any(|note| note.kind.as_deref() == Some("DiffNote"));
        let kind = if on_a_line { CommentId::Inline } else { CommentId::General };
        let first = thread.notes.first().map(|note| kind(note.id));
        let mut threads = self.threads.lock().unwrap_or_else(PoisonError::into_inner);
        threads.extend(first.map(|first| (first, thread.id)));
        let author = |user: User| Author {
            id: user.id,
            login: user.username.into(),
            // A note does not say, so `may_write` asks.
            bot: false,
            own: user.id == self.target.viewer.id,
            is_opener: self.target.merge_request.author.as_ref().is_some_and(|it| it.id == user.id),
        };
        let comment = |note: ApiNote| Comment {
            id: kind(note.id),
            reply_to: first.filter(|first| *first != kind(note.id)),
            author: note.author.map(author),
            body: note.body.into(),
            // `updated_at` also moves for a reaction. Only a Maintainer can edit another's note.
            edited: false,
        };
        thread.notes.into_iter().map(comment).collect()
    }

    async fn write(&self, method: Method, route: &str, body: Value) -> Result<(), WriteError> {
        Ok(self.client.write(method, &format!("{}/{route}", self.target.route), &body).await?)
    }
}

/// Escapes lines that start with `/`,
/// as a last guard against quick actions, which would run with the token's rights. GitLab deletes
/// carriage returns before it looks for them, and older servers look inside some fences too.
fn inert(body: &str) -> String {
    let body = body.replace('\r', "");
    let escape = |line: &str| if line.trim_start().starts_with('/') { "\\" } else { "" };
    body.split_inclusive('\n').flat_map(|line| [escape(line), line]).collect()
}

#[async_trait]
impl Conversation for Notes<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::GitLab
    }

    async fn comments(&self) -> Result<Vec<Comment>, RunError> {
        let threads = self.client.threads(&self.target.route).await;
        let threads = threads.map_err(|error| error.stop("read the notes", TO_READ))?;
        let mut comments: Vec<_> =
            threads.into_iter().flat_map(|thread| self.comments_of(thread)).collect();
        comments.sort_by_key(|comment| comment.id);
        Ok(comments)
    }

    /// Bots may give no command, since a pipeline, and so the change, can often read their tokens.
    async fn may_write(&self, author: &Author) -> Result<bool, RunError> {
        let client = self.client;
        let allowed =
            async { Ok(client.is_developer(author.id).await? && !client.is_bot(author.id).await?) };
        allowed.await.map_err(|error: ApiError| error.stop("check who may give commands", TO_READ))
    }

    async fn head(&self) -> Result<String, RunError> {
        let now = self.client.get::<MergeRequest>(&self.target.route).await;
        let now = now.map_err(|error| error.stop("read the merge request", TO_READ))?;
        Ok(now.sha.map(|head| head.to_string()).unwrap_or_default())
    }

    async fn create(&self, body: &str) -> Result<(), WriteError> {
        self.write(Method::POST, "notes", json!({ "body": inert(body) })).await
    }

    async fn edit(&self, comment: &Comment, body: &str) -> Result<(), WriteError> {
        let (CommentId::General(id) | CommentId::Inline(id)) = comment.id;
        self.write(Method::PUT, &format!("notes/{id}"), json!({ "body": inert(body) })).await
    }

    async fn post_inline(&self, comments: &[InlineComment]) -> Result<(), WriteError> {
        let DiffVersion { base, start, head } = &self.target.version;
        for comment in comments {
            let mut position = json!({
                "position_type": "text",
                "base_sha": base.as_str(),
                "start_sha": start.as_str(),
                "head_sha": head.as_str(),
                "old_path": comment.old_path,
                "new_path": comment.path,
            });
            for (side, line) in [("old_line", comment.old_line), ("new_line", comment.new_line)] {
                if let Some(line) = line {
                    position[side] = line.into();
                }
            }
            let thread = json!({ "body": inert(&comment.body), "position": position });
            self.write(Method::POST, "discussions", thread).await?;
        }
        Ok(())
    }

    async fn set_resolved(&self, comment: &Comment, resolved: bool) -> Result<(), WriteError> {
        let threads = || self.threads.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(thread) = threads().get(&comment.id).cloned() else { return Ok(()) };
        let route = format!("discussions/{}", segment(&thread));
        self.write(Method::PUT, &route, json!({ "resolved": resolved })).await
    }
}
