//! An object's JSON, compressed against that of an earlier object of its kind.

use std::sync::Arc;

use lz4_flex::block::{compress_with_dict, decompress_with_dict};

/// A model is replaced once this many times its length has been packed against it.
const MODEL_LASTS: usize = 32;

pub struct Packed {
    bytes: Box<[u8]>,
    length: usize,
    model: Arc<Model>,
}

#[derive(Default)]
struct Model {
    version: String,
    json: Box<[u8]>,
}

impl Packed {
    /// The API version, and the JSON.
    pub fn unpack(&self) -> Result<(&str, Vec<u8>), String> {
        let json = decompress_with_dict(&self.bytes, self.length, &self.model.json);
        Ok((&self.model.version, json.map_err(|it| it.to_string())?))
    }
}

#[derive(Default)]
pub struct Packer {
    model: Arc<Model>,
    /// The bytes packed against it.
    spent: usize,
}

impl Packer {
    pub fn pack(&mut self, version: &str, json: &[u8]) -> Packed {
        let known = self.model.json.len();
        // Objects grow as they gain a status, and the fullest is the best model for all.
        let is_fuller = json.len() > known + known / 8;
        if is_fuller || self.spent > known * MODEL_LASTS || self.model.version != version {
            let (version, json) = (version.into(), json.into());
            (self.model, self.spent) = (Arc::new(Model { version, json }), 0);
        }
        let bytes = compress_with_dict(json, &self.model.json);
        self.spent += bytes.len();
        Packed {
            // Copied, since shrinking in place can keep the whole buffer.
            bytes: bytes.as_slice().into(),
            length: json.len(),
            model: Arc::clone(&self.model),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn objects_of_any_size_unpack_as_they_were() {
        let (mut random, mut packer) = (fastrand::Rng::with_seed(1), Packer::default());
        let packs = (0..60).map(|_| {
            let length = [0, 10, 3000, 70_000][random.usize(..4)];
            let text: String = (0..length).map(|_| random.char('a'..='é')).collect();
            let object = json!({"metadata": {"name": "a"}, "text": text});
            let version = ["v1", "v1", "v1", "v2"][random.usize(..4)];
            let packed = packer.pack(version, object.to_string().as_bytes());
            (packed, version, object)
        });
        for (packed, version, object) in packs.collect::<Vec<_>>() {
            let (at, json) = packed.unpack().unwrap();
            let json: Value = serde_json::from_slice(&json).unwrap();
            assert_eq!((at, json), (version, object));
        }
    }

    #[test]
    fn an_object_like_the_last_keeps_little_but_its_differences() {
        let mut random = fastrand::Rng::with_seed(1);
        let spec: String = (0..2000).map(|_| random.alphanumeric()).collect();
        let mut packer = Packer::default();
        for name in ["a", "b"] {
            let object = json!({"metadata": {"name": name}, "spec": spec});
            let packed = packer.pack("v1", object.to_string().as_bytes());
            assert!(packed.bytes.len() < 200, "{}", packed.bytes.len());
        }
    }
}
