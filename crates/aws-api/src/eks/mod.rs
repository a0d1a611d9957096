//! EKS control planes.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct AwsManagedControlPlane { spec: Placeholder }
    kind: Kind::namespaced(crate::CONTROL_PLANE_GROUP, "AWSManagedControlPlane", "awsmanagedcontrolplanes", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AwsManagedControlPlaneTemplate { spec: Placeholder }
    kind: Kind::namespaced(crate::CONTROL_PLANE_GROUP, "AWSManagedControlPlaneTemplate", "awsmanagedcontrolplanetemplates", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AwsManagedCluster { spec: Placeholder }
    kind: Kind::namespaced(crate::CONTROL_PLANE_GROUP, "AWSManagedCluster", "awsmanagedclusters", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AwsManagedClusterTemplate { spec: Placeholder }
    kind: Kind::namespaced(crate::CONTROL_PLANE_GROUP, "AWSManagedClusterTemplate", "awsmanagedclustertemplates", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
