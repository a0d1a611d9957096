use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::*;

const SAMPLE: &str = "## template: jinja
#cloud-config
runcmd:
  - 'join --name {{ ds.meta_data.local_hostname }} && echo {{ .Other }}'
  - [sleep, 010, 'a b']
  -
  - true
write_files:
-   path: /late
    defer: true
-   path: etc/a
    owner: nobody:adm
    permissions: 0640
    append: true
    content: |
      one
      two
bootcmd:
  - early
users:
  - name: x
ntp:
";

fn cloud(text: &str) -> Result<Plan, Error> {
    parse(text.as_bytes(), Format::CloudConfig, "host-1")
}

fn ignition(config: &serde_json::Value) -> Result<Plan, Error> {
    parse(config.to_string().as_bytes(), Format::Ignition, "host-1")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn file(path: &str, content: &str) -> File {
    File {
        path: path.into(),
        content: content.into(),
        mode: 0o644,
        owner: None,
        append: false,
    }
}

fn exec(line: &str) -> Step {
    Step::Exec(line.split(' ').map(Into::into).collect())
}

#[test]
fn cloud_config_runs_in_cloud_inits_order() {
    let plan = cloud(SAMPLE).unwrap();
    let appended = File {
        mode: 0o640,
        owner: Some("nobody:adm".into()),
        append: true,
        ..file("/etc/a", "one\ntwo\n")
    };
    assert_eq!(
        plan.steps,
        [
            Step::Shell("early".into()),
            Step::Write(appended),
            Step::Write(file("/late", "")),
            Step::Shell("join --name host-1 && echo {{ .Other }}".into()),
            Step::Exec(vec!["sleep".into(), "010".into(), "a b".into()]),
            Step::Shell("true".into()),
        ]
    );
    assert_eq!(plan.skipped, ["users"]);
}

#[test]
fn crlf_a_bom_and_gzip_change_nothing() {
    let expected = cloud(SAMPLE);
    assert_eq!(
        cloud(&format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))),
        expected
    );
    assert_eq!(
        parse(&gzip(SAMPLE.as_bytes()), Format::CloudConfig, "host-1"),
        expected
    );
}

#[test]
fn variables_need_the_jinja_header() {
    let plan = cloud("runcmd: ['echo {{ local_hostname }}']").unwrap();
    assert_eq!(
        plan.steps,
        [Step::Shell("echo {{ local_hostname }}".into())]
    );
}

#[test]
fn a_repeated_section_adds_to_the_first() {
    assert_eq!(
        cloud("runcmd: [a]\nruncmd: [b]").unwrap().steps,
        [Step::Shell("a".into()), Step::Shell("b".into())]
    );
    assert_eq!(cloud("#cloud-config\n"), Ok(Plan::default()));
}

#[test]
fn every_encoding_decodes() {
    let bytes = [0, 159, 146, 150, b'\r', b'\n'];
    let (plain, packed) = (STANDARD.encode(bytes), STANDARD.encode(gzip(&bytes)));
    let wrapped = format!("|\n    {}\n    {}\n", &packed[..8], &packed[8..]);
    for (encoding, content) in [
        ("b64", plain.clone()),
        (" Base64 ", plain.clone()),
        ("text/plain", format!("!!binary {plain}")),
        ("gzip", format!("!!binary {packed}")),
        ("gz", format!("!!binary {wrapped}")),
        ("gz+b64", packed.clone()),
        ("gzip+base64", wrapped.clone()),
    ] {
        let plan = cloud(&format!(
            "write_files:\n- path: /f\n  encoding: '{encoding}'\n  content: {content}\n"
        ));
        assert_eq!(
            plan.unwrap().steps,
            [Step::Write(File {
                content: bytes.into(),
                ..file("/f", "")
            })],
            "{encoding}"
        );
    }
}

#[test]
fn errors_name_the_place_and_quote_nothing() {
    for (text, expected) in [
        ("runcmd: [\"s3cret", "not valid YAML"),
        ("s3cret", "expected cloud-config"),
        ("runcmd: s3cret", "line 1"),
        ("runcmd:\n- echo s3cret: x", "runcmd[0]: reads as a mapping"),
        ("runcmd: [[]]", "runcmd[0]"),
        ("runcmd: [\"s3cret\\0\"]", "NUL"),
        ("runcmd: [*s3cret]", "not valid YAML"),
        ("#!/bin/sh\ns3cret", "scripts"),
        (" \n", "is empty"),
        ("write_files: [{content: s3cret}]", "write_files[0].path"),
        (
            "write_files: [{path: \"/s3cret\\nb\"}]",
            "write_files[0].path",
        ),
        ("write_files: [{path: /a, append: s3cret}]", "line 1"),
        (
            "write_files: [{path: /a, encoding: s3cret}]",
            "write_files[0].encoding",
        ),
        (
            "write_files: [{path: /a, permissions: s3cret}]",
            "write_files[0].permissions",
        ),
        (
            "write_files: [{path: /a, source: {uri: s3cret}}]",
            "write_files[0].source",
        ),
        (
            "write_files: [{path: /a, encoding: b64, content: s3cret!}]",
            "not valid base64",
        ),
        (
            "write_files: [{path: /a, encoding: gzip, content: s3cret}]",
            "not valid gzip",
        ),
    ] {
        let error = cloud(text).expect_err(text).to_string();
        assert!(
            error.contains(expected) && !error.contains("s3cret"),
            "{text}: {error}"
        );
    }
    assert!(Format::named(b"s3cret").is_err());
    assert_eq!(Format::named(b"Ignition\n"), Ok(Format::Ignition));
}

