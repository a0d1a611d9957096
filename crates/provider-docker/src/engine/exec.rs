//! Programs run inside a container. Each counts as a change, so none runs at rest or in `plan`.

use std::time::Duration;

use bollard::errors::Error;
use bollard::exec::{StartExecOptions, StartExecResults};
use bollard::models::ExecConfig;
use bytes::Bytes;
use capstan_door::{Change, Fault};
use futures::{Stream, StreamExt};
use tokio::io::AsyncWriteExt;

use super::{Container, Engine, SLOW_CALL, TRANSFER, tail};

pub struct Exit {
    pub code: i64,
    /// The end of stdout and stderr.
    pub output: String,
}

impl Engine {
    /// Runs a program to its end. `purpose` reads after "to".
    pub async fn run(
        &self,
        container: &Container,
        purpose: &str,
        command: &[&str],
    ) -> Result<Exit, Fault> {
        let call = async {
            let reply = self
                .attached(container, command, None::<futures::stream::Empty<_>>)
                .await;
            reply.map_err(|error| self.fault(&format!("{purpose} in {container}"), error))
        };
        self.door
            .within(SLOW_CALL)
            .change(change(container, purpose), call)
            .await
    }

    /// Runs a program with one of the engine's images, as an archive, on its standard input.
    pub async fn run_on_image(
        &self,
        container: &Container,
        command: &[&str],
        image: &str,
    ) -> Result<Exit, Fault> {
        let purpose = format!("load image {image}");
        let call = async {
            let reply = self
                .attached(container, command, Some(self.docker.export_image(image)))
                .await;
            reply.map_err(|error| self.fault(&format!("{purpose} in {container}"), error))
        };
        self.door
            .within(TRANSFER)
            .change(change(container, &purpose), call)
            .await
    }

    /// Starts a program that outlives this connection, and this process.
    pub async fn spawn(
        &self,
        container: &Container,
        purpose: &str,
        command: &[&str],
    ) -> Result<(), Fault> {
        let start = async {
            let exec = self
                .docker
                .create_exec(&container.id, config(command))
                .await?;
            self.docker
                .start_exec(
                    &exec.id,
                    Some(StartExecOptions {
                        detach: true,
                        ..Default::default()
                    }),
                )
                .await
        };
        let call = async {
            start
                .await
                .map(drop)
                .map_err(|error| self.fault(&format!("{purpose} in {container}"), error))
        };
        self.door
            .within(SLOW_CALL)
            .change(change(container, purpose), call)
            .await
    }

    async fn attached(
        &self,
        container: &Container,
        command: &[&str],
        stdin: Option<impl Stream<Item = Result<Bytes, Error>>>,
    ) -> Result<Exit, Error> {
        let config = ExecConfig {
            attach_stdin: Some(stdin.is_some()),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            ..config(command)
        };
        let exec = self.docker.create_exec(&container.id, config).await?;
        let StartExecResults::Attached { output, mut input } =
            self.docker.start_exec(&exec.id, None).await?
        else {
            return Err(Error::DockerStreamError {
                error: "the program's output was not attached".to_owned(),
            });
        };
        let feed = async {
            if let Some(chunks) = stdin {
                let mut chunks = std::pin::pin!(chunks);
                while let Some(chunk) = chunks.next().await {
                    // A program that stops reading explains itself in its exit code.
                    if input.write_all(&chunk?).await.is_err() {
                        break;
                    }
                }
                input.shutdown().await.ok();
            }
            std::future::pending().await
        };
        let output = tokio::select! {
            failed = feed => failed,
            output = tail(output) => output,
        }?;
        loop {
            let state = self.docker.inspect_exec(&exec.id).await?;
            if let (Some(false), Some(code)) = (state.running, state.exit_code) {
                return Ok(Exit { code, output });
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

fn config(command: &[&str]) -> ExecConfig {
    ExecConfig {
        cmd: Some(command.iter().map(ToString::to_string).collect()),
        privileged: Some(true),
        ..Default::default()
    }
}

fn change(container: &Container, purpose: &str) -> Change {
    Change::update("ContainerExec", format!("{container}, to {purpose}"))
}
