//! GraphQL queries and their pages. An error in a reply fails the query, unless the caller expects it.

use std::sync::atomic::Ordering;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::client::GitHubClient;
use crate::forge::failure::{ApiError, one_line};
use crate::forge::transport::retry_delays;

/// The variable that holds the size of a page.
const PAGE: &str = "$page";
/// Pages this small do not fail for their size.
const MIN_PAGE_SIZE: usize = 3;

#[derive(Deserialize)]
struct QueryReply<'a> {
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    #[serde(default)]
    errors: Vec<FieldError>,
}

/// An error in a reply, which leaves one field null.
#[derive(Deserialize)]
pub struct FieldError {
    #[serde(default, rename = "type")]
    kind: String,
    message: String,
    #[serde(default)]
    path: Vec<Value>,
}

impl FieldError {
    pub fn is_under(&self, field: &str) -> bool {
        self.path.iter().any(|step| step == field)
    }

    pub fn error(&self) -> ApiError {
        ApiError::Query { kind: self.kind.clone(), message: one_line(&self.message) }
    }
}

#[derive(Deserialize)]
struct InRepository<T> {
    repository: T,
}

#[derive(Deserialize)]
struct InViewer {
    viewer: Viewer,
}

#[derive(Deserialize)]
struct Viewer {
    login: String,
}

impl GitHubClient {
    /// The login that the token acts as. An App's ends in `[bot]`.
    pub async fn viewer(&self) -> Result<String, ApiError> {
        let (data, _) =
            self.run::<InViewer>("query { viewer { login } }", json!({}), |_| false).await?;
        Ok(data.viewer.login)
    }

    /// Selects from the repository.
    pub async fn query<T: DeserializeOwned>(&self, selection: &str) -> Result<T, ApiError> {
        Ok(self.query_tolerating(selection, |_| false).await?.0)
    }

    /// Like [`Client::query`], but returns the errors that are `tolerable` beside the data.
    pub async fn query_tolerating<T: DeserializeOwned>(
        &self,
        selection: &str,
        tolerable: impl Fn(&FieldError) -> bool,
    ) -> Result<(T, Vec<FieldError>), ApiError> {
        let values = json!({ "owner": self.repository().owner, "name": self.repository().name });
        // GraphQL refuses a variable that is declared and not used.
        let page = if selection.contains(&format!("first: {PAGE}")) { ", $page: Int!" } else { "" };
        let query = format!(
            "query($owner: String!, $name: String!{page}) \
             {{ repository(owner: $owner, name: $name) {{ {selection} }} }}"
        );
        let (data, problems) = self.run::<InRepository<T>>(&query, values, tolerable).await?;
        Ok((data.repository, problems))
    }

    /// Retries a server error, and halves the pages of a query that is too costly. GitHub reports
    /// both with HTTP status 200, so the transport sees neither.
    async fn run<T: DeserializeOwned>(
        &self,
        query: &str,
        mut variables: Value,
        tolerable: impl Fn(&FieldError) -> bool,
    ) -> Result<(T, Vec<FieldError>), ApiError> {
        let is_paged = query.contains(&format!("first: {PAGE}"));
        let mut delays = retry_delays();
        loop {
            let size = self.page_size().load(Ordering::Relaxed);
            if is_paged {
                variables["page"] = size.into();
            }
            let error = match self.run_once(query, &variables, &tolerable).await {
                Err(error @ ApiError::Query { .. }) => error,
                other => return other,
            };
            if error.exceeds_resources() && is_paged && size > MIN_PAGE_SIZE {
                self.page_size().fetch_min(size / 2, Ordering::Relaxed);
            } else if let Some(delay) = delays.next().filter(|_| error.is_transient()) {
                tokio::time::sleep(delay).await;
            } else {
                return Err(error);
            }
        }
    }

    async fn run_once<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: &Value,
        tolerable: impl Fn(&FieldError) -> bool,
    ) -> Result<(T, Vec<FieldError>), ApiError> {
        let body = self.post_query(&json!({ "query": query, "variables": variables })).await?;
        let reply: QueryReply = serde_json::from_slice(&body).map_err(ApiError::unexpected)?;
        if let Some(problem) = reply.errors.iter().find(|problem| !tolerable(problem)) {
            return Err(problem.error());
        }
        let data = serde_json::from_str(reply.data.map_or("null", RawValue::get));
        Ok((data.map_err(ApiError::unexpected)?, reply.errors))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NodePage<T> {
    pub nodes: Vec<T>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> NodePage<T> {
    /// Whether `nodes` holds the whole list.
    pub fn is_whole(&self) -> bool {
        !self.page_info.has_next_page
    }
}

/// A paged field of a type.
pub struct Connection<'a> {
    pub of: &'static str,
    pub field: &'static str,
    /// Beside `first` and `after`.
    pub arguments: &'static str,
    pub node: &'a str,
}

#[derive(Deserialize)]
struct Next<T> {
    node: NextPage<T>,
}

#[derive(Deserialize)]
struct NextPage<T> {
    page: NodePage<T>,
}

impl Connection<'_> {
    /// The selection of the first page, for a list that [`Self::extend`] completes.
    pub fn first_page(&self) -> String {
        self.selection(&format!("first: {PAGE}"))
    }

    /// The selection of the first `size` nodes.
    pub fn first(&self, size: usize) -> String {
        self.selection(&format!("first: {size}"))
    }

    /// Adds the later pages of the object `id`, while `wanted` asks for more.
    pub async fn extend<T: DeserializeOwned>(
        &self,
        client: &GitHubClient,
        id: &str,
        page: &mut NodePage<T>,
        wanted: impl Fn(&[T]) -> bool,
    ) -> Result<(), ApiError> {
        let query = format!(
            "query($id: ID!, $after: String, $page: Int!) \
             {{ node(id: $id) {{ ... on {} {{ page: {} }} }} }}",
            self.of,
            self.selection(&format!("first: {PAGE}, after: $after")),
        );
        while !page.is_whole() && wanted(&page.nodes) {
            let variables = json!({ "id": id, "after": page.page_info.end_cursor });
            let next = client.run::<Next<T>>(&query, variables, |_| false).await?.0.node.page;
            page.nodes.extend(next.nodes);
            page.page_info = next.page_info;
        }
        Ok(())
    }

    fn selection(&self, window: &str) -> String {
        let Self { field, arguments, node, .. } = self;
        format!(
            "{field}({window} {arguments}) \
             {{ nodes {{ {node} }} pageInfo {{ hasNextPage endCursor }} }}"
        )
    }
}
