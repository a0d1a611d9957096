//! What happens inside a node's container between its start and its joining the cluster.

mod image;
pub mod kubeadm;
mod redact;
pub mod runner;

use capstan_door::Fault;
use jiff::{SignedDuration, Timestamp};

use crate::engine::{Container, Engine};
pub use image::NodeImage;

/// How long to wait for systemd's line on the console, in case the image never prints it.
const CONSOLE_PATIENCE: SignedDuration = SignedDuration::from_secs(60);
const MARKER_FOUND: i64 = 64;
/// Older Go providers left no marker of their own, and a restart empties `/run`.
const PROBE: &str = r#"
for sign in "$1" /run/cluster-api/bootstrap-success.complete /etc/kubernetes/kubelet.conf; do
    if [ -e "$sign" ]; then exit 64; fi
done
if [ "$2" = true ]; then systemctl is-active --quiet multi-user.target || exit 1; fi
if command -v crictl >/dev/null; then crictl ps >/dev/null || exit 1; fi
"#;

#[derive(Debug, PartialEq, Eq)]
pub enum Readiness {
    Booting,
    Ready,
    /// Somebody has already begun to bootstrap it.
    Bootstrapped,
}

pub async fn readiness(engine: &Engine, container: &Container) -> Result<Readiness, Fault> {
    let systemd = engine.has_file(container, "/lib/systemd/systemd").await?;
    // With cgroup v2, a program started too early lands in the root cgroup and breaks systemd's boot.
    if systemd
        && container
            .started
            .is_some_and(|started| Timestamp::now().duration_since(started) < CONSOLE_PATIENCE)
    {
        let console = engine.console(container, 500).await?;
        let reached =
            |line: &str| line.contains("Reached target") && line.contains("Multi-User System");
        if !console.lines().any(reached) && !console.contains("detected cgroup v1") {
            return Ok(Readiness::Booting);
        }
    }
    let command = [
        "/bin/sh",
        "-c",
        PROBE,
        "sh",
        runner::MARKER,
        &systemd.to_string(),
    ];
    let exit = engine
        .run(container, "see whether it has booted", &command)
        .await?;
    match exit.code {
        0 => Ok(Readiness::Ready),
        1 => Ok(Readiness::Booting),
        MARKER_FOUND => Ok(Readiness::Bootstrapped),
        _ => Err(
            Fault::transient("NotReady", format!("cannot run /bin/sh in {container}"))
                .with_detail(end_of(&exit.output, 500)),
        ),
    }
}

/// Copies an image from the engine into the node's containerd. Safe to repeat.
pub async fn preload(engine: &Engine, container: &Container, image: &str) -> Result<(), Fault> {
    engine.ensure_image(image).await?;
    let exit = engine
        .run_on_image(
            container,
            &["ctr", "--namespace=k8s.io", "images", "import", "-"],
            image,
        )
        .await?;
    if exit.code != 0 {
        let message = format!(
            "containerd in {container} did not import image {image}; the Event has its answer"
        );
        return Err(
            Fault::transient("PreLoadFailed", message).with_detail(end_of(&exit.output, 500))
        );
    }
    Ok(())
}

/// The last bytes of a program's output, since an Event holds 1 KiB.
pub fn end_of(output: &str, bytes: usize) -> &str {
    let output = output.trim();
    output
        .get(output.ceil_char_boundary(output.len().saturating_sub(bytes))..)
        .unwrap_or_default()
}
