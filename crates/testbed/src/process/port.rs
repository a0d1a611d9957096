use std::fmt;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::ops::Range;

use anyhow::{Context, Result};

/// Below the ports that the kernel hands to outgoing connections, and below node ports.
const RANGE: Range<u16> = 15000..30000;

/// A loopback TCP port that no other test takes while this value lives, even if its server is down.
#[derive(Debug)]
pub struct Port {
    number: u16,
    /// The UDP port of the same number serves as a lock between processes.
    _reservation: Option<UdpSocket>,
}

impl Port {
    pub fn free() -> Result<Self> {
        let reserve = |number| {
            let reservation = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            Some(Self {
                number,
                _reservation: Some(reservation),
            })
        };
        (0..200)
            .find_map(|_| reserve(fastrand::u16(RANGE)))
            .context("no free port on 127.0.0.1: is the loopback interface up?")
    }

    /// A port that an earlier run chose.
    pub(crate) fn remembered(number: u16) -> Self {
        Self {
            number,
            _reservation: None,
        }
    }

    pub fn number(&self) -> u16 {
        self.number
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(f)
    }
}
