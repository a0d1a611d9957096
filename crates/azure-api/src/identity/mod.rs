//! AzureClusterIdentity.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct AzureClusterIdentity { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AzureClusterIdentity", "azureclusteridentities", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
