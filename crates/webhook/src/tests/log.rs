//! Each test's log. A test's server runs on the test's own thread.

use std::cell::RefCell;
use std::io::{Result, Write};

thread_local!(static LOG: RefCell<Vec<u8>> = RefCell::default());

struct Sink;

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        LOG.with_borrow_mut(|log| log.write(bytes))
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

pub fn capture() {
    let subscriber = tracing_subscriber::fmt().with_env_filter("capstan=trace");
    subscriber.with_writer(|| Sink).try_init().ok();
}

/// What was logged since the last call.
pub fn take() -> String {
    String::from_utf8(LOG.take()).unwrap()
}
