//! Bootstrap configurations of EKS nodes.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct EksConfig { spec: Placeholder }
    kind: Kind::namespaced(crate::BOOTSTRAP_GROUP, "EKSConfig", "eksconfigs", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct EksConfigTemplate { spec: Placeholder }
    kind: Kind::namespaced(crate::BOOTSTRAP_GROUP, "EKSConfigTemplate", "eksconfigtemplates", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct NodeadmConfig { spec: Placeholder }
    kind: Kind::namespaced(crate::BOOTSTRAP_GROUP, "NodeadmConfig", "nodeadmconfigs", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct NodeadmConfigTemplate { spec: Placeholder }
    kind: Kind::namespaced(crate::BOOTSTRAP_GROUP, "NodeadmConfigTemplate", "nodeadmconfigtemplates", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
