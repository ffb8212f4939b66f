/** Keeps the page's state and its address in step. */

import { useEffect, useState } from "preact/hooks";

import { EXAMPLES } from "../examples";
import { type Linked, opened, readLink, writeLink } from "../link";

/** Browsers limit how often a page may change its address. */
const PAUSE_MS = 400;

interface Link {
  state: Linked;
  change: (changes: Partial<Linked>) => void;
  /** Like `change`, but the browser's Back button returns to the state before. */
  go: (state: Linked) => void;
}

export function useLink(report: (failure: string) => void): Link {
  function fromAddress(): Linked {
    const linked = readLink(location.hash);
    if (!linked) report("This link was made by another version of the playground, and cannot be opened.");
    return linked ?? opened(EXAMPLES[0]);
  }

  const [initial] = useState(fromAddress);
  const [state, setState] = useState(initial);

  useEffect(() => {
    const follow = (): void => setState(fromAddress());
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);

  useEffect(() => {
    if (state === initial) return undefined;
    const timer = setTimeout(() => history.replaceState(null, "", writeLink(state)), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [state]);

  return {
    state,
    change: (changes) => setState((before) => ({ ...before, ...changes })),
    go: (next) => {
      history.replaceState(null, "", writeLink(state));
      history.pushState(null, "", writeLink(next));
      setState(next);
    },
  };
}
