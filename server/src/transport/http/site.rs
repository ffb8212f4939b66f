//! What every request over HTTP is answered with.

use std::sync::Arc;

use super::Origins;
use crate::transport::Server;
use crate::transport::auth::Authenticator;

#[derive(Clone)]
pub struct Site {
    pub server: Server,
    pub authenticator: Arc<Authenticator>,
    pub origins: Origins,
    pub public_url: Option<String>,
}
