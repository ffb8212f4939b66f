/** Documents, each of which opens to say why it matches or does not. */

import type { Trace } from "filterc";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { DocumentList as List, Row } from "../engine/protocol";
import { cut, number } from "../text/wording";
import { Code, Icon, Verdict } from "./parts";

interface Props {
  heading: string;
  list: List | undefined;
  onMore: () => void;
}

const FIELDS_IN_SUMMARY = 4;

export function DocumentList({ heading, list, onMore }: Props): JSX.Element | null {
  if (!list || list.count === 0) return null;
  const hidden = list.count - list.rows.length;
  return (
    <section class="documents" aria-label={heading}>
      <h3>
        {heading} <span class="count">{number(list.count)}</span>
      </h3>
      {list.rows.map((row) => (
        <DocumentRow key={row.index} row={row} />
      ))}
      {hidden > 0 && (
        <button type="button" class="link more" onClick={onMore}>
          Show more ({number(hidden)} left)
        </button>
      )}
    </section>
  );
}

function DocumentRow({ row: { line, title, json, traces } }: { row: Row }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  // Of two filters that disagree, the one that leaves the document out gives the reason.
  const reason = traces.find(({ holds }) => !holds) ?? traces[0];
  const byField = new Map(reason ? deciding(reason).map((trace) => [trace.field, trace]) : []);
  return (
    <details class="document" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {reason && traces.length === 1 && <Verdict holds={reason.holds} />}
        <span class="title">{title ?? `Line ${number(line)}`}</span>
        <span class="values">
          {[...byField.values()].slice(0, FIELDS_IN_SUMMARY).map(({ field, stored }) => (
            <span class={reason?.holds ? "value value-yes" : "value"}>
              {cut(field ?? "", 30)} {stored === null ? <em>missing</em> : <b>{cut(stored, 40)}</b>}
            </span>
          ))}
        </span>
        <Icon name="chevron" />
      </summary>
      {isOpen && (
        <div class="why">
          {traces.map((trace, at) => (
            <>
              {traces.length > 1 && <p class="help">{at === 0 ? "The first filter" : "The second filter"}</p>}
              <ul class="trace">
                <TraceItem trace={trace} />
              </ul>
            </>
          ))}
          <p class="help">Line {number(line)}</p>
          <pre>
            <Code text={json} />
          </pre>
        </div>
      )}
    </details>
  );
}

/** The conditions to which a clause owes its verdict. */
function deciding(trace: Trace): Trace[] {
  if (trace.field !== null) return [trace];
  const agreeing = trace.parts.filter(({ holds }) => holds === trace.holds);
  // No part of a negation agrees with it.
  return (agreeing.length > 0 ? agreeing : trace.parts).flatMap(deciding);
}

function TraceItem({ trace: { clause, holds, field, stored, parts } }: { trace: Trace }): JSX.Element {
  return (
    <li>
      <div>
        <Verdict holds={holds} />
        <span>
          {field === null ? clause : <Code text={clause} />}
          {field !== null && <span class="stored">{stored === null ? " the field is missing" : <> it holds <code>{stored}</code></>}</span>}
        </span>
      </div>
      {parts.length > 0 && (
        <ul>
          {parts.map((part) => (
            <TraceItem trace={part} />
          ))}
        </ul>
      )}
    </li>
  );
}
