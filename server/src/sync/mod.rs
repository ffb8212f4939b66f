//! Files into a collection, so that no one ever reads a text that was not meant for them.
//!
//! A run narrows first and widens last:
//!
//! 1. It saves its flags and what known sidecars say, and `revoke`s what that closes.
//! 2. It surveys the `share`, and makes a `plan`, which closes the rest.
//! 3. It waits for its turn, and `load`s new text and wider readers in batches.
//! 4. It prunes, and widens the collection's readers.
//!
//! The store is held only for short steps, so another run's first two overtake a long third.

mod batch;
mod chunking;
mod content;
mod copy;
mod extraction;
mod load;
mod options;
mod plan;
mod report;
mod revoke;
mod saved;
mod share;
mod state;
mod task;
mod vectors;

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use crate::access::Readers;
use crate::model::Collection;
use crate::stores::{self, Store};
pub use copy::copy;
use load::{Loader, load};
pub use options::Options;
pub use report::Report;
pub use saved::{Clear, SavedState, Settings};
pub use share::Given;
use share::{Scope, Survey};
pub use state::State;
use state::change_collection;
use task::Withdrawal;
pub use vectors::Embedding;

const STOPPED: &str = "the ingest stopped; every document is whole, and a rerun goes on from here";

/// Chooses the model, given the collection if it exists. It may call an endpoint, and so may fail.
pub type ChooseEmbedding<'a> = &'a dyn Fn(Option<&Collection>) -> Result<Embedding>;

/// The report tells what was done even if the run fails.
pub fn run(
    store: &dyn Store,
    options: &Options,
    choose: ChooseEmbedding<'_>,
    report: &mut Report,
) -> Result<()> {
    options.check(&load_state(Some(store), options)?.saved)?;
    let chosen = create_collection(store, options, choose)?;
    let outcome = sync(store, options, chosen, choose, report);
    // What was removed is erased whatever else went wrong.
    outcome.and(store.tidy(&options.collection).context(STOPPED))
}

/// Reports what [`run`] would do, and writes nothing.
pub fn dry_run(store: Option<&dyn Store>, options: &Options, report: &mut Report) -> Result<()> {
    let mut state = load_state(store, options)?;
    options.check(&state.saved)?;
    if let Some(Some(collection)) =
        store.map(|store| store.collection(&options.collection)).transpose()?
    {
        report.regrant_collection(collection.readers, options.collection_readers.as_ref());
    }
    let scopes = take_flags(&mut state, options, report)?;
    let survey = Survey::take(&scopes, &state.saved, options, report)?;
    let mut plan = plan::plan(&mut state, &survey, options, report)?;
    let outcome = load(&plan.tasks, Ok(None), &mut plan.withdrawals, report);
    conclude(&mut state, options, &plan.withdrawals, outcome.is_ok(), report);
    outcome.and(report.refusal())
}

fn sync(
    store: &dyn Store,
    options: &Options,
    chosen: Option<Embedding>,
    choose: ChooseEmbedding<'_>,
    report: &mut Report,
) -> Result<()> {
    let name = &options.collection;
    let before = store.collection(name)?.map(|collection| collection.readers).unwrap_or_default();
    let (scopes, mut saved) =
        State::update(store, name, |state| take_flags(state, options, report)).context(STOPPED)?;
    let mut turn = store.try_turn()?;
    loop {
        report.look_again();
        let survey = Survey::take(&scopes, &saved, options, report)?;
        let revision = std::mem::take(&mut saved).revision;
        // What another run has saved meanwhile may be newer than what the survey saw.
        let plan_if_current = |state: &mut State| {
            let is_current = state.saved.revision == revision;
            is_current.then(|| plan::plan(state, &survey, options, report)).transpose()
        };
        let plan;
        (plan, saved) = State::update(store, name, plan_if_current).context(STOPPED)?;
        let Some(plan::Plan { tasks, mut withdrawals }) = plan else { continue };
        if turn.is_none() {
            turn = Some(stores::wait_for_turn(store)?);
            saved = State::load(store, name)?.saved;
            continue;
        }

        let revision = std::mem::take(&mut saved).revision;
        let embedding = chosen.map_or_else(|| rechoose(store, name, choose), Ok);
        let loader = embedding.map(|embedding| Some(Loader::new(store, name, embedding, revision)));
        let loaded = load(&tasks, loader, &mut withdrawals, report);
        // The next step loads the whole state again.
        drop(tasks);
        drop(survey);
        let concluded = State::update(store, name, |state| {
            conclude(state, options, &withdrawals, loaded.is_ok(), report);
            Ok(())
        });
        loaded.and(concluded).and_then(|_| store.finish_loading(name)).context(STOPPED)?;
        report.refusal()?;
        return widen_collection(store, options, before, report);
    }
}

