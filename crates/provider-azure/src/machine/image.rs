//! Which image a VM gets, and how Azure spells it.

use capstan_azure_api::machine::{GalleryImage, Hardware, Image, MarketplaceImage};
use capstan_reconcile::Fault;
use serde_json::{Value, json};

use crate::aso::Metadata;

const REFERENCE_GALLERY: &str = "ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019";

/// The releases whose reference images lie in the Marketplace: minor and patch version, then the
/// build dates for Ubuntu and for Windows, where 0 means none.
const BEFORE_THE_GALLERY: [(u64, u64, u32, u32); 26] = [
    (27, 14, 20240517, 20240515),
    (27, 15, 20240612, 0),
    (27, 16, 20240717, 0),
    (28, 1, 20230829, 20230830),
    (28, 2, 20230918, 20230918),
    (28, 3, 20231023, 20231023),
    (28, 4, 20231130, 20231122),
    (28, 5, 20240102, 20240102),
    (28, 6, 20240201, 20240201),
    (28, 7, 20240223, 20240223),
    (28, 8, 20240327, 20240327),
    (28, 9, 20240418, 20240418),
    (28, 10, 20240517, 20240515),
    (28, 11, 20240612, 20240612),
    (28, 12, 20240717, 20240717),
    (29, 1, 20240206, 20240201),
    (29, 2, 20240223, 20240223),
    (29, 3, 20240327, 20240327),
    (29, 4, 20240418, 20240418),
    (29, 5, 20240517, 20240515),
    (29, 6, 20240612, 20240612),
    (29, 7, 20240717, 20240717),
    (30, 0, 20240506, 20240418),
    (30, 1, 20240517, 20240515),
    (30, 2, 20240612, 20240612),
    (30, 3, 20240717, 20240717),
];

/// Also takes `v1.34` and surrounding space.
pub fn parse_version(text: &str) -> Option<semver::Version> {
    let text = text.trim().trim_start_matches('v');
    let parse = |text: &str| semver::Version::parse(text).ok();
    parse(text).or_else(|| parse(&format!("{text}.0")))
}

/// The spec's image, or else the reference image for a Kubernetes version.
pub fn choose(
    hardware: &Hardware<'_>,
    object: &impl Metadata,
    version: &str,
) -> Result<Image, Fault> {
    if let Some(image) = hardware.image {
        return Ok(image.clone());
    }
    let version = parse_version(version).ok_or_else(|| {
        no_default(format!(
            "set an image, or a version such as v1.34.3 in place of {version:?}"
        ))
    })?;
    let is_windows = hardware.os_disk.is_windows();
    let name = match is_windows {
        true => format!("capi-win-{}-containerd", windows_year(object)?),
        false => "capi-ubun2-2404".into(),
    };
    let marketplace = from_marketplace(&version, is_windows);
    let compute_gallery = marketplace.is_none().then(|| GalleryImage {
        gallery: REFERENCE_GALLERY.into(),
        name,
        version: version.to_string(),
        ..GalleryImage::default()
    });
    Ok(Image {
        marketplace,
        compute_gallery,
        ..Image::default()
    })
}

fn windows_year(object: &impl Metadata) -> Result<&str, Fault> {
    let annotation = |name| object.annotation(name).and_then(super::profile::given);
    if annotation("runtime").is_some_and(|runtime| runtime != "containerd") {
        return Err(no_default(
            "the annotation runtime must be containerd".into(),
        ));
    }
    let release = annotation("windowsServerVersion").unwrap_or("windows-2022");
    let year = release.strip_prefix("windows-");
    year.filter(|year| year.len() == 4 && year.bytes().all(|it| it.is_ascii_digit()))
        .ok_or_else(|| {
            no_default("the annotation windowsServerVersion must be like windows-2022".into())
        })
}

fn no_default(cure: String) -> Fault {
    Fault::rejected(
        "NoDefaultImage",
        format!("there is no default image: {cure}"),
    )
}

fn from_marketplace(version: &semver::Version, is_windows: bool) -> Option<MarketplaceImage> {
    let mut releases = BEFORE_THE_GALLERY.into_iter();
    let (minor, patch, linux, windows) =
        releases.find(|(minor, patch, ..)| *version == semver::Version::new(1, *minor, *patch))?;
    let (offer, sku, date) = match is_windows {
        true => ("capi-windows", "windows-2019-containerd-gen1", windows),
        false => ("capi", "ubuntu-2204-gen1", linux),
    };
    (date != 0).then(|| MarketplaceImage {
        publisher: "cncf-upstream".into(),
        offer: offer.into(),
        sku: sku.into(),
        version: format!("1{minor}.{patch}.{date}"),
        third_party_image: false,
    })
}

