//! Runs bootstrap steps inside the container, which also keeps their progress. The manager only
//! starts the runner and reads its status, so it can die at any point without repeating a step.

use std::time::Duration;

use capstan_bootstrap::{Plan, Step};
use capstan_door::Fault;

use super::redact::redact;
use crate::engine::{Container, Engine, Upload};

const SCRIPT: &str = include_str!("runner.sh");
/// On the container's volume, so that it outlasts a restart and can be read without running a program.
pub const STATE_DIRECTORY: &str = "/var/lib/capstan";
/// The Go provider's sign that bootstrap has begun. Each provider honours the other's.
pub const MARKER: &str = "/run/cluster-api/capd.bootstrap.started";
const MAX_LABEL: usize = 300;

#[derive(Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    Done,
    Failed(Failure),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    /// Free of anything from the bootstrap data.
    pub summary: String,
    /// The command and the end of its output.
    pub detail: String,
}

/// `None` until a runner has started.
pub async fn status(engine: &Engine, container: &Container) -> Result<Option<Status>, Fault> {
    let text = engine
        .read_file(container, &format!("{STATE_DIRECTORY}/status"))
        .await?;
    Ok(text.map(|text| parse_status(&text, &boot(container))))
}

/// Safe to repeat: each attempt has its own directory, and only the first runner runs.
pub async fn start(
    engine: &Engine,
    container: &Container,
    plan: Plan,
    timeout: Duration,
) -> Result<(), Fault> {
    let name = format!("job-{:016x}", fastrand::u64(..));
    engine
        .upload(
            container,
            "the bootstrap data",
            &job(plan, &format!("lib/capstan/{name}")),
        )
        .await?;
    let directory = format!("{STATE_DIRECTORY}/{name}");
    let (script, seconds) = (
        format!("{directory}/run"),
        timeout.as_secs().max(1).to_string(),
    );
    let command = [
        "/bin/sh",
        &script,
        &directory,
        STATE_DIRECTORY,
        MARKER,
        &seconds,
        &boot(container),
    ];
    engine
        .spawn(container, "run the bootstrap data", &command)
        .await
}

fn boot(container: &Container) -> String {
    container
        .started
        .unwrap_or_default()
        .as_microsecond()
        .to_string()
}

fn job(plan: Plan, directory: &str) -> Upload {
    let mut upload = Upload::under("/var");
    upload.add(format!("{directory}/run"), 0o600, SCRIPT);
    for (index, step) in plan.steps.into_iter().enumerate() {
        let mut add = |name: &str, content: Vec<u8>| {
            upload.add(format!("{directory}/{}/{name}", index + 1), 0o600, content)
        };
        add("label", format!("{}\n", label(&step)).into());
        let words = match step {
            Step::Write(file) => {
                let owner = file.owner.unwrap_or_default();
                add(
                    "file",
                    format!("{}\n{:o}\n{}\n{owner}\n", file.path, file.mode, file.append).into(),
                );
                add("content", file.content);
                continue;
            }
            Step::Shell(line) => vec!["/bin/sh".to_owned(), "-c".to_owned(), line],
            Step::Exec(words) => words,
        };
        for (index, word) in words.into_iter().enumerate() {
            add(&format!("word{index}"), word.into());
        }
    }
    upload
}

/// One line that tells a person which step this is.
fn label(step: &Step) -> String {
    let text = match step {
        Step::Write(file) => format!("write {}", file.path),
        Step::Shell(line) => redact(line),
        Step::Exec(words) => redact(&words.join(" ")),
    };
    text.trim()
        .replace(char::is_control, " ")
        .chars()
        .take(MAX_LABEL)
        .collect()
}

