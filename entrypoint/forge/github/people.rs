//! What an account may do in the repository.

use serde::Deserialize;

use super::client::GitHubClient;
use super::names::segment;
use crate::forge::failure::ApiError;

#[derive(Deserialize)]
struct Collaborator {
    permission: String,
}

impl GitHubClient {
    /// Whether this user has write access, directly or through an organisation.
    pub(super) async fn has_write_access(&self, login: &str) -> Result<bool, ApiError> {
        let route = format!("collaborators/{}/permission", segment(login));
        match self.get::<Collaborator>(&route).await {
            // The roles `maintain` and `triage` arrive here as `write` and `read`.
            Ok(user) => Ok(matches!(user.permission.as_str(), "admin" | "write")),
            Err(error) if error.is_not_found() => Ok(false),
            Err(error) => Err(error),
        }
    }
}
