//! The runtime that owns the test bed's sockets. Each `#[tokio::test]` has a runtime that ends
//! with it, which would take the connections of a shared plane along.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(2).enable_all().build()
});

pub(crate) fn runtime() -> Result<&'static Runtime> {
    (RUNTIME.as_ref()).map_err(|error| anyhow!("starting a runtime: {error}"))
}

pub(crate) async fn run<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    runtime()?.spawn(work).await?
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    runtime()?.spawn_blocking(work).await?
}
