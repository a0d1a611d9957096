//! AzureMachinePool.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct AzureMachinePool { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AzureMachinePool", "azuremachinepools", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AzureMachinePoolMachine { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AzureMachinePoolMachine", "azuremachinepoolmachines", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
