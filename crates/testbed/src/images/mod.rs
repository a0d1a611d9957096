//! Container images built without a registry, from Debian's and conda-forge's packages.

mod archive;
mod debian;
mod node;
mod program;
mod small;

use std::io::Seek;

use anyhow::{Context, Result};
use bollard::query_parameters::{ImportImageOptions, TagImageOptions};
use futures::TryStreamExt;
use tokio_util::io::ReaderStream;

pub use archive::sha256;
pub(crate) use debian::Debian;
pub use program::Program;

use crate::engine::Engine;
use crate::tools::{cache_dir, say};

/// The release that [`Image::Node`] runs.
pub const KUBERNETES_VERSION: &str = "v1.34.3";
/// kubeadm's `imageRepository` on [`Image::Node`]. The name is reserved, so that a missing image
/// is never pulled from a stranger.
pub const REPOSITORY: &str = "capstan.invalid";
/// The tag of the etcd image in [`Image::Node`].
pub const ETCD_TAG: &str = "3.5.16-0";
/// The tag of the CoreDNS image in [`Image::Node`].
pub const COREDNS_TAG: &str = "v1.8.4";
/// A BusyBox image that pods on [`Image::Node`] can use.
pub const POD_IMAGE: &str = "capstan.invalid/busybox:local";
/// The repository and tag of the provider's default load balancer image.
pub const STOCK_HAPROXY: (&str, &str) = ("kindest/haproxy", "v20230606-42a2262b");

const SEARCH_PATH: &str = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// An image that the test bed can build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Image {
    /// The load balancer. In an engine of ours it also goes by the stock image's name.
    Haproxy,
    /// BusyBox. `crictl`, `ctr`, `kubeadm`, `kubectl` and `systemctl` add their arguments to
    /// `/calls.log`, and fail if `/fail/<program>` exists.
    TinyNode,
    /// A real Kubernetes node.
    Node,
}

impl Image {
    /// The name to run it by.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Haproxy => "capstan.invalid/haproxy:local",
            Self::TinyNode => "capstan.invalid/tiny-node:local",
            Self::Node => "capstan.invalid/node:local",
        }
    }

    /// Builds the layers that the cache lacks.
    pub fn build(self) -> Result<()> {
        self.built().map(drop)
    }

    /// Writes the image as an archive.
    pub fn save(self, file: &std::path::Path) -> Result<()> {
        archive::write(&[self.built()?], std::fs::File::create(file)?)
    }

    /// Builds the image if need be, and loads it unless the engine has the same content.
    pub async fn load(self, engine: &Engine) -> Result<()> {
        let built = tokio::task::spawn_blocking(move || self.built()).await??;
        let docker = engine.docker();
        if engine.image_id(self.name()).await? != Some(built.id()?) {
            say(&format!("Loading {} into the engine", self.name()));
            let mut file = tempfile::tempfile_in(cache_dir()?)?;
            let output = file.try_clone()?;
            tokio::task::spawn_blocking(move || archive::write(&[built], output)).await??;
            file.rewind()?;
            let body = ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 20);
            let progress = docker.import_image_stream(ImportImageOptions::default(), body, None);
            let loaded = progress.try_collect::<Vec<_>>().await;
            loaded.with_context(|| format!("loading {}", self.name()))?;
        }
        if self == Self::Haproxy && engine.is_ours() {
            let (repo, tag) = STOCK_HAPROXY;
            let options = TagImageOptions {
                repo: Some(repo.into()),
                tag: Some(tag.into()),
            };
            docker.tag_image(self.name(), Some(options)).await?;
        }
        Ok(())
    }

    fn built(self) -> Result<archive::Built> {
        match self {
            Self::Haproxy => small::haproxy(),
            Self::TinyNode => small::tiny_node(),
            Self::Node => node::node(),
        }
    }
}
