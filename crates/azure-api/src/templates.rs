//! The patterns that a ClusterClass refers to.

use capstan_api::{kind, object};

use crate::{ControlPlaneSpec, Embedded, aso_kind, published};

kind! {
    /// A pattern for AzureASOManagedClusters.
    pub struct AzureASOManagedClusterTemplate { spec: ClusterTemplateSpec }
    kind: aso_kind("AzureASOManagedClusterTemplate", "azureasomanagedclustertemplates"),
    define: published,
}

kind! {
    /// A pattern for AzureASOManagedControlPlanes.
    pub struct AzureASOManagedControlPlaneTemplate { spec: VersionedTemplateSpec }
    kind: aso_kind("AzureASOManagedControlPlaneTemplate", "azureasomanagedcontrolplanetemplates"),
    define: published,
}

kind! {
    /// A pattern for AzureASOManagedMachinePools. A pool's version comes from its MachinePool,
    /// so `version` is refused here.
    pub struct AzureASOManagedMachinePoolTemplate { spec: VersionedTemplateSpec }
    kind: aso_kind("AzureASOManagedMachinePoolTemplate", "azureasomanagedmachinepooltemplates"),
    define: published,
}

object! {
    pub struct ClusterTemplateSpec {
        required {
            /// What each object is made from.
            pub template: ClusterTemplateResource,
        }
    }

    pub struct ClusterTemplateResource {
        /// The spec of each object made.
        pub spec: ClusterTemplateResourceSpec,
    }

    pub struct ClusterTemplateResourceSpec {
        /// The Azure Service Operator objects to keep in being.
        pub resources: Vec<Embedded>,
    }

    pub struct VersionedTemplateSpec {
        required {
            /// What each object is made from.
            pub template: VersionedTemplateResource,
        }
    }

    pub struct VersionedTemplateResource {
        /// The spec of each object made.
        pub spec: ControlPlaneSpec,
    }
}
