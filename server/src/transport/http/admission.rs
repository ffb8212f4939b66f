//! What happens to a request before MCP sees it.

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use super::Site;
use crate::transport::auth::TokenError;
use crate::transport::mcp::ClientLeft;
use crate::transport::{MAX_REQUEST_BYTES, raw_filter};

/// For an answer that may leave the body unread: the connection cannot be used again.
const CLOSING: [(header::HeaderName, &str); 1] = [(header::CONNECTION, "close")];
/// How much of a refused request's body is read and dropped.
const DRAINED_BYTES: usize = 64 * 1024;
/// The only revision of MCP that has batches, and the one that a request without a header means.
const WITH_BATCHES: &str = "2025-03-26";
const MAX_BATCH: usize = 20;

/// Establishes who is asking before the body is used.
pub async fn admit(State(site): State<Site>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    if let Err(refusal) = identify(site, &mut parts).await {
        // Closing on unread bytes could reset the connection before the client has our answer.
        let _ = to_bytes(body, DRAINED_BYTES).await;
        return (CLOSING, refusal).into_response();
    }
    let Ok(message) = to_bytes(body, MAX_REQUEST_BYTES).await else {
        return (StatusCode::PAYLOAD_TOO_LARGE, CLOSING, "a request may have 10 MiB at most")
            .into_response();
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    // This function is dropped when its client hangs up.
    let left = CancellationToken::new();
    parts.extensions.insert(ClientLeft(left.clone()));
    let _guard = left.drop_guard();

    let may_batch =
        parts.headers.get("mcp-protocol-version").is_none_or(|version| version == WITH_BATCHES);
    match serde_json::from_slice::<Vec<&RawValue>>(&message) {
        Ok(batch) if may_batch && (1..=MAX_BATCH).contains(&batch.len()) => {
            in_turn(&batch, &parts, &next).await
        }
        _ => pass_on(&message, parts, next).await,
    }
}

async fn identify(site: Site, parts: &mut Parts) -> Result<(), Response> {
    if !site.origins.admit(&parts.headers) {
        return Err((StatusCode::FORBIDDEN, "this origin is not allowed").into_response());
    }
    let headers = parts.headers.clone();
    let challenge = site.challenge(&parts.headers);
    match tokio::task::spawn_blocking(move || site.authenticator.identify(&headers)).await {
        Ok(Ok(who)) => {
            parts.extensions.insert(who);
            Ok(())
        }
        Ok(Err(denial)) => {
            tracing::warn!(reason = denial.cause, "A request was not authenticated");
            let (status, error) = match denial.error {
                None => (StatusCode::UNAUTHORIZED, None),
                Some(TokenError::Invalid) => (StatusCode::UNAUTHORIZED, Some("invalid_token")),
                Some(TokenError::InsufficientScope) => {
                    (StatusCode::FORBIDDEN, Some("insufficient_scope"))
                }
            };
            let challenge = challenge.map(|mut parameters| {
                parameters.extend(error.map(|error| format!("error=\"{error}\"")));
                let challenge = format!("Bearer {}", parameters.join(", "));
                (header::WWW_AUTHENTICATE, challenge.trim_end().to_owned())
            });
            Err((status, AppendHeaders(challenge), denial.answer).into_response())
        }
        Err(_) => Err(StatusCode::INTERNAL_SERVER_ERROR.into_response()),
    }
}

async fn pass_on(message: &[u8], parts: Parts, next: Next) -> Response {
    next.run(Request::from_parts(parts, Body::from(raw_filter::preserve(message).into_owned())))
        .await
}

async fn in_turn(batch: &[&RawValue], parts: &Parts, next: &Next) -> Response {
    let mut answers = Vec::new();
    for message in batch {
        let response = pass_on(message.get().as_bytes(), parts.clone(), next.clone()).await;
        match response.status() {
            StatusCode::ACCEPTED => {}
            StatusCode::OK => answers.extend(to_bytes(response.into_body(), usize::MAX).await),
            _ => return response,
        }
    }
    match answers.join(&b","[..]) {
        all if all.is_empty() => StatusCode::ACCEPTED.into_response(),
        all => ([(header::CONTENT_TYPE, "application/json")], [b"[", &all[..], b"]"].concat())
            .into_response(),
    }
}
