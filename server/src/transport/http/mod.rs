//! Streamable HTTP at `/mcp`, `/health` and downloads. There are no sessions: every request is authenticated
//! and stands alone.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::sync::{Mutex, Notify};

use super::auth::Authenticator;
use super::{MAX_REQUEST_BYTES, Server, raw_filter};
use crate::log;
use crate::store::Store;
use crate::tools::{ToolError, Tools};

/// For an answer that may leave the body unread: the connection cannot be used again.
const CLOSING: [(header::HeaderName, &str); 1] = [(header::CONNECTION, "close")];
/// How much of a refused request's body is read and dropped.
const DRAINED_BYTES: usize = 64 * 1024;
/// How long running requests may take after the signal to stop.
const GRACE: Duration = Duration::from_secs(25);
const ESCAPED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-');

/// Refuses to listen beyond this machine without authentication.
pub fn bind(address: &str, authenticator: &Authenticator) -> Result<std::net::TcpListener> {
    let addresses: Vec<SocketAddr> = std::net::ToSocketAddrs::to_socket_addrs(address)
        .context("--listen takes HOST:PORT")?
        .collect();
    ensure!(
        authenticator.is_required() || addresses.iter().all(|address| address.ip().is_loopback()),
        "listening on {address} needs authentication: set --api-keys, --jwks or FILTERC_PROXY_SECRET, or listen on 127.0.0.1"
    );
    std::net::TcpListener::bind(&addresses[..])
        .with_context(|| format!("cannot listen on {address}"))
}

pub async fn serve(
    server: Server,
    listener: std::net::TcpListener,
    authenticator: Authenticator,
    origins: Vec<String>,
) -> Result<()> {
    let address = listener.local_addr()?;
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(3 * MAX_REQUEST_BYTES)
        .with_allowed_origins(origins)
        .enforce_origin_validation();
    // The host check stops web pages from reaching an open local server. Credentials do that too.
    let config = match authenticator.is_required() {
        true => config.disable_allowed_hosts(),
        false => config.with_allowed_hosts([
            "localhost".to_owned(),
            "127.0.0.1".into(),
            "::1".into(),
            address.ip().to_string(),
        ]),
    };
    let handler = server.clone();
    let mcp = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let (store, turns) = (Arc::clone(&server.tools.store), Arc::default());
    let authenticator = Arc::new(authenticator);
    let router = Router::new()
        .nest_service("/mcp", mcp)
        .layer(from_fn_with_state(Arc::clone(&authenticator), admit))
        .route("/health", get(move || health(store, turns)))
        .route("/download/{token}", get(download))
        .fallback(async || StatusCode::NOT_FOUND)
        .with_state((server, authenticator));

    listener.set_nonblocking(true)?;
    let listener =
        axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(listener)?, |stream| {
            drop(stream.set_nodelay(true))
        });
    let (stop, stopping) = (stop_signal()?, Arc::new(Notify::new()));
    tracing::info!("Serving MCP at http://{address}/mcp");
    let serving = axum::serve(listener, router)
        .with_graceful_shutdown(Arc::clone(&stopping).notified_owned());
    let deadline = async {
        stop.await;
        tracing::info!("Stopping once the running calls are answered");
        stopping.notify_one();
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = serving => served?,
        () = deadline => tracing::warn!("Some requests were cut off"),
    }
    Ok(())
}

/// Listens from now on, not only once it is awaited.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// Needs no credentials, so it says nothing but whether the store answers. Checks take turns among
/// themselves, and do not queue behind searches.
async fn health(store: Arc<dyn Store>, turns: Arc<Mutex<()>>) -> Response {
    let turn = turns.lock_owned().await;
    let check = move || {
        (
            store
                .collections()
                .inspect_err(|cause| log::error("The health check failed", cause))
                .is_ok(),
            turn,
        )
            .0
    };
    let (status, body) = match tokio::task::spawn_blocking(check).await {
        Ok(true) => (StatusCode::OK, r#"{"status":"ok"}"#),
        _ => (StatusCode::SERVICE_UNAVAILABLE, r#"{"status":"unavailable"}"#),
    };
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
    (status, headers, body).into_response()
}

/// Establishes who is asking before the body is used.
async fn admit(
    State(authenticator): State<Arc<Authenticator>>,
    request: Request,
    next: Next,
) -> Response {
    let (mut parts, body) = request.into_parts();
    let headers = parts.headers.clone();
    match tokio::task::spawn_blocking(move || authenticator.identify(&headers)).await {
        Ok(Ok(who)) => parts.extensions.insert(who),
        Ok(Err(reason)) => {
            tracing::warn!(reason, "A request was not authenticated");
            // Closing on unread bytes could reset the connection before the client has our answer.
            let _ = to_bytes(body, DRAINED_BYTES).await;
            return (
                StatusCode::UNAUTHORIZED,
                CLOSING,
                [(header::WWW_AUTHENTICATE, "Bearer")],
                reason,
            )
                .into_response();
        }
        Err(_) => return StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    };
    let Ok(message) = to_bytes(body, MAX_REQUEST_BYTES).await else {
        return (StatusCode::PAYLOAD_TOO_LARGE, CLOSING, "a request may have 10 MiB at most")
            .into_response();
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    next.run(Request::from_parts(parts, Body::from(raw_filter::preserve(&message).into_owned())))
        .await
}

/// A forged or expired link, and a document that is closed or gone, all look the same.
async fn download(
    State((server, authenticator)): State<(Server, Arc<Authenticator>)>,
    Path(token): Path<String>,
) -> Response {
    let fetch = move |tools: &Tools| {
        let Some(claim) = tools.links.as_ref().and_then(|links| links.verify(&token)) else {
            return Ok(None);
        };
        let Some(who) = authenticator.identify_again(claim.who) else { return Ok(None) };
        Ok(tools.download(&claim.collection, &claim.source, &who)?.zip(Some(claim.source)))
    };
    let (bytes, source) = match server.run(fetch).await {
        Ok(Some(file)) => file,
        Err(ToolError::Internal { summary, cause }) => {
            log::error("A download failed", &cause);
            return (StatusCode::SERVICE_UNAVAILABLE, summary).into_response();
        }
        _ => {
            return (StatusCode::NOT_FOUND, "This link is invalid or has expired.").into_response();
        }
    };
    let name = utf8_percent_encode(source.rsplit('/').next().unwrap_or_default(), ESCAPED_IN_NAMES)
        .to_string();
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, &format!("attachment; filename*=UTF-8''{name}")),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private, no-store"),
    ];
    (headers, bytes).into_response()
}
