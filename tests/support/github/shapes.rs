//! REST objects, with every field that GitHub's OpenAPI description requires.

use serde_json::{Value, json};

use super::state::{Comment, Place, State, WorkflowRun, timestamp};

/// Nothing may follow a link in a reply, and this one leads nowhere.
pub const LINK: &str = "https://github.invalid/link";

/// Adds each name, separated by spaces, as a field that holds a link.
pub fn with_links(mut object: Value, names: &str) -> Value {
    for name in names.split_whitespace() {
        object[name] = LINK.into();
    }
    object
}

pub fn user(login: &str) -> Value {
    let kind = if login.ends_with("[bot]") { "Bot" } else { "User" };
    with_links(
        json!({ "login": login, "id": 1, "node_id": "U_1", "type": kind, "site_admin": false,
            "gravatar_id": "" }),
        "avatar_url events_url followers_url following_url gists_url html_url organizations_url
         received_events_url repos_url starred_url subscriptions_url url",
    )
}

pub fn repository(full_name: &str) -> Value {
    let (owner, name) = full_name.split_once('/').expect("OWNER/REPO");
    with_links(
        json!({ "id": 1, "node_id": "R_1", "name": name, "full_name": full_name, "fork": false,
            "owner": user(owner), "private": true, "description": null }),
        "archive_url assignees_url blobs_url branches_url collaborators_url comments_url
         commits_url compare_url contents_url contributors_url deployments_url downloads_url
         events_url forks_url git_commits_url git_refs_url git_tags_url hooks_url html_url
         issue_comment_url issue_events_url issues_url keys_url labels_url languages_url
         merges_url milestones_url notifications_url pulls_url releases_url stargazers_url
         statuses_url subscribers_url subscription_url tags_url teams_url trees_url url",
    )
}

/// Commits in the order of `git log ARGS`.
pub fn commits(state: &State, args: &[&str]) -> Vec<Value> {
    let log = state.repo.git(&[&["log", "-z", "--format=%H%n%T%n%P%n%B"], args].concat());
    let commit = |record: &str| {
        let fields: Vec<_> = record.splitn(4, '\n').collect();
        let object = |id: &str| json!({ "sha": id, "url": LINK });
        let parents: Vec<_> = fields[2].split_whitespace().map(object).collect();
        let inner = json!({ "author": null, "committer": null, "comment_count": 0, "url": LINK,
            "message": fields[3].trim_end(), "tree": object(fields[1]) });
        with_links(
            json!({ "sha": fields[0], "node_id": "C_1", "commit": inner, "parents": parents,
                "author": {}, "committer": {} }),
            "url html_url comments_url",
        )
    };
    log.split_terminator('\0').map(commit).collect()
}

/// An issue comment, a review or a review comment.
pub fn comment(state: &State, comment: &Comment) -> Value {
    let text = &comment.text;
    let link = json!({ "href": LINK });
    let mut object = json!({
        "id": comment.id, "node_id": format!("C_{}", comment.id), "body": text.body,
        "user": user(&text.author), "author_association": state.association(&text.author),
        "created_at": timestamp(text.created),
        "updated_at": timestamp(text.edit.as_ref().map_or(text.created, |(_, at)| *at)),
    });
    if comment.place == Place::Conversation {
        return with_links(object, "url html_url issue_url");
    }
    object["_links"] = json!({ "self": link, "html": link, "pull_request": link });
    let first = match comment.place {
        Place::Reply { to } => {
            object["in_reply_to_id"] = to.into();
            state.comments.iter().find(|first| first.id == to).expect("the thread exists")
        }
        _ => comment,
    };
    let more = match &first.place {
        Place::Line { path, line, side, commit } => json!({ "path": path, "line": line,
            "side": side, "commit_id": commit, "original_commit_id": commit, "diff_hunk": "",
            "pull_request_review_id": null }),
        _ => json!({ "state": "COMMENTED", "commit_id": state.pulls[&comment.on].head }),
    };
    for (name, value) in more.as_object().expect("an object") {
        object[name] = value.clone();
    }
    with_links(object, "url html_url pull_request_url")
}

/// The status at this index of the state's.
pub fn status(state: &State, at: usize) -> Value {
    let status = &state.statuses[at];
    json!({ "url": LINK, "avatar_url": null, "id": at + 1, "node_id": "S_1", "state": status.state,
        "description": status.description, "context": status.context, "target_url": null,
        "created_at": timestamp(0), "updated_at": timestamp(0), "creator": user(&state.viewer) })
}

pub fn workflow_run(state: &State, run: &WorkflowRun) -> Value {
    let conclusion = run.succeeded.map(|good| if good { "success" } else { "failure" });
    with_links(
        json!({ "id": run.id, "node_id": "WFR_1", "name": run.workflow, "head_branch": null,
            "run_number": 1, "display_title": "", "event": run.event, "head_sha": run.head,
            "status": if conclusion.is_some() { "completed" } else { "in_progress" },
            "conclusion": conclusion, "path": format!(".github/workflows/{}.yml", run.workflow),
            "workflow_id": 1, "created_at": timestamp(0), "updated_at": timestamp(0),
            "head_commit": null, "head_repository": repository(&state.name),
            "repository": repository(&state.name), "pull_requests": [] }),
        "url html_url jobs_url logs_url check_suite_url cancel_url rerun_url artifacts_url
         workflow_url",
    )
}
