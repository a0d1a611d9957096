use capstan_api::admission::is_dns_subdomain;
use capstan_gotemplate::{Functions, MissingKey, Template, functions};
use serde_json::json;

const MAX_NAME_BYTES: usize = 63;

capstan_api::object! {
    #[schemars(extend("minProperties" = 1))]
    pub struct Naming {
        /// A Go template over `.machine.name`, with `trimSuffix` and `trunc`. The result is cut to 63 characters.
        #[schemars(length(min = 1, max = 1024))]
        pub template: String,
    }
}

/// The name of a Machine's VSphereVM, before any shortening for Windows.
pub fn vm_name(naming: &Naming, machine: &str) -> Result<String, String> {
    if naming.template.is_empty() {
        return Ok(machine.to_owned());
    }
    let functions = Functions::default()
        .with("trimSuffix", functions::trim_suffix)
        .with("trunc", functions::trunc);
    let data = json!({ "machine": { "name": machine } });
    let mut name = Template::parse(&naming.template)
        .and_then(|template| {
            template
                .missing_key(MissingKey::Error)
                .render(&data, &functions)
        })
        .map_err(|error| format!("the naming template fails: {error}"))?;
    name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
    if !is_dns_subdomain(&name) {
        return Err(format!(
            "the naming template gives {name:?}; a name has only lowercase letters, digits, \
             '-' and '.', and begins and ends with a letter or digit"
        ));
    }
    Ok(name)
}
