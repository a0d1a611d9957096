use base64::Engine as _;

use super::*;
use crate::{Operation, Verdict};

fn conversion(objects: Vec<Value>) -> Value {
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview", "request": {
        "uid": "u-2", "desiredAPIVersion": "example.com/v2", "objects": objects,
    }})
}

fn widget(version: &str, name: &str, spec: &str) -> Value {
    let metadata = json!({"name": name, "namespace": "ns"});
    json!({"apiVersion": format!("example.com/{version}"), "kind": "Widget", "metadata": metadata, "spec": spec})
}

fn converter() -> Hooks {
    Hooks::default().convert(|mut object, desired| match object["spec"].as_str() {
        Some("bad") => Err("spec: unreadable".into()),
        Some("panic") => panic!("on purpose"),
        _ => {
            object["apiVersion"] = desired.into();
            Ok(object)
        }
    })
}

#[tokio::test]
async fn hidden_managed_fields_reach_no_hook_and_no_patch() {
    let hooks = Hooks::default().mutate("/mutate", |request, object| {
        object["spec"] = json!([request.object["metadata"], request.old_object["metadata"]]);
        Verdict::default()
    });
    let server = Running::hooks(hooks.without_managed_fields(), Limits::default()).await;
    let object = json!({"metadata": {"name": "a", "managedFields": [{"manager": "b"}]}});
    let review = admission("UPDATE", object.clone(), object);
    let response = server.review("/mutate", &review).await;
    let patch = base64::engine::general_purpose::STANDARD
        .decode(response["patch"].as_str().unwrap())
        .unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&patch).unwrap(),
        json!([{"op": "add", "path": "/spec", "value": [{"name": "a"}, {"name": "a"}]}])
    );
}

#[tokio::test]
async fn an_edit_becomes_a_patch_and_no_edit_none() {
    let hooks = Hooks::default().mutate("/mutate", |_, object| {
        object["spec"]["a/b"] = 1.into();
        Verdict::default()
    });
    let server = Running::hooks(hooks, Limits::default()).await;
    let response = server
        .review(
            "/mutate?timeout=10s",
            &admission("CREATE", json!({"spec": {"x": 2}}), Value::Null),
        )
        .await;
    assert_eq!(
        (&response["allowed"], &response["patchType"]),
        (&json!(true), &json!("JSONPatch"))
    );
    let patch = base64::engine::general_purpose::STANDARD
        .decode(response["patch"].as_str().unwrap())
        .unwrap();
    let patch: Value = serde_json::from_slice(&patch).unwrap();
    assert_eq!(
        patch,
        json!([{"op": "add", "path": "/spec/a~1b", "value": 1}])
    );

    for (operation, object) in [
        ("CREATE", json!({"spec": {"a/b": 1}})),
        ("DELETE", Value::Null),
    ] {
        let response = server
            .review("/mutate", &admission(operation, object, Value::Null))
            .await;
        assert_eq!(response, json!({"uid": "u-1", "allowed": true}));
    }
}

#[tokio::test]
async fn every_hook_on_a_path_is_heard() {
    let hooks = Hooks::default()
        .validate("/validate", |request| {
            assert!(request.dry_run && request.operation == Operation::Update);
            Verdict::refuse("spec.size", format!("was {}", request.old_object["size"]))
        })
        .validate("/validate", |_| Verdict {
            warnings: vec!["old".into()],
            ..Verdict::refuse("spec.name", "required")
        });
    let server = Running::hooks(hooks, Limits::default()).await;
    let response = server
        .review(
            "/validate",
            &admission("UPDATE", json!({}), json!({"size": 3})),
        )
        .await;
    assert_eq!(
        (&response["allowed"], &response["warnings"]),
        (&json!(false), &json!(["old"]))
    );
    let status = &response["status"];
    assert_eq!(status["code"], 422);
    assert_eq!(
        status["message"],
        r#"Widget.example.com "one" is invalid: spec.size: was 3; spec.name: required"#
    );
    assert_eq!(status["details"]["causes"][1]["field"], "spec.name");
}

#[tokio::test]
async fn a_list_larger_than_any_admission_review_is_converted_in_order() {
    let server = Running::hooks(converter(), Limits::default()).await;
    let spec = &"x".repeat(1 << 20);
    let list = |version| {
        (0..17)
            .map(move |n| widget(version, &n.to_string(), spec))
            .chain([widget("v2", "same", "bad")])
    };
    let response = server
        .review("/convert", &conversion(list("v1").collect()))
        .await;
    assert_eq!(response["result"]["status"], "Success");
    assert!(response["convertedObjects"] == list("v2").collect::<Value>());
}

