//! Accounts and their roles in the project.

use serde::Deserialize;

use super::client::Client;
use crate::forge::failure::ApiError;

const DEVELOPER: u32 = 30;

#[derive(Deserialize)]
pub(super) struct User {
    pub id: u64,
    pub username: String,
}

#[derive(Deserialize)]
struct ProjectMember {
    access_level: u32,
    state: String,
}

#[derive(Deserialize)]
struct UserProfile {
    bot: bool,
}

impl Client {
    /// Whether the user is an active Developer or above, directly or through a group.
    pub(super) async fn is_developer(&self, user: u64) -> Result<bool, ApiError> {
        match self.get::<ProjectMember>(&format!("{}/members/all/{user}", self.project)).await {
            Ok(member) => Ok(member.access_level >= DEVELOPER && member.state == "active"),
            Err(error) if error.is_not_found() => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Whether the account is a bot, such as that of a project's or a group's access token.
    pub(super) async fn is_bot(&self, user: u64) -> Result<bool, ApiError> {
        Ok(self.get::<UserProfile>(&format!("users/{user}")).await?.bot)
    }
}
