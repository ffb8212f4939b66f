//! Streamable HTTP at `/mcp`, `/health` and downloads. There are no sessions: every request is
//! authenticated and stands alone.

mod admission;
mod health;
mod origins;
mod sign_in;
mod site;

use std::net::{TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::sync::Notify;

use super::MAX_REQUEST_BYTES;
use super::auth::Authenticator;
use crate::log;
use crate::tools::{BUSY, Need, ToolError, Tools};
pub use origins::Origins;
pub use site::Site;

/// How long running requests may take after the signal to stop.
const GRACE: Duration = Duration::from_secs(25);
const ESCAPED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-');

/// Refuses to listen beyond this machine without authentication.
pub fn bind(address: &str, authenticator: &Authenticator) -> Result<TcpListener> {
    let addresses: Vec<_> =
        address.to_socket_addrs().context("--listen takes HOST:PORT")?.collect();
    ensure!(
        authenticator.is_required() || addresses.iter().all(|address| address.ip().is_loopback()),
        "listening on {address} needs authentication: set --api-keys, --jwks or FILTERC_PROXY_SECRET, or listen on 127.0.0.1"
    );
    TcpListener::bind(&addresses[..]).with_context(|| format!("cannot listen on {address}"))
}

pub async fn serve(site: Site, listener: TcpListener) -> Result<()> {
    let address = listener.local_addr()?;
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(3 * MAX_REQUEST_BYTES);
    // The host check stops web pages from reaching an open local server. Credentials do that too.
    let config = if site.authenticator.is_required() {
        config.disable_allowed_hosts()
    } else {
        config.with_allowed_hosts(["localhost", "127.0.0.1", "::1", &address.ip().to_string()])
    };
    let handler = site.server.clone();
    let sessions = Arc::new(NeverSessionManager::default());
    let mcp = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config);
    let tools = Arc::clone(&site.server.tools);
    let authenticator = Arc::clone(&site.authenticator);
    let turns = Arc::default();
    let router = Router::new()
        .nest_service("/mcp", mcp)
        .layer(from_fn_with_state(site.clone(), admission::admit))
        .route(sign_in::METADATA, get(sign_in::metadata))
        .route(&format!("{}/mcp", sign_in::METADATA), get(sign_in::metadata))
        .route("/download/{token}", get(download))
        .layer(site.origins.cors())
        .route("/health", get(move || health::answer(tools, authenticator, turns)))
        .fallback(async || StatusCode::NOT_FOUND)
        .with_state(site);

    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let stop = stop_signal()?;
    let stopping = Arc::new(Notify::new());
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
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// A forged or expired link, and a document that is closed or gone, all look the same.
async fn download(State(site): State<Site>, Path(token): Path<String>) -> Response {
    let Site { server, authenticator, .. } = site;
    let not_found =
        || (StatusCode::NOT_FOUND, "This link is invalid or has expired.").into_response();
    let Some(claim) = server.tools.links.as_ref().and_then(|links| links.verify(&token)) else {
        return not_found();
    };
    let who = claim.who.clone();
    let fetch = move |tools: &Tools, _: &dyn Fn() -> bool| {
        let Some(who) = authenticator.identify_again(claim.who.clone()) else { return Ok(None) };
        Ok(tools.download(&claim.collection, &claim.source, &who)?.zip(Some(claim.source.clone())))
    };
    let (bytes, source) = match server.run(&who, Need::Nothing, fetch).await {
        Ok(Some(file)) => file,
        Err(ToolError::Internal { summary, cause }) => {
            log::error("A download failed", &cause);
            return (StatusCode::SERVICE_UNAVAILABLE, summary).into_response();
        }
        Err(ToolError::Busy) => return (StatusCode::SERVICE_UNAVAILABLE, BUSY).into_response(),
        _ => return not_found(),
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
