//! A user's program on the crates of release f74addf.

use std::error::Error;
use std::ops::Bound;

use filterc::ast::{Expr, Operator};
use filterc::explain::{self, Analysis, Language};
use filterc::plan::{Check, Node};
use filterc::schema::{Field, Inference, Schema, TimestampFormat, ValueType};
use filterc::{Builder, Canonical, Code, Filter, ScalarRef, Severity, field, limits, ordered};
use filterc_conformance::engines::{COMPLETE, Engine, Settings};
use filterc_conformance::report::Outcome;
use filterc_conformance::{Backend, Failure, KnownFailures, Level, Runner, Suite};
use filterc_memory::{Index, JsonMatcher, Prepared};
use filterc_qdrant::{Derived, IndexType, Native, QdrantFilter};
use filterc_sql::{Condition, Param, Placeholders, Postgres, SideTable, Sqlite};
use filterc_tantivy::FilterField;
use serde_json::{Value, json};

type Done = Result<(), Box<dyn Error>>;

const WANTED: &str = r#"{"status": {"$ne": "draft"}, "page": {"$gt": 9}}"#;

fn documents() -> Result<Vec<Canonical>, filterc::DocumentError> {
    let all = [json!({"page": 9}), json!({"page": 10}), json!({"page": 11, "status": "draft"})];
    all.into_iter().map(Canonical::new).collect()
}

