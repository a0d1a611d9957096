//! The Go providers, for the swap and the benchmark.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{go, kubernetes, ready_made, run, say};

/// One release of a Go provider.
#[derive(Clone)]
pub struct Peer {
    pub program: PathBuf,
    pub version: String,
    /// Its `infrastructure-components.yaml`.
    pub components: String,
    pub metadata: PathBuf,
}

impl Peer {
    /// CAPA, as pinned in `hack/tools/capa`.
    pub fn aws() -> Result<Self> {
        const MODULE: &str = "sigs.k8s.io/cluster-api-provider-aws/v2";
        let source = go::source("capa", MODULE)?;
        let mut kubectl = Command::new(kubernetes("kubectl")?);
        Ok(Self {
            program: go::optimised_tool("capa", "capa", MODULE)?,
            version: go::version("capa", MODULE)?,
            components: run(kubectl.arg("kustomize").arg(source.join("config/default")))?,
            metadata: source.join("metadata.yaml"),
        })
    }

    /// CAPV, if `$CAPSTAN_TOOLS/capv` holds it. Not every module proxy serves its module.
    pub fn vsphere() -> Result<Option<Self>> {
        let Some(program) = ready_made("capv/capv") else {
            say("CAPV is left out: $CAPSTAN_TOOLS/capv/capv does not exist");
            return Ok(None);
        };
        let beside = |name| {
            ready_made(&format!("capv/{name}"))
                .with_context(|| format!("put CAPV's {name} beside {}", program.display()))
        };
        let version = fs::read_to_string(beside("version")?)?;
        Ok(Some(Self {
            version: version.trim_start_matches('\u{feff}').trim().into(),
            components: fs::read_to_string(beside("infrastructure-components.yaml")?)?,
            metadata: beside("metadata.yaml")?,
            program,
        }))
    }
}
