import type { JSX } from "preact";

import type { Language, Reading } from "../engine/protocol";
import { Empty, Switch } from "./parts";

interface Props {
  valid: Reading["valid"];
  language: Language;
  onLanguage: (language: Language) => void;
}

const LANGUAGES: [Language, string][] = [
  ["en", "English"],
  ["de", "Deutsch"],
];

export function Meaning({ valid, language, onLanguage }: Props): JSX.Element {
  // The package gives an outline, and below it notes that are not indented.
  const [heading, ...rest] = valid?.meaning.split("\n") ?? [];
  const outline = rest.filter((line) => line.startsWith(" "));
  const notes = rest.filter((line) => !line.startsWith(" "));
  return (
    <section class="card" aria-label="Meaning">
      <header>
        <h2>Meaning</h2>
        <Switch label="Language" options={LANGUAGES} value={language} onChange={onLanguage} />
      </header>
      {valid ? (
        <div class="meaning" lang={valid.language}>
          <p>{heading}</p>
          {outline.length > 0 && <ul>{outline.map(statement)}</ul>}
          {notes.map((note) => (
            <p class="help">{note}</p>
          ))}
        </div>
      ) : (
        <Empty>A valid filter is put into words here.</Empty>
      )}
    </section>
  );
}

function statement(line: string): JSX.Element {
  const indent = line.indexOf("- ");
  return <li style={{ "--depth": indent / 2 }}>{line.slice(indent + 2)}</li>;
}
