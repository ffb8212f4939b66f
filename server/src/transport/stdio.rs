//! One client on standard input and output. Nothing else may write to the latter.

use anyhow::Result;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use super::{MAX_REQUEST_BYTES, Server, raw_filter};
use crate::access::Identity;

pub async fn serve(server: Server, who: Identity) -> Result<()> {
    let (requests, feed) = tokio::io::duplex(64 * 1024);
    tokio::spawn(forward(feed));
    let server = Server { local_user: Some(who), ..server };
    match server.serve((requests, tokio::io::stdout())).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Passes on each line of standard input, with its filter preserved.
async fn forward(mut feed: DuplexStream) -> std::io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let mut is_too_long = false;
    loop {
        let mut line = Vec::new();
        if (&mut input).take(MAX_REQUEST_BYTES as u64).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let is_whole = line.len() < MAX_REQUEST_BYTES || line.ends_with(b"\n");
        if is_whole && !is_too_long {
            feed.write_all(&raw_filter::preserve(&line)).await?;
        } else if is_whole {
            // Its id is unknown, so the client gets the error for a line that is no JSON.
            tracing::error!("A request of more than 10 MiB was dropped");
            feed.write_all(b"too long\n").await?;
        }
        is_too_long = !is_whole;
    }
}
