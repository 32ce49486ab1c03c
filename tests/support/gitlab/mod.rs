//! A stateful GitLab on loopback, backed by a real git repository.
//!
//! It pages its lists, collapses large diffs, refuses a position that is in no diff version, and
//! runs the quick actions in whatever the token writes.

mod diffs;
mod notes;
mod repository;
mod rest;
pub mod state;

use std::sync::{Arc, Mutex, MutexGuard};

use state::{Issue, MergeRequest, Note, On, PROJECT, STRANGER, State, Version};

use super::forge::{self, Exchange};
use super::listener::{Listening, Tls};
use super::repo::Repo;
use super::run::{Quorum, quorum};

pub type Fault = forge::Fault<rest::Api>;
type Server = forge::Server<rest::Api>;

pub struct GitLab {
    /// The project, which also holds the commits of its forks' merge requests.
    pub repo: Repo,
    server: Arc<Mutex<Server>>,
    listening: Listening,
}

impl GitLab {
    /// With these files in the first commit of `main`.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::serving(Repo::holding(files), None)
    }

    pub fn serving(repo: Repo, tls: Option<&Tls>) -> Self {
        let server = Arc::new(Mutex::new(Server::new(rest::Api, State::new(repo.clone()))));
        Self { repo, listening: forge::start(server.clone(), tls), server }
    }

    pub fn api_url(&self) -> String {
        format!("{}{}", self.listening.origin, rest::PREFIX)
    }

    pub fn with<T>(&self, act: impl FnOnce(&mut State) -> T) -> T {
        act(&mut self.server().state)
    }

    pub fn token(&self) -> String {
        self.with(|state| state.token.clone())
    }

    /// A stranger's merge request against `main`. Its branch stays checked out.
    pub fn open(&self, change: impl FnOnce(&Repo) -> &Repo) -> u64 {
        let branch = format!("change-{}", self.with(|state| state.merge_requests.len() + 1));
        change(self.repo.switch("main").branch(&branch)).commit("Change things");
        self.request(&branch, "main")
    }

    /// A stranger's merge request between two branches that exist.
    pub fn request(&self, source: &str, target: &str) -> u64 {
        self.with(|state| {
            let iid = state.merge_requests.len() as u64 + 1;
            let (topic, source, target) =
                (state.topic(STRANGER, "Change things", None), source.into(), target.into());
            let (versions, closes) = Default::default();
            let it = MergeRequest { topic, source, target, versions, closes };
            state.merge_requests.insert(iid, it);
            state.refresh(iid);
            iid
        })
    }

    pub fn push(&self, iid: u64, change: impl FnOnce(&Repo) -> &Repo) {
        let branch = self.with(|state| state.merge_request(iid).source.clone());
        change(self.repo.switch(&branch)).commit("Change more");
        self.with(|state| state.refresh(iid));
    }

    /// The newest.
    pub fn version(&self, iid: u64) -> Version {
        self.with(|state| state.merge_request(iid).versions.last().unwrap().clone())
    }

    /// What GitLab shows of the newest version.
    pub fn diffs(&self, iid: u64) -> Vec<diffs::FileDiff> {
        diffs::diffs(&self.repo, &self.version(iid))
    }

    /// The job of a pipeline for the merge request's present head. It prints the result as JSON.
    pub fn job(&self, iid: u64) -> Quorum {
        self.variables(quorum().args(["gitlab", "--format", "json"]), iid)
    }

    /// Adds the variables of such a job.
    pub fn variables(&self, job: Quorum, iid: u64) -> Quorum {
        let checkout = job.path("");
        job.env("CI_PROJECT_DIR", checkout).envs([
            ("CI", "true"),
            ("GITLAB_CI", "true"),
            ("CI_JOB_NAME", "quorum"),
            ("CI_JOB_TOKEN", "job-token-that-reads-no-thread"),
            ("CI_API_V4_URL", &self.api_url()),
            ("CI_COMMIT_SHA", &self.version(iid).head),
            ("CI_MERGE_REQUEST_EVENT_TYPE", "detached"),
            ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", ""),
            ("CI_MERGE_REQUEST_PROJECT_ID", &PROJECT.to_string()),
            ("CI_MERGE_REQUEST_IID", &iid.to_string()),
            ("GITLAB_TOKEN", &self.token()),
        ])
    }

    /// Files an issue that the merge request closes, and gives its place in [`State::issues`].
    pub fn link_issue(&self, iid: u64, author: &str, description: &str) -> usize {
        self.with(|state| {
            let (at, topic) = (state.issues.len(), state.topic(author, "Wish", Some(description)));
            state.issues.push(Issue { topic, project: PROJECT, confidential: false });
            state.merge_request(iid).closes.push(at);
            at
        })
    }

    /// Gives the note's id.
    pub fn say(&self, iid: u64, author: &str, body: &str) -> u64 {
        self.with(|state| state.add_note(On::MergeRequest(iid), author, body).id)
    }

    pub fn reply(&self, to: &Note, author: &str, body: &str) {
        self.with(|state| state.add_note(to.on, author, body).thread = to.thread);
    }

    /// What the token has written on a merge request, oldest first.
    pub fn posted(&self, iid: u64) -> Vec<Note> {
        let (viewer, mut notes) = self.with(|state| (state.viewer, state.notes.clone()));
        notes.retain(|note| note.on == On::MergeRequest(iid) && note.author == viewer);
        notes
    }

    /// The one note that the token has written on no line.
    #[track_caller]
    pub fn summary(&self, iid: u64) -> Note {
        let notes: Vec<_> = self.posted(iid).into_iter().filter(|n| n.position.is_none()).collect();
        assert_eq!(notes.len(), 1, "{notes:#?}");
        notes[0].clone()
    }

    pub fn inline(&self, iid: u64) -> Vec<Note> {
        self.posted(iid).into_iter().filter(|note| note.position.is_some()).collect()
    }

    pub fn requests(&self) -> Vec<Exchange> {
        self.server().log.clone()
    }

    /// Forgets the requests so far, and every fault.
    pub fn reset(&self) {
        self.server().reset();
    }

    /// Spoils the request that will stand at this index of [`GitLab::requests`].
    pub fn fail_at(&self, index: usize, fault: Fault) {
        self.server().faults_at.insert(index, fault);
    }

    /// Spoils every request that matches.
    pub fn fail_when(&self, matches: impl Fn(&Exchange) -> bool + Send + 'static, fault: Fault) {
        self.server().faults_when.push((Box::new(matches), fault));
    }

    fn server(&self) -> MutexGuard<'_, Server> {
        self.server.lock().expect("the fake has not panicked")
    }
}
