//! Resolves the change that an event names to commits, once. Everything later is read by those ids.

use std::collections::HashMap;

use quorum::report::{Gap, GapReason};
use serde::Deserialize;

use super::client::GitHubClient;
use super::event::EventTarget;
use super::graphql::{Connection, NodePage};
use super::names::ObjectId;
use crate::RunError;
use crate::forge::failure::ApiError;

const MAX_OPEN_PULLS: usize = 10_000;
/// More open pull requests with one head commit and branch name are not told apart.
const MAX_CANDIDATES: usize = 20;
const BRANCH: &str = "{ name target { oid } }";

/// Ordered by creation, since an update would move a pull request between pages.
const OPEN_PULLS: Connection = Connection {
    of: "Repository",
    field: "pullRequests",
    arguments: "states: OPEN, orderBy: { field: CREATED_AT, direction: DESC }",
    node: "number headRefOid headRefName",
};

#[derive(Clone, Deserialize)]
pub struct Branch {
    pub name: String,
    target: BranchTip,
}

#[derive(Clone, Deserialize)]
struct BranchTip {
    oid: ObjectId,
}

impl Branch {
    pub fn tip(&self) -> &ObjectId {
        &self.target.oid
    }
}

/// The change to review, pinned to commits.
pub struct PullTarget {
    /// `None` for a queue entry whose branch names no pull request.
    pub pull: Option<Pull>,
    pub head: ObjectId,
    /// The change starts at the merge base of this and the head.
    pub base: ObjectId,
    /// Where trusted config may stand: the base branch, then the default branch.
    pub branches: Vec<Branch>,
    pub queued: bool,
    pub gaps: Vec<Gap>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pull {
    pub number: u64,
    /// The head at the time of asking, which may have replaced the event's.
    pub head_ref_oid: ObjectId,
    pub is_cross_repository: bool,
    state: String,
    base_ref_oid: ObjectId,
    base_ref: Option<Branch>,
}

impl Pull {
    /// The pull request as it is now.
    pub async fn read(client: &GitHubClient, number: u64) -> Result<Self, RunError> {
        select(client, Some(number), "").await?.pull_request.ok_or_else(absent)
    }

    /// Also gives its base branch and the default branch, where trusted files stand.
    pub async fn read_with_branches(
        client: &GitHubClient,
        number: u64,
    ) -> Result<(Self, Vec<Branch>), RunError> {
        let found = select(client, Some(number), "").await?;
        let pull = found.pull_request.ok_or_else(absent)?;
        let branches = pull.base_ref.clone().into_iter().chain(found.default_branch_ref).collect();
        Ok((pull, branches))
    }

