//! Takes the sidecars into the saved state, and closes what that closes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::saved::{Origin, SavedState};
use super::share::{Found, Sidecars, is_gone, sidecar, walk};
use super::{Options, Report, State};
use crate::access::Readers;

/// Beyond the `surveyed` ones it looks only at known places, so it is quick without a survey.
pub fn take_sidecars(
    saved: &mut SavedState,
    surveyed: &BTreeMap<PathBuf, Found>,
    unmounted: &[PathBuf],
    options: &Options,
) -> Result<()> {
    let mut places: BTreeSet<PathBuf> = surveyed.keys().cloned().collect();
    let lines = saved.origins.values().filter(|origin| origin.is_lines());
    let lines: HashSet<&Path> = lines.map(|origin| &*origin.root).collect();
    for given in &options.paths {
        places.extend(given.place.ancestors().map(Path::to_owned));
        let files = saved.origins.values().map(Origin::file);
        let stored = files.filter(|place| place.starts_with(&given.place));
        places.extend(stored.flat_map(Path::ancestors).map(Path::to_owned));
        // What lines say is known only from the survey.
        let is_on_disk = |place: &PathBuf| {
            !given.is_lines && !place.parent().is_some_and(|file| lines.contains(file))
        };
        places.extend(saved.rules.below(&given.place).into_iter().filter(is_on_disk));
    }
    places.retain(|place| !unmounted.iter().any(|mount| place.starts_with(mount)));

    let stored = saved.stored_places();
    let exclusions = saved.rules.exclusions()?;
    let mut sidecars = Sidecars::new(&options.paths, saved.roots.keys().cloned().collect());
    for place in places {
        let found = surveyed.get(&place).cloned().unwrap_or_else(|| sidecars.find(&place));
        // An orphan is understood if a run has seen its file, since restrictions follow that.
        let is_understood = |stray: &Path| {
            let owner =
                stray.file_name().and_then(sidecar::owner).map(|own| stray.with_file_name(own));
            owner.is_some_and(|owner| {
                stored.contains_key(&owner)
                    || saved.rules.get(&owner).is_some_and(|rule| rule.was_seen)
            })
        };
        let stray =
            found.strays.iter().find(|stray| !is_understood(stray) && !exclusions.cover(stray));
        let stray = stray.map(|stray| {
            let stray = stray.display();
            format!("{stray} looks like a sidecar, but of no file or folder; rename it to NAME.meta.json or remove it")
        });
        saved.rules.set_sidecars(&place, &found, stray);
        if let Some(rule) = saved.rules.0.get_mut(&place) {
            rule.was_seen |= stored.contains_key(&place) || !is_gone(&place);
            rule.is_excluded = rule.is_excluded && (exclusions.cover(&place) || is_gone(&place));
        }
    }
    saved.restrict_departed_bytes();
    Ok(())
}

/// Whichever path a document was ingested by, it has no more readers than its place allows.
pub fn narrow_all(state: &mut State, report: &mut Report) -> Result<()> {
    let exclusions = state.saved.rules.exclusions()?;
    let mut limits = Vec::new();
    for (source, origin) in &state.saved.origins {
        let is_left_out =
            exclusions.cover(&origin.place) || walk::lies_in_bin(&origin.root, &origin.place);
        let limit = if is_left_out { Readers::NONE } else { state.saved.verdict(origin).readers };
        limits.push((source.clone(), limit));
    }
    for (source, limit) in limits {
        report.regrant(&source, state.narrow(&source, &limit));
    }
    Ok(())
}
