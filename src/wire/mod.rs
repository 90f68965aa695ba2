//! The versioned JSON, read and written, so that `model` stays free to change.

pub mod affected;
pub mod comparison;
pub mod diff;
pub mod fields;
pub mod identity;
pub mod inventory;
pub mod listing;
pub mod record;
mod report;
pub mod results;
pub mod saved;
#[cfg(test)]
mod schemas;

use std::borrow::Cow;
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::Hash;
pub use report::ReportFile;

pub const SCHEMA_VERSION: u32 = 1;

/// Writes one JSON document and a line end, as it is made.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize, pretty: bool) -> io::Result<()> {
    // JSON comes in pieces of a few bytes, too small for a virtual call each.
    let mut out = io::BufWriter::new(out);
    if pretty {
        serde_json::to_writer_pretty(&mut out, value)
    } else {
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Splicing))
    }?;
    out.write_all(b"\n")?;
    out.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
}

/// Compact JSON that another thread made, for a compact document. serde_json would read a `RawValue` through again.
struct Written(Vec<u8>);

impl Written {
    fn of(value: &impl Serialize) -> Self {
        let mut json = Vec::with_capacity(2048);
        serde_json::to_writer(&mut json, value).expect("a record is always JSON");
        Self(json)
    }
}

impl Serialize for Written {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

/// The compact format, in which bytes stand for themselves.
struct Splicing;

impl serde_json::ser::Formatter for Splicing {
    fn write_byte_array<W: ?Sized + Write>(&mut self, out: &mut W, json: &[u8]) -> io::Result<()> {
        out.write_all(json)
    }
}

/// The program that wrote a file. Hashes are comparable only within one name and version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    pub name: Cow<'static, str>,
    pub version: Cow<'static, str>,
}

impl Tool {
    pub const THIS: Self =
        Self { name: Cow::Borrowed(env!("CARGO_PKG_NAME")), version: Cow::Borrowed(env!("CARGO_PKG_VERSION")) };
}

/// 16 lowercase hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema)]
#[schemars(rename = "Hash", extend("pattern" = "^[0-9a-f]{16}$"))]
pub struct Hex(#[schemars(with = "String")] pub Hash);

impl Serialize for Hex {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields::Text(text) = Deserialize::deserialize(deserializer)?;
        let value = u64::from_str_radix(&text, 16).ok().filter(|_| text.len() == 16 && !text.starts_with('+'));
        let refusal = || serde::de::Error::invalid_value(serde::de::Unexpected::Str(&text), &"16 hex digits");
        value.map(|value| Self(Hash(value))).ok_or_else(refusal)
    }
}

/// A list whose items are made only as they are written.
pub struct Streamed<'a, T, R>(pub &'a [T], pub fn(&'a T) -> R);

impl<T, R: Serialize> Serialize for Streamed<'_, T, R> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(self.1))
    }
}

impl<T, R: JsonSchema> JsonSchema for Streamed<'_, T, R> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Vec::<R>::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Vec::<R>::json_schema(generator)
    }
}