#[tokio::test]
async fn a_failed_conversion_names_the_object() {
    let server = Running::hooks(converter(), Limits::default()).await;
    let response = server
        .review(
            "/convert",
            &conversion(vec![widget("v1", "a", ""), widget("v1", "b", "bad")]),
        )
        .await;
    let message = "cannot convert Widget ns/b to example.com/v2: spec: unreadable";
    assert_eq!(
        response["result"],
        json!({"status": "Failure", "message": message})
    );
}

#[tokio::test]
async fn a_panic_fails_one_request() {
    let hooks = converter().validate("/fragile", |request| {
        assert!(request.object.is_object(), "on purpose");
        Verdict::default()
    });
    let server = Running::hooks(hooks, Limits::default()).await;
    let response = server
        .review("/fragile", &admission("CREATE", json!(1), Value::Null))
        .await;
    assert_eq!(
        (&response["allowed"], &response["status"]["code"]),
        (&json!(false), &json!(500))
    );
    assert_eq!(
        server
            .review("/fragile", &admission("CREATE", json!({}), Value::Null))
            .await["allowed"],
        true
    );
    for (spec, status) in [("panic", "Failure"), ("", "Success")] {
        let response = server
            .review("/convert", &conversion(vec![widget("v1", "a", spec)]))
            .await;
        assert_eq!(response["result"]["status"], status);
    }
    assert_eq!(metric("controller_runtime_webhook_panics_total"), 1.0);
    assert_eq!(
        metric("controller_runtime_conversion_webhook_panics_total"),
        1.0
    );
}

#[tokio::test]
async fn bad_requests_are_refused_and_only_known_paths_become_labels() {
    let server = Running::hooks(
        Hooks::default().validate("/counted", |_| Verdict::default()),
        Limits::default(),
    )
    .await;
    server
        .review("/counted", &admission("CREATE", json!({}), Value::Null))
        .await;
    let deep = admission("CREATE", json!("DEEP"), Value::Null)
        .to_string()
        .replace("\"DEEP\"", &"[".repeat(100_000));
    for body in ["", "{}", "not json", &deep] {
        assert_eq!(server.post("/counted", body).await.0, 400);
    }
    assert_eq!(server.post("/made-up", "{}").await.0, 404);
    assert_eq!(server.post("/convert", "{}").await.0, 404);

    assert_eq!(
        metric(r#"controller_runtime_webhook_requests_total{webhook="/counted",code="200"}"#),
        1.0
    );
    assert_eq!(
        metric(r#"controller_runtime_webhook_requests_total{webhook="/counted",code="400"}"#),
        4.0
    );
    assert_eq!(
        metric(r#"controller_runtime_webhook_latency_seconds_count{webhook="/counted"}"#),
        5.0
    );
    let text = capstan_telemetry::encode();
    assert!(
        text.contains(r#"controller_runtime_webhook_requests_in_flight{webhook="/counted"} 0"#)
    );
    assert!(!text.contains("made-up"));
}

#[tokio::test]
async fn oversized_reviews_are_refused_declared_or_not() {
    let limits = Limits {
        admission_bytes: 1000,
        conversion_bytes: 3000,
        buffered_bytes: 2000,
        ..Limits::default()
    };
    let server = Running::hooks(
        converter().validate("/small", |_| Verdict::default()),
        limits,
    )
    .await;
    assert_eq!(
        reply(server.begin("/small", "Content-Length: 1001", "").await)
            .await
            .0,
        413
    );
    assert_eq!(
        reply(server.begin("/convert", "Content-Length: 3001", "").await)
            .await
            .0,
        413
    );
    let chunk = format!("3e9\r\n{}\r\n", " ".repeat(1001));
    assert_eq!(
        reply(
            server
                .begin("/small", "Transfer-Encoding: chunked", &chunk)
                .await
        )
        .await
        .0,
        413
    );
    assert_eq!(server.post("/convert", &" ".repeat(2001)).await.0, 429);

    // Each request gives its share of the buffer back.
    let exact = format!(
        "{:1000}",
        admission("CREATE", json!({}), Value::Null).to_string()
    );
    for _ in 0..3 {
        assert_eq!(server.post("/small", &exact).await.0, 200);
    }
}
