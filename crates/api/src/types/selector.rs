use std::collections::BTreeMap;

crate::object! {
    /// Chooses objects by label. An empty selector chooses all.
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct LabelSelector {
        /// Labels that must all be present with these values.
        pub match_labels: BTreeMap<String, String>,
        /// Requirements that must all be met.
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub match_expressions: Vec<LabelRequirement>,
    }

    /// A requirement on one label.
    pub struct LabelRequirement {
        required {
            /// The label.
            pub key: String,
            /// In, NotIn, Exists or DoesNotExist.
            pub operator: String,
        }
        /// The values for In and NotIn.
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub values: Vec<String>,
    }
}

impl LabelSelector {
    /// A malformed requirement is an error whatever the labels, so it never lets anything in.
    pub fn matches(&self, labels: &BTreeMap<String, String>) -> Result<bool, String> {
        let mut exact = self.match_labels.iter();
        let mut all = exact.all(|(key, value)| labels.get(key) == Some(value));
        for LabelRequirement {
            key,
            operator,
            values,
        } in &self.match_expressions
        {
            let listed = labels.get(key).is_some_and(|value| values.contains(value));
            all &= match (operator.as_str(), values.is_empty()) {
                ("In", false) => listed,
                ("NotIn", false) => !listed,
                ("Exists", true) => labels.contains_key(key),
                ("DoesNotExist", true) => !labels.contains_key(key),
                _ => {
                    return Err(format!(
                        "the requirement on label {key:?} is malformed; \
                         use In or NotIn with values, or Exists or DoesNotExist without"
                    ));
                }
            };
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn operators_follow_kubernetes() {
        let labels = BTreeMap::from([("team".to_owned(), "a".to_owned())]);
        for (key, operator, values, expected) in [
            ("team", "In", vec!["a", "b"], Some(true)),
            ("team", "NotIn", vec!["a"], Some(false)),
            ("other", "NotIn", vec!["a"], Some(true)),
            ("team", "Exists", vec![], Some(true)),
            ("team", "DoesNotExist", vec![], Some(false)),
            ("team", "NotIn", vec![], None),
            ("team", "in", vec!["a"], None),
        ] {
            let requirement = json!({"key": key, "operator": operator, "values": values});
            let selector: LabelSelector =
                from_value(json!({"matchExpressions": [requirement]})).unwrap();
            assert_eq!(selector.matches(&labels).ok(), expected, "{requirement}");
        }
        let other: LabelSelector = from_value(json!({"matchLabels": {"team": "b"}})).unwrap();
        assert_eq!(other.matches(&labels), Ok(false));
        assert_eq!(LabelSelector::default().matches(&labels), Ok(true));
    }
}
