/** How the first filter relates to the second, and the documents that tell them apart. */

import type { Relation } from "filterc";
import type { JSX } from "preact";

import type { Answer, Comparison, ListName } from "../engine/protocol";
import { DocumentList } from "./document-list";
import { Code, Empty } from "./parts";

interface Props {
  answer: Answer;
  assumesSchema: boolean;
  onAssume: (assumes: boolean) => void;
  onMore: (list: ListName) => void;
}

type Circle = [centre: number, radius: number];

const RELATIONS: Record<Relation, { heading: string; words: string; circles: Circle[] }> = {
  equal: { heading: "Equal", words: "Both filters match the same documents.", circles: [[40, 22], [40, 22]] },
  narrower: { heading: "The first is narrower", words: "The second matches all that the first does, and more.", circles: [[34, 11], [40, 22]] },
  wider: { heading: "The first is wider", words: "It matches all that the second does, and more.", circles: [[40, 22], [46, 11]] },
  disjoint: { heading: "Disjoint", words: "No document matches both.", circles: [[20, 17], [60, 17]] },
  overlapping: { heading: "Overlapping", words: "They share some documents, and each has its own.", circles: [[29, 20], [51, 20]] },
  unknown: { heading: "Unknown", words: "These filters are too intricate for a proof within the budget.", circles: [] },
};

export function CompareTab({ answer: { comparison, lists, documents }, assumesSchema, onAssume, onMore }: Props): JSX.Element {
  if (!comparison) return <Empty>Once both filters are valid, you see here how they differ.</Empty>;
  const { heading, words, circles } = RELATIONS[comparison.relation];
  const isAlike = documents.count > 0 && lists.onlyFirst?.count === 0 && lists.onlySecond?.count === 0;
  return (
    <>
      <div class="relation">
        <svg viewBox="0 0 80 48" aria-hidden="true">
          {circles.map(([centre, radius]) => (
            <circle cx={centre} cy="24" r={radius} />
          ))}
        </svg>
        <div role="status">
          <h3>{heading}</h3>
          <p>{words}</p>
        </div>
      </div>
      {comparison.relation !== "unknown" && <Proof comparison={comparison} />}
      <label class="option">
        <input type="checkbox" checked={assumesSchema} onChange={(event) => onAssume(event.currentTarget.checked)} />
        <span>
          Assume that fields have the types that they have in the documents.
          {comparison.listFields.length > 0 && ` Without that, ${comparison.listFields.join(" and ")} may be a list, which changes the answer.`}
        </span>
      </label>
      <DocumentList heading="Documents that only the first matches" list={lists.onlyFirst} onMore={() => onMore("onlyFirst")} />
      <DocumentList heading="Documents that only the second matches" list={lists.onlySecond} onMore={() => onMore("onlySecond")} />
      {isAlike && <Empty>On the given documents, the two filters agree.</Empty>}
    </>
  );
}

function Proof({ comparison: { onlyFirst, both, onlySecond } }: { comparison: Comparison }): JSX.Element {
  const examples = [
    { side: "first", name: "Only the first", json: onlyFirst },
    { side: "both", name: "Both", json: both },
    { side: "second", name: "Only the second", json: onlySecond },
  ];
  return (
    <dl class="proof">
      {examples.map(({ side, name, json }) => (
        <div>
          <dt class={`side-${side}`}>{name}</dt>
          <dd>{json === null ? <span class="help">No such document can exist.</span> : <Code text={json} />}</dd>
        </div>
      ))}
    </dl>
  );
}
