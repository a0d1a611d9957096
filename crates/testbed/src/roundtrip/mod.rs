//! Seeded checks, driven by a CRD's own schemas, that conversion and decoding lose nothing.

mod sample;

use anyhow::{Context, Result, anyhow, bail, ensure};
use fastrand::Rng;
use serde_json::{Value, json};

use sample::Sampler;

const CONVERSION_DATA: &str = "cluster.x-k8s.io/conversion-data";

/// A function from an object and an `apiVersion` to another object.
pub type Convert<'a> = &'a dyn Fn(Value, &str) -> Result<Value, String>;

/// Converts `count` random objects of each served version to each other one and back, twice.
/// Returns the number of objects tried.
pub fn conversions(crd: &Value, count: u64, convert: Convert) -> Result<u64> {
    let mut tried = 0;
    for (from, from_schema) in versions(crd) {
        for (to, to_schema) in versions(crd).filter(|(to, _)| *to != from) {
            for seed in 0..count {
                let original = sample(crd, &from, from_schema, seed, true);
                let trips = || {
                    let mut object = original.clone();
                    for _ in 0..2 {
                        let there = convert(object, &to).map_err(|error| anyhow!(error))?;
                        ensure!(there["apiVersion"] == to, "the apiVersion is wrong");
                        has_shape("", &there, to_schema)?;
                        object = convert(there, &from).map_err(|error| anyhow!(error))?;
                        same(&original, &object, false)?;
                    }
                    Ok(())
                };
                trips()
                    .with_context(|| format!("{} {from} to {to}, seed {seed}", original["kind"]))?;
                tried += 1;
            }
        }
    }
    Ok(tried)
}

/// Passes `count` random objects of each served version through `reencode`, which should decode
/// and encode at the `apiVersion` given. They hold no zeros, which types may spell as unset.
pub fn encodings(crd: &Value, count: u64, reencode: Convert) -> Result<()> {
    for (version, schema) in versions(crd) {
        for seed in 0..count {
            let original = sample(crd, &version, schema, seed, false);
            reencode(original.clone(), &version)
                .map_err(|error| anyhow!(error))
                .and_then(|returned| same(&original, &returned, true))
                .with_context(|| format!("{} {version}, seed {seed}", original["kind"]))?;
        }
    }
    Ok(())
}

fn versions(crd: &Value) -> impl Iterator<Item = (String, &Value)> {
    let group = crd["spec"]["group"].as_str().unwrap_or_default();
    let all = crd["spec"]["versions"].as_array().into_iter().flatten();
    all.filter(|version| version["served"] == true)
        .map(move |version| {
            let name = version["name"].as_str().unwrap_or_default();
            (
                format!("{group}/{name}"),
                &version["schema"]["openAPIV3Schema"],
            )
        })
}

fn sample(crd: &Value, api_version: &str, schema: &Value, seed: u64, zeros: bool) -> Value {
    let rng = Rng::with_seed(seed);
    let mut sampler = Sampler { rng, zeros };
    let mut object = sampler.value("", schema);
    if !zeros {
        object["spec"] = sampler.value("spec", &schema["properties"]["spec"]);
    }
    object["apiVersion"] = json!(api_version);
    object["kind"] = crd["spec"]["names"]["kind"].clone();
    object["metadata"] = json!({ "name": "a", "namespace": "b", "annotations": { "c": "d" } });
    object
}

/// Fails on a field that the API server would prune, or whose type it would refuse.
fn has_shape(path: &str, value: &Value, schema: &Value) -> Result<()> {
    match (value, schema["type"].as_str()) {
        _ if path == ".metadata" || schema["x-kubernetes-int-or-string"] == true => Ok(()),
        (Value::Object(fields), Some("object")) => fields.iter().try_for_each(|(name, field)| {
            let known = schema["properties"].get(name);
            let schema = known.unwrap_or(&schema["additionalProperties"]);
            has_shape(&format!("{path}.{name}"), field, schema)
        }),
        (Value::Array(items), Some("array")) => items
            .iter()
            .try_for_each(|item| has_shape(path, item, &schema["items"])),
        (Value::String(_), Some("string"))
        | (Value::Number(_), Some("integer" | "number"))
        | (Value::Bool(_), Some("boolean")) => Ok(()),
        _ => bail!("{path} is {value}, which the schema does not allow"),
    }
}

/// `blanks` lets a missing field come back as `""`, as one does that only the hub requires.
fn same(original: &Value, returned: &Value, blanks: bool) -> Result<()> {
    let mut returned = returned.clone();
    if let Some(Value::Object(annotations)) = returned.pointer_mut("/metadata/annotations") {
        annotations.remove(CONVERSION_DATA);
    }
    same_at("", Some(original), Some(&returned), blanks)
}

fn same_at(
    path: &str,
    original: Option<&Value>,
    returned: Option<&Value>,
    blanks: bool,
) -> Result<()> {
    match (original, returned) {
        _ if original == returned => Ok(()),
        (None, Some(text)) if blanks && text == "" => Ok(()),
        (Some(Value::Object(a)), Some(Value::Object(b))) => (a.keys().chain(b.keys()))
            .try_for_each(|name| {
                same_at(&format!("{path}.{name}"), a.get(name), b.get(name), blanks)
            }),
        (Some(Value::Array(a)), Some(Value::Array(b))) if a.len() == b.len() => (a.iter().zip(b))
            .try_for_each(|(a, b)| same_at(&format!("{path}[]"), Some(a), Some(b), blanks)),
        _ => bail!(
            "{path} was {} and came back as {}",
            json!(original),
            json!(returned)
        ),
    }
}
