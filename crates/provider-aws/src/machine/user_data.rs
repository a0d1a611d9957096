//! What an instance finds in its user data.

use std::io::Write;

use capstan_reconcile::Fault;
use flate2::Compression;
use flate2::write::GzEncoder;

/// EC2's limit, before base64.
const LIMIT: usize = 16 * 1024;
/// Cluster API's images for AWS look for the fetched data here.
const TARGET: &str = "/etc/secret-userdata.txt";
const BOUNDARY: &str = "capstan-bootstrap-boundary";

pub fn check_size(data: &[u8]) -> Result<(), Fault> {
    if data.len() <= LIMIT {
        return Ok(());
    }
    let message = format!(
        "the user data has {} bytes, and EC2 takes at most {LIMIT}; shorten the bootstrap data, \
         or have it stored outside the user data",
        data.len()
    );
    Err(Fault::rejected("UserDataTooLarge", message))
}

/// The same data always gives the same bytes.
pub fn gzip(data: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let packed = encoder.write_all(data).and_then(|()| encoder.finish());
    packed.map_err(|error| Fault::transient("InternalError", format!("cannot compress: {error}")))
}

/// Has cloud-init fetch the pieces with these names from `store`, and then obey what they hold.
pub fn fetcher(region: &str, store: &str, names: &[String]) -> Vec<u8> {
    let script = script(region, store, names, TARGET);
    let part = |sort: &str, body: &str| {
        format!("--{BOUNDARY}\r\nContent-Type: text/{sort}\r\n\r\n{body}\r\n")
    };
    let document = [
        format!(
            "MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=\"{BOUNDARY}\"\r\n\r\n"
        ),
        part("cloud-boothook", &format!("#cloud-boothook\n{script}")),
        part("x-include-url", &format!("file://{TARGET}\n")),
        format!("--{BOUNDARY}--\r\n"),
    ];
    document.concat().into_bytes()
}

fn script(region: &str, store: &str, names: &[String], target: &str) -> String {
    let quote = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let names: Vec<_> = names.iter().map(|name| quote(name)).collect();
    format!(
        "#!/bin/bash\nregion={}\nstore={}\ntarget={}\nnames=({})\n{}",
        quote(region),
        quote(store),
        quote(target),
        names.join(" "),
        include_str!("fetch.sh"),
    )
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;
    use std::process::Command;

    use base64::prelude::{BASE64_STANDARD, Engine};

    use super::*;

    /// Stands in for the programs that the script calls. Each piece's first read fails.
    const STUBS: &str = r#"
        sleep() { :; }
        systemctl() { echo "systemctl $*" >>log; }
        aws() {
          case $2 in
            get-*) [ -e "$6.asked" ] || { touch "$6.asked"; return 1; }; cat "$6" ;;
            *) rm "$6" && echo "$1 $2" >>log ;;
          esac
        }
    "#;

    fn run(folder: &Path, store: &str, names: &[String]) -> bool {
        let script = format!("{STUBS}{}", script("a-1", store, names, "data"));
        let output = Command::new("bash")
            .args(["-c", &script])
            .current_dir(folder)
            .output();
        output.unwrap().status.success()
    }

    #[test]
    fn the_script_joins_the_pieces_once_and_deletes_them() {
        for (store, deletion) in [
            ("ssm", "delete-parameter"),
            ("secretsmanager", "delete-secret"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let file = |name: &str| folder.path().join(name);
            let names = ["it's $(exit 1)".to_owned(), "b".to_owned()];
            let packed = gzip(b"#cloud-config\nruncmd: [join]\n").unwrap();
            let pieces = packed
                .chunks(packed.len() / 2 + 1)
                .map(|it| BASE64_STANDARD.encode(it) + "\n");
            let pieces: Vec<_> = pieces.collect();

            fs::write(file(&names[0]), &pieces[0]).unwrap();
            assert!(!run(folder.path(), store, &names), "a piece is missing");
            assert!(!file("data").exists() && !file("data.gz").exists() && !file("log").exists());

            fs::write(file(&names[1]), &pieces[1]).unwrap();
            assert!(run(folder.path(), store, &names) && run(folder.path(), store, &names));
            assert_eq!(
                fs::read(file("data")).unwrap(),
                b"#cloud-config\nruncmd: [join]\n"
            );
            assert_eq!(
                fs::metadata(file("data")).unwrap().permissions().mode() & 0o777,
                0o600
            );
            let log = format!("{store} {deletion}\n").repeat(2) + "systemctl restart cloud-init\n";
            assert_eq!(fs::read_to_string(file("log")).unwrap(), log);
        }
    }

    #[test]
    fn too_much_user_data_is_refused_with_its_size() {
        assert!(check_size(&[0; LIMIT]).is_ok());
        let why = check_size(&[0; LIMIT + 1]).unwrap_err().why();
        assert!(why.message.contains("16385 bytes"), "{why}");
    }
}
