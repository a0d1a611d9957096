//! Layers and images in the format of `docker save`, which Docker and containerd both load.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use aws_lc_rs::digest;
use serde_json::{Value, json};

use crate::tools::{checkout, fingerprint, install_once};

const BUFFER: usize = 1 << 20;

/// A tar file in the cache.
#[derive(Clone)]
pub(super) struct Layer {
    path: PathBuf,
    digest: String,
}

impl Layer {
    /// The layer that `fill` lays out. It is built again when `inputs` change.
    pub fn build(
        name: &str,
        inputs: impl AsRef<[u8]>,
        fill: impl FnOnce(&Root) -> Result<()>,
    ) -> Result<Self> {
        let key = format!("layer-{name}-{}", fingerprint(inputs));
        let what = format!("the image layer {name}");
        Self::stored(&install_once(&key, &what, |staging| {
            Self::store(staging, fill)
        })?)
    }

    /// A layer that is kept in the empty folder `dir`, and not in the cache.
    pub fn build_in(dir: &Path, fill: impl FnOnce(&Root) -> Result<()>) -> Result<Self> {
        Self::store(dir, fill)?;
        Self::stored(dir)
    }

    fn store(dir: &Path, fill: impl FnOnce(&Root) -> Result<()>) -> Result<()> {
        let root = Root(dir.join("root"));
        fs::create_dir(&root.0)?;
        fill(&root)?;
        let path = dir.join("layer.tar");
        pack(
            &root.0,
            BufWriter::with_capacity(BUFFER, File::create(&path)?),
        )?
        .flush()?;
        fs::write(dir.join("digest"), sha256(File::open(path)?)?)?;
        Ok(fs::remove_dir_all(root.0)?)
    }

    fn stored(dir: &Path) -> Result<Self> {
        Ok(Self {
            path: dir.join("layer.tar"),
            digest: fs::read_to_string(dir.join("digest"))?,
        })
    }

    /// The files of `hack/images/<name>`.
    pub fn files(name: &str) -> Result<Self> {
        let folder = checkout().join("hack/images").join(name);
        let packed = pack(&folder, Vec::new())?;
        Self::build(&format!("{name}-files"), &packed, |root| {
            Ok(tar::Archive::new(packed.as_slice()).unpack(root.path())?)
        })
    }
}

/// The top of a file system that is being laid out. Paths are relative to it.
pub(super) struct Root(PathBuf);

impl Root {
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn folders(&self, paths: &[&str]) -> Result<()> {
        paths
            .iter()
            .try_for_each(|path| Ok(fs::create_dir_all(self.0.join(path))?))
    }

    /// Makes `path` a symbolic link to `target`.
    pub fn link(&self, path: &str, target: &str) -> Result<()> {
        symlink(target, self.place(path)?).with_context(|| format!("linking {path}"))
    }

    pub fn copy(&self, from: &Path, path: &str) -> Result<()> {
        let copied = fs::copy(from, self.place(path)?);
        copied
            .map(drop)
            .with_context(|| format!("copying {}", from.display()))
    }

    /// Links `/bin` and its kin into `/usr`, so that every layer agrees on where files are.
    pub fn merge_usr(&self) -> Result<()> {
        for name in ["bin", "lib", "lib64", "sbin"] {
            let target = format!("usr/{name}");
            self.folders(&[&target])?;
            self.link(name, &target)?;
        }
        Ok(())
    }

    fn place(&self, path: &str) -> Result<PathBuf> {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
        Ok(path)
    }
}

/// Layers, and how to start a container from them.
pub(super) struct Built {
    pub tag: String,
    pub layers: Vec<Layer>,
    /// The `config` object of an OCI image configuration.
    pub settings: Value,
}

impl Built {
    /// The id that an engine gives this image. It stands for the whole content.
    pub fn id(&self) -> Result<String> {
        Ok(format!(
            "sha256:{}",
            sha256(self.configuration().as_bytes())?
        ))
    }

    fn configuration(&self) -> String {
        let digests = self
            .layers
            .iter()
            .map(|layer| format!("sha256:{}", layer.digest));
        let architecture = match std::env::consts::ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            other => other,
        };
        json!({
            "architecture": architecture,
            "os": "linux",
            "config": self.settings,
            "rootfs": {"type": "layers", "diff_ids": digests.collect::<Vec<_>>()},
        })
        .to_string()
    }
}

/// Writes one archive that holds the images. A layer that they share is stored once.
pub(super) fn write(images: &[Built], file: File) -> Result<()> {
    let mut archive = tar::Builder::new(BufWriter::with_capacity(BUFFER, file));
    archive.mode(tar::HeaderMode::Deterministic);
    let mut layers = BTreeMap::new();
    let mut manifest = Vec::new();
    for (index, image) in images.iter().enumerate() {
        let configuration = format!("{index}.json");
        append(&mut archive, &configuration, &image.configuration())?;
        let mut names = Vec::new();
        for layer in &image.layers {
            let name = format!("{}.tar", layer.digest);
            layers.insert(name.clone(), &layer.path);
            names.push(name);
        }
        manifest.push(json!({"Config": configuration, "RepoTags": [image.tag], "Layers": names}));
    }
    for (name, path) in layers {
        archive.append_path_with_name(path, name)?;
    }
    append(&mut archive, "manifest.json", &json!(manifest).to_string())?;
    Ok(archive.into_inner()?.flush()?)
}

fn append(archive: &mut tar::Builder<impl Write>, name: &str, text: &str) -> Result<()> {
    let mut header = tar::Header::new_gnu();
    header.set_size(text.len().try_into()?);
    header.set_mode(0o644);
    Ok(archive.append_data(&mut header, name, text.as_bytes())?)
}

/// Equal trees give equal bytes, whoever owns the files and whenever they were written.
fn pack<W: Write>(root: &Path, output: W) -> Result<W> {
    let mut archive = tar::Builder::new(output);
    archive.mode(tar::HeaderMode::Deterministic);
    archive.follow_symlinks(false);
    archive.sparse(false);
    let mut pending = vec![root.to_owned()];
    while let Some(folder) = pending.pop() {
        let listing =
            fs::read_dir(&folder).with_context(|| format!("reading {}", folder.display()));
        let mut entries = listing?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let path = entry.path();
            archive.append_path_with_name(&path, path.strip_prefix(root)?)?;
            if entry.file_type()?.is_dir() {
                pending.push(path);
            }
        }
    }
    Ok(archive.into_inner()?)
}

pub fn sha256(input: impl std::io::Read) -> Result<String> {
    let mut input = BufReader::with_capacity(BUFFER, input);
    let mut hash = digest::Context::new(&digest::SHA256);
    while !input.fill_buf()?.is_empty() {
        hash.update(input.buffer());
        input.consume(input.buffer().len());
    }
    Ok(hex::encode(hash.finish()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(files: &[(&str, &str)]) -> Vec<u8> {
        let dir = tempfile::tempdir().unwrap();
        let root = Root(dir.path().to_owned());
        root.link("dangling", "/nowhere").unwrap();
        for (path, text) in files {
            fs::write(root.place(path).unwrap(), text).unwrap();
        }
        pack(root.path(), Vec::new()).unwrap()
    }

    #[test]
    fn a_layer_depends_on_content_alone() {
        let first = packed(&[("etc/a", "1"), ("usr/b", "2")]);
        assert!(first == packed(&[("usr/b", "2"), ("etc/a", "1")]));
        assert!(first != packed(&[("etc/a", "1"), ("usr/b", "3")]));
    }
}
