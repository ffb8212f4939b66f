//! What keyword, hybrid and similarity searches find.

use serde_json::{Value, json};

use crate::harness::{Mock, Server, Site, Store};
use crate::released;

fn search(server: &Server, arguments: Value) -> Vec<String> {
    server
        .call("search_content", arguments)
        .has(0, "")
        .sources()
        .into_iter()
        .map(str::to_owned)
        .collect()
}

pub fn keywords_find_short_parts_hyphens_descriptions_and_tags(store: Store) {
    let line = |source, content| json!({"source": source, "content": content});
    let site = Site::on(store).and_chunks(&[
        line("oil", "Das Motoröl wird jährlich gewechselt."),
        line("tax", "Die Kfz-Steuer zahlt die Firma."),
        line("tax2", "Die Lohnsteuer und der Alkohol."),
        line("mail", "Schreiben Sie eine Email."),
        line("mark", "Pauschale 500¹ Euro"),
        json!({"source": "page", "content": "Text", "metadata": {"description": "Über Sabbaticals", "tags": ["auszeit"]}}),
    ]);
    let server = site.serve(&[]);
    for (query, source) in [
        ("Öl", "oil"),
        ("Oel", "oil"),
        ("Kfzsteuer", "tax"),
        ("E-Mail", "mail"),
        ("500", "mark"),
        ("Sabbatical", "page"),
        ("Auszeit", "page"),
    ] {
        assert_eq!(server.keyword(query).sources().first(), Some(&source), "{query}");
    }
    assert_eq!(server.keyword("Öl").sources().len(), 1);
}

pub fn released_terms_are_served_and_then_renewed(store: Store) {
    let site = released::site(released::V0_1, store);
    let found = |query| {
        site.run(&[
            "search",
            "--collection",
            "share",
            "--mode",
            "keyword",
            "--group",
            "staff",
            query,
        ])
    };
    let described =
        "UPDATE documents SET source = 'it/zugangsdaten.txt' WHERE source = 'it/vpn.txt'";
    released::execute(&site, store, described);
    if matches!(store, Store::Postgres) {
        released::execute(&site, store, &described.replace("documents", "chunks_1"));
    }
    assert_eq!(found("Urlaub").sources(), ["urlaub.md"]);
    found("Zugangsdaten").has(0, "No content was found");
    site.write("other/new.txt", "neu");
    site.run(&["ingest", "--collection", "share", "other"]).has(0, "terms");
    found("Zugangsdaten").has(0, "[Source]: it/zugangsdaten.txt");
    assert_eq!(found("Urlaub").sources(), ["urlaub.md"]);
    site.run(&["check", "--collection", "share"]).has(0, "share: ok");
    assert!(!site.run(&["ingest", "--collection", "share", "other"]).text.contains("terms"));
}

pub fn a_stray_keyword_does_not_outvote_meaning_but_an_identifier_does(store: Store) {
    let query = json!({"data": [{"index": 0, "embedding": [1, 0]}]}).to_string();
    let (site, endpoint) = (Site::on(store), Mock::start(move |_, _| ("200 OK", query.clone())));
    let lines = [
        ("meant", "Ferien und Erholung", 0),
        ("stray", "Das Team trifft sich.", 1),
        ("code", "Fehler E-4711", 9),
    ];
    let lines = lines.map(|(source, content, far)| {
        format!("{}\n", json!({"source": source, "content": content, "vector": [1, far]}))
    });
    site.write("c.jsonl", lines.concat());
    site.ingest_embedded(&endpoint, &["c.jsonl"]).has(0, "3 added");
    let first = |options: &[&str], query| {
        search(&site.serve(options), json!({"query": query, "searchMode": "hybrid"})).remove(0)
    };
    let question = "how many weeks of paid holiday may people in my team take during summer";
    assert_eq!(first(&[], question), "meant");
    assert_eq!(first(&["--fusion", "plain"], question), "stray");
    assert_eq!(first(&[], "what should people do about the error E-4711"), "code");
}

