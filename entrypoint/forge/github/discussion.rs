//! Turns the text of a pull request and of its issues into the discussion that a review reads.

use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, stream};
use quorum::discussion::Discussion;
use quorum::text::Untrusted;
use quorum::thread::holds_command;

use super::client::GitHubClient;
use super::pull_discussion::{Actor, AuthoredText, LinkedIssues, PullDiscussion};
use crate::forge::posts::{Posts, Written};

/// Each costs a request. For the others, `authorAssociation` decides.
const MAX_ACCOUNTS: usize = 50;
const AT_ONCE: usize = 8;

/// Whether each account has write access. `None` where the request failed.
type WriteAccess<'a> = HashMap<&'a str, Option<bool>>;

/// Also gives a notice for each issue that was left out on purpose.
pub async fn discussion<'a>(
    client: &GitHubClient,
    discussion: &'a PullDiscussion,
    linked: &'a LinkedIssues,
) -> (Discussion, Vec<Untrusted>) {
    let access = write_access(client, discussion, linked).await;
    let written = |text: &'a AuthoredText| written(text, &access);
    let pull = &discussion.pull;
    let mut posts = Posts::opening(&pull.title, written(&pull.description));
    posts.comments("comment", pull.comments.nodes.iter().map(written));
    posts.comments("review", discussion.reviews.nodes.iter().map(written));
    for thread in &discussion.review_threads.nodes {
        posts.comments("review comment", thread.comments.nodes.iter().map(written));
    }
    let mut notices = Vec::new();
    for issue in &linked.issues {
        // A finding quotes the discussion, and this repository is public.
        if issue.repository.is_private && !pull.repository.is_private {
            notices.push("a linked issue of a private repository was not read".into());
            continue;
        }
        let name = match &issue.repository.name_with_owner {
            home if *home == pull.repository.name_with_owner => format!("issue {}", issue.number),
            home => format!("issue {} of {home}", issue.number),
        };
        let comments = issue.comments.nodes.iter().map(written);
        posts.issue(&name, &issue.title, written(&issue.description), comments);
    }
    (Discussion { posts: posts.finish(), cut: linked.cut.as_deref().map(Untrusted::from) }, notices)
}

/// Looks up the writers who may be maintainers all the same: to a job's token, a private member of
/// the organisation appears as `CONTRIBUTOR` or `NONE`. Writers of commands come first.
async fn write_access<'a>(
    client: &GitHubClient,
    discussion: &'a PullDiscussion,
    linked: &'a LinkedIssues,
) -> WriteAccess<'a> {
    let opening = &discussion.pull.description;
    let on_issues =
        linked.issues.iter().flat_map(|it| it.comments.nodes.iter().chain([&it.description]));
    let texts: Vec<_> = discussion.comments().chain(on_issues).collect();
    let commands = texts.iter().filter(|text| holds_command(&text.body));
    // Only text from after the opening can be a bystander's.
    let later = texts.iter().rev().filter(|text| {
        let changed = text.last_edited_at.as_ref().unwrap_or(&text.created_at);
        *changed > opening.created_at && login(text) != login(opening)
    });
    let unknown = commands.chain(later).filter(|text| !is_associated(text));
    let users = unknown.filter_map(|&text| text.author.as_ref().filter(|it| it.kind == "User"));
    let mut seen = HashSet::new();
    let logins = users.map(|user| user.login.as_str()).filter(|&login| seen.insert(login));
    let look_up = async |login: &'a str| match client.has_write_access(login).await {
        Err(error) if error.is_denied() => (login, Some(false)),
        allowed => (login, allowed.ok()),
    };
    let lookups: Vec<_> = logins.take(MAX_ACCOUNTS).map(look_up).collect();
    stream::iter(lookups).buffered(AT_ONCE).collect().await
}

fn login(text: &AuthoredText) -> Option<&str> {
    text.author.as_ref().map(|author| author.login.as_str())
}

fn is_associated(text: &AuthoredText) -> bool {
    matches!(text.author_association.as_str(), "OWNER" | "MEMBER" | "COLLABORATOR")
}

fn written<'a>(text: &'a AuthoredText, access: &WriteAccess<'_>) -> Written<'a> {
    let login = login(text);
    // Only a maintainer can edit what someone else wrote.
    let editor = text.editor.as_ref().map(|editor| editor.login.as_str());
    // A review from a laptop has another account, and must leave out the job's comments too.
    let actions = |by: &Actor| by.is("github-actions[bot]");
    let user = text.author.as_ref().filter(|author| author.kind == "User");
    let looked_up = user.and_then(|user| access.get(user.login.as_str()).copied());
    Written {
        body: &text.body,
        login,
        by_maintainer: looked_up.unwrap_or(Some(is_associated(text))),
        by_quorums_account: text.viewer_did_author || text.author.as_ref().is_some_and(actions),
        created: &text.created_at,
        edited: text.last_edited_at.as_deref().filter(|_| editor == login),
    }
}
