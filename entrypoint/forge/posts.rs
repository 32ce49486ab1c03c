//! Collects what people wrote as the posts of a discussion. Quorum's own comments and maintainers'
//! commands are left out.

use quorum::discussion::Post;
use quorum::thread::{TITLE, holds_command, is_marked};

/// A description or a comment. The times of one forge all have one form, and compare as text.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub body: &'a str,
    /// `None` for a deleted account.
    pub login: Option<&'a str>,
    /// `None` where the forge did not say.
    pub by_maintainer: Option<bool>,
    pub by_quorums_account: bool,
    pub created: &'a str,
    /// When its own writer last changed it.
    pub edited: Option<&'a str>,
}

pub struct Posts<'a> {
    /// The description, which says who opened the change and when.
    opening: Written<'a>,
    all: Vec<Post>,
}

impl<'a> Posts<'a> {
    pub fn opening(title: &str, description: Written<'a>) -> Self {
        let mut posts = Self { opening: description, all: Vec::new() };
        posts.push(TITLE.to_owned(), title, false);
        posts.push("the description".to_owned(), description.body, false);
        posts
    }

    pub fn comments<'w>(&mut self, kind: &str, comments: impl Iterator<Item = Written<'w>>) {
        self.comments_on(kind, "", comments);
    }

    pub fn issue<'w>(
        &mut self,
        name: &str,
        title: &str,
        description: Written<'_>,
        comments: impl Iterator<Item = Written<'w>>,
    ) {
        let bystander = self.is_bystanders(description);
        self.push(format!("the title of {name}"), title, bystander);
        self.push(format!("the description of {name}"), description.body, bystander);
        self.comments_on("comment", &format!(" on {name}"), comments);
    }

    pub fn finish(self) -> Vec<Post> {
        self.all
    }

    fn push(&mut self, source: String, text: &str, bystander: bool) {
        if !text.trim().is_empty() {
            self.all.push(Post { source: source.into(), text: text.into(), bystander });
        }
    }

    fn comments_on<'w>(&mut self, kind: &str, place: &str, all: impl Iterator<Item = Written<'w>>) {
        for comment in all {
            let own = comment.by_quorums_account && is_marked(comment.body);
            // Anyone else could hide an instruction behind a command.
            let command = comment.by_maintainer == Some(true) && holds_command(comment.body);
            if !own && !command {
                let source = format!("{kind} by {}{place}", comment.login.unwrap_or("ghost"));
                self.push(source, comment.body, self.is_bystanders(comment));
            }
        }
    }

    /// Whether an outsider wrote or edited this after the opening. Such text counts for less, so in
    /// doubt the answer is no.
    fn is_bystanders(&self, text: Written<'_>) -> bool {
        let later = |time: &str| time > self.opening.created;
        let outsider = text.login != self.opening.login && text.by_maintainer == Some(false);
        outsider && (later(text.created) || text.edited.is_some_and(later))
    }
}
