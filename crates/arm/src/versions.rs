//! The API version of each kind. They are the Go provider's, so both see the same resources.

/// The first that begins a kind applies.
const VERSIONS: &[(&str, &str)] = &[
    ("microsoft.authorization/", "2022-04-01"),
    ("microsoft.compute/diskencryptionsets", "2023-10-02"),
    ("microsoft.compute/disks", "2023-10-02"),
    ("microsoft.compute/galleries", "2023-07-03"),
    (
        "microsoft.compute/locations/communitygalleries",
        "2023-07-03",
    ),
    ("microsoft.compute/locations/sharedgalleries", "2023-07-03"),
    ("microsoft.compute/skus", "2021-07-01"),
    ("microsoft.compute/", "2024-03-01"),
    ("microsoft.managedidentity/", "2023-01-31"),
    ("microsoft.network/privatednszones", "2024-06-01"),
    ("microsoft.network/", "2023-05-01"),
    ("microsoft.resources", "2021-04-01"),
];

pub(crate) fn of(kind: &str) -> Option<&'static str> {
    let kind = kind.to_lowercase();
    let mut versions = VERSIONS.iter();
    Some(versions.find(|(prefix, _)| kind.starts_with(prefix))?.1)
}

/// Whether its specification lets a PUT say that the resource must not exist yet.
pub(crate) fn has_if_none_match(kind: &str) -> bool {
    let kind = kind.to_lowercase();
    kind == "microsoft.compute/virtualmachines"
        || kind == "microsoft.compute/virtualmachinescalesets"
        || kind.starts_with("microsoft.network/privatednszones")
}
