//! Follows the API server's audit log, which grows too long to be read twice.

use std::fs::File;
use std::io::{BufRead, BufReader};

use anyhow::Result;
use capstan_testbed::plane::{Audited, Plane};

pub struct Audit {
    log: BufReader<File>,
    /// A line that was half written when it was read.
    partial: String,
}

impl Audit {
    pub fn open(plane: &Plane) -> Result<Self> {
        Ok(Self {
            log: BufReader::new(File::open(plane.audit_log())?),
            partial: String::new(),
        })
    }

    /// The managers' requests since the last call, but for those to their Lease.
    pub fn news(&mut self) -> Result<Vec<Audited>> {
        let mut requests = Vec::new();
        while self.log.read_line(&mut self.partial)? > 0 && self.partial.ends_with('\n') {
            if self
                .partial
                .contains(r#""username":"system:serviceaccount:"#)
            {
                requests.extend(Audited::parse(&self.partial));
            }
            self.partial.clear();
        }
        requests.retain(|request| request.resource != "leases");
        Ok(requests)
    }
}
