//! What the job's variables say, checked before anything is sent.

use url::Url;

use crate::forge::names::ObjectId;
use crate::{Env, RunError};

const NO_MERGE_REQUEST: &str = "CI_MERGE_REQUEST_IID and CI_MERGE_REQUEST_PROJECT_ID name no merge \
    request; give the job the rule `if: $CI_PIPELINE_SOURCE == \"merge_request_event\"`, or set both";
const NO_TOKEN: &str = "GITLAB_TOKEN is not set; it takes an access token with the Reporter role \
    and the api scope, since CI_JOB_TOKEN cannot read threads. A fork's pipeline gets none of the \
    project's variables, and a merge request's pipeline no protected ones";

pub struct Pipeline<'a> {
    pub api: Url,
    pub project: &'a str,
    pub iid: u64,
    pub token: &'a str,
    /// The commit that this pipeline's verdict is about. `None` in another project's pipeline.
    pub head: Option<ObjectId>,
    pub job: &'a str,
}

impl<'a> Pipeline<'a> {
    pub fn read(env: &'a Env) -> Result<Self, RunError> {
        let named = env.get("CI_MERGE_REQUEST_PROJECT_ID").zip(env.get("CI_MERGE_REQUEST_IID"));
        let (project, iid) = named.ok_or_else(|| RunError::refused(NO_MERGE_REQUEST))?;
        let iid = iid.trim_start_matches('!').parse().map_err(|_| {
            RunError::refused("CI_MERGE_REQUEST_IID must be the number of a merge request")
        })?;
        let api = env.get("CI_API_V4_URL").and_then(|url| Url::parse(url).ok());
        let api = api.filter(is_api).ok_or_else(|| {
            RunError::refused("CI_API_V4_URL must be an address such as https://HOST/api/v4")
        })?;
        let token = env.get("GITLAB_TOKEN").ok_or_else(|| RunError::refused(NO_TOKEN))?;
        let job = env.get("CI_JOB_NAME").unwrap_or_default();
        Ok(Self { api, project, iid, token, head: head(env)?, job })
    }
}

fn is_api(url: &Url) -> bool {
    let is_bare = url.username().is_empty() && url.password().is_none() && url.query().is_none();
    matches!(url.scheme(), "https" | "http") && is_bare
}

fn head(env: &Env) -> Result<Option<ObjectId>, RunError> {
    let name = match env.get("CI_MERGE_REQUEST_EVENT_TYPE") {
        None => return Ok(None),
        Some("detached") => "CI_COMMIT_SHA",
        // With merged results and in a merge train, the pipeline's own commit is a merge.
        Some(_) => "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA",
    };
    let id = env.get(name).unwrap_or_default().to_owned().try_into();
    id.map(Some).map_err(|_| RunError::refused(format!("{name} is not the id of a commit")))
}
