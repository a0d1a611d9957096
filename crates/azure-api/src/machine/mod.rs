//! AzureMachine.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct AzureMachine { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AzureMachine", "azuremachines", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AzureMachineTemplate { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AzureMachineTemplate", "azuremachinetemplates", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
