//! A client of Azure Resource Manager and Entra ID.
