//! What the fake GitLab remembers.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::repo::Repo;

pub const PROJECT: u64 = 42;
pub const PROJECT_PATH: &str = "acme/shop";
/// Whom the job's access token acts as: a bot with the Reporter role.
pub const BOT: &str = "project_42_bot_5e1f";
pub const DEVELOPER: &str = "developer";
pub const REPORTER: &str = "reporter";
/// The author of merge requests, who is no member.
pub const STRANGER: &str = "stranger";

#[derive(Clone, Debug, Default)]
pub struct User {
    pub name: String,
    /// 20 is Reporter, 30 Developer and 40 Maintainer.
    pub access_level: Option<u32>,
    pub bot: bool,
    pub blocked: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub base: Option<String>,
    pub start: String,
    pub head: String,
}

/// Times count seconds on the fake's own clock.
#[derive(Clone, Debug, Default)]
pub struct Topic {
    pub title: String,
    pub description: Option<String>,
    pub author: u64,
    pub created: u64,
}

#[derive(Clone, Debug)]
pub struct MergeRequest {
    pub topic: Topic,
    pub source: String,
    pub target: String,
    /// Oldest first.
    pub versions: Vec<Version>,
    /// Places in [`State::issues`].
    pub closes: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Issue {
    pub topic: Topic,
    pub project: u64,
    pub confidential: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum On {
    MergeRequest(u64),
    Issue(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub id: u64,
    pub on: On,
    /// The id of the first note of its thread.
    pub thread: u64,
    pub author: u64,
    pub body: String,
    pub position: Option<Value>,
    pub created: u64,
    pub updated: u64,
    pub resolved: bool,
    pub system: bool,
    pub internal: bool,
}

pub struct State {
    pub repo: Repo,
    pub token: String,
    /// `api` or `read_api`.
    pub scope: &'static str,
    pub viewer: u64,
    /// The visibility of each project, by id.
    pub projects: BTreeMap<u64, &'static str>,
    /// `enabled`, or `private` for members only.
    pub issues_access_level: &'static str,
    /// The keys of issues in an outside tracker, which every merge request closes.
    pub outside_issues: Vec<&'static str>,
    /// An account's id is its place here.
    pub users: Vec<User>,
    pub merge_requests: BTreeMap<u64, MergeRequest>,
    pub issues: Vec<Issue>,
    pub notes: Vec<Note>,
    /// The lines that ran as quick actions with the token's rights.
    pub quick_actions: Vec<String>,
    /// The most items of a page. A test lowers it instead of making hundreds.
    pub page_limit: usize,
    /// Whether a tree is paged even under `pagination=none`, as on old servers.
    pub pages_every_tree: bool,
    clock: u64,
}

impl State {
    pub fn new(repo: Repo) -> Self {
        let user = |name: &str, level| User {
            name: name.to_owned(),
            access_level: Some(level),
            bot: name == BOT,
            blocked: false,
        };
        Self {
            repo,
            token: format!("access-token-{}", "4".repeat(20)),
            scope: "api",
            viewer: 0,
            projects: [(PROJECT, "public")].into(),
            issues_access_level: "enabled",
            outside_issues: Vec::new(),
            users: vec![user(BOT, 20), user(DEVELOPER, 30), user(REPORTER, 20)],
            merge_requests: BTreeMap::new(),
            issues: Vec::new(),
            notes: Vec::new(),
            quick_actions: Vec::new(),
            page_limit: 100,
            pages_every_tree: false,
            clock: 0,
        }
    }

    pub fn now(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// Signs up anyone new.
    pub fn user_id(&mut self, name: &str) -> u64 {
        if !self.users.iter().any(|user| user.name == name) {
            self.users.push(User { name: name.to_owned(), ..User::default() });
        }
        self.users.iter().position(|user| user.name == name).unwrap() as u64
    }

    pub fn user(&mut self, name: &str) -> &mut User {
        let id = self.user_id(name);
        &mut self.users[id as usize]
    }

    pub fn topic(&mut self, author: &str, title: &str, description: Option<&str>) -> Topic {
        let (author, created) = (self.user_id(author), self.now());
        Topic { title: title.into(), description: description.map(String::from), author, created }
    }

    pub fn merge_request(&mut self, iid: u64) -> &mut MergeRequest {
        self.merge_requests.get_mut(&iid).expect("the merge request exists")
    }

    /// Makes a diff version from the tips of the two branches, as GitLab does after a push.
    pub fn refresh(&mut self, iid: u64) {
        let tip = |branch| self.repo.rev(&format!("refs/heads/{branch}"));
        let branches = &self.merge_requests[&iid];
        let (start, head) = (tip(&branches.target), tip(&branches.source));
        let base = self.repo.try_git(&["merge-base", &start, &head], b"").ok();
        let base = base.map(|id| String::from_utf8_lossy(&id).trim().to_owned());
        self.merge_request(iid).versions.push(Version { base, start, head });
        self.add_note(On::MergeRequest(iid), STRANGER, "added 1 commit").system = true;
    }

    /// Starts a thread.
    pub fn add_note(&mut self, on: On, author: &str, body: &str) -> &mut Note {
        let (author, now) = (self.user_id(author), self.now());
        let id = (1 << 32) + now;
        self.notes.push(Note {
            id,
            on,
            thread: id,
            author,
            body: body.to_owned(),
            position: None,
            created: now,
            updated: now,
            resolved: false,
            system: false,
            internal: false,
        });
        self.notes.last_mut().unwrap()
    }

    pub fn note(&mut self, id: u64) -> Option<&mut Note> {
        self.notes.iter_mut().find(|note| note.id == id)
    }
}
