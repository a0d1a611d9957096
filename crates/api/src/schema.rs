//! Structural OpenAPI schemas, as a CRD needs them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::path::is_zero;

const LIMITS: [&str; 8] = [
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "minimum",
    "maximum",
    "pattern",
];

/// The schema of one version of a kind.
///
/// Paths are dotted field names, where `devices[]` is an item of the list `devices`.
#[derive(Clone, Debug)]
pub struct Schema(Value);

impl Schema {
    pub fn of<T: JsonSchema>() -> Self {
        let mut schema = SchemaSettings::draft07()
            .for_serialize()
            .with(|settings| settings.inline_subschemas = true)
            .into_generator()
            .into_root_schema_for::<T>()
            .to_value();
        make_structural(&mut schema);
        Self(schema)
    }

    /// Merges keywords into a field's schema; `null` removes one.
    pub fn set(&mut self, path: &str, keywords: Value) -> &mut Self {
        if let (Some(node), Value::Object(keywords)) = (self.node(path), keywords) {
            node.extend(keywords);
            node.retain(|_, value| !value.is_null());
        }
        self
    }

    /// Replaces the list of fields that the object at `path` must have.
    pub fn require(&mut self, path: &str, fields: &[&str]) -> &mut Self {
        let fields = (!fields.is_empty()).then_some(fields);
        self.set(path, json!({ "required": fields }))
    }

    /// Adds or replaces a field.
    pub fn add<T: JsonSchema>(&mut self, path: &str, description: &str) -> &mut Self {
        self.put(path, Self::of::<T>().0);
        self.set(path, json!({ "description": description }))
    }

    /// Removes a field, for a kind that shares a type with another but lacks part of it.
    pub fn omit(&mut self, path: &str) -> &mut Self {
        let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
        if let Some(node) = self.node(parent) {
            if let Some(Value::Object(fields)) = node.get_mut("properties") {
                fields.remove(name);
            }
            if let Some(Value::Array(required)) = node.get_mut("required") {
                required.retain(|field| field != name);
            }
            node.retain(|keyword, value| keyword != "required" || !is_zero(value));
        }
        self
    }

    /// Removes every limit on size, range and spelling at and below `path`, except in fields
    /// with one of the names in `except`. Older versions were mostly published without them.
    pub fn relax(&mut self, path: &str, except: &[&str]) -> &mut Self {
        if let Some(node) = self.node(path) {
            relax(node, except);
        }
        self
    }

    pub(crate) fn json(&self) -> &Value {
        &self.0
    }

    pub(crate) fn has(&self, field: &str) -> bool {
        self.0["properties"].get(field).is_some()
    }

    /// Removes a field, and an object that this leaves with no fields.
    pub(crate) fn take(&mut self, path: &str) -> Option<Value> {
        let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
        let fields = self.node(parent)?.get_mut("properties")?.as_object_mut()?;
        let taken = fields.remove(name);
        if fields.is_empty() && !parent.is_empty() {
            self.take(parent);
        }
        taken
    }

    /// Adds a field, and the objects above it.
    pub(crate) fn put(&mut self, path: &str, schema: Value) {
        let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
        if self.node(parent).is_none() {
            self.put(parent, json!({ "type": "object" }));
        }
        let fields = self
            .node(parent)
            .map(|node| node.entry("properties").or_insert_with(|| json!({})));
        if let Some(Value::Object(fields)) = fields {
            fields.insert(name.to_owned(), schema);
        }
    }

    /// Drops the fields of `object` that this version lacks or that are of another type, and the
    /// optional ones that hold a zero which it would refuse: an older version often spells
    /// "unset" as `""` or `0`.
    pub(crate) fn fit(&self, object: &mut Value) {
        fit(&self.0, object);
    }

    fn node(&mut self, path: &str) -> Option<&mut Map<String, Value>> {
        let mut node = &mut self.0;
        for step in path.split('.').filter(|step| !step.is_empty()) {
            let list = step.strip_suffix("[]");
            node = node.get_mut("properties")?.get_mut(list.unwrap_or(step))?;
            if list.is_some() {
                node = node.get_mut("items")?;
            }
        }
        node.as_object_mut()
    }
}

/// Rewrites JSON Schema's spellings of `Option` and of documented enums.
fn make_structural(schema: &mut Value) {
    let Some(node) = schema.as_object_mut() else {
        return;
    };
    node.remove("$schema");
    node.remove("title");
    if let Some(Value::Array(choices)) = node.get("anyOf")
        && let [Value::Object(inner), null] = choices.as_slice()
        && null["type"] == "null"
    {
        let inner = inner.clone();
        node.remove("anyOf");
        for (keyword, value) in inner {
            node.entry(keyword).or_insert(value);
        }
    }
    if let Some(Value::Array(types)) = node.get("type")
        && let Some(real) = types.iter().find(|name| *name != "null").cloned()
    {
        node.insert("type".to_owned(), real);
    }
    if let Some(Value::Array(variants)) = node.remove("oneOf") {
        let names = variants.iter().flat_map(|variant| {
            let several = variant["enum"].as_array().into_iter().flatten();
            several.chain(variant.get("const")).cloned()
        });
        node.insert("enum".to_owned(), names.collect());
        node.insert("type".to_owned(), json!("string"));
    }
    if let Some(Value::Array(names)) = node.get_mut("enum") {
        names.retain(|name| !name.is_null());
    }
    for (keyword, below) in node {
        match (keyword.as_str(), below) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(make_structural),
            ("items" | "additionalProperties", below) => make_structural(below),
            _ => {}
        }
    }
}

fn relax(node: &mut Map<String, Value>, except: &[&str]) {
    node.retain(|keyword, value| {
        let atomic_list = keyword == "x-kubernetes-list-type" && value == "atomic";
        !atomic_list && !LIMITS.contains(&keyword.as_str())
    });
    for (keyword, below) in node {
        match (keyword.as_str(), below) {
            ("properties", Value::Object(fields)) => fields
                .iter_mut()
                .filter(|(name, _)| !except.contains(&name.as_str()))
                .filter_map(|(_, field)| field.as_object_mut())
                .for_each(|field| relax(field, except)),
            ("items", Value::Object(item)) => relax(item, except),
            _ => {}
        }
    }
}

/// Returns whether `value` is of the schema's type.
fn fit(schema: &Value, value: &mut Value) -> bool {
    match (value, schema["type"].as_str()) {
        (Value::Array(items), Some("array")) => items.retain_mut(|it| fit(&schema["items"], it)),
        (Value::Object(fields), Some("object")) => {
            if let Some(entry) = schema.get("additionalProperties") {
                fields.retain(|_, value| fit(entry, value));
            } else if let Some(known) = schema.get("properties") {
                fields.retain(|name, field| {
                    let mut required = schema["required"].as_array().into_iter().flatten();
                    let required = required.any(|required| required == name);
                    known.get(name).is_some_and(|schema| {
                        fit(schema, field) && (required || !is_zero(field) || !refuses_zero(schema))
                    })
                });
            }
        }
        (Value::String(_), Some("string"))
        | (Value::Number(_), Some("integer" | "number"))
        | (Value::Bool(_), Some("boolean"))
        | (_, None) => {}
        _ => return false,
    }
    true
}

fn refuses_zero(schema: &Value) -> bool {
    let floors = ["minLength", "minItems", "minProperties", "minimum"];
    let has_floor = floors
        .iter()
        .any(|floor| schema[floor].as_f64() > Some(0.0));
    let names = schema["enum"].as_array();
    has_floor || names.is_some_and(|names| !names.iter().any(is_zero))
}
