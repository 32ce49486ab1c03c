//! Whom the connection to GitLab trusts. Neither setting here reaches the client of a model.

use std::path::Path;

use quorum::text::LogLine;
use url::Url;

use crate::env::MAX_BUNDLE_BYTES;
use crate::forge::failure::cause;
use crate::{Context, RunError, input};

const BUNDLE: &str = "GITLAB_CA_BUNDLE";
const UNVERIFIED: &str = "warning: GITLAB_SSL_VERIFY=false, so GitLab's certificate is not \
    checked. Anyone on the network path can steal GITLAB_TOKEN and forge the change, the config \
    and the verdict. Name your CA in GITLAB_CA_BUNDLE instead.";

/// It follows no redirect, so a header goes only to the address that it is sent to.
pub fn http_client(api: &Url, context: &Context) -> Result<reqwest::Client, RunError> {
    let env = &context.env;
    let mut network = env.network()?;
    if let Some(bundle) = env.get(BUNDLE) {
        // A CI/CD variable holds the path of its value or the value itself, by its type.
        network.ca_pem.push(match bundle.contains("-----BEGIN") {
            true => bundle.into(),
            false => {
                input::text(&input::read_file(Path::new(bundle), BUNDLE, MAX_BUNDLE_BYTES)?).into()
            }
        });
    }
    let verified = env.get("GITLAB_SSL_VERIFY").unwrap_or("true").to_ascii_lowercase().parse();
    let verified: bool =
        verified.map_err(|_| RunError::refused("GITLAB_SSL_VERIFY must be true or false"))?;
    if !verified {
        context.output.log(LogLine::new(UNVERIFIED));
    }
    let refused = |why| RunError::refused(format!("{BUNDLE}: {why}"));
    let builder = network.builder_for(api).map_err(|error| refused(error.to_string()))?;
    let client = builder.tls_danger_accept_invalid_certs(!verified).build();
    client.map_err(|error| RunError::refused(format!("TLS could not be set up: {}", cause(&error))))
}
