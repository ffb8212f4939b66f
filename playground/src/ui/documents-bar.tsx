/** Says which documents are in use, and what is wrong with them. */

import type { ComponentChildren, JSX } from "preact";

import type { Answer } from "../engine/protocol";
import { cut, number } from "../text/wording";
import { Icon, Prose } from "./parts";
import type { Documents } from "./use-documents";

interface Props {
  documents: Documents;
  answer: Answer | undefined;
  /** Null where the documents are in sight already. */
  onShowFault: (() => void) | null;
}

export function DocumentsBar({ documents, answer, onShowFault }: Props): JSX.Element {
  const { names, chosen, choose, payloadKey, setPayloadKey } = documents;
  const fault = answer?.documents.fault;
  const likelyKey = answer?.likelyPayloadKey;
  return (
    <>
      <div class="documents-bar">
        <Choice label="Documents" usual="The example's" others={names} chosen={chosen} onChoose={choose} />
        <Choice label="Filter on" usual="The whole document" others={answer?.documents.payloadKeys ?? []} chosen={payloadKey} onChoose={setPayloadKey} />
      </div>
      {fault && (
        <Alert text={`Line ${number(fault.line)} of the documents: ${fault.message}.`}>
          {onShowFault && (
            <button type="button" class="link" onClick={onShowFault}>
              Show it
            </button>
          )}
        </Alert>
      )}
      {likelyKey && (
        <Alert text={`The filter's fields lie under the key \`${cut(likelyKey, 40)}\`, as in a framework's export.`}>
          <button type="button" class="link" onClick={() => setPayloadKey(likelyKey)}>
            Filter on that key
          </button>
        </Alert>
      )}
    </>
  );
}

interface ChoiceProps {
  label: string;
  /** The name of what null stands for. */
  usual: string;
  others: string[];
  chosen: string | null;
  onChoose: (chosen: string | null) => void;
}

function Choice({ label, usual, others, chosen, onChoose }: ChoiceProps): JSX.Element | null {
  if (others.length === 0) return null;
  const position = chosen === null ? 0 : others.indexOf(chosen) + 1;
  return (
    <label>
      {label}
      <select value={position} onChange={(event) => onChoose(others[event.currentTarget.selectedIndex - 1] ?? null)}>
        {[usual, ...others].map((name, at) => (
          <option value={at}>{cut(name, 24)}</option>
        ))}
      </select>
    </label>
  );
}

export function Alert({ text, children }: { text: string; children?: ComponentChildren }): JSX.Element {
  return (
    <p class="alert" role="alert">
      <Icon name="error" />
      <span>
        <Prose text={text} /> {children}
      </span>
    </p>
  );
}