#[test]
fn filters_are_read_built_and_repaired() -> Done {
    let read = Filter::from_json(WANTED)?;
    let built = Builder::all([field("status").ne("draft"), field("page").gt(9)]).build()?;
    assert_eq!(read, built);
    assert_eq!(Filter::from_text(read.to_string())?, read.to_json().parse()?);
    assert_eq!(Filter::from_value(&read.to_value())?.fields(), ["page", "status"]);
    let tenant = (!field("tenant").is_in(["a", "b"])).or(field("public").exists()).build()?;
    assert!(!read.and(&tenant)?.matcher().matches(&json!({"page": 10, "tenant": "a"})));

    let Expr::Condition(first) = &read.expr().parts()[0] else { return Err("no condition".into()) };
    assert!(matches!(first.operator(), Operator::Ne(_)) && first.field() == "status");

    let error: filterc::Error = Filter::parse(r#"{"a": {"$nin": [1]}}"#).err().ok_or("valid")?;
    let diagnostic = &error.diagnostics()[0];
    assert_eq!((error.code(), diagnostic.severity()), (Code::UnsupportedOperator, Severity::Error));
    assert_eq!((diagnostic.pointer(), diagnostic.span().range()), ("/a/$nin", 7..13));
    assert_eq!(diagnostic.fixes()[0].filter().to_json(), r#"{"$not":{"a":{"$in":[1]}}}"#);
    assert_eq!((limits::DEPTH, Code::from_name("syntax")), (24, Some(Code::Syntax)));
    Ok(())
}

/// It has no catch-all arm: the plan's enums are exhaustive.
fn outline(node: &Node) -> String {
    let each = |parts: &[Node]| parts.iter().map(outline).collect::<Vec<_>>();
    match node {
        Node::Constant(value) => value.to_string(),
        Node::And(parts) => each(parts).join(" & "),
        Node::Or(parts) => each(parts).join(" | "),
        Node::Not(test) => format!("!{}", outline(&Node::Is(test.clone()))),
        Node::Is(test) => match test.check() {
            Check::Exists => test.field().to_owned(),
            Check::OneOf(values) => format!("{}={}", test.field(), values[0]),
            Check::Range(range) => {
                format!("{}:{}", test.field(), range.upper() == Bound::Unbounded)
            }
        },
    }
}

#[test]
fn a_backend_of_ones_own_reads_the_plan() -> Done {
    let plan = Filter::from_json(WANTED)?.plan();
    assert_eq!(outline(plan.root()), r#"!status="draft" & page:true"#);
    let test = plan.tests().last().ok_or("no test")?;
    assert_eq!(plan.not_expressible(test, "why", "remedy").first().pointer(), "/page/$gt");
    assert!(ordered::encode(ScalarRef::from(9)) < ordered::encode(ScalarRef::from(10)));
    Ok(())
}

#[test]
fn filters_are_explained_and_run_in_memory() -> Done {
    let filter = Filter::from_json(WANTED)?;
    let (mut analysis, mut inference) = (Analysis::new(&filter), Inference::default());
    let mut index = Index::new();
    for document in documents()? {
        analysis.add(document.as_value());
        inference.add(&document);
        index.insert(&document);
    }
    assert_eq!(analysis.finish().matches, 1);
    assert_eq!(index.select(&filter).iter().collect::<Vec<_>>(), [1]);
    assert!(filter.matcher().matches(&Prepared::new(&documents()?[1])));
    assert!(JsonMatcher::new(&filter).matches(r#"{"page": 10}"#)?);
    assert!(!explain::meaning(&filter, Language::German).selects.text.is_empty());
    assert!(!explain::trace(&filter, &json!({"page": 9})).holds);

    let schema = Schema::from_json(&inference.schema().to_string())?;
    assert_eq!(schema.field("page"), Some(&Field::new(ValueType::Integer)));
    assert!(explain::warnings_with_schema(&filter, &schema).is_empty());
    assert!(schema.check(&Canonical::new(json!({"page": "x"}))?).is_err());
    Ok(())
}

#[test]
fn sqlite_runs_both_layouts() -> Done {
    let connection = rusqlite::Connection::open_in_memory()?;
    connection.execute_batch("CREATE TABLE chunks (id INTEGER PRIMARY KEY, meta TEXT)")?;
    let side = SideTable::new("side").table("c").id_column("id").first_parameter(2);
    side.create(&connection)?;
    for (id, document) in (0..).zip(documents()?) {
        connection.execute("INSERT INTO chunks VALUES (?1, ?2)", (id, document.to_string()))?;
        side.put(&connection, id, &document)?;
    }
    let (filter, column) = (Filter::from_json(WANTED)?, Sqlite::new("meta").table("c"));
    connection.execute_batch(&column.indexes("chunks", &filter).join(";"))?;
    let conditions: [Condition<Param>; 2] =
        [column.first_parameter(2).compile(&filter), side.few_candidates().compile(&filter)];
    for condition in conditions {
        let (sql, params): (String, Vec<Param>) = condition.into_parts();
        let select = format!("SELECT group_concat(id) FROM chunks c WHERE id >= ?1 AND {sql}");
        let params = [Param::Integer(0)].into_iter().chain(params).map(|param| match param {
            Param::Integer(_) | Param::Real(_) | Param::Text(_) => param,
        });
        let ids: String =
            connection.query_row(&select, rusqlite::params_from_iter(params), |row| row.get(0))?;
        assert_eq!(ids, "1");
    }
    Ok(())
}

#[test]
fn postgres_runs_on_a_jsonb_column() -> Done {
    let url = std::env::var("FILTERC_POSTGRES_URL")?;
    let mut client = postgres::Client::connect(&url, postgres::NoTls)?;
    client.batch_execute("CREATE TEMPORARY TABLE chunks (id int, meta jsonb)")?;
    for (id, document) in (0..).zip(documents()?) {
        let row: [&(dyn postgres::types::ToSql + Sync); 2] = [&id, &document.to_string()];
        client.execute("INSERT INTO chunks VALUES ($1, $2::text::jsonb)", &row)?;
    }
    let (filter, compiler) = (Filter::from_json(WANTED)?, Postgres::new("meta").table("c"));
    client.batch_execute(&compiler.indexes("chunks", &filter).join(";"))?;
    let condition: Condition<String> = compiler.compile(&filter);
    let params: Vec<_> = condition.params().iter().map(|param| param as _).collect();
    let select = format!("SELECT id FROM chunks c WHERE {}", condition.sql());
    assert_eq!(client.query_one(&select, &params)?.get::<_, i32>(0), 1);
    let percent = compiler.schema(Schema::default()).placeholders(Placeholders::Percent);
    assert!(percent.compile(&filter).sql().contains("%s"));
    Ok(())
}

#[test]
fn tantivy_and_qdrant_compile() -> Done {
    let mut schema = tantivy::schema::Schema::builder();
    let metadata = FilterField::add_to(&mut schema);
    let index = tantivy::Index::create_in_ram(schema.build());
    let mut writer = index.writer(15_000_000)?;
    for fields in documents()? {
        let mut document = tantivy::TantivyDocument::new();
        metadata.write(&mut document, &fields);
        writer.add_document(document)?;
    }
    writer.commit()?;
    let filter = Filter::from_json(WANTED)?;
    let query = FilterField::open(&index.schema())?.compile(&filter);
    assert_eq!(index.reader()?.searcher().search(&query, &tantivy::collector::Count)?, 1);

    let layout = Derived::new().max_bound_bytes(Derived::DEFAULT_BOUND_BYTES);
    assert!(layout.payload(&documents()?[0])?[Derived::KEY]["tokens"].is_array());
    let compiled: QdrantFilter = layout.compile(&filter)?;
    assert!(json!(compiled).is_object() && json!(layout.unencoded()).is_object());
    assert_eq!(layout.indexes_for(&filter)[0].index_type, IndexType::Keyword);
    let date = Field::new(ValueType::Timestamp(TimestampFormat::DATE)).list().nullable();
    let native = Native::new(Schema::default().with("date", date)).under("metadata");
    assert_eq!(native.indexes(["date"])[0].field_name, "metadata.date");
    assert_eq!(native.compile(&filter).err().map(|error| error.code()), Some(Code::NotExpressible));
    Ok(())
}

struct Nothing;

impl Backend for Nothing {
    fn name(&self) -> String {
        "nothing".into()
    }

    fn load(&mut self, _: &[Value]) -> Result<(), Failure> {
        Ok(())
    }

    fn matches(&mut self, _: &str) -> Result<Vec<usize>, Failure> {
        Err(Failure::refused("not_expressible", "never"))
    }
}

#[test]
fn the_suite_judges_backends() -> Done {
    let suite = Suite::builtin().retain(|case| case.level == Level::Required);
    let known = KnownFailures::parse("# none", &suite)?;
    let runner = Runner::with_suite(suite).known_failures(known).random(10, 1);
    let mut settings = Settings::default();
    settings.indexes = true;
    assert!(COMPLETE.contains(&"sqlite"));
    assert!(runner.run(&mut Engine::open("sqlite", &settings)?).passed());

    let report = runner.run(&mut Nothing);
    assert!(!report.passed() && report.random_failure.is_some());
    assert!(matches!(report.results[0].outcome, Outcome::Failed(Failure::Refused { .. })));
    Ok(())
}
