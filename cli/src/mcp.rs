//! The suite's MCP client, in a build that has it.

use std::time::Duration;

use filterc_conformance::{Backend, Suite};

use crate::exit::{Result, Stop};

#[cfg(feature = "engines")]
pub fn export(suite: &Suite) -> Result<String> {
    Ok(filterc_conformance::mcp::export(suite))
}

#[cfg(feature = "engines")]
pub fn connect(
    address: &str,
    collection: Option<String>,
    timeout: Duration,
) -> Result<Box<dyn Backend>> {
    let token = std::env::var("FILTERC_MCP_TOKEN").ok();
    match filterc_conformance::mcp::McpServer::connect(address, collection, token, timeout) {
        Ok(server) => Ok(Box::new(server)),
        Err(failure) => Err(Stop::Input(format!("the MCP server did not answer: {failure}"))),
    }
}

#[cfg(not(feature = "engines"))]
const LACKING: &str = "this build has no MCP client; build the command with cargo";

#[cfg(not(feature = "engines"))]
pub fn export(_: &Suite) -> Result<String> {
    Err(Stop::Input(LACKING.into()))
}

#[cfg(not(feature = "engines"))]
pub fn connect(_: &str, _: Option<String>, _: Duration) -> Result<Box<dyn Backend>> {
    Err(Stop::Input(LACKING.into()))
}
