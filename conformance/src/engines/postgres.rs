use std::time::Duration;

use filterc_sql::{Condition, Param};
use filterc_targets::{Query, Spec, Step};
use postgres::error::SqlState;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, Error, NoTls};

use super::compiled::{Compiled, Harness, Row, TABLE, sql};
use super::{Settings, Store};
use crate::Failure;

/// More indexes than this take longer to build than they could show.
const MAX_INDEXES: usize = 4;

struct Session(Client);

pub fn open(spec: &'static Spec, settings: &Settings) -> Result<Box<dyn Store>, Failure> {
    let client = connect(settings.postgres_url.as_deref().unwrap_or_default());
    let harness = Session(client.map_err(Failure::crashed)?);
    Ok(Box::new(Compiled::new(spec, Box::new(harness), settings.indexes)?))
}

fn connect(url: &str) -> Result<Client, Error> {
    let mut config: Config = url.parse()?;
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(10));
    }
    let mut client = config.connect(NoTls)?;
    client.batch_execute(&format!("CREATE TEMPORARY TABLE {TABLE} (id bigint, metadata jsonb)"))?;
    Ok(client)
}

impl Session {
    fn select(
        &mut self,
        setup: &[Step],
        condition: &Condition<Param>,
    ) -> Result<Vec<usize>, Error> {
        let select = format!("SELECT id FROM pg_temp.{TABLE} WHERE {}", condition.sql());
        let params: Vec<_> = condition.params().iter().map(typed).collect();
        let rows = if setup.is_empty() {
            self.0.query_typed(&select, &params)?
        } else {
            // Rolled back when dropped, and the indexes with it.
            let mut transaction = self.0.transaction()?;
            transaction.batch_execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")?;
            for step in setup.iter().take(MAX_INDEXES) {
                let mut attempt = transaction.transaction()?;
                match attempt.batch_execute(&step.to_string()) {
                    // A btree refuses very long values, as its documentation warns.
                    Err(error) if error.code() == Some(&SqlState::PROGRAM_LIMIT_EXCEEDED) => {}
                    created => created.and_then(|()| attempt.commit())?,
                }
            }
            transaction.query_typed(&select, &params)?
        };
        rows.iter().map(|row| Ok(row.try_get::<_, i64>(0)? as usize)).collect()
    }
}

fn typed(param: &Param) -> (&(dyn ToSql + Sync), Type) {
    match param {
        Param::Integer(integer) => (integer, Type::INT8),
        Param::Real(real) => (real, Type::FLOAT8),
        Param::Text(text) => (text, Type::TEXT),
    }
}

impl Harness for Session {
    fn store(&mut self, rows: Vec<Row>) -> Result<(), Failure> {
        let texts: Vec<_> = rows.iter().map(|row| row.document.to_string()).collect();
        let insert = format!(
            "INSERT INTO pg_temp.{TABLE} SELECT n - 1, line::jsonb FROM unnest($1::text[]) WITH ORDINALITY AS given (line, n)"
        );
        self.0.batch_execute(&format!("TRUNCATE pg_temp.{TABLE}")).map_err(Failure::crashed)?;
        self.0.execute(&insert, &[&texts]).map(drop).map_err(Failure::crashed)
    }

    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure> {
        self.select(setup, sql(query)?).map_err(Failure::crashed)
    }
}
