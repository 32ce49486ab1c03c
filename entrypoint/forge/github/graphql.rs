//! GraphQL queries and their pages. An error in a reply is never passed over unseen.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::client::Client;
use crate::forge::failure::{ApiError, one_line};

#[derive(Deserialize)]
struct Reply<'a> {
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    #[serde(default)]
    errors: Vec<Problem>,
}

/// An error in a reply, which leaves one field null.
#[derive(Deserialize)]
pub struct Problem {
    #[serde(default, rename = "type")]
    kind: String,
    message: String,
    #[serde(default)]
    path: Vec<Value>,
}

impl Problem {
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

impl Client {
    /// Selects from the repository.
    pub async fn query<T: DeserializeOwned>(&self, selection: &str) -> Result<T, ApiError> {
        Ok(self.query_tolerating(selection, |_| false).await?.0)
    }

    /// Like [`Client::query`], but hands back the problems that the caller can live with.
    pub async fn query_tolerating<T: DeserializeOwned>(
        &self,
        selection: &str,
        tolerable: impl Fn(&Problem) -> bool,
    ) -> Result<(T, Vec<Problem>), ApiError> {
        let values = json!({ "owner": self.repository().owner, "name": self.repository().name });
        let query = format!(
            "query($owner: String!, $name: String!) \
             {{ repository(owner: $owner, name: $name) {{ {selection} }} }}"
        );
        let (data, problems) = self.run::<InRepository<T>>(&query, values, tolerable).await?;
        Ok((data.repository, problems))
    }

    async fn run<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: Value,
        tolerable: impl Fn(&Problem) -> bool,
    ) -> Result<(T, Vec<Problem>), ApiError> {
        let body = self.post_query(&json!({ "query": query, "variables": variables })).await?;
        let reply: Reply = serde_json::from_slice(&body).map_err(ApiError::unexpected)?;
        if let Some(problem) = reply.errors.iter().find(|problem| !tolerable(problem)) {
            return Err(problem.error());
        }
        let data = serde_json::from_str(reply.data.map_or("null", RawValue::get));
        Ok((data.map_err(ApiError::unexpected)?, reply.errors))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub nodes: Vec<T>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Page<T> {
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
    page: Page<T>,
}

impl Connection<'_> {
    /// The selection of the first `size` nodes.
    pub fn first(&self, size: usize) -> String {
        self.selection(&format!("first: {size}"))
    }

    /// Adds the later pages of the object `id`, while `wanted` asks for more.
    pub async fn extend<T: DeserializeOwned>(
        &self,
        client: &Client,
        id: &str,
        page: &mut Page<T>,
        wanted: impl Fn(&[T]) -> bool,
    ) -> Result<(), ApiError> {
        let query = format!(
            "query($id: ID!, $after: String) {{ node(id: $id) {{ ... on {} {{ page: {} }} }} }}",
            self.of,
            self.selection("first: 100, after: $after"),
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
