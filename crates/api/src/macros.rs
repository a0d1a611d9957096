/// Declares API structs that read and write as their Go counterparts do.
///
/// Any field may be missing when read, since an older version may have allowed that. Fields in the
/// `required` block are required by the schema and always written; the others are left out while
/// they hold their default. Use `Option` where `false`, `0` or `{}` differs from saying nothing.
#[macro_export]
macro_rules! object {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $(required {
                $($(#[$required_attribute:meta])* pub $required:ident: $required_type:ty,)*
            })?
            $($(#[$field_attribute:meta])* pub $field:ident: $field_type:ty,)*
        }
    )*) => {$(
        #[derive(Clone, Debug, Default, PartialEq)]
        #[derive(::serde::Serialize, ::serde::Deserialize, ::schemars::JsonSchema)]
        #[serde(default, rename_all = "camelCase")]
        #[schemars(!default)]
        $(#[$attribute])*
        pub struct $name {
            $($($(#[$required_attribute])* pub $required: $required_type,)*)?
            $(
                $(#[$field_attribute])*
                #[serde(skip_serializing_if = "::capstan_api::is_unset")]
                pub $field: $field_type,
            )*
        }
    )*};
}

/// Declares a kind: its struct, and how it is read and written at every version.
///
/// `define` completes the kind's [`Definition`](crate::Definition).
#[macro_export]
macro_rules! kind {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident { spec: $spec:ty $(, status: $status:ty)? }
        kind: $kind:expr,
        define: $define:expr,
    ) => {
        $crate::object! {
            $(#[$attribute])*
            pub struct $name {
                required {
                    #[schemars(skip)]
                    pub metadata: $crate::ObjectMeta,
                    /// What is wanted.
                    pub spec: $spec,
                }
                $(
                    /// What was last observed.
                    pub status: $status,
                )?
            }
        }

        impl $crate::Defined for $name {
            fn definition() -> &'static $crate::Definition {
                static DEFINITION: ::std::sync::LazyLock<$crate::Definition> =
                    ::std::sync::LazyLock::new(|| $define($crate::Definition::of::<$name>()));
                &DEFINITION
            }
        }

        impl $crate::Watched for $name {
            const KIND: $crate::Kind = $kind;

            fn decode(version: &str, json: ::serde_json::Value) -> Result<Self, String> {
                $crate::Definition::decode(version, json)
            }

            fn meta(&self) -> &$crate::ObjectMeta {
                &self.metadata
            }
        }

        impl $crate::Stored for $name {
            fn encode(&self, version: &str) -> Result<::serde_json::Value, String> {
                $crate::Definition::encode(version, self)
            }

            fn meta_mut(&mut self) -> &mut $crate::ObjectMeta {
                &mut self.metadata
            }
        }
    };
}

pub fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