    pub fn is_open(&self) -> bool {
        self.state == "OPEN"
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OpenPull {
    number: u64,
    head_ref_oid: ObjectId,
    head_ref_name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullOrigin {
    head_repository: Option<HeadRepository>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HeadRepository {
    name_with_owner: String,
}

/// Each query selects some of these.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RepositoryFields {
    id: String,
    default_branch_ref: Option<Branch>,
    queue_base: Option<Branch>,
    pull_request: Option<Pull>,
    pull_requests: Option<NodePage<OpenPull>>,
}

impl EventTarget {
    pub async fn resolve(&self, client: &GitHubClient) -> Result<PullTarget, RunError> {
        match self {
            Self::Pull { number, head } => {
                let mut found = select(client, Some(*number), &OPEN_PULLS.first_page()).await?;
                let open = open_pulls(client, &mut found).await?;
                pinned(found, head.as_ref(), &open)
            }
            Self::Head { commit, branch, repository } => {
                let mut found = select(client, None, &OPEN_PULLS.first_page()).await?;
                let open = open_pulls(client, &mut found).await?;
                let (branch, repository) = (branch.as_ref(), repository.as_ref());
                let number = with_head(client, &open.nodes, commit, branch, repository).await?;
                pinned(select(client, Some(number), "").await?, Some(commit), &open)
            }
            Self::Queued { number, parent, head, branch } => {
                let name = serde_json::Value::from(branch.as_str());
                let base = format!("queueBase: ref(qualifiedName: {name}) {BRANCH}");
                let found = select(client, *number, &base).await?;
                Ok(PullTarget {
                    pull: found.pull_request,
                    head: head.clone(),
                    base: parent.clone(),
                    // Not the parent commit, which holds entries that may yet be thrown out.
                    branches: found
                        .queue_base
                        .into_iter()
                        .chain(found.default_branch_ref)
                        .collect(),
                    queued: true,
                    gaps: Vec::new(),
                })
            }
        }
    }
}

pub async fn default_branch(client: &GitHubClient) -> Result<Branch, RunError> {
    let empty = || RunError::refused(format!("{} has no branch yet", client.repository()));
    select(client, None, "").await?.default_branch_ref.ok_or_else(empty)
}

async fn select(
    client: &GitHubClient,
    number: Option<u64>,
    more: &str,
) -> Result<RepositoryFields, RunError> {
    let pull = number.map(|number| {
        format!(
            "pullRequest(number: {number}) \
             {{ number state isCrossRepository headRefOid baseRefOid baseRef {BRANCH} }}"
        )
    });
    let selection = format!("id defaultBranchRef {BRANCH} {} {more}", pull.unwrap_or_default());
    client.query(&selection).await.map_err(|error| {
        let number = number.map(|number| format!("#{number}")).unwrap_or_default();
        let what = format!("{}{number}", client.repository());
        match error.is_not_found() {
            true => RunError::refused(format!("{what} does not exist, or the token cannot see it")),
            false => error.stop(&format!("read {what}"), "contents: read, pull-requests: read"),
        }
    })
}

async fn open_pulls(
    client: &GitHubClient,
    found: &mut RepositoryFields,
) -> Result<NodePage<OpenPull>, RunError> {
    let mut open = found.pull_requests.take().ok_or_else(absent)?;
    let paged = OPEN_PULLS.extend(client, &found.id, &mut open, |read| read.len() < MAX_OPEN_PULLS);
    paged
        .await
        .map_err(|error| error.stop("list the open pull requests", "pull-requests: read"))?;
    Ok(open)
}

fn absent() -> RunError {
    let error = ApiError::Unexpected("a field that was asked for is missing".to_owned());
    error.stop("read the pull request", "pull-requests: read")
}

/// The number of the open pull request with this head.
///
/// An organisation's IP allow list or SAML can deny the token a fork. So `headRepository` is asked
/// of the matching pull requests alone, and where it is denied the commit and the branch decide.
async fn with_head(
    client: &GitHubClient,
    open: &[OpenPull],
    commit: &ObjectId,
    branch: Option<&String>,
    repository: Option<&String>,
) -> Result<u64, RunError> {
    let matches = |pull: &&OpenPull| {
        pull.head_ref_oid == *commit && branch.is_none_or(|branch| *branch == pull.head_ref_name)
    };
    let mut denied = None;
    for OpenPull { number, .. } in open.iter().filter(matches).take(MAX_CANDIDATES) {
        let selection =
            format!("pullRequest(number: {number}) {{ headRepository {{ nameWithOwner }} }}");
        let read = client.query_tolerating(&selection, |error| error.is_under("headRepository"));
        let (found, errors): (HashMap<String, PullOrigin>, _) = read
            .await
            .map_err(|error| error.stop("read the pull request", "pull-requests: read"))?;
        let origin = found.into_values().find_map(|pull| pull.head_repository);
        if !errors.is_empty() {
            denied.get_or_insert(*number);
        } else if origin.map(|origin| origin.name_with_owner).as_ref() == repository {
            return Ok(*number);
        }
    }
    denied.ok_or_else(|| {
        RunError::refused(format!(
            "no open pull request has the head {commit}, so this event names no change; \
             a newer push may have replaced it"
        ))
    })
}

fn pinned(
    found: RepositoryFields,
    head: Option<&ObjectId>,
    open: &NodePage<OpenPull>,
) -> Result<PullTarget, RunError> {
    let pull = found.pull_request.ok_or_else(absent)?;
    let head = head.unwrap_or(&pull.head_ref_oid).clone();
    // The tip of a merged pull request's base holds its head, which would leave nothing to review.
    let tip = pull.base_ref.as_ref().filter(|_| pull.is_open()).map(Branch::tip);
    Ok(PullTarget {
        base: tip.unwrap_or(&pull.base_ref_oid).clone(),
        branches: pull.base_ref.clone().into_iter().chain(found.default_branch_ref).collect(),
        gaps: shared_head(pull.number, &head, open).into_iter().collect(),
        queued: false,
        head,
        pull: Some(pull),
    })
}

/// A gap if another open pull request has this head. A check belongs to a commit, so a pass here
/// would pass that one too.
fn shared_head(number: u64, head: &ObjectId, open: &NodePage<OpenPull>) -> Option<Gap> {
    let other = open.nodes.iter().find(|pull| pull.number != number && pull.head_ref_oid == *head);
    let detail = match other {
        Some(other) => format!(
            "pull request {} has the same head commit, and a check belongs to the commit; \
             close one of the two and run the job again, or push a new commit",
            other.number
        ),
        None if open.is_whole() => return None,
        None => {
            format!("over {MAX_OPEN_PULLS} pull requests are open, and one may share this head")
        }
    };
    Some(Gap::new(GapReason::SharedHead, None, detail))
}
