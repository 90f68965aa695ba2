//! Holds the files in `schema/` to the types that they describe. `UPDATE_SCHEMAS=1 cargo test --lib schemas` rewrites them.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{diff, inventory, saved};

/// Of what a type writes, where a key that may be null is still always there.
fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>()
}

#[test]
fn the_files_are_generated_from_the_types() {
    let schemas = [
        ("inventory-v1.json", written::<inventory::Document<'_>>()),
        ("diff-v1.json", written::<diff::Document<'_, saved::Keys<'_>>>()),
        ("report-v1.json", schemars::schema_for!(super::ReportFile)),
        ("config-v1.json", schemars::schema_for!(crate::config::PolicyFile)),
    ];
    for (name, schema) in schemas {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("schema").join(name);
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, format!("{:#}\n", schema.as_value())).unwrap();
        }
        let saved: Schema = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(saved == schema, "schema/{name} is stale: run `UPDATE_SCHEMAS=1 cargo test --lib schemas`");
    }
}
