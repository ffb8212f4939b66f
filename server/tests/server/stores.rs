//! One suite on both stores, and copies between them.

use serde_json::json;

use crate::documents::names;
use crate::harness::{Mock, Site, Store, repository};
use crate::share::{admin, erasure, histories, leaks, narrowing, nightly, quarantine};
use crate::{fields, permissions, released, search, stores, tables, tools, updates};

macro_rules! on_both_stores {
    ($($module:ident::{$($test:ident),* $(,)?})*) => {
        mod embedded {
            $($(#[test] fn $test() { super::$module::$test(crate::harness::Store::Embedded) })*)*
        }
        mod postgres {
            $($(#[test] fn $test() { super::$module::$test(crate::harness::Store::Postgres) })*)*
        }
    };
}

on_both_stores! {
    names::{a_search_points_to_a_fitting_table_that_the_user_may_read}
    admin::{a_dry_run_tells_what_the_run_then_does}
    erasure::{deleted_text_leaves_no_trace_and_its_name_can_be_forgotten}
    fields::{
        a_table_passes_filters_like_any_document,
        a_search_without_hits_points_to_sql_if_the_user_has_tables,
    }
    histories::{no_history_shows_a_text_to_anyone_it_was_not_meant_for}
    leaks::{
        a_folder_is_restricted_by_a_flag_or_a_sidecar,
        restricted_bytes_stay_so_under_any_name,
        readers_that_were_never_given_to_a_text_open_no_copy_of_it,
        a_restricted_folder_stays_so_under_any_name,
        recycle_bins_and_snapshots_are_not_read,
        one_folder_never_takes_over_anothers_document,
        a_killed_run_has_saved_its_readers,
        readers_count_however_they_are_spelt_or_close_the_document,
        a_revoked_keys_links_stop_working,
        no_stored_line_passes_for_one_of_ours,
    }
    narrowing::{
        readers_can_always_be_narrowed,
        a_failing_embedder_stops_only_what_adds_or_opens,
        a_revocation_overtakes_a_long_ingest_and_lasts,
        a_prune_takes_what_is_gone_and_no_more,
    }
    nightly::{
        a_run_without_flags_repeats_the_last_one,
        what_is_gone_or_deleted_is_not_served,
        a_missing_mount_changes_nothing,
        a_moved_file_keeps_its_metadata_and_vectors_and_is_reported,
        a_backup_follows_deletions,
    }
    quarantine::{a_copied_folder_opens_nothing}
    permissions::{
        the_order_of_hits_tells_nothing_of_closed_documents,
        a_forbidden_document_answers_like_an_absent_one,
        hybrid_does_not_tell_whether_a_closed_document_has_a_word,
        readers_change_only_on_purpose,
    }
    released::{
        a_store_of_0_1_opens_whole_with_its_readers_and_keys,
        a_store_of_0_2_opens_whole_with_its_readers_and_keys,
        what_a_released_store_left_open_closes_with_the_next_run,
    }
    search::{
        keywords_find_short_parts_hyphens_descriptions_and_tags,
        released_terms_are_served_and_then_renewed,
        a_stray_keyword_does_not_outvote_meaning_but_an_identifier_does,
        many_ranges_as_alternatives_are_exact,
        the_best_chunks_for_common_words_are_found_in_a_large_collection,
    }
    stores::{a_collection_can_be_reindexed_and_deleted, awkward_text_is_stored_and_found}
    tables::{
        sql_only_reads_within_limits_and_only_what_the_user_may,
        a_table_keeps_its_name_for_life,
        no_name_or_page_betrays_a_closed_table,
    }
    tools::{
        a_filter_that_finds_nothing_gets_a_hint,
        collections_are_named_defaulted_or_pinned,
        keyword_search_knows_german_english_and_identifiers,
        pages_are_stable_and_name_the_next_offset,
        stored_text_cannot_forge_a_label_or_a_block,
        the_server_passes_the_conformance_suite_on_both_transports,
    }
    updates::{
        a_kill_at_any_moment_leaves_every_document_whole,
        a_rerun_skips_the_unchanged_and_prunes_only_what_is_surely_gone,
        many_clients_see_only_whole_documents_during_ingests,
        two_ingests_at_once_take_turns,
    }
}

pub fn a_collection_can_be_reindexed_and_deleted(store: Store) {
    let site = Site::on(store);
    site.run(&["list"]).has(2, "there is no store");
    let site = site.and_example();
    site.run(&["reindex", "--collection", "handbuch"]).has(0, "");
    assert_eq!(site.find("{}").sources().len(), 5);
    site.run(&["delete", "--collection", "handbuch", "nope"]).has(2, "nothing was deleted");
    site.run(&["delete", "--collection", "handbuch", "--all"]).has(0, "6 documents deleted");
    assert_eq!(site.run(&["list"]).text, "");
    assert_eq!(site.and_example().find("{}").sources().len(), 5);
}

pub fn awkward_text_is_stored_and_found(store: Store) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || (0..12).map(|_| random.alphabetic()).collect::<String>() + " ";
    let huge = format!("Anfang {}", (0..60_000).map(|_| word()).collect::<String>());
    let odd = "a'b\\c {PERMITTED} $1 \"{x}\"";
    let site = Site::on(store).and_chunks(&[
        json!({"source": "huge", "content": huge}),
        json!({"source": odd, "content": "it's a:1 & (b | !c) 日本語", "metadata": {odd: odd}}),
        json!({"source": "marks", "content": "?!"}),
    ]);
    let server = site.serve(&["--user", "x"]);
    assert_eq!(server.keyword("Anfang").sources(), ["huge"]);
    assert_eq!(server.keyword("'日本語':* & !(\\ \0").sources().len(), 1);
    server.keyword("?!").has(0, "No content was found");
    server.call("find_content_by_metadata", json!({"filter": {odd: odd}})).has(0, "日本語");
    server.call("find_content_by_source", json!({"source": odd})).has(0, "日本語");
    server.call("find_content_by_source", json!({"source": "a\0"})).has(0, "No document");
    server
        .call("find_content_by_metadata", json!({"filter": {}, "offset": 1e19}))
        .has(0, "past the end");
    site.ingest_chunks(&[json!({"source": "a", "content": "x", "readers": ["user:a\0"]})], &[])
        .has(1, "is no reader");
}

#[test]
fn a_copy_answers_exactly_as_its_original_and_embeds_nothing() {
    let endpoint = Mock::start(|_, body| Mock::embeddings(body));
    let [first, second, third] = [Store::Embedded, Store::Postgres, Store::Embedded].map(Site::on);
    let sources = ["b", "B", "a b", "a/b", "ä", "a\u{308}", "10", "9", "\u{ff5e}", "😀"];
    let lines = sources.iter().cycle().take(30).enumerate().map(|(n, source)| {
        let metadata = json!({"n": n, "big": 1e300, "small": 1.5e-7, "zz": {"b": 1, "aa": null}});
        format!("{}\n", json!({"source": source, "content": format!("{} b Wort{n}", "a".repeat(n)), "metadata": metadata}))
    });
    first.write("c.jsonl", lines.collect::<String>());
    first.write("docs/gone.md", "secret");
    first.write("docs/gone.md.meta.json", r#"{"readers": ["user:a"]}"#);
    let example = repository("examples/handbuch");
    first
        .ingest_embedded(&endpoint, &["c.jsonl", "docs", example.to_str().unwrap()])
        .has(0, "17 added");
    first.run(&["delete", "--collection", "c", "gone.md"]).has(0, "");

    endpoint.requests.lock().unwrap().clear();
    let copy = |from: &Site, to: &Site, options: &[&str]| {
        from.run(&[&["copy", "--collection", "c", "--to", &to.address()], options].concat())
    };
    copy(&first, &second, &[]).has(0, "16 copied");
    copy(&first, &second, &[]).has(0, "0 copied, 16 unchanged");
    copy(&second, &third, &[]).has(0, "16 copied");
    assert_eq!(endpoint.requests.lock().unwrap().len(), 0);

    // The second store has two servers.
    let servers = [&first, &second, &second, &third].map(|site| site.serve(&["--page-size", "25"]));
    let mut calls = vec![
        ("find_content_by_metadata", json!({"filter": {}})),
        ("find_content_by_metadata", json!({"filter": {}, "offset": 25})),
        ("find_content_by_metadata", json!({"filter": {"n": {"$ne": 3}, "big": {"$gt": 1}}})),
        ("find_content_by_metadata", json!({"filter": {"type": "playbook"}})),
        ("search_content", json!({"query": "aab", "filter": {"n": {"$lt": 9}}})),
        ("search_content", json!({"query": "Wort7", "searchMode": "keyword", "topK": 1})),
        ("execute_sql", json!({"sql": "SELECT * FROM kostenstellen"})),
    ];
    calls.extend(sources.map(|source| ("find_content_by_source", json!({"source": source}))));
    for (tool, arguments) in calls {
        let answers =
            servers.each_ref().map(|server| server.call(tool, &arguments).has(0, "").text);
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{arguments}: {answers:#?}");
    }

    // The readers of a removed document came along, and nothing else is overwritten unasked.
    third.write("docs/gone.md", "secret");
    third.run(&["ingest", "--collection", "c", "docs"]).has(0, "1 added");
    third.run(&["list", "--collection", "c"]).has(0, "gone.md\treaders: user:a");
    copy(&second, &third, &[]).has(2, "1 documents that this one lacks");
    copy(&second, &third, &["--prune"]).has(0, "1 removed");
    copy(&first, &Site::new().and_chunks(&[json!({"source": "a", "content": "x"})]), &[])
        .has(2, "another model");
}
