//! Tells a failure of TLS from the other failures to connect. The driver keeps its errors' kinds
//! private, so this notes how far it has come.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};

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

#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Stage>>);

impl Progress {
    /// Gives the stage before.
    pub fn replace(&self, stage: Stage) -> Stage {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), stage)
    }
}

pub struct Watched<T>(pub T, pub Progress);

impl<T: MakeTlsConnect<Socket>> MakeTlsConnect<Socket> for Watched<T>
where
    T::TlsConnect: TlsConnect<Socket, Error = io::Error, Future: Send + 'static>,
{
    type Stream = T::Stream;
    type TlsConnect = Watched<T::TlsConnect>;
    type Error = T::Error;

    fn make_tls_connect(&mut self, host: &str) -> Result<Self::TlsConnect, T::Error> {
        self.1.replace(Stage::Asking);
        Ok(Watched(self.0.make_tls_connect(host)?, self.1.clone()))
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
        let Self(tls, progress) = self;
        progress.replace(Stage::Handshake);
        let handshake = tls.connect(socket);
        Box::pin(async move {
            let stream = handshake.await?;
            progress.replace(Stage::Elsewhere);
            Ok(stream)
        })
    }
}