fn load_state(store: Option<&dyn Store>, Options { collection, .. }: &Options) -> Result<State> {
    match store {
        Some(store) if store.collection(collection)?.is_some() => State::load(store, collection),
        _ => Ok(State::default()),
    }
}

/// Gives the embedding that it chose for a new collection.
fn create_collection(
    store: &dyn Store,
    options: &Options,
    choose: ChooseEmbedding<'_>,
) -> Result<Option<Embedding>> {
    if store.collection(&options.collection)?.is_some() {
        return Ok(None);
    }
    let embedding = choose(None)?;
    let mut writer = store.writer()?;
    if store.collection(&options.collection)?.is_some() {
        return Ok(None);
    }
    writer.save_collection(&Collection {
        name: options.collection.clone(),
        readers: options.collection_readers.clone().unwrap_or_default(),
        model: embedding.model.clone(),
    })?;
    Ok(Some(embedding))
}

/// The model must be the same, but may lie elsewhere now.
fn rechoose(store: &dyn Store, name: &str, choose: ChooseEmbedding<'_>) -> Result<Embedding> {
    let collection = store.collection(name)?;
    let embedding = choose(collection.as_ref())?;
    if collection.is_some_and(|collection| collection.model != embedding.model) {
        let change = |collection: &mut Collection| collection.model = embedding.model.clone();
        change_collection(store, &mut *store.writer()?, name, change)?;
    }
    Ok(embedding)
}

fn take_flags(state: &mut State, options: &Options, report: &mut Report) -> Result<Vec<Scope>> {
    let saved = &mut state.saved;
    let mut scopes = Vec::new();
    for given in &options.paths {
        scopes.push(saved.locate(given, options.prefix.as_deref()));
        options.save_settings(given, saved);
        if let Some(readers) = &options.readers {
            saved.rules.set_flag(&given.place, readers);
        }
    }
    if options.collection_readers.is_some() {
        saved.collection_readers.clone_from(&options.collection_readers);
    }
    saved.copy_of = None;
    let unmounted = options.missing_mounts(saved);
    revoke::take_sidecars(saved, &BTreeMap::new(), &unmounted, options)?;
    revoke::narrow_all(state, report)?;
    Ok(scopes)
}

/// Closes or prunes what was withdrawn, and saves the failures for the next run.
fn conclude(
    state: &mut State,
    options: &Options,
    withdrawals: &[Withdrawal],
    is_complete: bool,
    report: &mut Report,
) {
    for Withdrawal { source, may_prune } in withdrawals {
        if options.prune && *may_prune && state.remove(source) {
            report.remove(source);
        }
        report.regrant(source, state.narrow(source, &Readers::NONE));
    }
    let failures = &mut state.saved.failures;
    let new = report.failures(failures);
    if is_complete {
        failures.retain(|_, failure| {
            !options.paths.iter().any(|given| failure.place.starts_with(&given.place))
        });
    }
    failures.extend(new);
}

fn widen_collection(
    store: &dyn Store,
    options: &Options,
    before: Readers,
    report: &mut Report,
) -> Result<()> {
    let name = &options.collection;
    let Some(wanted) = &options.collection_readers else { return Ok(()) };
    let mut writer = store.writer()?;
    // Unless a later run has asked for others.
    if store.note(name, saved::COLLECTION_READERS)? == Some(serde_json::to_string(wanted)?) {
        change_collection(store, &mut *writer, name, |own| own.readers = wanted.clone())?;
        report.regrant_collection(before, Some(wanted));
    }
    Ok(())
}
