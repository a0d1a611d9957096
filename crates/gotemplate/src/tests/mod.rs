use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::functions::{join_host_port, trim_suffix, trunc};
use crate::{Error, Functions, MissingKey, Template};

/// Templates, each with what Go 1.26's text/template printed for it.
static GO: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("go.json")).unwrap());

fn go_cases() -> Vec<(String, String)> {
    serde_json::from_value(GO["cases"].clone()).unwrap()
}

fn functions() -> Functions {
    Functions::default()
        .with("JoinHostPort", join_host_port)
        .with("trimSuffix", trim_suffix)
        .with("trunc", trunc)
}

fn render(source: &str) -> Result<String, Error> {
    Template::parse(source)?.render(&GO["data"], &functions())
}

#[track_caller]
fn assert_fails(source: &str, expected: &str) {
    let error = render(source)
        .map(|output| output.len())
        .unwrap_err()
        .to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn prints_what_go_prints() {
    for (source, expected) in go_cases() {
        assert_eq!(render(&source), Ok(expected), "{source}");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (source, expected) in [
        ("a\n{{ .s \n\n", "line 2: unclosed action"),
        ("\n{{ if .t }}\n\n", "line 2: {{if}} has no {{end}}"),
        ("{{/*\n*/ -}}\n\n{{ end }}", "line 4: unexpected {{end}}"),
        (
            "{{if 1}}{{else}}\n{{else}}{{end}}",
            "line 2: expected {{end}}",
        ),
        (
            "{{if false}}\n{{ upper .s }}{{end}}",
            "line 2: function \"upper\" is not defined",
        ),
        (
            "{{if 1}}{{$x := 1}}{{end}}\n{{$x}}",
            "line 2: variable $x is not defined",
        ),
        (
            "{{$x := 1}}{{define \"t\"}}{{$x}}{{end}}",
            "variable $x is not defined",
        ),
        (
            "{{define \"t\"}}a{{end}}\n{{define \"t\"}}b{{end}}",
            "line 2: template \"t\" is defined twice",
        ),
        ("{{template \"t\"}}", "template \"t\" is not defined"),
        ("{{break}}", "outside {{range}}"),
        ("{{}}", "expected a value"),
        ("{{ \"a\n\" }}", "line 1: the closing \" is missing"),
        ("{{ 'ab' }}", "not one character"),
        ("{{ \"\\d\" }}", "bad escape \\d"),
        ("{{ 1x }}", "bad number"),
        ("{{ .a-b }}", "bad number \"-b\""),
        ("{{ .s } }", "unexpected '}'"),
        ("\r\n\r\n{{ .s.x }}", "line 3: cannot read .x of a string"),
        ("{{ .null.x }}", "cannot read .x of nil"),
        ("{{ .s 1 }}", "only a function takes arguments"),
        (
            "{{ eq .i \"42\" }}",
            "eq: cannot compare an integer with a string",
        ),
        ("{{ index .l 3 }}", "index: 3 is out of range"),
        ("{{ slice .u 1 }}", "splits a character"),
        ("{{ range .s }}{{ end }}", "cannot range over a string"),
        (
            "{{ JoinHostPort .s 80 }}",
            "JoinHostPort: takes a host and a port",
        ),
        ("{{ printf \"%x\" .f }}", "not supported"),
    ] {
        assert_fails(source, expected);
    }
}

#[test]
fn a_missing_key_can_be_an_error_that_lists_the_keys() {
    let template = Template::parse("{{ .Prot }}")
        .unwrap()
        .missing_key(MissingKey::Error);
    let error = template
        .render(&json!({"Port": 1, "IPv6": true}), &functions())
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 1: there is no .Prot; the keys here are: IPv6, Port"
    );
}

#[test]
fn a_windows_file_renders_like_any_other() {
    assert_eq!(
        render("\u{feff}a\r\n{{ .i -}}\r\nb\r\n").unwrap(),
        "a\n42b\n"
    );
}

#[test]
fn naming_functions_cut_as_sprig_does() {
    let source = r#"{{ trimSuffix "-" (trunc 3 "ab-cd") }} {{ trunc -2 .s }} {{ .s | trunc 9 }} {{ trunc -9 .s }} {{ trunc 2 "aé" }}"#;
    assert_eq!(render(source).unwrap(), "ab lo hello hello a");
}

#[test]
fn size_depth_time_and_memory_are_bounded() {
    assert_fails(&"x".repeat((1 << 20) + 1), "larger than 1 MiB");
    assert_fails(&"{{if 1}}".repeat(100_000), "100 deep");
    assert_fails(&format!("{{{{{}}}}}", "(".repeat(100_000)), "100 deep");
    assert_fails(
        r#"{{define "t"}}{{range 1}}{{template "t"}}{{end}}{{end}}{{template "t"}}"#,
        "100 deep",
    );
    assert_fails("{{range 9223372036854775807}}{{end}}", "steps");
    assert_fails(
        r#"{{$x := "a"}}{{range 64}}{{$x = print $x $x}}{{end}}"#,
        "steps",
    );
    assert_fails(
        r#"{{range 1000}}{{printf "%9999d" 1}}{{end}}"#,
        "larger than 4 MiB",
    );
    assert_fails(
        &format!("{{{{$x := printf {:?} 1}}}}", "%9999[1]d".repeat(1000)),
        "larger than 4 MiB",
    );
    assert_fails(
        r#"{{printf "%99999999999999999999d" 1}}"#,
        "width or precision",
    );
    assert!(
        render(&format!("{{{{{}}}}}", "f".repeat(9999)))
            .unwrap_err()
            .message
            .len()
            < 400
    );
}

#[test]
fn the_deepest_template_allowed_fits_the_stack() {
    let source = format!("{{{{{}1{}}}}}", "(print ".repeat(100), ")".repeat(100));
    assert_eq!(render(&source).unwrap(), "1");
    assert_eq!(
        render(&format!(
            "{}x{}",
            "{{range 1}}".repeat(100),
            "{{end}}".repeat(100)
        ))
        .unwrap(),
        "x"
    );
}

#[test]
fn damaged_templates_never_panic() {
    let (mut random, cases) = (fastrand::Rng::with_seed(1), go_cases());
    let alphabet: Vec<char> = "{}()|.$\"'`\\-,:=%*[]/019ex é世\n".chars().collect();
    let mut rendered = 0;
    for _ in 0..10_000 {
        let mut source: Vec<char> = random.choice(&cases).unwrap().0.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..source.len());
            source.splice(
                at..at + random.usize(..2),
                random.choice(&alphabet).copied(),
            );
        }
        rendered += usize::from(render(&source.into_iter().collect::<String>()).is_ok());
    }
    assert!(rendered > 500, "only {rendered} got past the parser");
}
