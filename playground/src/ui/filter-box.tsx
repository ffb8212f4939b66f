/** A filter's editor, with its problems and their repairs. */

import type { Diagnostic } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";

import { Editor } from "../editor/editor";
import type { Form, Reading, Source } from "../engine/protocol";
import { DIALECT_SAMPLES } from "../examples";
import { capitalised, counted, cut, number } from "../text/wording";
import { Code, Icon, Prose, Switch } from "./parts";
import { Problems } from "./problems";

interface Props {
  label: string;
  source: Source;
  /** It may be that of an earlier source. */
  reading: Reading | null;
  fields: readonly string[];
  onChange: (source: Source) => void;
}

const FORMS: [Form, string][] = [
  ["json", "JSON"],
  ["text", "Text"],
];

export function FilterBox({ label, source, reading, fields, onChange }: Props): JSX.Element {
  const view = useRef<EditorView | null>(null);
  const isCurrent = reading?.source.text === source.text && reading.source.dialect === source.dialect;
  const marks = useMemo(() => (isCurrent ? marksOf(reading) : null), [reading, isCurrent]);
  const { name, sample } = DIALECT_SAMPLES[source.dialect];

  /** What was offered for an earlier text would undo the typing since. */
  function rewrite(text: string | undefined): void {
    if (isCurrent && text !== undefined) onChange({ text, dialect: "filterc" });
  }

  function repair(text: string | undefined): void {
    rewrite(text);
    // The button goes away. On a phone, focus would bring up the keyboard over the result.
    if (matchMedia("(pointer: fine)").matches) view.current?.focus();
  }

  return (
    <section class="card filter-box" aria-label={label}>
      <header>
        <h2>{label}</h2>
        <select aria-label="Dialect" value={source.dialect} onChange={(event) => onChange({ ...source, dialect: event.currentTarget.value as Source["dialect"] })}>
          {Object.entries(DIALECT_SAMPLES).map(([dialect, each]) => (
            <option value={dialect}>{each.name}</option>
          ))}
        </select>
        <Switch<Form | null>
          label="Rewrite as"
          options={FORMS}
          value={source.dialect === "filterc" ? (reading?.form ?? null) : null}
          disabled={!reading?.valid}
          onChange={(form) => form && rewrite(reading?.valid?.forms[form])}
        />
      </header>
      <Editor
        kind="filter"
        label={label}
        placeholder={'{"type": "Playbook"}  or  type = "Playbook"'}
        text={source.text}
        onChange={(text) => onChange({ ...source, text })}
        onRepair={() => repair(reading?.problems.flatMap(({ repairs }) => repairs)[0]?.text)}
        marks={marks}
        fields={fields}
        view={view}
      />
      {reading?.valid?.translation && (
        <div class="translation">
          <Code text={cut(reading.valid.forms.text, 1000)} />
          <p class="help">
            <Prose text={capitalised(reading.valid.translation)} />
          </p>
        </div>
      )}
      {reading && <Problems problems={reading.problems} onRepair={({ text }) => repair(text)} />}
      <footer>
        <p role="status">{reading ? <Status reading={reading} /> : "Loading…"}</p>
        {reading && !reading.valid && (source.dialect !== "filterc" || source.text === "") && (
          <button type="button" class="link" onClick={() => onChange({ ...source, text: sample })}>
            Insert a {name} filter
          </button>
        )}
      </footer>
    </section>
  );
}

function Status({ reading: { valid, problems } }: { reading: Reading }): JSX.Element {
  if (!valid) return <>{problems.length > 0 ? counted(problems.length, "error") : "Type a filter"}</>;
  const warnings = problems.length > 0 ? ` · ${counted(problems.length, "warning")}` : "";
  if (!valid.counts) return <>Valid{warnings}</>;
  const { matches, documents } = valid.counts;
  return (
    <>
      <Icon name={matches > 0 ? "yes" : "no"} />
      <span>
        <strong>
          {number(matches)} of {counted(documents, "document")} {matches === 1 ? "matches" : "match"}
        </strong>
        {warnings}
      </span>
    </>
  );
}

function marksOf({ problems }: Reading): Diagnostic[] {
  return problems.flatMap(({ span, severity, message }) => (span ? [{ from: span[0], to: span[1], severity, message }] : []));
}
