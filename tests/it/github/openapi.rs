//! Holds the fake's requests and replies to GitHub's OpenAPI description, the file that `GITHUB_OPENAPI` names.
//!
//! `.ci/action` sets it. Without it, replies stay as bare as the fake makes them, which the client must bear too.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};
use wiremock::Request;

static DESCRIPTION: LazyLock<Option<Description>> =
    LazyLock::new(|| std::env::var_os("GITHUB_OPENAPI").map(|path| Description::read(path.as_ref())));

/// `reply` with every field that the description requires. What departs from it is added to `violations`.
pub fn check(request: &Request, path: &str, status: u16, reply: Value, violations: &mut Vec<String>) -> Value {
    let Some(description) = &*DESCRIPTION else { return reply };
    description.check(request, path, status, &reply).unwrap_or_else(|fault| {
        violations.push(format!("{} {path}: {fault}", request.method));
        reply
    })
}

pub struct Description(Value);

impl Description {
    pub fn read(path: &std::path::Path) -> Self {
        Self(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
    }

    pub fn check(&self, request: &Request, path: &str, status: u16, reply: &Value) -> Result<Value, String> {
        let operation = self.operation(request.method.as_str(), path).ok_or("no such operation")?;
        let parameters = operation["parameters"].as_array().into_iter().flatten().map(|it| self.resolve(it));
        for (name, text) in request.url.query_pairs() {
            let parameter = parameters.clone().find(|it| it["in"] == "query" && it["name"] == *name);
            let schema = &parameter.ok_or(format!("no such parameter: {name}"))?["schema"];
            self.validate(schema, &text.parse::<u64>().map_or_else(|_| json!(text), Value::from))?;
        }
        match self.body_schema(&operation["requestBody"]) {
            Some(schema) => self.validate(schema, &request.body_json().map_err(|error| error.to_string())?)?,
            None if request.body.is_empty() => {}
            None => return Err("it takes no body".into()),
        }

        let response = &operation["responses"][status.to_string()];
        // Most operations leave out the refusals that they all share.
        let shared = json!({ "$ref": "#/components/schemas/basic-error" });
        match self.body_schema(response).or((status >= 400).then_some(&shared)) {
            Some(schema) => {
                let whole = self.complete(schema, Some(reply))?;
                self.validate(schema, &whole).map(|()| whole)
            }
            None if response.is_object() && reply.is_null() => Ok(Value::Null),
            None => Err(format!("it has no such reply with status {status}")),
        }
    }

    /// Of the paths that fit, the one with the fewest placeholders.
    fn operation(&self, method: &str, path: &str) -> Option<&Value> {
        let fits = |template: &str| {
            template.split('/').count() == path.split('/').count()
                && template.split('/').zip(path.split('/')).all(|(part, given)| part == given || part.starts_with('{'))
        };
        let fitting = self.0["paths"].as_object()?.iter().filter(|(template, _)| fits(template));
        fitting.min_by_key(|(template, _)| template.matches('{').count())?.1.get(method.to_lowercase())
    }

    fn resolve<'v>(&'v self, value: &'v Value) -> &'v Value {
        value["$ref"].as_str().map_or(value, |pointer| self.resolve(self.0.pointer(&pointer[1..]).unwrap()))
    }

    fn body_schema<'v>(&'v self, holder: &'v Value) -> Option<&'v Value> {
        self.resolve(holder).pointer("/content/application~1json/schema")
    }

    /// `given`, with a filler for each required field that it lacks. A field that the schema lacks is a fault.
    fn complete(&self, schema: &Value, given: Option<&Value>) -> Result<Value, String> {
        let schema = self.resolve(schema);
        Ok(match (given, schema["type"].as_str()) {
            (Some(Value::Array(items)), _) => {
                items.iter().map(|item| self.complete(&schema["items"], Some(item))).collect::<Result<_, _>>()?
            }
            (Some(given), _) if !given.is_object() => given.clone(),
            (None, _) if schema["nullable"] == true => Value::Null,
            (None, _) if schema["enum"].is_array() => schema["enum"][0].clone(),
            (None, Some("string")) => json!(""),
            (None, Some("integer" | "number")) => json!(1),
            (None, Some("boolean")) => json!(false),
            (None, Some("array")) => json!([]),
            _ => {
                let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
                let present = given.and_then(Value::as_object).into_iter().flat_map(Map::keys).map(String::as_str);
                let field = |name: &str| {
                    let property = schema["properties"].get(name).ok_or(format!("no such field: {name}"))?;
                    Ok((name.to_owned(), self.complete(property, given.and_then(|given| given.get(name)))?))
                };
                Value::Object(required.chain(present).map(field).collect::<Result<_, String>>()?)
            }
        })
    }

    fn validate(&self, schema: &Value, value: &Value) -> Result<(), String> {
        let validator = jsonschema::draft202012::new(&self.json_schema(schema)).map_err(|error| error.to_string())?;
        validator.validate(value).map_err(|error| format!("{error} at {}", error.instance_path()))
    }

    /// An OpenAPI 3.0 schema as JSON Schema, with its references in place.
    fn json_schema(&self, schema: &Value) -> Value {
        match self.resolve(schema) {
            Value::Array(items) => items.iter().map(|item| self.json_schema(item)).collect(),
            Value::Object(fields) => {
                let plain = fields.iter().map(|(name, value)| (name.clone(), self.json_schema(value))).collect();
                if fields.get("nullable") == Some(&json!(true)) {
                    json!({ "anyOf": [{ "type": "null" }, Value::Object(plain)] })
                } else {
                    Value::Object(plain)
                }
            }
            other => other.clone(),
        }
    }
}
