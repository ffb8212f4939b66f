//! Tells a failure of TLS from the other failures to connect. The driver keeps its errors' kinds
//! private, so this notes how far it has come.

use std::io;
use std::pin::Pin;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_postgres::Socket;
use tokio_postgres::tls::{MakeTlsConnect, TlsConnect};

#[derive(Clone, Copy, Default)]
pub enum Stage {
    /// No socket is open yet, or TLS is set up.
    #[default]
    Elsewhere,
    /// The database has not agreed to TLS.
    Asking,
    Handshake,
}

#[derive(Clone)]
pub struct Watched<T> {
    pub tls: T,
    pub stage: Arc<Mutex<Stage>>,
}

impl<T: MakeTlsConnect<Socket>> MakeTlsConnect<Socket> for Watched<T>
where
    T::TlsConnect: TlsConnect<Socket, Error = io::Error, Future: Send + 'static>,
{
    type Stream = T::Stream;
    type TlsConnect = Watched<T::TlsConnect>;
    type Error = T::Error;

    fn make_tls_connect(&mut self, host: &str) -> Result<Self::TlsConnect, T::Error> {
        *self.stage.lock() = Stage::Asking;
        Ok(Watched { tls: self.tls.make_tls_connect(host)?, stage: self.stage.clone() })
    }
}

impl<T> TlsConnect<Socket> for Watched<T>
where
    T: TlsConnect<Socket, Error = io::Error, Future: Send + 'static>,
{
    type Stream = T::Stream;
    type Error = io::Error;
    type Future = Pin<Box<dyn Future<Output = io::Result<T::Stream>> + Send>>;

    fn connect(self, socket: Socket) -> Self::Future {
        let Self { tls, stage } = self;
        *stage.lock() = Stage::Handshake;
        let handshake = tls.connect(socket);
        Box::pin(async move {
            let stream = handshake.await?;
            *stage.lock() = Stage::Elsewhere;
            Ok(stream)
        })
    }
}
