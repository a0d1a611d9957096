//! The image that a machine starts from.

use capstan_api::admission::Refusal;
use capstan_api::object;

object! {
    /// Exactly one source must be set.
    pub struct Image {
        /// The resource id of a managed image or a gallery image.
        pub id: Option<String>,
        /// Deprecated: use `computeGallery`.
        pub shared_gallery: Option<SharedGalleryImage>,
        /// An image from the Azure Marketplace.
        pub marketplace: Option<MarketplaceImage>,
        /// An image from a private or a community gallery.
        pub compute_gallery: Option<GalleryImage>,
    }

    pub struct SharedGalleryImage {
        required {
            /// The subscription that holds the gallery.
            #[serde(rename = "subscriptionID")]
            #[schemars(length(min = 1))]
            pub subscription_id: String,
            /// The resource group that holds the gallery.
            #[schemars(length(min = 1))]
            pub resource_group: String,
            /// The gallery's name.
            #[schemars(length(min = 1))]
            pub gallery: String,
            /// The image definition's name.
            #[schemars(length(min = 1))]
            pub name: String,
            /// A version such as 1.2.3, or `latest`.
            #[schemars(length(min = 1))]
            pub version: String,
        }
        /// The publisher in the image's purchase plan.
        pub publisher: Option<String>,
        /// The offer in the image's purchase plan.
        pub offer: Option<String>,
        /// The SKU in the image's purchase plan.
        pub sku: Option<String>,
    }

    pub struct MarketplaceImage {
        required {
            /// Who publishes the image.
            #[schemars(length(min = 1))]
            pub publisher: String,
            /// The publisher's offer.
            #[schemars(length(min = 1))]
            pub offer: String,
            /// The offer's SKU.
            #[schemars(length(min = 1))]
            pub sku: String,
            /// A version such as 1.2.3, or `latest`.
            #[schemars(length(min = 1))]
            pub version: String,
        }
        /// Whether the image is sold under a purchase plan.
        #[schemars(extend("default" = false))]
        pub third_party_image: bool,
    }

    pub struct GalleryImage {
        required {
            /// The gallery's name, or its public name if it is a community gallery.
            #[schemars(length(min = 1))]
            pub gallery: String,
            /// The image definition's name.
            #[schemars(length(min = 1))]
            pub name: String,
            /// A version such as 1.2.3, or `latest`.
            #[schemars(length(min = 1))]
            pub version: String,
        }
        /// The subscription of a private gallery.
        #[serde(rename = "subscriptionID")]
        pub subscription_id: Option<String>,
        /// The resource group of a private gallery.
        pub resource_group: Option<String>,
        /// The purchase plan, if the image derives from one that has a plan.
        pub plan: Option<ImagePlan>,
    }

    pub struct ImagePlan {
        required {
            /// Who publishes the plan.
            #[schemars(length(min = 1))]
            pub publisher: String,
            /// The publisher's offer.
            #[schemars(length(min = 1))]
            pub offer: String,
            /// The offer's SKU.
            #[schemars(length(min = 1))]
            pub sku: String,
        }
    }
}

impl Image {
    /// What the schema does not already refuse.
    pub(crate) fn refusals(&self, at: &str) -> Vec<Refusal> {
        let mut refusals = Vec::new();
        let sources = [
            self.id.is_some(),
            self.shared_gallery.is_some(),
            self.marketplace.is_some(),
            self.compute_gallery.is_some(),
        ];
        if sources.iter().filter(|is_set| **is_set).count() != 1 {
            let cure = "set exactly one of id, marketplace, computeGallery and sharedGallery";
            refusals.push(Refusal::new(at, cure));
        }
        if self.id.as_ref().is_some_and(|id| id.trim().is_empty()) {
            refusals.push(Refusal::new(format!("{at}.id"), "must not be empty"));
        }
        if let Some(image) = &self.compute_gallery
            && image.subscription_id.is_some() != image.resource_group.is_some()
        {
            refusals.push(Refusal::new(
                format!("{at}.computeGallery"),
                "set subscriptionID and resourceGroup for a private gallery, and neither for a \
                 community gallery",
            ));
        }
        refusals
    }
}