/// A storage profile's `imageReference`.
pub fn reference(image: &Image) -> Value {
    let private = |parts: [&str; 5]| {
        let [subscription, group, gallery, name, version] = parts.map(str::trim);
        json!({"id": format!(
            "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Compute\
             /galleries/{gallery}/images/{name}/versions/{version}"
        )})
    };
    if let Some(id) = &image.id {
        json!({"id": id.trim()})
    } else if let Some(it) = &image.marketplace {
        let [publisher, offer, sku, version] =
            [&it.publisher, &it.offer, &it.sku, &it.version].map(|part| part.trim());
        json!({"publisher": publisher, "offer": offer, "sku": sku, "version": version})
    } else if let Some(it) = &image.shared_gallery {
        private([
            &it.subscription_id,
            &it.resource_group,
            &it.gallery,
            &it.name,
            &it.version,
        ])
    } else if let Some(it) = &image.compute_gallery {
        match it.subscription_id.as_ref().zip(it.resource_group.as_ref()) {
            Some((subscription, group)) => {
                private([subscription, group, &it.gallery, &it.name, &it.version])
            }
            None => {
                let [gallery, name, version] =
                    [&it.gallery, &it.name, &it.version].map(|it| it.trim());
                let id = format!("/CommunityGalleries/{gallery}/Images/{name}/Versions/{version}");
                json!({"communityGalleryImageId": id})
            }
        }
    } else {
        Value::Null
    }
}

/// The purchase plan, or null.
pub fn plan(image: &Image) -> Value {
    let sold = image.marketplace.as_ref().filter(|it| it.third_party_image);
    let planned = image
        .compute_gallery
        .as_ref()
        .and_then(|it| it.plan.as_ref());
    let shared = image.shared_gallery.as_ref();
    let parts = (sold.map(|it| [&it.publisher, &it.offer, &it.sku]))
        .or(planned.map(|it| [&it.publisher, &it.offer, &it.sku]))
        .or(shared
            .and_then(|it| Some([it.publisher.as_ref()?, it.offer.as_ref()?, it.sku.as_ref()?])));
    match parts.map(|parts| parts.map(|part| part.trim())) {
        Some([publisher, product, name]) => {
            json!({"publisher": publisher, "product": product, "name": name})
        }
        None => Value::Null,
    }
}

/// An `imageReference` as text in lower case: which image, and which version unless it floats.
pub fn identify(reference: &Value) -> (String, Option<String>) {
    let text = |field: &str| reference[field].as_str().unwrap_or_default().to_lowercase();
    let id = ["id", "communityGalleryImageId", "sharedGalleryImageId"]
        .map(text)
        .concat();
    let (image, version) = match id.split_once("/versions/") {
        Some((image, version)) => (image.to_owned(), version.to_owned()),
        None if id.is_empty() => (
            ["publisher", "offer", "sku"].map(text).join(":"),
            text("version"),
        ),
        None => (id, String::new()),
    };
    (
        image,
        Some(version).filter(|it| !["", "latest"].contains(&it.as_str())),
    )
}

#[cfg(test)]
mod tests {
    use capstan_azure_api::machine::MachineSpec;

    use super::*;

    fn default_for(os: &str, annotations: Value, version: &str) -> Result<Value, Fault> {
        let spec: MachineSpec = serde_json::from_value(json!({"osDisk": {"osType": os}})).unwrap();
        let object = serde_json::from_value(json!({"annotations": annotations})).unwrap();
        choose(
            &spec.hardware(),
            &crate::machine::site::Meta(&object),
            version,
        )
        .map(|image| reference(&image))
    }

    #[test]
    fn the_default_follows_the_version_and_the_system() {
        let gallery = |rest| json!({"communityGalleryImageId": format!("/CommunityGalleries/{REFERENCE_GALLERY}/Images/{rest}")});
        let linux = default_for("Linux", json!({}), "v1.34\n");
        assert_eq!(linux, Ok(gallery("capi-ubun2-2404/Versions/1.34.0")));
        let windows = default_for(
            "Windows",
            json!({"windowsServerVersion": "windows-2019"}),
            "v1.27.15",
        );
        assert_eq!(
            windows,
            Ok(gallery("capi-win-2019-containerd/Versions/1.27.15"))
        );
        let old = default_for("Linux", json!({}), "v1.29.5").unwrap();
        assert_eq!(old["version"], "129.5.20240517");
        assert!(default_for("Windows", json!({"runtime": "docker"}), "v1.34.3").is_err());
        assert!(default_for("Linux", json!({}), "").is_err());
    }

    #[test]
    fn case_and_the_exact_version_do_not_tell_images_apart() {
        let ours = json!({"publisher": "A", "offer": "b", "sku": "c", "version": "latest"});
        let theirs = json!({"publisher": "a", "offer": "B", "sku": "c", "version": "latest", "exactVersion": "1.0.0"});
        assert_eq!(identify(&ours), identify(&theirs));
        let pinned = identify(&json!({"id": "/G/images/i/Versions/1.0.0"}));
        assert_eq!(pinned, ("/g/images/i".into(), Some("1.0.0".into())));
    }
}
