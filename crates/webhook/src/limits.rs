use std::time::Duration;

const MIB: usize = 1 << 20;

/// Bounds on what a client may cost. Each default lies above what the API server sends.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// One admission review, 16 MiB. It holds two objects of at most 3 MiB each, before escaping.
    pub admission_bytes: usize,
    /// One conversion review, 256 MiB. It can hold every object of an unpaged list.
    pub conversion_bytes: usize,
    /// All reviews in progress together, 512 MiB.
    pub buffered_bytes: usize,
    /// The TLS handshake, 15 s. The API server gives up after 10 s.
    pub handshake: Duration,
    /// The wait for a request's headers, 120 s. The API server keeps an idle connection for 90 s,
    /// and closing it first would race with a request that it cannot retry.
    pub idle: Duration,
    /// From a request's headers to its answer, 75 s. The API server waits at most 30 s for
    /// admission and, by default, 60 s for a list.
    pub request: Duration,
    /// The time that requests in progress get at shutdown, 8 s. Pods are killed after 10 s.
    pub drain: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            admission_bytes: 16 * MIB,
            conversion_bytes: 256 * MIB,
            buffered_bytes: 512 * MIB,
            handshake: Duration::from_secs(15),
            idle: Duration::from_secs(120),
            request: Duration::from_secs(75),
            drain: Duration::from_secs(8),
        }
    }
}
