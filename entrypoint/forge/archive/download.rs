//! The one redirect that quorum follows. A forge answers a request for an archive with the address
//! of another host, and that address carries its own permission.

use std::error::Error;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use http_body_util::BodyExt;
use url::Url;

use crate::forge::failure::ApiError;

/// The body of a reply as it arrives.
pub type Chunks = BoxStream<'static, Result<Vec<u8>, ApiError>>;

/// The body types of both forges' HTTP clients.
pub trait ReplyBody:
    BodyExt<Data: AsRef<[u8]> + Send, Error: Error + Send + 'static> + Send + Unpin + 'static
{
}

impl<B> ReplyBody for B where
    B: BodyExt<Data: AsRef<[u8]> + Send, Error: Error + Send + 'static> + Send + Unpin + 'static
{
}

/// The body of `reply`, or of the address that it redirects to. `asked` is what `reply` answers.
/// `http` must add no token and follow no redirect.
pub async fn follow(
    reply: http::Response<impl ReplyBody>,
    asked: &str,
    http: &reqwest::Client,
) -> Result<Chunks, ApiError> {
    if !reply.status().is_redirection() {
        return chunks(reply);
    }
    let location = reply.headers().get(http::header::LOCATION).and_then(|to| to.to_str().ok());
    let target = Url::parse(asked).ok().zip(location).and_then(|(asked, location)| {
        asked
            .join(location)
            .ok()
            .filter(|to| to.scheme() == "https" || to.origin() == asked.origin())
    });
    let target = target.ok_or_else(|| {
        ApiError::Unexpected("a redirect leads neither to https nor to the API's origin".to_owned())
    })?;
    let reply = http.get(target).send().await.map_err(|e| ApiError::lost(&e.without_url()))?;
    chunks(http::Response::<reqwest::Body>::from(reply))
}

fn chunks<B: ReplyBody>(reply: http::Response<B>) -> Result<Chunks, ApiError> {
    let status = reply.status();
    if !status.is_success() {
        let message = status.canonical_reason().unwrap_or_default().to_owned();
        return Err(ApiError::Status { status: status.as_u16(), message });
    }
    let chunk = |data: Result<B::Data, B::Error>| match data {
        Ok(data) => Ok(data.as_ref().to_vec()),
        Err(error) => Err(ApiError::lost(&error)),
    };
    Ok(reply.into_body().into_data_stream().map(chunk).boxed())
}
