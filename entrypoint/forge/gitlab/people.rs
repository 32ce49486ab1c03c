//! Accounts, and what the API says of their standing in the project.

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
struct Member {
    access_level: u32,
    state: String,
}

#[derive(Deserialize)]
struct Profile {
    bot: bool,
}

impl Client {
    /// Of Developer rank or above, directly or through a group, and not blocked.
    pub(super) async fn is_developer(&self, user: u64) -> Result<bool, ApiError> {
        match self.get::<Member>(&format!("{}/members/all/{user}", self.project)).await {
            Ok(member) => Ok(member.access_level >= DEVELOPER && member.state == "active"),
            Err(error) if error.is_not_found() => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// As the account behind a project's or a group's access token is.
    pub(super) async fn is_bot(&self, user: u64) -> Result<bool, ApiError> {
        Ok(self.get::<Profile>(&format!("users/{user}")).await?.bot)
    }
}
