/** The page's header, the gallery with its lesson, and the tabs. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import type { Tab } from "../engine/protocol";
import { EXAMPLES, type Example } from "../examples";
import { CopyButton, Icon, Prose } from "./parts";

export function Header({ link }: { link: () => string }): JSX.Element {
  const [isDark, setDark] = useState(() => matchMedia("(prefers-color-scheme: dark)").matches);

  function toggleTheme(): void {
    document.documentElement.dataset.theme = isDark ? "light" : "dark";
    setDark(!isDark);
  }

  return (
    <header class="top">
      <Icon name="logo" />
      <h1>
        filterc <span>playground</span>
      </h1>
      <p>One filter, one meaning, on every engine. Nothing you type leaves this browser.</p>
      <button type="button" class="button" aria-label="Dark theme" title="Dark theme" aria-pressed={isDark} onClick={toggleTheme}>
        <Icon name="theme" />
      </button>
      <CopyButton icon="link" text={link}>
        Copy link
      </CopyButton>
    </header>
  );
}

export function Gallery({ current, onOpen }: { current: Example; onOpen: (example: Example) => void }): JSX.Element {
  const strip = useRef<HTMLElement>(null);
  // On a narrow screen the gallery is a strip, and a link may open an example far along it.
  useEffect(() => strip.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "center" }), [current]);
  return (
    <nav class="gallery" aria-label="Examples" ref={strip}>
      {[...new Set(EXAMPLES.map(({ group }) => group))].map((group) => (
        <div>
          <h2>{group}</h2>
          {EXAMPLES.filter((example) => example.group === group).map((example) => (
            <button type="button" aria-current={example === current} onClick={() => onOpen(example)}>
              {example.title}
            </button>
          ))}
        </div>
      ))}
    </nav>
  );
}

interface LessonProps {
  example: Example;
  /** Whether the filter or the documents are no longer the example's. */
  isChanged: boolean;
  onRestore: () => void;
}

export function Lesson({ example, isChanged, onRestore }: LessonProps): JSX.Element {
  return (
    <div class="lesson">
      <h2>{isChanged ? "Your filter" : example.title}</h2>
      {/* It keeps its room, so that the editor does not move at the first keystroke. */}
      <p style={{ visibility: isChanged ? "hidden" : "visible" }}>
        <Prose text={example.lesson} />
      </p>
      {isChanged && (
        <p>
          Changed from the example “{example.title}”.{" "}
          <button type="button" class="link" onClick={onRestore}>
            Start it again
          </button>
        </p>
      )}
    </div>
  );
}

const TABS: [Tab, string][] = [
  ["matches", "Matches"],
  ["targets", "Targets"],
  ["compare", "Compare"],
  ["documents", "Documents"],
];

export function Tabs({ current, onChoose }: { current: Tab; onChoose: (tab: Tab) => void }): JSX.Element {
  function onKeyDown(event: KeyboardEvent): void {
    const at = TABS.findIndex(([tab]) => tab === current);
    const moves: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: (at + 1) % TABS.length, Home: 0, End: -1 };
    const move = moves[event.key];
    if (move === undefined || event.altKey) return;
    event.preventDefault();
    const [next] = TABS.at(move)!;
    onChoose(next);
    document.getElementById(`tab-${next}`)?.focus();
  }

  return (
    <div class="tabs" role="tablist" aria-label="Results" onKeyDown={onKeyDown}>
      {TABS.map(([tab, name]) => (
        <button type="button" role="tab" id={`tab-${tab}`} aria-controls="panel" aria-selected={tab === current} tabIndex={tab === current ? 0 : -1} onClick={() => onChoose(tab)}>
          {name}
        </button>
      ))}
    </div>
  );
}