#[test]
fn files_share_one_size_limit() {
    let entry = format!(
        "- {{path: /f, encoding: gz+b64, content: {}}}\n",
        STANDARD.encode(gzip(&vec![0; 6 << 20]))
    );
    assert!(cloud(&format!("write_files:\n{}", entry.repeat(2))).is_ok());
    let error = cloud(&format!("write_files:\n{}", entry.repeat(3))).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("write_files[2].content: the data expands past 16 MiB"),
        "{error}"
    );
    let bomb = gzip(&vec![b' '; 1 << 20]).repeat(1000);
    assert!(
        parse(&bomb, Format::CloudConfig, "")
            .unwrap_err()
            .to_string()
            .contains("16 MiB")
    );
    assert!(cloud(&format!("runcmd: [{}]", "a,".repeat(MAX_STEPS + 1))).is_err());
}

#[test]
fn unbounded_yaml_is_refused() {
    let mut laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
    for level in 1..20 {
        laughs += &format!(
            "a{level}: &a{level} [{}]\n",
            format!("*a{},", level - 1).repeat(9)
        );
    }
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000));
    let deep = format!("a: {}", "[".repeat(100_000));
    let block = format!("a:\n{}x", "- ".repeat(50_000));
    for text in [laughs, wide, deep, block, "a: &a [*a]".to_owned()] {
        assert!(cloud(&text).is_err(), "{}", &text[..10]);
    }
    assert_eq!(
        cloud("a: &a [ls, /]\nruncmd: [*a, *a]").unwrap().steps,
        [exec("ls /"), exec("ls /")]
    );
}

#[test]
fn ignition_2_writes_files_then_starts_units() {
    let plan = ignition(&json!({
        "ignition": {"config": {}, "version": "2.3.0"},
        "networkd": {},
        "passwd": {"users": [{"name": "core"}]},
        "storage": {
            "disks": [{"device": "/dev/sda"}],
            "files": [{"filesystem": "root", "path": "/a", "mode": 448, "append": true, "user": {"name": "u"},
                       "group": {"id": 4}, "contents": {"source": "data:,a%20b+%0A", "verification": {}}}],
        },
        "systemd": {"units": [
            {"name": "a.service", "enabled": true, "contents": "[Unit]"},
            {"name": "b.service", "dropins": [{"name": "10.conf", "contents": "[Service]"}]},
            {"name": "c.service", "mask": true},
        ]},
    }))
    .unwrap();
    assert_eq!(
        plan.steps,
        [
            Step::Write(File {
                mode: 0o700,
                owner: Some("u:4".into()),
                append: true,
                ..file("/a", "a b+\n")
            }),
            Step::Write(file("/etc/systemd/system/a.service", "[Unit]")),
            Step::Write(file("/etc/systemd/system/b.service.d/10.conf", "[Service]")),
            exec("systemctl daemon-reload"),
            exec("systemctl mask --now -- c.service"),
            exec("systemctl enable --now -- a.service"),
        ]
    );
    assert_eq!(plan.skipped, ["passwd", "storage.disks"]);
}

#[test]
fn ignition_3_has_compression_fragments_and_links() {
    let source = format!("data:;base64,{}", STANDARD.encode(gzip(b"one")));
    let plan = ignition(&json!({"ignition": {"version": "3.4.0"}, "storage": {
        "directories": [{"path": "/d/"}],
        "files": [{"path": "/a", "contents": {"source": source, "compression": "gzip"}, "append": [{"source": "data:,two"}]}],
        "links": [{"path": "/d/l", "target": "../a"}],
    }}));
    let written = Step::Write(file("/a", "onetwo"));
    assert_eq!(
        plan.unwrap().steps,
        [
            exec("mkdir -p /d"),
            exec("chmod 755 /d"),
            written,
            exec("mkdir -p /d/"),
            exec("ln -sfn -- ../a /d/l")
        ]
    );
}

#[test]
fn bad_ignition_quotes_nothing() {
    for config in [
        json!("s3cret"),
        json!({"s3cret": 1}),
        json!({"ignition": {}, "storage": {"files": [{"path": "/a", "mode": "s3cret"}]}}),
        json!({"ignition": {}, "storage": {"files": [{"path": "/a", "contents": {"source": "https://s3cret"}}]}}),
        json!({"ignition": {}, "systemd": {"units": [{"name": "../s3cret"}]}}),
    ] {
        assert!(
            !ignition(&config)
                .unwrap_err()
                .to_string()
                .contains("s3cret")
        );
    }
    assert!(
        parse(
            format!("{{\"a\":{}", "[".repeat(100_000)).as_bytes(),
            Format::Ignition,
            ""
        )
        .is_err()
    );
}

#[test]
fn damaged_data_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..2000 {
        let mut data = SAMPLE.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..data.len());
            data[at] = *random.choice(b"{}[]&*!|>'\":-#\n\t \xff0").unwrap();
        }
        accepted += usize::from(parse(&data, Format::CloudConfig, "h").is_ok());
    }
    assert!((1..2000).contains(&accepted));
}

#[test]
fn old_line_ends_and_a_document_marker_change_nothing() {
    let text = "## template: jinja\n#cloud-config\nruncmd:\n- echo {{ local_hostname }}\n";
    for variant in [text.replace('\n', "\r"), format!("---\n{text}")] {
        let plan = parse(variant.as_bytes(), Format::CloudConfig, "node").unwrap();
        assert_eq!(plan.steps, [Step::Shell("echo node".into())], "{variant:?}");
    }
}