/// With lists, whose items may meet the two bounds of a range apart.
pub fn many_ranges_as_alternatives_are_exact(store: Store) {
    let mut random = fastrand::Rng::with_seed(7);
    let values: Vec<Vec<i32>> =
        (0..200).map(|n| (0..n % 4).map(|_| 10 + n / 2 + random.i32(0..6)).collect()).collect();
    let spellings: [fn(i32) -> Value; 2] = [|n| json!(n), |n| json!(format!("{n:03}"))];
    let line = |(nth, own): (usize, &Vec<i32>)| {
        let field = |spell: fn(i32) -> Value| {
            if let [only] = own[..] { spell(only) } else { own.iter().map(|n| spell(*n)).collect() }
        };
        let metadata = if nth % 8 == 0 {
            json!({"f0": "050", "f1": 50})
        } else {
            json!({"f0": field(spellings[0]), "f1": field(spellings[1])})
        };
        json!({"source": format!("{nth:03}"), "content": "x", "metadata": metadata})
    };
    let site = Site::on(store).and_chunks(&values.iter().enumerate().map(line).collect::<Vec<_>>());
    let server = site.serve(&[]);
    for round in 0..60 {
        let range = |low: i32| (low, low + random.i32(-1..4), random.bool(), random.bool());
        let lows: Vec<_> = (0..2 + round).map(|n| (37 * n + round) % 120).collect();
        let ranges: Vec<_> = lows.into_iter().map(range).collect();
        let meets = |own: &[i32], &(low, high, from, to): &(i32, i32, bool, bool)| {
            own.iter().any(|n| *n > low || from && *n == low)
                && own.iter().any(|n| *n < high || to && *n == high)
        };
        let (kind, is_negated) = (round as usize % 2, round % 3 == 0);
        let spell = |&(low, high, from, to): &(i32, i32, bool, bool)| {
            let (lower, upper) =
                (if from { "$gte" } else { "$gt" }, if to { "$lte" } else { "$lt" });
            json!({format!("f{kind}"): {lower: spellings[kind](low), upper: spellings[kind](high)}})
        };
        let either = json!({"$or": ranges.iter().map(spell).collect::<Value>()});
        let filter = if is_negated { json!({"$not": either}) } else { either };
        let passes = |(_, own): &(usize, &Vec<i32>)| {
            ranges.iter().any(|range| meets(own, range)) != is_negated
        };
        let expected: Vec<_> =
            values.iter().enumerate().filter(passes).map(|(nth, _)| format!("{nth:03}")).collect();
        assert_eq!(
            server.call("find_content_by_metadata", json!({"filter": filter})).has(0, "").sources(),
            expected,
            "{filter}"
        );
    }
}

pub fn the_best_chunks_for_common_words_are_found_in_a_large_collection(store: Store) {
    let line = |n: usize| {
        let (house, garden) = [(77, (6, 0)), (3500, (4, 4))]
            .into_iter()
            .find(|(own, _)| *own == n)
            .map_or((1, n % 2), |(_, counts)| counts);
        let content = format!(
            "{}{}{}",
            "Haus ".repeat(house),
            "Garten ".repeat(garden),
            "Zaun ".repeat(9 - house - garden)
        );
        json!({"source": (n / 10).to_string(), "content": content, "metadata": {"n": n}})
    };
    let site = Site::on(store).and_chunks(&(0..6000).map(line).collect::<Vec<_>>());
    let server = site.serve(&[]);
    let best = |query, filter| {
        search(
            &server,
            json!({"query": query, "searchMode": "keyword", "topK": 1, "filter": filter}),
        )
    };
    assert_eq!(best("Haus", json!({})), ["7"]);
    assert_eq!(best("Haus Garten", json!({})), ["350"]);
    assert_eq!(best("Haus", json!({"n": 1234})), ["123"]);
}

#[test]
fn the_codes_of_a_large_segment_lead_to_the_nearest_vectors() {
    let mut random = fastrand::Rng::with_seed(3);
    // An odd length, and a large part that all share, as real models have.
    let mut vector = || -> Vec<f32> {
        (0..33).map(|at| random.f32() - 0.5 + if at == 0 { 5.0 } else { 0.0 }).collect()
    };
    let (query, vectors) =
        (vector(), (0..5000).map(|_| filterc_encoder::unit(vector()).unwrap()).collect::<Vec<_>>());
    let answer = json!({"data": [{"index": 0, "embedding": query}]}).to_string();
    let (site, endpoint) = (Site::new(), Mock::start(move |_, _| ("200 OK", answer.clone())));
    let line = |(n, vector)| {
        format!(
            "{}\n",
            json!({"source": format!("{}", n / 50), "content": "x", "vector": vector, "metadata": {"n": n}})
        )
    };
    site.write("c.jsonl", (0..).zip(&vectors).map(line).collect::<String>());
    site.ingest_embedded(&endpoint, &["c.jsonl"]).has(0, "5000 chunks");

    let mut nearest: Vec<_> = (0..vectors.len()).collect();
    nearest.sort_by(|a, b| {
        filterc_encoder::dot(&query, &vectors[*b])
            .total_cmp(&filterc_encoder::dot(&query, &vectors[*a]))
    });
    let found = site.serve(&[]).call("search_content", json!({"query": "a", "topK": 20})).text;
    let found: Vec<usize> =
        found.lines().filter_map(|line| line.strip_prefix("[n]: ")?.parse().ok()).collect();
    assert_eq!(found, nearest[..20]);
}
