//! The image of one program, such as a manager.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::archive::{self, Built, Layer};
use super::{SEARCH_PATH, small};
use crate::tools::{cache_dir, conda, run};

/// An image that holds `binary` as `/manager`, and Mozilla's CA roots.
pub struct Program<'a> {
    pub binary: &'a Path,
    pub tag: &'a str,
    pub is_root: bool,
    /// Adds BusyBox, which Tilt needs to replace the binary.
    pub has_shell: bool,
}

impl Program<'_> {
    /// A binary that is not static brings this machine's shared libraries with it.
    pub fn save(&self, archive: &Path) -> Result<()> {
        let scratch = tempfile::tempdir_in(cache_dir()?)?;
        let own = Layer::build_in(scratch.path(), |root| {
            if self.has_shell {
                root.merge_usr()?;
            }
            root.copy(self.binary, "manager")?;
            root.copy(&Self::ca_roots()?, "etc/ssl/certs/ca-certificates.crt")?;
            // It fails on a static binary.
            let libraries = run(Command::new("ldd").arg(self.binary)).unwrap_or_default();
            for path in libraries
                .split_whitespace()
                .filter_map(|it| it.strip_prefix('/'))
            {
                root.copy(&Path::new("/").join(path), path)?;
            }
            Ok(())
        })?;
        let shell = self.has_shell.then(small::busybox).transpose()?;
        let user = if self.is_root { "0:0" } else { "65532:65532" };
        let image = Built {
            tag: self.tag.into(),
            layers: shell.into_iter().chain([own]).collect(),
            settings: json!({"Entrypoint": ["/manager"], "User": user, "Env": [SEARCH_PATH]}),
        };
        archive::write(&[image], File::create(archive)?)
    }

    /// Not this machine's, which may trust its owner's private authorities.
    pub fn ca_roots() -> Result<std::path::PathBuf> {
        Ok(conda(&["ca-certificates"])?.join("ssl/cacert.pem"))
    }
}
