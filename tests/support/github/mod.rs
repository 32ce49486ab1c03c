//! A stateful GitHub on loopback, backed by a real git repository.
//!
//! It refuses what GitHub refuses: bad tokens, missing permissions, oversized bodies and lines
//! outside the hunks. It cuts what GitHub cuts: pages, comparisons, trees and the text of blobs.

mod archive;
mod events;
mod graphql;
mod job;
mod query;
mod rest;
mod server;
mod shapes;
pub mod state;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

#[allow(unused_imports)]
pub use job::{Job, Step};
use server::{Api, Server};
pub use server::{Exchange, Fault};
use state::{ACTIONS_BOT, Access, Comment, HeadRepository, Issue, Place, Pull, STRANGER, State};

use super::forge;
use super::listener::Listening;
use super::repo::Repo;

pub struct GitHub {
    /// The repository and its forks, which share their objects as they do on GitHub.
    pub repo: Repo,
    server: Arc<Mutex<Server>>,
    listening: Listening,
}

impl GitHub {
    /// With these files in the first commit of `main`.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::serving(Repo::holding(files))
    }

    pub fn serving(repo: Repo) -> Self {
        let server = Arc::new(Mutex::new(Server::new(Api::default(), State::new(repo.clone()))));
        let listening = forge::start(server.clone(), None);
        Self { repo, server, listening }
    }

    /// Moves the API to the paths of GitHub Enterprise Server.
    pub fn become_enterprise_server(&self) {
        self.server().forge.enterprise = true;
    }

    pub fn api_url(&self) -> String {
        format!(
            "{}{}",
            self.listening.origin,
            if self.server().forge.enterprise { "/api/v3" } else { "" }
        )
    }

    pub fn graphql_url(&self) -> String {
        format!(
            "{}{}/graphql",
            self.listening.origin,
            if self.server().forge.enterprise { "/api" } else { "" }
        )
    }

    pub fn with<T>(&self, act: impl FnOnce(&mut State) -> T) -> T {
        act(&mut self.server().state)
    }

    pub fn token(&self) -> String {
        self.with(|state| state.token.clone())
    }

    pub fn grant(&self, permission: &'static str, access: Access) {
        self.with(|state| state.permissions.insert(permission, access));
    }

    /// A stranger's pull request from a fork, against `main`. Its branch stays checked out.
    pub fn open(&self, change: impl FnOnce(&Repo) -> &Repo) -> u64 {
        let number = self.with(|state| state.next_number());
        let branch = format!("change-{number}");
        let head = change(self.repo.switch("main").branch(&branch)).commit("Change things");
        let base_snapshot = self.repo.rev("main");
        self.with(|state| {
            let pull = Pull {
                title: "Change things".to_owned(),
                text: state.writing(STRANGER, ""),
                base: "main".to_owned(),
                base_snapshot,
                branch,
                head,
                head_repository: HeadRepository::Fork,
                draft: false,
                open: true,
                closes: Vec::new(),
            };
            state.pulls.insert(number, pull);
        });
        number
    }

    /// Pushes one commit to a pull request, and gives its id.
    pub fn push(&self, number: u64, change: impl FnOnce(&Repo) -> &Repo) -> String {
        let branch = self.with(|state| state.pull(number).branch.clone());
        let head = change(self.repo.switch(&branch)).commit("Change more");
        self.with(|state| state.pull(number).head = head.clone());
        head
    }

    pub fn head(&self, number: u64) -> String {
        self.with(|state| state.pull(number).head.clone())
    }

    pub fn file_issue(&self, author: &str, title: &str, body: &str) -> u64 {
        self.with(|state| {
            let (number, text) = (state.next_number(), state.writing(author, body));
            state.issues.insert(number, Issue { title: title.to_owned(), text });
            number
        })
    }

    /// Comments on a pull request or an issue, and gives the comment's id.
    pub fn say(&self, on: u64, author: &str, body: &str) -> u64 {
        self.with(|state| state.add_comment(on, author, body, Place::Conversation))
    }

    pub fn reply(&self, to: u64, author: &str, body: &str) -> u64 {
        self.with(|state| {
            let on = state.comment(to).expect("the comment exists").on;
            state.add_comment(on, author, body, Place::Reply { to })
        })
    }

    /// Everything that jobs have written on a pull request, oldest first.
    pub fn posted(&self, on: u64) -> Vec<Comment> {
        let ours = |comment: &&Comment| comment.on == on && comment.text.author == ACTIONS_BOT;
        self.with(|state| state.comments.iter().filter(ours).cloned().collect())
    }

    /// What jobs have written in the conversation.
    pub fn conversation(&self, on: u64) -> Vec<Comment> {
        self.posted(on).into_iter().filter(|c| c.place == Place::Conversation).collect()
    }

    /// What jobs have written on lines.
    pub fn inline(&self, on: u64) -> Vec<Comment> {
        self.posted(on).into_iter().filter(|c| matches!(c.place, Place::Line { .. })).collect()
    }

    /// The states posted on a commit, oldest first.
    pub fn statuses(&self, commit: &str) -> Vec<String> {
        let all = self.with(|state| state.statuses.clone());
        all.into_iter().filter(|status| status.commit == commit).map(|s| s.state).collect()
    }

    pub fn requests(&self) -> Vec<Exchange> {
        self.server().log.clone()
    }

    /// Forgets the requests so far, and every fault.
    pub fn reset(&self) {
        self.server().reset();
    }

    /// Spoils the request that will stand at this index of [`GitHub::requests`].
    pub fn fail_at(&self, index: usize, fault: Fault) {
        self.server().faults_at.insert(index, fault);
    }

    /// Spoils every request that matches.
    pub fn fail_when(&self, matches: impl Fn(&Exchange) -> bool + Send + 'static, fault: Fault) {
        self.server().faults_when.push((Box::new(matches), fault));
    }

    /// Holds every reply back, so that requests sent together count as one round trip.
    pub fn set_latency(&self, latency: Duration) {
        self.server().latency = latency;
    }

    fn server(&self) -> MutexGuard<'_, Server> {
        self.server.lock().expect("the fake has not panicked")
    }
}
