//! Jobs for each event, with payloads built from the fake's state at that moment.

use serde_json::{Value, json};

use super::state::{HeadRepository, Place, State};
use super::{GitHub, Job, shapes};

impl GitHub {
    pub fn on(&self, event: &str, mut payload: Value) -> Job<'_> {
        if payload["repository"].is_null() {
            payload["repository"] = self.with(|state| shapes::repository(&state.name));
        }
        Job::new(self, event, &payload)
    }

    pub fn on_pull_request_target(&self, number: u64) -> Job<'_> {
        self.on("pull_request_target", self.with(|state| pull_payload(state, number)))
    }

    pub fn on_pull_request(&self, number: u64) -> Job<'_> {
        self.on("pull_request", self.with(|state| pull_payload(state, number)))
    }

    /// `issue_comment` or `pull_request_review_comment`, by where the comment stands.
    pub fn on_comment(&self, id: u64) -> Job<'_> {
        let (event, payload) = self.with(|state| {
            let comment = state.comment(id).expect("the comment exists").clone();
            let mut payload = json!({ "action": "created", "comment": shapes::comment(state, &comment),
                "sender": shapes::user(&comment.text.author) });
            if comment.place != Place::Conversation {
                payload["pull_request"] = pull_payload(state, comment.on)["pull_request"].take();
                return ("pull_request_review_comment", payload);
            }
            payload["issue"] = json!({ "number": comment.on });
            if state.pulls.contains_key(&comment.on) {
                payload["issue"]["pull_request"] = json!({ "url": shapes::LINK });
            }
            ("issue_comment", payload)
        });
        self.on(event, payload)
    }

    /// After someone submits a review with this text.
    pub fn on_review(&self, number: u64, author: &str, body: &str) -> Job<'_> {
        let payload = self.with(|state| {
            let id = state.add_comment(number, author, body, Place::Review);
            let review = state.comment(id).expect("it was stored").clone();
            json!({ "action": "submitted", "review": shapes::comment(state, &review),
                "pull_request": pull_payload(state, number)["pull_request"] })
        });
        self.on("pull_request_review", payload)
    }

    /// After a `pull_request` workflow. As for a fork, the payload lists no pull request.
    pub fn on_workflow_run(&self, number: u64) -> Job<'_> {
        let head = self.with(|state| pull_payload(state, number))["pull_request"]["head"].take();
        let run = json!({ "event": "pull_request", "head_sha": head["sha"],
            "head_branch": head["ref"], "head_repository": head["repo"], "pull_requests": [] });
        self.on("workflow_run", json!({ "action": "completed", "workflow_run": run }))
    }

    /// Merges the pull request onto its base in a queue branch. Also gives that commit.
    pub fn on_merge_group(&self, number: u64) -> (Job<'_>, String) {
        let pull = self.with(|state| state.pull(number).clone());
        let base = self.repo.rev(&pull.base);
        let branch = format!("gh-readonly-queue/{}/pr-{number}-{base}", pull.base);
        self.repo.git(&["switch", "--quiet", "--force-create", &branch, &base]);
        self.repo.git(&["merge", "--quiet", "--no-ff", "--no-edit", &pull.head]);
        let head = self.repo.rev("HEAD");
        self.repo.switch(&pull.branch);
        let group = json!({ "head_sha": head, "head_ref": format!("refs/heads/{branch}"),
            "base_sha": base, "base_ref": format!("refs/heads/{}", pull.base) });
        let payload = json!({ "action": "checks_requested", "merge_group": group });
        (self.on("merge_group", payload), head)
    }
}

fn pull_payload(state: &mut State, number: u64) -> Value {
    let pull = state.pull(number).clone();
    let base = shapes::repository(&state.name);
    let head = match pull.head_repository {
        HeadRepository::Same => base.clone(),
        HeadRepository::Fork => shapes::repository(&state.fork),
        HeadRepository::DeletedFork => Value::Null,
    };
    json!({ "action": "synchronize", "number": number, "sender": shapes::user(&pull.text.author),
        "pull_request": { "number": number, "title": pull.title, "body": pull.text.body,
            "draft": pull.draft, "user": shapes::user(&pull.text.author),
            "base": { "ref": pull.base, "sha": pull.base_snapshot, "repo": base },
            "head": { "ref": pull.branch, "sha": pull.head, "repo": head } } })
}
