//! Everything written on a pull request and on the issues that it closes, with who wrote it and
//! when. The pull request's own comments are read whole or not at all.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use quorum::thread::is_marked;
use regex::Regex;
use serde::Deserialize;

use super::client::GitHubClient;
use super::graphql::{Connection, FieldError, NodePage};
use crate::RunError;
use crate::forge::failure::ApiError;

/// GitHub itself ends a conversation at 2,500 comments.
const MAX_COMMENTS: usize = 5000;
const MAX_COMMENT_BYTES: usize = 64 << 20;
const MAX_ISSUES: usize = 25;

/// The fields of GitHub's `Comment` interface, which issues and pull requests have too.
const AUTHORED_TEXT: &str = "body createdAt lastEditedAt authorAssociation viewerDidAuthor \
    author { __typename login ... on User { databaseId } ... on Bot { databaseId } } \
    editor { __typename login }";

static CLOSING_KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d{1,9})\b")
        .expect("the pattern is fixed")
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Actor {
    #[serde(rename = "__typename")]
    pub kind: String,
    pub login: String,
    pub database_id: Option<u64>,
}

impl Actor {
    /// Whether this is the account with that login. GraphQL names a bot without `[bot]`, so a
    /// person can have the same name.
    pub fn is(&self, login: &str) -> bool {
        let (name, kind) = login.strip_suffix("[bot]").map_or((login, "User"), |bot| (bot, "Bot"));
        self.kind == kind && self.login == name
    }
}

/// A description, a comment or a review. Times are all of the form `2026-01-31T12:00:00Z`, so they
/// compare as text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuthoredText {
    /// A comment's REST id, in decimal. `databaseId` has only 32 bits.
    pub full_database_id: Option<String>,
    pub body: String,
    /// `None` for a deleted account.
    pub author: Option<Actor>,
    pub author_association: String,
    /// Whether the token's own account wrote it.
    pub viewer_did_author: bool,
    pub created_at: String,
    pub editor: Option<Actor>,
    pub last_edited_at: Option<String>,
}

/// An issue, or what a pull request has in common with one.
#[derive(Deserialize)]
pub struct IssueFields {
    id: String,
    pub number: u64,
    pub title: String,
    pub repository: IssueRepository,
    pub comments: NodePage<AuthoredText>,
    #[serde(flatten)]
    pub description: AuthoredText,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IssueRepository {
    pub name_with_owner: String,
    pub is_private: bool,
}

#[derive(Deserialize)]
pub struct ReviewThread {
    id: String,
    pub comments: NodePage<AuthoredText>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullDiscussion {
    #[serde(flatten)]
    pub pull: IssueFields,
    pub review_threads: NodePage<ReviewThread>,
    pub reviews: NodePage<AuthoredText>,
    closing_issues_references: Option<NodePage<Option<IssueFields>>>,
}

#[derive(Default)]
pub struct LinkedIssues {
    pub issues: Vec<IssueFields>,
    /// Why some are missing.
    pub cut: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WithDiscussion {
    pull_request: PullDiscussion,
}

/// The selections, which are built from one another.
struct Selections {
    comment: String,
    thread: String,
    topic: String,
}

impl Selections {
    fn new() -> Self {
        let comment = format!("fullDatabaseId {AUTHORED_TEXT}");
        let replies = list("PullRequestReviewThread", "comments", &comment).first(20);
        let comments = list("Issue", "comments", &comment).first_page();
        let topic = format!(
            "id number title repository {{ nameWithOwner isPrivate }} {AUTHORED_TEXT} {comments}"
        );
        Self { comment, thread: format!("id {replies}"), topic }
    }
}

fn list<'a>(of: &'static str, field: &'static str, node: &'a str) -> Connection<'a> {
    Connection { of, field, arguments: "", node }
}

impl PullDiscussion {
    pub async fn read(client: &GitHubClient, number: u64) -> Result<Self, RunError> {
        Ok(Self::select(client, number, &Selections::new(), "").await?.0)
    }

