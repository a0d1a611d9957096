//! AzureCluster.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct AzureCluster { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AzureCluster", "azureclusters", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AzureClusterTemplate { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AzureClusterTemplate", "azureclustertemplates", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
