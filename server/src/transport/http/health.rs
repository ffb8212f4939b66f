//! `/health`. It needs no credentials, so it says nothing but whether searches would work.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::Mutex;

use crate::log;
use crate::tools::Tools;
use crate::transport::auth::Authenticator;

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Checks take turns among themselves, and do not queue behind searches.
pub async fn answer(
    tools: Arc<Tools>,
    authenticator: Arc<Authenticator>,
    turns: Arc<Mutex<()>>,
) -> Response {
    let check = async {
        let turn = turns.lock_owned().await;
        let in_turn = move || {
            let _turn = turn;
            probe(&tools, &authenticator)
        };
        tokio::task::spawn_blocking(in_turn).await?
    };
    let outcome = tokio::time::timeout(TIME_LIMIT, check).await;
    let (status, body) = match outcome.context("the store or a model does not answer").flatten() {
        Ok(faults) if faults.is_empty() => (StatusCode::OK, r#"{"status":"ok"}"#),
        // Searches still work, so the server must not be taken out of service.
        Ok(faults) => {
            tracing::warn!(cause = faults.join("; "), "The health check found a fault");
            (StatusCode::OK, r#"{"status":"degraded"}"#)
        }
        Err(cause) => {
            log::error("The health check failed", &cause);
            (StatusCode::SERVICE_UNAVAILABLE, r#"{"status":"unavailable"}"#)
        }
    };
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
    (status, headers, body).into_response()
}

/// Gives the faults that searches outlive.
fn probe(tools: &Tools, authenticator: &Authenticator) -> Result<Vec<String>> {
    let mut faults = authenticator.key_faults()?;
    let pinned = tools.settings.pin_collection.as_ref();
    let collections = tools.store.collections()?;
    for collection in collections.iter().filter(|own| pinned.is_none_or(|name| *name == own.name)) {
        let model = || collection.model.iter().try_for_each(|model| tools.embedders.probe(model));
        let outcome = tools.store.probe(&collection.name).and_then(|()| model());
        outcome.with_context(|| format!("collection {:?}", collection.name))?;
        faults.extend(tools.store.warning(&collection.name)?);
    }
    Ok(faults)
}
