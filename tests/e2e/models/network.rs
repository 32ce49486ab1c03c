use std::sync::Arc;

use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;

use super::review;
use crate::support::model::FakeModel;

/// Puts TLS in front of a model. Returns the base URL and the certificate.
async fn behind_tls(model: &FakeModel) -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = made.signing_key.serialize_der().try_into().unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base_url = format!("https://{}/v1", listener.local_addr().unwrap());
    let plain = model.origin().replace("http://", "");
    tokio::spawn(async move {
        while let Ok((outer, _)) = listener.accept().await {
            let Ok(mut outer) = acceptor.accept(outer).await else { continue };
            let mut inner = TcpStream::connect(&plain).await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut outer, &mut inner).await },
            );
        }
    });
    (base_url, made.cert.pem())
}

#[tokio::test]
async fn bound_key_a_server_with_a_private_certificate_is_called_only_once_that_is_trusted() {
    let model = FakeModel::quiet();
    let (base_url, certificate) = behind_tls(&model).await;
    let quorum =
        review(&model).env("QUORUM_RESEARCH_BASE_URL", base_url).file("ca.pem", certificate);

    quorum.run_async().await.exits(3).logs("QUORUM_CA_BUNDLE");
    assert_eq!(model.requests().len(), 0);

    for variable in ["QUORUM_CA_BUNDLE", "SSL_CERT_FILE"] {
        quorum.clone().env(variable, quorum.path("ca.pem")).run_async().await.exits(0);
    }
}

#[test]
fn a_proxy_carries_calls_to_other_machines_and_none_to_this_one() {
    let (model, proxy) = (FakeModel::quiet(), FakeModel::quiet());
    let quorum = review(&model).env("HTTP_PROXY", proxy.origin());

    quorum.run().exits(0);
    quorum.env("QUORUM_RESEARCH_BASE_URL", "http://models.invalid/v1").run().exits(0);

    let carried: Vec<_> = proxy.requests().into_iter().map(|seen| seen.uri).collect();
    assert_eq!(carried, ["http://models.invalid/v1/chat/completions"]);
    assert_eq!(model.calls().len(), 1);
}
