//! The hooks of EKSConfig and its template.

use serde_json::json;

use crate::admission::{admit, fields};

#[test]
fn what_would_be_lost_or_misread_is_refused() {
    let source = json!({"secret": {"name": "a", "key": "b"}});
    for (spec, refused) in [
        (json!({"kubeletExtraArgs": {"v": "it's $(4)\r\n"}}), ""),
        (
            json!({"kubeletExtraArgs": {"v": "4\nUser=root"}}),
            r#"kubeletExtraArgs["v"]"#,
        ),
        (
            json!({"files": [{"content": "a", "contentFrom": source}]}),
            "files[0].content",
        ),
        (
            json!({"users": [{"passwd": "a", "passwdFrom": source}]}),
            "users[0].passwd",
        ),
    ] {
        assert_eq!(
            fields(admit("EKSConfig", None, json!({"spec": spec})).1),
            refused
        );
        let template = json!({"spec": {"template": {"spec": spec}}});
        let found = fields(admit("EKSConfigTemplate", None, template).1);
        assert_eq!(found.replace("template.", ""), refused);
    }
}
