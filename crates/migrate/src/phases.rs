/// The parts of a migration that run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phases {
    pub(crate) storage: bool,
    pub(crate) managed_fields: bool,
}

impl Phases {
    /// All but those in `--skip-crd-migration-phases`.
    pub fn skipping(names: &[String]) -> Result<Self, String> {
        let (mut storage, mut managed_fields) = (true, true);
        for name in names {
            match name.to_ascii_lowercase().as_str() {
                "storageversionmigration" => storage = false,
                "cleanupmanagedfields" => managed_fields = false,
                "all" => (storage, managed_fields) = (false, false),
                _ => {
                    return Err(format!(
                        "--skip-crd-migration-phases: unknown phase {name:?}; choose from \
                         StorageVersionMigration, CleanupManagedFields and All"
                    ));
                }
            }
        }
        Ok(Self {
            storage,
            managed_fields,
        })
    }
}
