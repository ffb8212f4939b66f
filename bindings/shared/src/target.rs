//! The compilers, set up from options.

use std::num::NonZeroU16;

use filterc::limits::BOUND_BYTES;
use filterc::schema::Schema;
use filterc_qdrant::{Derived, Native};
use filterc_sql::{Placeholders, Postgres, Sqlite};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::options::Options;
use crate::{Failure, Filter, document};

/// A compiler, and the writer of the documents that it runs on.
#[derive(Debug)]
pub struct Target {
    compiler: Compiler,
    schema: Schema,
}

#[derive(Debug)]
enum Compiler {
    Sqlite(Sqlite),
    Postgres(Postgres),
    Qdrant(Derived),
    QdrantNative(Native),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum PlaceholderStyle {
    Dollar,
    Percent,
}

impl Target {
    /// Sets up the target that the `filterc` command knows by this name.
    pub fn new(name: &str, options: &str) -> Result<Self, Failure> {
        let mut options = Options::read(options)?;
        let declared = options.take_schema()?;
        let schema = declared.clone().unwrap_or_default();
        let compiler = match name {
            "sqlite" => Compiler::Sqlite(sqlite(&mut options)?.schema(schema.clone())),
            "postgres" => Compiler::Postgres(postgres(&mut options)?.schema(schema.clone())),
            "qdrant" => Compiler::Qdrant(derived(&mut options)?.schema(schema.clone())),
            "qdrant-native" => Compiler::QdrantNative(native(&mut options, declared)?),
            _ => return Err(Failure::in_argument(format!("there is no target `{name}`"))),
        };
        options.finish()?;
        Ok(Self { compiler, schema })
    }

    /// Gives `{"sql", "params"}` or a Qdrant filter.
    pub fn compile(&self, filter: &Filter) -> Result<String, Failure> {
        let filter = filter.core();
        match &self.compiler {
            Compiler::Sqlite(sqlite) => print(sqlite.compile(filter)),
            Compiler::Postgres(postgres) => print(postgres.compile(filter)),
            Compiler::Qdrant(derived) => print(derived.compile(filter)?),
            Compiler::QdrantNative(native) => print(native.compile(filter)?),
        }
    }

    /// Lists the statements or requests that create indexes for the filter. Only SQL has a `table`.
    pub fn indexes(&self, filter: &Filter, table: &str) -> Result<String, Failure> {
        let filter = filter.core();
        match &self.compiler {
            Compiler::Sqlite(sqlite) => print(sqlite.indexes(table, filter)),
            Compiler::Postgres(postgres) => print(postgres.indexes(table, filter)),
            Compiler::Qdrant(derived) => print(derived.indexes_for(filter)),
            Compiler::QdrantNative(native) => print(native.indexes(filter.fields())),
        }
    }

    /// Gives what to store for a document, which must obey the schema.
    pub fn encode(&self, document: &str) -> Result<String, Failure> {
        let document = document::read(document)?;
        self.schema.check(&document)?;
        match &self.compiler {
            // Only the derived part, which fits beside any shape of payload.
            Compiler::Qdrant(derived) => print(json!({Derived::KEY: derived.encode(&document)})),
            _ => Ok(document.to_string()),
        }
    }

    /// Gives the Qdrant filter for points that lack the derived payload.
    pub fn unencoded(&self) -> Result<String, Failure> {
        match &self.compiler {
            Compiler::Qdrant(derived) => print(derived.unencoded()),
            _ => Err(Failure::in_argument("this target has no derived payload")),
        }
    }
}

fn print(value: impl Serialize) -> Result<String, Failure> {
    serde_json::to_string(&value).map_err(Failure::in_argument)
}

fn column(options: &mut Options) -> Result<String, Failure> {
    Ok(options.take("column")?.unwrap_or_else(|| "metadata".to_owned()))
}

fn first_parameter(options: &mut Options) -> Result<usize, Failure> {
    Ok(options.take("first_parameter")?.map_or(1, NonZeroU16::get).into())
}

fn sqlite(options: &mut Options) -> Result<Sqlite, Failure> {
    let compiler = Sqlite::new(column(options)?).first_parameter(first_parameter(options)?);
    Ok(options.take::<String>("table")?.into_iter().fold(compiler, Sqlite::table))
}

fn postgres(options: &mut Options) -> Result<Postgres, Failure> {
    let placeholders = match options.take("placeholders")? {
        None | Some(PlaceholderStyle::Dollar) => Placeholders::Dollar,
        Some(PlaceholderStyle::Percent) => Placeholders::Percent,
    };
    let compiler = Postgres::new(column(options)?)
        .first_parameter(first_parameter(options)?)
        .placeholders(placeholders);
    Ok(options.take::<String>("table")?.into_iter().fold(compiler, Postgres::table))
}

fn derived(options: &mut Options) -> Result<Derived, Failure> {
    match options.take("max_bound_bytes")? {
        None => Ok(Derived::new()),
        Some(bytes @ ..=BOUND_BYTES) => Ok(Derived::new().max_bound_bytes(bytes)),
        Some(_) => Err(Failure::in_argument(format!("a bound has at most {BOUND_BYTES} bytes"))),
    }
}

fn native(options: &mut Options, schema: Option<Schema>) -> Result<Native, Failure> {
    let schema =
        schema.ok_or_else(|| Failure::in_argument("the native layout needs a `schema`"))?;
    Ok(options.take::<String>("payload_key")?.into_iter().fold(Native::new(schema), Native::under))
}
