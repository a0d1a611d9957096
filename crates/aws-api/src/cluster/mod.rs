//! AWSCluster, and the network that EKS shares with it.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct AwsCluster { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AWSCluster", "awsclusters", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AwsClusterTemplate { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AWSClusterTemplate", "awsclustertemplates", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
