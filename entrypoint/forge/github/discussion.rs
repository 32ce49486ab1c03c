//! A pull request's writings as a discussion, without what quorum wrote or was told.

use quorum::discussion::{Discussion, Post};
use quorum::text::Untrusted;
use quorum::thread::{TITLE, holds_command, is_marked};

use super::writings::{Actor, LinkedIssues, Writing, Writings};

/// Also gives a notice for each issue that was left out on purpose.
pub fn discussion(writings: &Writings, linked: &LinkedIssues) -> (Discussion, Vec<Untrusted>) {
    let pull = &writings.pull;
    let mut posts = Posts { opening: &pull.description, all: Vec::new() };
    posts.push(TITLE.to_owned(), &pull.title, false);
    posts.push("the description".to_owned(), &pull.description.body, false);
    posts.comments("comment", "", &pull.comments.nodes);
    posts.comments("review", "", &writings.reviews.nodes);
    for thread in &writings.review_threads.nodes {
        posts.comments("review comment", "", &thread.comments.nodes);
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
        let bystander = posts.is_bystanders(&issue.description);
        posts.push(format!("the title of {name}"), &issue.title, bystander);
        posts.push(format!("the description of {name}"), &issue.description.body, bystander);
        posts.comments("comment", &format!(" on {name}"), &issue.comments.nodes);
    }
    (Discussion { posts: posts.all, cut: linked.cut.as_deref().map(Untrusted::from) }, notices)
}

struct Posts<'a> {
    /// The description, which says who opened the pull request and when.
    opening: &'a Writing,
    all: Vec<Post>,
}

impl Posts<'_> {
    fn push(&mut self, source: String, text: &str, bystander: bool) {
        if !text.trim().is_empty() {
            self.all.push(Post { source: source.into(), text: text.into(), bystander });
        }
    }

    fn comments(&mut self, kind: &str, place: &str, comments: &[Writing]) {
        for comment in comments {
            let own = comment.is_by_quorums_account() && is_marked(&comment.body);
            // Anyone else could hide an instruction behind a command.
            let command = comment.is_by_maintainer() && holds_command(&comment.body);
            if !own && !command {
                let source = format!("{kind} by {}{place}", comment.login().unwrap_or("ghost"));
                self.push(source, &comment.body, self.is_bystanders(comment));
            }
        }
    }

    /// Such text counts for less, so in doubt it is not a bystander's.
    fn is_bystanders(&self, writing: &Writing) -> bool {
        let later = |time: &String| *time > self.opening.created_at;
        // Only a maintainer can edit what someone else wrote.
        let editor = writing.editor.as_ref().map(|editor| editor.login.as_str());
        let edited_later =
            writing.last_edited_at.as_ref().is_some_and(later) && editor == writing.login();
        let outsider = writing.login() != self.opening.login() && !writing.is_by_maintainer();
        outsider && (later(&writing.created_at) || edited_later)
    }
}

impl Writing {
    fn login(&self) -> Option<&str> {
        self.author.as_ref().map(|author| author.login.as_str())
    }

    fn is_by_maintainer(&self) -> bool {
        matches!(self.author_association.as_str(), "OWNER" | "MEMBER" | "COLLABORATOR")
    }

    /// This token's account, or that of every job's token, which a laptop's is not.
    fn is_by_quorums_account(&self) -> bool {
        let actions = |by: &Actor| by.kind == "Bot" && by.login == "github-actions";
        self.viewer_did_author || self.author.as_ref().is_some_and(actions)
    }
}
