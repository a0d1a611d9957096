//! A three-way merge that undoes a conversion's losses and keeps the user's edits.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::path::is_zero;

/// `original` came back from a round trip as `returned`. Wherever `object` still agrees with
/// `returned`, this makes it `original` again. Only spec and status are touched.
pub(super) fn unedited(object: &mut Value, original: &Value, returned: &Value) {
    if let Some(fields) = object.as_object_mut() {
        for name in ["spec", "status"] {
            restore(fields, name, original.get(name), returned.get(name));
        }
    }
}

fn restore(
    parent: &mut Map<String, Value>,
    name: &str,
    original: Option<&Value>,
    returned: Option<&Value>,
) {
    if original == returned {
        return;
    }
    if parent.get(name) == returned {
        match original {
            Some(original) => parent.insert(name.to_owned(), original.clone()),
            None => parent.remove(name),
        };
        return;
    }
    match (parent.get_mut(name), original, returned) {
        (Some(Value::Object(fields)), _, _) => {
            let sides = [original, returned].into_iter().flatten();
            let names: BTreeSet<_> = sides
                .filter_map(Value::as_object)
                .flat_map(Map::keys)
                .collect();
            for name in names {
                let [original, returned] = [original, returned].map(|side| side?.get(name));
                restore(fields, name, original, returned);
            }
        }
        // An item has no identity, so only a whole unedited one is restored, and only where the
        // conversion did no more than respell it: a sorted list must not mix its items.
        (Some(Value::Array(items)), Some(Value::Array(original)), Some(Value::Array(returned))) => {
            for item in items {
                let mut pairs = original.iter().zip(returned);
                if let Some((original, _)) = pairs.find(|(o, r)| *r == item && respelled(o, r)) {
                    item.clone_from(original);
                }
            }
        }
        _ => {}
    }
}

/// Whether the two differ only in fields that are zero in one and missing in the other.
fn respelled(a: &Value, b: &Value) -> bool {
    let covers = |a: &Map<String, Value>, b: &Map<String, Value>| {
        a.iter().all(|(name, field)| match b.get(name) {
            Some(other) => respelled(field, other),
            None => is_zero(field),
        })
    };
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => covers(a, b) && covers(b, a),
        _ => a == b,
    }
}

/// Both objects without the fields on which they agree, which is all that [`unedited`] needs.
pub(super) fn differences(a: Value, b: Value) -> (Value, Value) {
    let (Value::Object(a), Value::Object(b)) = (&a, &b) else {
        return (a, b);
    };
    let (mut only_a, mut only_b) = (a.clone(), b.clone());
    for (name, in_a) in a {
        let Some(in_b) = b.get(name) else { continue };
        if in_a == in_b {
            only_a.remove(name);
            only_b.remove(name);
        } else {
            let (in_a, in_b) = differences(in_a.clone(), in_b.clone());
            only_a.insert(name.clone(), in_a);
            only_b.insert(name.clone(), in_b);
        }
    }
    (Value::Object(only_a), Value::Object(only_b))
}
