//! A commit as a tarball. The API redirects to a signed address, which takes no token.

use super::server::{Exchange, Reply};
use super::state::State;

/// Where an Enterprise Server has them. On github.com they have a host of their own, over https.
pub const DOWNLOADS: &str = "/_codeload/";
const SIGNATURE: &str = "valid-for-five-minutes";

pub fn redirect(state: &State, commit: &str, request: &Exchange) -> Reply {
    let (host, name) = (&request.headers["host"], &state.name);
    let to = format!("http://{host}{DOWNLOADS}{name}/legacy.tar.gz/{commit}?token={SIGNATURE}");
    Reply::Json(302, serde_json::Value::Null).header("location", to)
}

/// Git makes it, as on GitHub, so it has a pax header and obeys the commit's own attributes.
pub fn serve(state: &State, request: &Exchange) -> Reply {
    let commit = request.path.rsplit('/').next().unwrap_or_default();
    let top = format!("--prefix={}-{:.7}/", state.name.replace('/', "-"), commit);
    let archive =
        state.repo.try_git(&["archive", "--format=tgz", &top, state.unalias(commit)], b"");
    let is_signed = request.query.get("token").is_some_and(|token| token == SIGNATURE);
    archive.ok().filter(|_| is_signed).map_or(Reply::error(404, "Not Found"), Reply::Bytes)
}
