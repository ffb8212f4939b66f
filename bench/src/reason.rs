//! How long it takes to compare two filters, and to find a filter's warnings.

use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use filterc::reason::Reasoner;
use filterc::schema::Schema;
use filterc::{Filter, explain, limits};

use crate::error::Result;

const PAIRS: usize = 20_000;
const SCHEMA: &str = r#"{"version": 1, "fields": {
    "tenant": {"type": "string"}, "status": {"type": "string"},
    "groups": {"type": "string", "list": true}, "level": {"type": "integer"},
    "price": {"type": "number"}, "public": {"type": "boolean"},
    "date": {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SSZ"}}}"#;

pub fn run() -> Result<()> {
    let schema = Schema::from_json(SCHEMA)?;
    let free = Reasoner::new();
    let typed = free.with_schema(&schema);
    let mut random = Rng::with_seed(1);
    let pairs = (0..PAIRS).map(|_| ordinary_pair(&mut random)).collect::<Result<Vec<_>>>()?;

    println!("| {PAIRS} ordinary pairs | Median, µs | 99th percentile, µs |\n|---|--:|--:|");
    percentiles("compare", &pairs, |[a, b]| drop(black_box(free.compare(a, b))));
    percentiles("compare, with a schema", &pairs, |[a, b]| drop(black_box(typed.compare(a, b))));
    percentiles("warnings of the first", &pairs, |[a, _]| drop(black_box(explain::warnings(a))));

    println!(
        "\n| Large pair | Relation | Compare, ms | Warnings of the first, ms |\n|---|---|--:|--:|"
    );
    for (case, first, second) in large_pairs() {
        let first = Filter::parse(first)?;
        let second = Filter::parse(second)?;
        let relation = typed.compare(&first, &second).relation;
        let comparing = best_milliseconds(|| drop(black_box(typed.compare(&first, &second))));
        let warning = best_milliseconds(|| drop(black_box(explain::warnings(&first))));
        println!("| {case} | {relation} | {comparing:.1} | {warning:.1} |");
    }
    Ok(())
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn best_milliseconds(work: impl Fn()) -> f64 {
    (0..3).map(|_| time(&work)).min().unwrap_or_default().as_secs_f64() * 1e3
}

/// Each pair is timed once.
fn percentiles(case: &str, pairs: &[[Filter; 2]], work: impl Fn(&[Filter; 2])) {
    let mut times: Vec<_> = pairs.iter().map(|pair| time(|| work(pair))).collect();
    times.sort_unstable();
    let [median, slow] = [50, 99].map(|rank| times[times.len() * rank / 100].as_secs_f64() * 1e6);
    println!("| {case} | {median:.1} | {slow:.1} |");
}

/// A rule of two to five clauses, beside that rule with one clause changed, or beside another.
fn ordinary_pair(random: &mut Rng) -> Result<[Filter; 2]> {
    let rule = |random: &mut Rng| Vec::from_iter((0..random.usize(2..=5)).map(|_| clause(random)));
    let first = rule(random);
    let mut second = first.clone();
    if random.bool() {
        second[random.usize(..first.len())] = clause(random);
    } else {
        second = rule(random);
    }
    Ok([Filter::parse(first.join(" and "))?, Filter::parse(second.join(" and "))?])
}

fn clause(random: &mut Rng) -> String {
    match random.u8(..8) {
        0 | 1 => format!("({} or {})", condition(random), condition(random)),
        2 => format!("not ({})", condition(random)),
        _ => condition(random),
    }
}

fn condition(random: &mut Rng) -> String {
    let number = random.u8(1..=5);
    match random.u8(..9) {
        0 => format!(r#"tenant = "tenant-{number}""#),
        1 => r#"status != "draft""#.to_owned(),
        2 => format!(r#"status in ["stable", "review-{number}"]"#),
        3 => format!(r#"groups in ["staff", "team-{number}", "team-{}"]"#, number + 1),
        4 => format!("level <= {number}"),
        5 => format!("price > {number}.99"),
        6 => "public = true".to_owned(),
        7 => format!(r#"date >= "202{number}-01-01" and date < "202{}-01-01""#, number + 1),
        _ => format!(r#"(not date exists or date > "2025-0{number}-15T00:00:00Z")"#),
    }
}

fn large_pairs() -> [(&'static str, String, String); 4] {
    let list =
        |count| format!("groups in {:?}", Vec::from_iter((0..count).map(|n| format!("g{n}"))));
    let grants = |level: usize| {
        let grant = |n| format!(r#"(tenant = "t{n}" and level <= {})"#, level + n % 5);
        Vec::from_iter((0..limits::CONDITIONS / 2).map(grant)).join(" or ")
    };
    let fields = |bound| {
        Vec::from_iter((0..limits::CONDITIONS).map(|n| format!("f{n} > {bound}"))).join(" and ")
    };
    [
        ("100,000 `$in` values", list(limits::IN_VALUES), list(limits::IN_VALUES - 1)),
        ("2,000 conditions on as many fields", fields(1), fields(2)),
        ("2,000 conditions on two fields", grants(1), grants(2)),
        ("12 pigeons in 11 holes", pigeons(11), "true".to_owned()),
    ]
}

/// No document matches, and every proof of that is long.
fn pigeons(holes: usize) -> String {
    let mut clauses = Vec::new();
    for pigeon in 0..=holes {
        clauses.push(format!("p{pigeon} in {:?}", Vec::from_iter(0..holes)));
        for other in 0..pigeon {
            clauses.extend((0..holes).map(|at| format!("(p{pigeon} != {at} or p{other} != {at})")));
        }
    }
    clauses.join(" and ")
}
