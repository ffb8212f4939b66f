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

use anyhow::{Context, Result};

use crate::access::Readers;
use crate::model::Collection;
use crate::stores::{self, Store};
pub use batch::Embedding;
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
    let outcome = Run { store, options, report }.sync(chosen, choose);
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
    let outcome = load(&plan.tasks, None, &mut plan.withdrawals, report);
    conclude(&mut state, options, &plan.withdrawals, outcome.is_ok(), report);
    outcome.and(report.refusal())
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
    let survey = Survey::of_mounts(&scopes, saved, options);
    revoke::revoke(state, &survey, options, report)?;
    for given in &options.paths {
        let verdict = state.saved.rules.verdict(&given.place);
        let differs = options.readers.as_ref().is_some_and(|flag| *flag != verdict.readers);
        if differs && verdict.reason.is_none() {
            let warning = format!("its sidecar overrules --readers with {}", verdict.readers);
            report.warn(&given.typed.to_string_lossy(), warning);
        }
    }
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
    report.mark_known(failures);
    if is_complete {
        failures.retain(|_, failure| {
            !options.paths.iter().any(|given| failure.place.starts_with(&given.place))
        });
    }
    failures.extend(report.failures());
}

struct Run<'a> {
    store: &'a dyn Store,
    options: &'a Options,
    report: &'a mut Report,
}

impl Run<'_> {
    fn sync(mut self, chosen: Option<Embedding>, choose: ChooseEmbedding<'_>) -> Result<()> {
        let Self { store, options, .. } = self;
        let name = &options.collection;
        let before =
            store.collection(name)?.map(|collection| collection.readers).unwrap_or_default();
        let (scopes, mut saved) =
            self.update(|state, report| take_flags(state, options, report))?;
        let mut turn = store.try_turn()?;
        loop {
            self.report.look_again();
            let survey = Survey::take(&scopes, &saved, options, self.report)?;
            let revision = std::mem::take(&mut saved).revision;
            // What another run has saved meanwhile may be newer than what the survey saw.
            let plan;
            (plan, saved) = self.update(|state, report| {
                let is_current = state.saved.revision == revision;
                is_current.then(|| plan::plan(state, &survey, options, report)).transpose()
            })?;
            let Some(plan::Plan { tasks, mut withdrawals }) = plan else { continue };
            if turn.is_none() {
                turn = Some(stores::wait_for_turn(store)?);
                saved = State::load(store, name)?.saved;
                continue;
            }

            let revision = std::mem::take(&mut saved).revision;
            let embedding = chosen.map_or_else(|| self.rechoose(choose), Ok);
            let loader = embedding.map(|embedding| Loader::new(store, name, embedding, revision));
            let loaded = load(&tasks, Some(loader), &mut withdrawals, self.report);
            // The next step loads the whole state again.
            drop(tasks);
            drop(survey);
            let concluded = self.update(|state, report| {
                conclude(state, options, &withdrawals, loaded.is_ok(), report);
                Ok(())
            });
            loaded.context(STOPPED).and(concluded)?;
            store.finish_loading(name).context(STOPPED)?;
            self.report.refusal()?;
            return self.widen_collection(before);
        }
    }

    fn update<T>(
        &mut self,
        change: impl FnOnce(&mut State, &mut Report) -> Result<T>,
    ) -> Result<(T, SavedState)> {
        let name = &self.options.collection;
        State::update(self.store, name, |state| change(state, self.report)).context(STOPPED)
    }

    /// The model must be the same, but may lie elsewhere now.
    fn rechoose(&self, choose: ChooseEmbedding<'_>) -> Result<Embedding> {
        let name = &self.options.collection;
        let collection = self.store.collection(name)?;
        let embedding = choose(collection.as_ref())?;
        if collection.is_some_and(|collection| collection.model != embedding.model) {
            let change = |collection: &mut Collection| collection.model = embedding.model.clone();
            change_collection(self.store, &mut *self.store.writer()?, name, change)?;
        }
        Ok(embedding)
    }

    fn widen_collection(&mut self, before: Readers) -> Result<()> {
        let name = &self.options.collection;
        let Some(wanted) = &self.options.collection_readers else { return Ok(()) };
        let mut writer = self.store.writer()?;
        // Unless a later run has asked for others.
        let last_asked = self.store.note(name, saved::COLLECTION_READERS)?;
        if last_asked == Some(serde_json::to_string(wanted)?) {
            change_collection(self.store, &mut *writer, name, |own| own.readers = wanted.clone())?;
            self.report.regrant_collection(before, Some(wanted));
        }
        Ok(())
    }
}