fn parse_status(text: &str, boot: &str) -> Status {
    let mut lines = text.splitn(3, '\n');
    let facts: Vec<_> = lines.next().unwrap_or_default().split(' ').collect();
    let (label, output) = (
        lines.next().unwrap_or_default(),
        lines.next().unwrap_or_default(),
    );
    let number = |word: &str| word.parse::<u32>().unwrap_or_default();
    let summary = match facts[..] {
        ["done", ..] => return Status::Done,
        ["failed", step, code, _] => format!(
            "bootstrap step {} exited with code {}",
            number(step),
            number(code)
        ),
        ["timeout", step, ..] => format!("bootstrapTimeout ran out in step {}", number(step)),
        ["running", step, _, started] if started != boot => format!(
            "the container restarted during bootstrap step {}",
            number(step)
        ),
        // Includes the instant between the file's creation and its first line.
        _ => return Status::Running,
    };
    Status::Failed(Failure {
        summary,
        detail: format!("`{label}`: {}", super::end_of(&redact(output), 450)),
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;
    use std::process::{Child, Command};

    use capstan_bootstrap::File;

    use super::*;

    fn launch(root: &Path, name: &str, steps: &[Step], seconds: &str) -> Child {
        runner(root, name, steps, seconds).spawn().unwrap()
    }

    fn runner(root: &Path, name: &str, steps: &[Step], seconds: &str) -> Command {
        let archive = job(
            Plan {
                steps: steps.to_vec(),
                skipped: Vec::new(),
            },
            name,
        )
        .archive()
        .unwrap();
        tar::Archive::new(archive.as_slice()).unpack(root).unwrap();
        let paths = [
            root.join(name).join("run"),
            root.join(name),
            root.to_owned(),
            root.join("run/marker"),
        ];
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", "exec /bin/sh \"$@\" 3>&1", "sh"])
            .args(paths)
            .args([seconds, "7"])
            .current_dir(root);
        command
    }

    fn run(root: &Path, steps: &[Step], seconds: &str) -> Status {
        launch(root, "job-1", steps, seconds).wait().unwrap();
        parse_status(&fs::read_to_string(root.join("status")).unwrap(), "7")
    }

    fn shell(line: &str) -> Step {
        Step::Shell(line.to_owned())
    }

    #[test]
    fn paths_contents_and_arguments_stay_data() {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("a b/$(touch x)`touch x`;'\"\\*");
        let file = |append| File {
            path: path.to_str().unwrap().into(),
            content: b"\0$HOME\n\n".into(),
            mode: 0o640,
            owner: None,
            append,
        };
        let print = [
            "/bin/sh",
            "-c",
            "printf '<%s>' \"$@\" >words",
            "sh",
            "",
            "$(touch x) *\n\n",
        ]
        .map(String::from);
        let steps = [
            Step::Write(file(false)),
            Step::Write(file(true)),
            Step::Exec(print.into()),
        ];
        assert_eq!(run(root.path(), &steps, "600"), Status::Done);
        assert_eq!(fs::read(&path).unwrap(), b"\0$HOME\n\n".repeat(2));
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o7777,
            0o640
        );
        assert_eq!(
            fs::read_to_string(root.path().join("words")).unwrap(),
            "<><$(touch x) *\n\n>"
        );
        assert!(!root.path().join("x").exists() && !root.path().join("job-1").exists());
    }

    #[test]
    fn of_many_runners_only_one_runs() {
        let root = tempfile::tempdir().unwrap();
        let steps = [shell(
            "echo ran >>count; until [ -e go ]; do sleep 0.05; done",
        )];
        let runners: Vec<_> = (0..8)
            .map(|index| launch(root.path(), &format!("job-{index}"), &steps, "600"))
            .collect();
        fs::write(root.path().join("go"), "").unwrap();
        for mut runner in runners {
            runner.wait().unwrap();
        }
        assert_eq!(run(root.path(), &steps, "600"), Status::Done);
        assert_eq!(
            fs::read_to_string(root.path().join("count")).unwrap(),
            "ran\n"
        );
    }

    #[test]
    fn the_go_providers_marker_stops_a_second_run() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("run")).unwrap();
        fs::write(root.path().join("run/marker"), "started\n").unwrap();
        assert_eq!(run(root.path(), &[shell("false")], "600"), Status::Done);
    }

    #[test]
    fn a_failure_ends_the_run_and_keeps_the_output() {
        let root = tempfile::tempdir().unwrap();
        let steps = [
            shell("true"),
            shell("seq 9000; echo no abcdef.0123456789abcdef >&2; exit 3"),
            shell("touch x"),
        ];
        let Status::Failed(failure) = run(root.path(), &steps, "600") else {
            panic!("it did not fail")
        };
        assert_eq!(failure.summary, "bootstrap step 2 exited with code 3");
        assert!(
            failure.detail.starts_with("`seq 9000; echo no [redacted]")
                && failure.detail.ends_with("9000\nno [redacted]"),
            "{failure:?}"
        );
        assert!(!root.path().join("x").exists());
    }

    #[test]
    fn time_runs_out_for_a_step_and_its_children() {
        let root = tempfile::tempdir().unwrap();
        let steps = [
            shell("(trap '' TERM; sleep 60; echo survived >&3); true"),
            shell("touch x"),
        ];
        // Every descendant inherits the pipe as descriptor 3, so it closes when the last has ended.
        let output = runner(root.path(), "job-1", &steps, "2").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "");
        let status = parse_status(
            &fs::read_to_string(root.path().join("status")).unwrap(),
            "7",
        );
        let Status::Failed(failure) = status else {
            panic!("it did not fail")
        };
        assert!(
            failure.summary.starts_with("bootstrapTimeout ran out"),
            "{failure:?}"
        );
        assert!(!root.path().join("x").exists());
    }

    #[test]
    fn a_restart_of_the_container_fails_a_running_bootstrap() {
        assert_eq!(parse_status("running 2 0 7\nx\n", "7"), Status::Running);
        assert_eq!(parse_status("", "7"), Status::Running);
        assert!(matches!(
            parse_status("running 2 0 7\nx\n", "8"),
            Status::Failed(_)
        ));
        assert_eq!(parse_status("done 0 0 7\n", "8"), Status::Done);
    }
}
