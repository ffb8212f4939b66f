//! The server under load, with damaged files, and with the providers that it meets in service.

mod damage;
mod load;
mod managed_postgres;
mod operation;
mod sign_in;

use crate::harness::Server;

fn health(server: &Server) -> u16 {
    server.get(&server.url.replace("/mcp", "/health")).status().as_u16()
}
