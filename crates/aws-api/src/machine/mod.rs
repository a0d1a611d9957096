//! AWSMachine.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct AwsMachine { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AWSMachine", "awsmachines", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AwsMachineTemplate { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AWSMachineTemplate", "awsmachinetemplates", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