    /// Also reads the linked issues. One that the token may not read becomes a gap, not an error.
    pub async fn read_with_issues(
        client: &GitHubClient,
        number: u64,
    ) -> Result<(Self, LinkedIssues), RunError> {
        let fields = Selections::new();
        let closing = list("PullRequest", "closingIssuesReferences", &fields.topic);
        let (mut discussion, problems) =
            Self::select(client, number, &fields, &closing.first(MAX_ISSUES)).await?;
        let mut linked = LinkedIssues::default();
        linked.note(problems.iter());
        if let Some(page) = discussion.closing_issues_references.take() {
            linked.cut = linked.cut.or((!page.is_whole()).then(too_many_issues));
            linked.issues.extend(page.nodes.into_iter().flatten());
        }
        let completed = linked.complete(client, &discussion.pull, &fields).await;
        completed.map_err(|error| error.stop("read the linked issues", "issues: read"))?;
        Ok((discussion, linked))
    }

    async fn select(
        client: &GitHubClient,
        number: u64,
        fields: &Selections,
        issues: &str,
    ) -> Result<(Self, Vec<FieldError>), RunError> {
        let reviews = list("PullRequest", "reviews", AUTHORED_TEXT);
        let threads = list("PullRequest", "reviewThreads", &fields.thread);
        let selection = format!(
            "pullRequest(number: {number}) {{ {} {} {} {issues} }}",
            fields.topic,
            reviews.first_page(),
            threads.first_page(),
        );
        let denied_issue = |problem: &FieldError| {
            problem.is_under("closingIssuesReferences") && problem.error().is_denied()
        };
        let read = async {
            let (WithDiscussion { pull_request: mut all }, problems) =
                client.query_tolerating(&selection, denied_issue).await?;
            let id = all.pull.id.clone();
            let comments = list("PullRequest", "comments", &fields.comment);
            comments.extend(client, &id, &mut all.pull.comments, |read| fits(read)).await?;
            reviews.extend(client, &id, &mut all.reviews, |read| fits(read)).await?;
            let room = |read: &[ReviewThread]| fits(read.iter().flat_map(|t| &t.comments.nodes));
            threads.extend(client, &id, &mut all.review_threads, room).await?;
            let replies = list("PullRequestReviewThread", "comments", &fields.comment);
            for at in 0..all.review_threads.nodes.len() {
                if !all.review_threads.nodes[at].comments.is_whole() && fits(all.comments()) {
                    let ReviewThread { id, comments } = &mut all.review_threads.nodes[at];
                    replies.extend(client, id, comments, |read| fits(read)).await?;
                }
            }
            // Each list stops short only once it is over the limit.
            if !fits(all.comments()) {
                let mebibytes = MAX_COMMENT_BYTES >> 20;
                return Err(ApiError::Limit(format!(
                    "there are over {MAX_COMMENTS} of them or over {mebibytes} MiB; delete some"
                )));
            }
            all.mark_own_comments(client).await?;
            Ok((all, problems))
        };
        read.await.map_err(|error: ApiError| {
            error.stop("read the comments, which may hold an open finding", "pull-requests: read")
        })
    }

    /// Recognises quorum's comments by their author too, since saved state would be lost if
    /// `viewerDidAuthor` were false for them. It costs a request only where that may be so.
    async fn mark_own_comments(&mut self, client: &GitHubClient) -> Result<(), ApiError> {
        if !self.comments().any(|text| is_marked(&text.body) && !text.viewer_did_author) {
            return Ok(());
        }
        let viewer = match client.viewer().await {
            Ok(viewer) => viewer,
            // GitHub does not say who this token is, so the flag is all there is.
            Err(error @ ApiError::Query { .. }) if !error.is_overload() => return Ok(()),
            Err(error) => return Err(error),
        };
        let threads = self.review_threads.nodes.iter_mut();
        let inline = threads.flat_map(|thread| &mut thread.comments.nodes);
        for text in self.pull.comments.nodes.iter_mut().chain(&mut self.reviews.nodes).chain(inline)
        {
            text.viewer_did_author |= text.author.as_ref().is_some_and(|author| author.is(&viewer));
        }
        Ok(())
    }

