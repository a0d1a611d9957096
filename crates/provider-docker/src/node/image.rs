//! Which image a node runs, and how that image expects to be started.

use capstan_door::Fault;

/// The last patch of each minor whose stock image was built by kind 0.19 or earlier.
const LAST_WITH_HOST_CGROUPS: [(u32, u32); 4] = [(24, 13), (25, 9), (26, 4), (27, 1)];

pub struct NodeImage {
    pub reference: String,
    pub private_cgroups: bool,
}

impl NodeImage {
    pub fn choose(custom: &str, version: &str) -> Result<Self, Fault> {
        let (custom, version) = (custom.trim(), version.trim().trim_start_matches(['v', 'V']));
        let release = version.split(['-', '+']).next().unwrap_or_default();
        let numbers: Vec<Option<u32>> = release
            .split('.')
            .map(|number| number.parse().ok())
            .collect();
        let (tag, private_cgroups) = match numbers[..] {
            [Some(1), Some(minor), Some(patch)] => (
                version.replace('+', "_"),
                !LAST_WITH_HOST_CGROUPS
                    .iter()
                    .any(|last| last.0 == minor && patch <= last.1),
            ),
            [Some(1), Some(minor)] => return Self::choose(custom, &format!("1.{minor}.0")),
            _ if !custom.is_empty() => (String::new(), true),
            _ => {
                let message = "the Machine needs a spec.version such as v1.34.0, or the machine a customImage";
                return Err(Fault::rejected("InvalidVersion", message));
            }
        };
        let reference = if custom.is_empty() {
            format!("kindest/node:v{tag}")
        } else {
            custom.to_owned()
        };
        Ok(Self {
            reference,
            private_cgroups,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_picks_the_stock_image() {
        let choose = |custom, version| {
            NodeImage::choose(custom, version)
                .ok()
                .map(|image| (image.reference, image.private_cgroups))
        };
        assert_eq!(
            choose("", "1.34\n"),
            Some(("kindest/node:v1.34.0".into(), true))
        );
        assert_eq!(
            choose("", "v1.33.1+rke2r1"),
            Some(("kindest/node:v1.33.1_rke2r1".into(), true))
        );
        assert_eq!(
            choose("", "v1.27.1"),
            Some(("kindest/node:v1.27.1".into(), false))
        );
        assert_eq!(choose(" mine ", ""), Some(("mine".into(), true)));
        assert_eq!(choose("", "latest"), None);
    }
}
