//! Random objects that fit a CRD's schema.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub(super) struct Sampler {
    pub rng: Rng,
    /// Whether to make `""`, `0`, `false`, `[]` and `{}` wherever the schema allows them.
    pub zeros: bool,
}

impl Sampler {
    pub fn value(&mut self, name: &str, schema: &Value) -> Value {
        if let Some(choice) = schema["enum"]
            .as_array()
            .and_then(|all| self.rng.choice(all))
        {
            return choice.clone();
        }
        match schema["type"].as_str() {
            Some("object") => Value::Object(self.object(schema)),
            Some("array") => {
                let count = self.size(&schema["minItems"], 3);
                (0..count)
                    .map(|_| self.value(name, &schema["items"]))
                    .collect()
            }
            Some("boolean") => json!(self.size(&Value::Null, 1) > 0),
            Some("integer") => json!(self.size(&schema["minimum"], 9000)),
            Some(_) => json!(self.text(name, schema)),
            None if self.rng.bool() => json!(self.rng.u8(1..)),
            None => json!(format!("{}Mi", self.rng.u8(1..))),
        }
    }

    fn object(&mut self, schema: &Value) -> Map<String, Value> {
        if let Some(entry) = schema.get("additionalProperties") {
            let count = self.size(&Value::Null, 3);
            return (0..count)
                .map(|_| (self.word(5), self.value("", entry)))
                .collect();
        }
        let fields = schema["properties"].as_object().into_iter().flatten();
        let least = self
            .size(&schema["minProperties"], 1)
            .min(fields.clone().count());
        loop {
            let mut object = Map::new();
            for (name, field) in fields.clone() {
                let mut required = schema["required"].as_array().into_iter().flatten();
                let always = required.any(|it| it == name) || field.get("default").is_some();
                if always || self.rng.u8(..3) > 0 {
                    object.insert(name.clone(), self.value(name, field));
                }
            }
            if object.len() >= least {
                return object;
            }
        }
    }

    fn text(&mut self, name: &str, schema: &Value) -> String {
        if schema["format"] == "date-time" {
            return format!("20{}-01-02T03:04:05Z", self.rng.u8(10..40));
        }
        let length = self.size(&schema["minLength"], 1) * 8;
        if length > 0 && name.ends_with("Timeout") && self.rng.u8(..4) > 0 {
            let unit = self.rng.choice(["ms", "s", "m", ".5h"]).unwrap_or("s");
            return format!("{}{unit}", self.rng.u16(1..2000));
        }
        self.word(length)
    }

    fn word(&mut self, length: usize) -> String {
        (0..length).map(|_| self.rng.lowercase()).collect()
    }

    /// A number up to `most`, and often the least allowed.
    fn size(&mut self, floor: &Value, most: usize) -> usize {
        let least = (floor.as_f64().unwrap_or(0.0) as usize).max(usize::from(!self.zeros));
        if self.rng.u8(..3) == 0 {
            return least;
        }
        self.rng.usize(least.max(1)..=most.max(least))
    }
}
