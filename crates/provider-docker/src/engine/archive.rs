//! Files in and out of a container as tar archives, which needs no program inside it.

use std::io::{self, Read};

use bollard::query_parameters::{
    ContainerArchiveInfoOptions, DownloadFromContainerOptions, UploadToContainerOptions,
};
use capstan_door::{Change, Fault};
use futures::StreamExt;

use super::{Container, Engine, SLOW_CALL, faults};

const MAX_DOWNLOAD: usize = 8 << 20;

/// Files to put under one existing directory of a container, in the order added.
pub struct Upload {
    directory: &'static str,
    files: Vec<(String, u32, Vec<u8>)>,
}

impl Upload {
    pub fn under(directory: &'static str) -> Self {
        Self {
            directory,
            files: Vec::new(),
        }
    }

    pub fn add(&mut self, path: impl Into<String>, mode: u32, content: impl Into<Vec<u8>>) {
        self.files.push((path.into(), mode, content.into()));
    }

    pub fn archive(&self) -> io::Result<Vec<u8>> {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, mode, content) in &self.files {
            let mut header = tar::Header::new_gnu();
            header.set_mode(*mode);
            header.set_uid(0);
            header.set_gid(0);
            header.set_size(content.len() as u64);
            archive.append_data(&mut header, path, content.as_slice())?;
        }
        archive.into_inner()
    }
}

impl Engine {
    /// `what` names the files for `plan` and the logs.
    pub async fn upload(
        &self,
        container: &Container,
        what: &str,
        upload: &Upload,
    ) -> Result<(), Fault> {
        let archive = upload.archive().map_err(|error| {
            Fault::rejected("InternalError", "cannot pack files").with_detail(error)
        })?;
        let options = UploadToContainerOptions {
            path: upload.directory.to_owned(),
            ..Default::default()
        };
        let call = async {
            let reply = self
                .docker
                .upload_to_container(
                    &container.id,
                    Some(options),
                    bollard::body_full(archive.into()),
                )
                .await;
            reply.map_err(|error| self.fault(&format!("copy {what} into {container}"), error))
        };
        self.door
            .within(SLOW_CALL)
            .change(
                Change::update("PutContainerArchive", format!("{what} in {container}")),
                call,
            )
            .await
    }

    /// A text file of up to 8 MiB, or `None` when there is none. Sees volumes, but not tmpfs mounts.
    pub async fn read_file(
        &self,
        container: &Container,
        path: &str,
    ) -> Result<Option<String>, Fault> {
        let unreadable = |problem| {
            Fault::transient("UnreadableFile", format!("{path} in {container} {problem}"))
        };
        let options = DownloadFromContainerOptions {
            path: path.to_owned(),
        };
        let call = async {
            let mut chunks = std::pin::pin!(
                self.docker
                    .download_from_container(&container.id, Some(options))
            );
            let mut archive = Vec::new();
            while let Some(chunk) = chunks.next().await {
                let chunk = faults::unless(&[404], chunk)
                    .map_err(|error| self.fault(&format!("read {path} in {container}"), error))?;
                let Some(chunk) = chunk else { return Ok(None) };
                archive.extend(chunk);
                if archive.len() > MAX_DOWNLOAD {
                    return Err(unreadable("is larger than 8 MiB"));
                }
            }
            first_file(&archive)
                .map(Some)
                .map_err(|error| unreadable("arrived damaged").with_detail(error))
        };
        self.door.read("ContainerArchive", call).await
    }

    pub async fn has_file(&self, container: &Container, path: &str) -> Result<bool, Fault> {
        let options = ContainerArchiveInfoOptions {
            path: path.to_owned(),
        };
        let call = async {
            let reply = faults::unless(
                &[404],
                self.docker
                    .get_container_archive_info(&container.id, Some(options))
                    .await,
            );
            reply.map_err(|error| self.fault(&format!("look for {path} in {container}"), error))
        };
        Ok(self
            .door
            .read("ContainerArchiveInfo", call)
            .await?
            .is_some())
    }
}

fn first_file(archive: &[u8]) -> io::Result<String> {
    let mut archive = tar::Archive::new(archive);
    let entry = archive
        .entries()?
        .next()
        .ok_or(io::ErrorKind::UnexpectedEof)??;
    let mut content = Vec::new();
    entry.take(MAX_DOWNLOAD as u64).read_to_end(&mut content)?;
    Ok(String::from_utf8_lossy(&content).into_owned())
}
