/// The feature gates that admission heeds. The default has the binary's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gates {
    pub api_server_ilb: bool,
    pub aso_api: bool,
    pub edge_zone: bool,
    pub machine_pool: bool,
}

impl Default for Gates {
    fn default() -> Self {
        Self {
            api_server_ilb: false,
            aso_api: true,
            edge_zone: false,
            machine_pool: true,
        }
    }
}
