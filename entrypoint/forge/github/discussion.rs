//! A pull request's writings, and those of its issues, as a discussion.

use quorum::discussion::Discussion;
use quorum::text::Untrusted;

use super::pull_discussion::{Actor, LinkedIssues, PullDiscussion, Writing};
use crate::forge::posts::{Posts, Written};

/// Also gives a notice for each issue that was left out on purpose.
pub fn discussion(
    writings: &PullDiscussion,
    linked: &LinkedIssues,
) -> (Discussion, Vec<Untrusted>) {
    let pull = &writings.pull;
    let mut posts = Posts::opening(&pull.title, written(&pull.description));
    posts.comments("comment", pull.comments.nodes.iter().map(written));
    posts.comments("review", writings.reviews.nodes.iter().map(written));
    for thread in &writings.review_threads.nodes {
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

fn written(writing: &Writing) -> Written<'_> {
    let login = writing.author.as_ref().map(|author| author.login.as_str());
    // Only a maintainer can edit what someone else wrote.
    let editor = writing.editor.as_ref().map(|editor| editor.login.as_str());
    // The account of every job's token, which a laptop's is not.
    let actions = |by: &Actor| by.kind == "Bot" && by.login == "github-actions";
    let association = writing.author_association.as_str();
    Written {
        body: &writing.body,
        login,
        by_maintainer: Some(matches!(association, "OWNER" | "MEMBER" | "COLLABORATOR")),
        by_quorums_account: writing.viewer_did_author
            || writing.author.as_ref().is_some_and(actions),
        created: &writing.created_at,
        edited: writing.last_edited_at.as_deref().filter(|_| editor == login),
    }
}
