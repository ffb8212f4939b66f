use std::time::Duration;

use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_sql::Postgres;
use postgres::error::SqlState;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, NoTls};

use super::{EngineError, Settings, Store};
use crate::Failure;

/// More indexes than this take longer to build than they could show.
const MAX_INDEXES: usize = 4;
const TABLE: &str = "filterc_documents";

pub(super) struct Jsonb {
    client: Client,
    indexes: bool,
}

impl Jsonb {
    pub(super) fn open(settings: &Settings) -> Result<Self, Failure> {
        let url = settings.postgres_url.as_ref().ok_or_else(|| {
            let help = "postgres needs a server: pass --url or set FILTERC_POSTGRES_URL \
                        (in a checkout, scripts/with-postgres starts one)";
            Failure::Crashed(help.to_owned())
        })?;
        let connect = || {
            let mut config: Config = url.parse()?;
            if config.get_connect_timeout().is_none() {
                config.connect_timeout(Duration::from_secs(10));
            }
            let mut client = config.connect(NoTls)?;
            client.batch_execute(&format!(
                "CREATE TEMPORARY TABLE {TABLE} (id bigint, metadata jsonb)"
            ))?;
            Ok::<_, postgres::Error>(client)
        };
        Ok(Self { client: connect().map_err(Failure::crashed)?, indexes: settings.indexes })
    }

    fn query(
        &mut self,
        compiler: &Postgres,
        filter: &Filter,
    ) -> Result<Vec<usize>, postgres::Error> {
        let condition = compiler.compile(filter);
        let sql = format!("SELECT id FROM pg_temp.{TABLE} WHERE {}", condition.sql());
        let params: Vec<_> = condition
            .params()
            .iter()
            .map(|param| (param as &(dyn ToSql + Sync), Type::TEXT))
            .collect();
        let rows = if self.indexes {
            // Rolled back when dropped, and the indexes with it.
            let mut transaction = self.client.transaction()?;
            transaction.batch_execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")?;
            for statement in compiler.indexes(TABLE, filter).iter().take(MAX_INDEXES) {
                let mut attempt = transaction.transaction()?;
                match attempt.batch_execute(statement) {
                    // A btree refuses very long values, as its documentation warns.
                    Err(error) if error.code() == Some(&SqlState::PROGRAM_LIMIT_EXCEEDED) => {}
                    created => created.and_then(|()| attempt.commit())?,
                }
            }
            transaction.query_typed(&sql, &params)?
        } else {
            self.client.query_typed(&sql, &params)?
        };
        rows.iter().map(|row| Ok(row.try_get::<_, i64>(0)? as usize)).collect()
    }
}

impl Store for Jsonb {
    fn load(&mut self, documents: Vec<Canonical>) -> Result<(), Failure> {
        let texts: Vec<_> = documents.iter().map(Canonical::to_string).collect();
        let insert = format!(
            "INSERT INTO pg_temp.{TABLE} SELECT n - 1, line::jsonb FROM unnest($1::text[]) WITH ORDINALITY AS given (line, n)"
        );
        self.client
            .batch_execute(&format!("TRUNCATE pg_temp.{TABLE}"))
            .map_err(Failure::crashed)?;
        self.client.execute(&insert, &[&texts]).map(drop).map_err(Failure::crashed)
    }

    fn select(&mut self, filter: &Filter, schema: &Schema) -> Result<Vec<usize>, EngineError> {
        Ok(self
            .query(&Postgres::new("metadata").schema(schema.clone()), filter)
            .map_err(Failure::crashed)?)
    }
}
