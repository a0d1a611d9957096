use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

/// Every way in which our CRDs and upstream's differ, apart from descriptions, the messages of
/// rules and the addresses that installation fills in. Each line is `KIND.PATH: missing`, `: added`
/// or `: OURS, not THEIRS`.
pub fn crd_differences(ours: &[Value], upstream: &[Value]) -> Vec<String> {
    let [ours, upstream] = [ours, upstream].map(|crds| crds.iter().map(essence).collect());
    let mut lines = Vec::new();
    compare("", &ours, &upstream, &mut lines);
    lines
}

/// Fails with the lines that only one side has, or has more often. Their order does not matter.
pub fn same_lines(found: &[String], expected: &[String]) -> Result<()> {
    let (mut missing, mut report) = (expected.to_vec(), Vec::new());
    for line in found {
        match missing.iter().position(|it| it == line) {
            Some(index) => drop(missing.remove(index)),
            None => report.push(format!("found {line}")),
        }
    }
    report.extend(missing.iter().map(|line| format!("expected {line}")));
    ensure!(report.is_empty(), "\n{}", report.join("\n"));
    Ok(())
}

fn essence(crd: &Value) -> (String, Value) {
    let spec = &crd["spec"];
    let mut facts = json!({
        "name": crd["metadata"]["name"],
        "labels": crd["metadata"]["labels"],
        "group": spec["group"],
        "names": spec["names"],
        "scope": spec["scope"],
        "conversion": spec["conversion"]["strategy"].as_str().unwrap_or("None"),
    });
    if let Some(labels) = facts["labels"].as_object_mut() {
        labels.remove("cluster.x-k8s.io/provider");
    }
    for version in spec["versions"].as_array().into_iter().flatten() {
        facts[version["name"].as_str().unwrap_or_default()] = version_essence(version);
    }
    let kind = spec["names"]["kind"].as_str().unwrap_or_default();
    (kind.to_owned(), facts)
}

fn version_essence(version: &Value) -> Value {
    let mut facts = json!({ "served": version["served"], "storage": version["storage"] });
    if version["served"] != true {
        return facts;
    }
    let mut columns = version["additionalPrinterColumns"].clone();
    for column in columns
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
    {
        column.remove("description");
    }
    facts["columns"] = columns;
    facts["deprecated"] = json!(version["deprecated"] == true);
    facts["selectableFields"] = version["selectableFields"].clone();
    facts["subresources"] = json!(
        version["subresources"]
            .as_object()
            .cloned()
            .unwrap_or_default()
    );
    facts["schema"] = schema_essence(&version["schema"]["openAPIV3Schema"]);
    facts
}

/// Keywords are marked with `@`, so that fields can sit beside them and paths read naturally.
fn schema_essence(schema: &Value) -> Value {
    let Some(keywords) = schema.as_object() else {
        return schema.clone();
    };
    let mut facts = Map::new();
    for (keyword, value) in keywords {
        let value = match (keyword.as_str(), value) {
            ("description", _) => continue,
            ("properties", Value::Object(fields)) => {
                facts.extend(
                    fields
                        .iter()
                        .map(|(name, it)| (name.clone(), schema_essence(it))),
                );
                continue;
            }
            ("items" | "additionalProperties", below) => schema_essence(below),
            ("required" | "enum", Value::Array(set)) => {
                let mut set = set.clone();
                set.sort_by_key(Value::to_string);
                Value::Array(set)
            }
            ("x-kubernetes-validations", Value::Array(rules)) => {
                // A rule must be the same, but what it says to a person is in our own words.
                let mut rules = rules.clone();
                for rule in rules.iter_mut().filter_map(Value::as_object_mut) {
                    rule.remove("message");
                }
                Value::Array(rules)
            }
            (_, Value::Number(number)) => json!(number.as_f64()),
            _ => value.clone(),
        };
        facts.insert(format!("@{keyword}"), value);
    }
    Value::Object(facts)
}

fn compare(path: &str, ours: &Value, theirs: &Value, lines: &mut Vec<String>) {
    match (ours, theirs) {
        _ if ours == theirs => {}
        (Value::Object(a), Value::Object(b)) => {
            for name in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
                let below = format!("{path}.{name}");
                compare(
                    below.trim_start_matches('.'),
                    &ours[name],
                    &theirs[name],
                    lines,
                );
            }
        }
        (Value::Null, _) => lines.push(format!("{path}: missing")),
        (_, Value::Null) => lines.push(format!("{path}: added")),
        _ => lines.push(format!("{path}: {ours}, not {theirs}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crd(fields: Value) -> [Value; 1] {
        let schema = json!({ "openAPIV3Schema": { "properties": fields } });
        let version = json!({ "name": "v1", "served": true, "schema": schema });
        [json!({ "spec": { "names": { "kind": "K" }, "versions": [version] } })]
    }

    #[test]
    fn only_descriptions_may_differ() {
        let theirs = crd(json!({
            "description": { "type": "string" },
            "size": { "description": "Theirs.", "minimum": 1, "default": 2 },
        }));
        let ours = crd(json!({
            "extra": { "type": "string" },
            "size": { "description": "Ours.", "minimum": 1.0, "default": 3 },
        }));
        assert_eq!(
            crd_differences(&ours, &theirs),
            [
                "K.v1.schema.description: missing",
                "K.v1.schema.extra: added",
                "K.v1.schema.size.@default: 3.0, not 2.0",
            ]
        );
        assert_eq!(crd_differences(&[], &theirs), ["K: missing"]);
    }

    #[test]
    fn a_rule_counts_and_its_message_does_not() {
        let ruled = |rule, message| {
            let rules = json!([{ "rule": rule, "message": message }]);
            crd(json!({ "size": { "x-kubernetes-validations": rules } }))
        };
        let theirs = ruled("self > 0", "Theirs.");
        assert!(crd_differences(&ruled("self > 0", "Ours."), &theirs).is_empty());
        assert_eq!(
            crd_differences(&ruled("self > 1", "Theirs."), &theirs).len(),
            1
        );
    }

    #[test]
    fn lines_are_counted_in_any_order() {
        let lines = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
        assert!(same_lines(&lines("a b"), &lines("b a")).is_ok());
        let error = same_lines(&lines("a a"), &lines("a b")).unwrap_err();
        assert_eq!(error.to_string(), "\nfound a\nexpected b");
    }
}