    pub fn comments(&self) -> impl Iterator<Item = &AuthoredText> {
        let inline = self.review_threads.nodes.iter().flat_map(|thread| &thread.comments.nodes);
        self.pull.comments.nodes.iter().chain(&self.reviews.nodes).chain(inline)
    }
}

fn fits<'a>(comments: impl IntoIterator<Item = &'a AuthoredText>) -> bool {
    let (count, bytes) = size(comments);
    count <= MAX_COMMENTS && bytes <= MAX_COMMENT_BYTES
}

fn size<'a>(comments: impl IntoIterator<Item = &'a AuthoredText>) -> (usize, usize) {
    comments.into_iter().fold((0, 0), |(count, bytes), one| (count + 1, bytes + one.body.len()))
}

fn too_many_issues() -> String {
    format!("the pull request closes over {MAX_ISSUES} issues")
}

/// What a number in a description can turn out to name.
#[derive(Deserialize)]
#[serde(tag = "__typename")]
enum IssueOrPull {
    Issue(Box<IssueFields>),
    PullRequest,
}

impl LinkedIssues {
    fn note<'a>(&mut self, mut problems: impl Iterator<Item = &'a FieldError>) {
        if let Some(problem) = problems.next() {
            self.cut = Some(problem.error().explain("read a linked issue", "issues: read"));
        }
    }

    async fn complete(
        &mut self,
        client: &GitHubClient,
        pull: &IssueFields,
        fields: &Selections,
    ) -> Result<(), ApiError> {
        self.add_named(client, pull, fields).await?;
        let comments = list("Issue", "comments", &fields.comment);
        // Anyone can comment on an issue, so length alone does not end the reading: the review
        // decides by the writer what it leaves out.
        let mut room = MAX_COMMENT_BYTES;
        for issue in &mut self.issues {
            let wanted = |read: &[AuthoredText]| fits(read) && size(read).1 <= room;
            comments.extend(client, &issue.id, &mut issue.comments, wanted).await?;
            room = room.saturating_sub(size(&issue.comments.nodes).1);
            if !issue.comments.is_whole() {
                self.cut = Some(format!("issue {} has too many comments to read", issue.number));
            }
        }
        Ok(())
    }

    /// Adds the issues that the description names, as in "Fixes #12". GitHub links those only in a
    /// pull request to the default branch.
    async fn add_named(
        &mut self,
        client: &GitHubClient,
        pull: &IssueFields,
        fields: &Selections,
    ) -> Result<(), ApiError> {
        let known = |number: &u64| {
            let here = |issue: &IssueFields| {
                issue.repository.name_with_owner == pull.repository.name_with_owner
            };
            self.issues.iter().any(|issue| issue.number == *number && here(issue))
        };
        let named = CLOSING_KEYWORD.captures_iter(&pull.description.body);
        let numbers: BTreeSet<u64> =
            named.filter_map(|found| found[1].parse().ok()).filter(|n| !known(n)).collect();
        if numbers.is_empty() {
            return Ok(());
        }
        if numbers.len() > MAX_ISSUES {
            self.cut = Some(too_many_issues());
        }
        let one = |number| {
            let topic = &fields.topic;
            format!(
                "n{number}: issueOrPullRequest(number: {number}) \
                 {{ __typename ... on Issue {{ {topic} }} }} "
            )
        };
        let selection: String = numbers.into_iter().take(MAX_ISSUES).map(one).collect();
        let (found, problems): (std::collections::BTreeMap<String, Option<IssueOrPull>>, _) =
            client.query_tolerating(&selection, |problem| problem.error().is_denied()).await?;
        self.note(problems.iter().filter(|problem| !problem.error().is_not_found()));
        self.issues.extend(found.into_values().filter_map(|found| match found? {
            IssueOrPull::Issue(issue) => Some(*issue),
            IssueOrPull::PullRequest => None,
        }));
        Ok(())
    }
}
