//! What the fake GitHub remembers.

use std::collections::BTreeMap;

use crate::support::repo::Repo;

/// The repository that the workflow runs in.
pub const REPOSITORY: &str = "acme/shop";
/// Whom a job's token acts as.
pub const ACTIONS_BOT: &str = "github-actions[bot]";
pub const MAINTAINER: &str = "maintainer";
/// The author of pull requests, who has no access.
pub const STRANGER: &str = "stranger";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    None,
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeadRepository {
    Same,
    Fork,
    DeletedFork,
}

/// Text with its author and history. Times count seconds on the fake's own clock.
#[derive(Clone, Debug)]
pub struct Writing {
    pub author: String,
    pub body: String,
    pub created: u64,
    pub edit: Option<(String, u64)>,
}

#[derive(Clone, Debug)]
pub struct Pull {
    pub title: String,
    pub text: Writing,
    pub base: String,
    /// The base's tip when the pull request was opened, which payloads go on naming.
    pub base_snapshot: String,
    pub branch: String,
    pub head: String,
    pub head_repository: HeadRepository,
    pub draft: bool,
    pub open: bool,
    /// The issues that it closes.
    pub closes: Vec<u64>,
}

#[derive(Clone, Debug)]
pub struct Issue {
    pub title: String,
    pub text: Writing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Conversation,
    /// The body of a review.
    Review,
    Line {
        path: String,
        line: u64,
        side: String,
        commit: String,
    },
    Reply {
        to: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    /// The number of its pull request or issue.
    pub on: u64,
    pub place: Place,
    pub text: Writing,
    pub reactions: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Status {
    pub commit: String,
    pub context: String,
    pub state: String,
    pub description: String,
}

#[derive(Clone, Debug)]
pub struct WorkflowRun {
    pub id: u64,
    pub workflow: String,
    pub event: String,
    pub head: String,
    /// `None` while it runs.
    pub succeeded: Option<bool>,
    pub reruns: usize,
}

pub struct State {
    pub name: String,
    /// The name of the fork that pull requests come from.
    pub fork: String,
    pub repo: Repo,
    pub token: String,
    /// Whom the token acts as.
    pub viewer: String,
    /// The token's permissions, by their names in a workflow.
    pub permissions: BTreeMap<&'static str, Access>,
    /// Private repositories elsewhere, each with the one token that can read it.
    pub others: BTreeMap<String, (Repo, String)>,
    /// Roles by login: `admin`, `maintain`, `write`, `triage` or `read`.
    pub roles: BTreeMap<String, &'static str>,
    /// Members of the organisation whose membership a job's token cannot see, each with the
    /// association that it is told instead.
    pub private_members: BTreeMap<String, &'static str>,
    /// Pull requests from a fork whose organisation has an IP allow list.
    pub forbidden_forks: Vec<u64>,
    /// Whether `viewerDidAuthor` is ever true for this token.
    pub flags_own_comments: bool,
    /// Whether the `viewer` query is open to this token.
    pub names_viewer: bool,
    /// The most list nodes and objects of one query, before `RESOURCE_LIMITS_EXCEEDED`.
    pub query_resources: usize,
    /// So many of the next queries get GraphQL's untyped server error.
    pub failing_queries: usize,
    pub pulls: BTreeMap<u64, Pull>,
    pub issues: BTreeMap<u64, Issue>,
    pub comments: Vec<Comment>,
    pub statuses: Vec<Status>,
    pub runs: Vec<WorkflowRun>,
    /// The most entries of one tree reply. A test lowers it instead of making 100,000 files.
    pub tree_limit: usize,
    /// The most changed files for which a comparison's diff is generated in time.
    pub compare_limit: usize,
    /// Whether the text of a blob that is not UTF-8 is converted from Latin-1, or gets U+FFFD.
    pub transcodes_blobs: bool,
    /// Ids as a payload names them, and the commits that stand in for them.
    pub aliases: BTreeMap<String, String>,
    clock: u64,
}

impl State {
    pub fn new(repo: Repo) -> Self {
        let permissions = [
            ("contents", Access::Read),
            ("pull-requests", Access::Write),
            ("issues", Access::Read),
        ];
        Self {
            name: REPOSITORY.to_owned(),
            fork: format!("{STRANGER}/fork"),
            repo,
            token: format!("job-token-{}", "7".repeat(24)),
            viewer: ACTIONS_BOT.to_owned(),
            permissions: permissions.into(),
            others: BTreeMap::new(),
            roles: [(MAINTAINER.to_owned(), "maintain")].into(),
            private_members: BTreeMap::new(),
            forbidden_forks: Vec::new(),
            flags_own_comments: true,
            names_viewer: true,
            query_resources: usize::MAX,
            failing_queries: 0,
            pulls: BTreeMap::new(),
            issues: BTreeMap::new(),
            comments: Vec::new(),
            statuses: Vec::new(),
            runs: Vec::new(),
            tree_limit: 100_000,
            compare_limit: usize::MAX,
            transcodes_blobs: false,
            aliases: BTreeMap::new(),
            clock: 0,
        }
    }

    pub fn now(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// Real ids no longer fit 32 bits.
    pub fn next_id(&mut self) -> u64 {
        (1 << 32) + self.now()
    }

    pub fn next_number(&self) -> u64 {
        self.pulls.keys().chain(self.issues.keys()).max().unwrap_or(&0) + 1
    }

    pub fn writing(&mut self, author: &str, body: &str) -> Writing {
        Writing { author: author.into(), body: body.into(), created: self.now(), edit: None }
    }

    pub fn add_comment(&mut self, on: u64, author: &str, body: &str, place: Place) -> u64 {
        let (id, text) = (self.next_id(), self.writing(author, body));
        self.comments.push(Comment { id, on, place, text, reactions: Vec::new() });
        id
    }

    pub fn comment(&mut self, id: u64) -> Option<&mut Comment> {
        self.comments.iter_mut().find(|comment| comment.id == id)
    }

    pub fn edit_comment(&mut self, id: u64, editor: &str, body: &str) {
        let now = self.now();
        let text = &mut self.comment(id).expect("the comment exists").text;
        (text.body, text.edit) = (body.to_owned(), Some((editor.to_owned(), now)));
    }

    pub fn pull(&mut self, number: u64) -> &mut Pull {
        self.pulls.get_mut(&number).expect("the pull request exists")
    }

    pub fn may(&self, permission: &str, access: Access) -> bool {
        self.permissions.get(permission).is_some_and(|granted| *granted >= access)
    }

    /// The repository of that name, if the token can see it.
    pub fn visible(&self, name: &str, token: &str) -> Option<Repo> {
        if name == self.name && token == self.token {
            return Some(self.repo.clone());
        }
        self.others.get(name).filter(|(_, key)| key == token).map(|(repo, _)| repo.clone())
    }

    pub fn unalias<'a>(&'a self, id: &'a str) -> &'a str {
        self.aliases.get(id).map_or(id, String::as_str)
    }

    pub fn association(&self, login: &str) -> &'static str {
        match self.roles.contains_key(login) {
            true => self.private_members.get(login).copied().unwrap_or("COLLABORATOR"),
            false => "NONE",
        }
    }
}

pub fn timestamp(at: u64) -> String {
    format!("2026-01-01T{:02}:{:02}:{:02}Z", at / 3600, at / 60 % 60, at % 60)
}
