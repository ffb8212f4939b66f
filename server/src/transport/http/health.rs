//! `/health`. It needs no credentials, so it says nothing but whether searches would work.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::Mutex;

use crate::log;
use crate::tools::Tools;

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Checks take turns among themselves, and do not queue behind searches.
pub async fn answer(tools: Arc<Tools>, turns: Arc<Mutex<()>>) -> Response {
    let check = async {
        let turn = turns.lock_owned().await;
        let in_turn = move || {
            let _turn = turn;
            probe(&tools)
        };
        tokio::task::spawn_blocking(in_turn).await?
    };
    let outcome = tokio::time::timeout(TIME_LIMIT, check).await;
    let (status, body) = match outcome.context("the store or a model does not answer").flatten() {
        Ok(()) => (StatusCode::OK, r#"{"status":"ok"}"#),
        Err(cause) => {
            log::error("The health check failed", &cause);
            (StatusCode::SERVICE_UNAVAILABLE, r#"{"status":"unavailable"}"#)
        }
    };
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
    (status, headers, body).into_response()
}

fn probe(tools: &Tools) -> Result<()> {
    let pinned = tools.settings.pin_collection.as_ref();
    let collections = tools.store.collections()?;
    for collection in collections.iter().filter(|own| pinned.is_none_or(|name| *name == own.name)) {
        let model = || collection.model.iter().try_for_each(|model| tools.embedders.probe(model));
        let outcome = tools.store.probe(&collection.name).and_then(|()| model());
        outcome.with_context(|| format!("collection {:?}", collection.name))?;
    }
    Ok(())
}
