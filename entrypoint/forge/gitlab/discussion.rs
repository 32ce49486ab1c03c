//! What was written on a merge request and on the issues that it closes, as a discussion.

use std::collections::{HashMap, HashSet};

use futures_util::future::try_join;
use futures_util::{StreamExt, stream};
use quorum::discussion::Discussion;
use quorum::text::Untrusted;
use serde::Deserialize;

use super::TO_READ;
use super::client::Client;
use super::merge_request::{Project, Target};
use super::notes::{ApiNote, NoteThread};
use super::people::User;
use crate::RunError;
use crate::forge::failure::ApiError;
use crate::forge::posts::{Posts, Written};

const MAX_ISSUES: usize = 25;
/// Each costs a request. The text of the others counts in full.
const MAX_ACCOUNTS: usize = 50;
const AT_ONCE: usize = 8;
const WITHHELD: &str =
    "a linked issue was not read, since some readers of this merge request may not see it";

#[derive(Deserialize)]
#[serde(untagged)]
enum Linked {
    Issue(Issue),
    /// In an outside tracker, which is never fetched.
    External {
        #[serde(rename = "id")]
        _key: String,
    },
}

#[derive(Deserialize)]
struct Issue {
    iid: u64,
    project_id: u64,
    title: String,
    description: Option<String>,
    author: Option<User>,
    created_at: String,
    confidential: bool,
}

struct IssueWithNotes {
    name: String,
    issue: Issue,
    threads: Vec<NoteThread>,
}

#[derive(Default)]
struct ClosingIssues {
    read: Vec<IssueWithNotes>,
    /// Why some are missing.
    cut: Option<String>,
    withheld: bool,
}

/// Also gives a notice if an issue was left out on purpose.
pub async fn discussion(
    client: &Client,
    target: &Target,
) -> Result<(Discussion, Vec<Untrusted>), RunError> {
    let read = try_join(client.threads(&target.route), linked_issues(client, target)).await;
    let (threads, linked_issues) = read.map_err(|error| error.stop("read the notes", TO_READ))?;

    let own = notes(&threads).rev().map(|note| &note.author);
    let linked = linked_issues.read.iter().flat_map(|linked_issue| {
        notes(&linked_issue.threads).map(|note| &note.author).chain([&linked_issue.issue.author])
    });
    let others = own.chain(linked).flatten().map(|user| user.id);
    let developers = developers(client, others).await;
    let writers = Writers { developers, viewer: target.viewer.id };

    let opening = &target.merge_request;
    let description = opening.description.as_deref().unwrap_or_default();
    let description = writers.text(description, &opening.author, &opening.created_at);
    let mut posts = Posts::opening(&opening.title, description);
    posts.comments("comment", notes(&threads).map(|note| writers.note(note)));
    for IssueWithNotes { name, issue, threads } in &linked_issues.read {
        let description = issue.description.as_deref().unwrap_or_default();
        let description = writers.text(description, &issue.author, &issue.created_at);
        posts.issue(name, &issue.title, description, notes(threads).map(|it| writers.note(it)));
    }
    let notices = Vec::from_iter(linked_issues.withheld.then(|| WITHHELD.into()));
    Ok((Discussion { posts: posts.finish(), cut: linked_issues.cut.map(Untrusted::from) }, notices))
}

fn notes(threads: &[NoteThread]) -> impl DoubleEndedIterator<Item = &ApiNote> {
    threads.iter().flat_map(|thread| &thread.notes)
}

/// Reads the issues that the merge request closes. One that cannot be read becomes a gap.
async fn linked_issues(client: &Client, target: &Target) -> Result<ClosingIssues, ApiError> {
    let linked = client.list(&format!("{}/closes_issues", target.route), 1).await?;
    let mut linked_issues = ClosingIssues::default();
    if !linked.is_whole || linked.items.len() > MAX_ISSUES {
        linked_issues.cut = Some(format!("the merge request closes over {MAX_ISSUES} issues"));
    }
    let issues = linked.items.into_iter().take(MAX_ISSUES).filter_map(|linked| match linked {
        Linked::Issue(issue) => Some(linked_issue(client, target, issue)),
        Linked::External { .. } => None,
    });
    let mut read = stream::iter(issues.collect::<Vec<_>>()).buffered(AT_ONCE);
    while let Some(linked_issue) = read.next().await {
        match linked_issue {
            Ok(Some(linked_issue)) => linked_issues.read.push(linked_issue),
            Ok(None) => linked_issues.withheld = true,
            Err(error) if error.is_denied() || matches!(error, ApiError::Limit(_)) => {
                linked_issues.cut =
                    Some(error.explain("read the notes of a linked issue", TO_READ));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(linked_issues)
}

/// Reads an issue's notes. `None` where the merge request's readers may not see the issue, since a
/// finding could quote it.
async fn linked_issue(
    client: &Client,
    target: &Target,
    issue: Issue,
) -> Result<Option<IssueWithNotes>, ApiError> {
    let is_here = issue.project_id == target.project.id;
    if issue.confidential || (is_here && target.project.hides_issues()) {
        return Ok(None);
    }
    let (home, mut name) =
        (format!("projects/{}", issue.project_id), format!("issue {}", issue.iid));
    if !is_here {
        let project: Project = client.get(&home).await?;
        if !project.is_public() || project.hides_issues() {
            return Ok(None);
        }
        name += &format!(" of {}", project.path_with_namespace);
    }
    let threads = client.threads(&format!("{home}/issues/{}", issue.iid)).await?;
    Ok(Some(IssueWithNotes { name, issue, threads }))
}

/// Whether each account is of Developer rank, as far as GitLab says.
async fn developers(client: &Client, users: impl Iterator<Item = u64>) -> HashMap<u64, bool> {
    let mut seen = HashSet::new();
    let users = users.filter(|user| seen.insert(*user)).take(MAX_ACCOUNTS);
    let rank = async |user| Some((user, client.is_developer(user).await.ok()?));
    let developers: Vec<_> = stream::iter(users.map(rank)).buffered(AT_ONCE).collect().await;
    developers.into_iter().flatten().collect()
}

struct Writers {
    developers: HashMap<u64, bool>,
    viewer: u64,
}

impl Writers {
    fn note<'a>(&self, note: &'a ApiNote) -> Written<'a> {
        self.text(&note.body, &note.author, &note.created_at)
    }

    fn text<'a>(&self, body: &'a str, author: &'a Option<User>, created: &'a str) -> Written<'a> {
        let author = author.as_ref();
        Written {
            body,
            login: author.map(|user| user.username.as_str()),
            by_maintainer: author.and_then(|user| self.developers.get(&user.id).copied()),
            by_quorums_account: author.is_some_and(|user| user.id == self.viewer),
            created,
            // GitLab's REST API names neither the time of an edit nor its editor.
            edited: None,
        }
    }
}
