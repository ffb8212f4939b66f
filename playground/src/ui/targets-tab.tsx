/** What each target runs, or why it refuses. */

import type { JSX } from "preact";

import type { Query, Repair, Targets } from "../engine/protocol";
import { Code, CopyButton, Empty, Icon } from "./parts";
import { Problems } from "./problems";

interface Props {
  targets: Targets | null;
  onChoose: (name: string) => void;
  onRepair: (repair: Repair) => void;
}

export function TargetsTab({ targets, onChoose, onRepair }: Props): JSX.Element {
  if (!targets) return <Empty>Once the filter is valid, you see here what each database runs.</Empty>;
  const { name: chosen, about, assumed, outcome } = targets.chosen;
  return (
    <>
      <div class="targets" role="group" aria-label="Targets">
        {targets.all.map(({ name, runs }) => (
          <button type="button" aria-pressed={name === chosen} onClick={() => onChoose(name)}>
            <Icon name={runs ? "yes" : "no"} label={runs ? "runs it:" : "refuses:"} />
            {name}
          </button>
        ))}
      </div>
      <div class="toolbar">
        <p>{about}</p>
        {outcome.kind !== "refused" && (
          <CopyButton icon="copy" text={() => outcome.text}>
            Copy
          </CopyButton>
        )}
      </div>
      {outcome.kind === "refused" ? <Problems problems={outcome.problems} onRepair={onRepair} /> : <QueryText query={outcome} />}
      {assumed && (
        <details class="assumed">
          <summary>This target must know the fields. Their types are taken from the documents.</summary>
          <pre>
            <Code text={assumed} />
          </pre>
        </details>
      )}
    </>
  );
}

function QueryText({ query: { kind, shown, params } }: { query: Query }): JSX.Element {
  return (
    <div class="query">
      <pre>
        <Code text={shown} syntax={kind === "sql" ? "sql" : "filter"} />
      </pre>
      {params.length > 0 && (
        <>
          <h3>Parameters</h3>
          <ol>
            {params.map((param) => (
              <li>
                <Code text={param} />
              </li>
            ))}
          </ol>
        </>
      )}
    </div>
  );
}
