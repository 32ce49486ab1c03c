//! How every HTTP client is made: it follows no redirect, and takes its proxies as values.

use std::error::Error;

use reqwest::{Certificate, Client, ClientBuilder, NoProxy, Proxy, redirect};
use url::{Host, Url};

/// Proxies and extra roots, for the forge and the models alike.
#[derive(Clone, Default)]
pub struct Network {
    pub https_proxy: Option<String>,
    pub http_proxy: Option<String>,
    /// Hosts that are reached directly, as in `NO_PROXY`.
    pub no_proxy: Option<String>,
    /// PEM bundles that are trusted beside the system's roots.
    pub ca_pem: Vec<Vec<u8>>,
}

/// Why no client can be made. No variant quotes a value, since a proxy's address can hold a password.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NetworkError {
    #[error("{0} is not the address of a proxy; write it as http://HOST:PORT")]
    Proxy(&'static str),
    #[error("the CA bundle holds no certificate; it must be PEM text with BEGIN CERTIFICATE")]
    Bundle,
    #[error("TLS could not be set up ({0}); check the CA bundle and the system's roots")]
    Tls(String),
}

impl Network {
    /// Finds mistakes in the values without the cost of loading the system's roots.
    pub fn check(&self) -> Result<(), NetworkError> {
        self.builder().map(drop)
    }

    pub fn builder(&self) -> Result<ClientBuilder, NetworkError> {
        let mut builder = Client::builder()
            .user_agent(concat!("quorum/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .no_proxy();
        let direct = || self.no_proxy.as_deref().and_then(NoProxy::from_string);
        if let Some(address) = &self.https_proxy {
            let proxy = Proxy::https(address).map_err(|_| NetworkError::Proxy("HTTPS_PROXY"))?;
            builder = builder.proxy(proxy.no_proxy(direct()));
        }
        if let Some(address) = &self.http_proxy {
            let proxy = Proxy::http(address).map_err(|_| NetworkError::Proxy("HTTP_PROXY"))?;
            builder = builder.proxy(proxy.no_proxy(direct()));
        }
        for pem in &self.ca_pem {
            let roots = Certificate::from_pem_bundle(pem).ok().filter(|roots| !roots.is_empty());
            builder = builder.tls_certs_merge(roots.ok_or(NetworkError::Bundle)?);
        }
        Ok(builder)
    }

    /// Like [`Network::builder`] for a client of one origin. Plain http spares it the system's
    /// roots, which take longer to load than a small review takes.
    pub fn builder_for(&self, origin: &Url) -> Result<ClientBuilder, NetworkError> {
        let tls_proxy = self.http_proxy.as_ref().is_some_and(|proxy| proxy.starts_with("https:"));
        let builder = self.builder()?;
        Ok(if origin.scheme() == "http" && !tls_proxy {
            builder.tls_certs_only([])
        } else {
            builder
        })
    }

    pub fn client(&self) -> Result<Client, NetworkError> {
        build(self.builder()?)
    }

    pub fn client_for(&self, origin: &Url) -> Result<Client, NetworkError> {
        build(self.builder_for(origin)?)
    }
}

pub(super) fn build(builder: ClientBuilder) -> Result<Client, NetworkError> {
    builder.build().map_err(|error| NetworkError::Tls(root_cause(&error)))
}

/// The innermost error, since reqwest's own names only the step that failed and the URL.
pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.last().unwrap_or(error).to_string()
}

/// Whether the URL names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
