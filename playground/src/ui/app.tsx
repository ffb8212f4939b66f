/** The page: it turns its state into a question, and shows the latest answer. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import { Client, type Outcome } from "../engine/client";
import type { ListName, Question } from "../engine/protocol";
import type { Example } from "../examples";
import { opened, writeLink } from "../link";
import { CompareTab } from "./compare-tab";
import { Alert, DocumentsBar } from "./documents-bar";
import { DocumentsTab } from "./documents-tab";
import { FilterBox } from "./filter-box";
import { Gallery, Header, Lesson, Tabs } from "./frame";
import { MatchesTab } from "./matches-tab";
import { Meaning } from "./meaning";
import { TargetsTab } from "./targets-tab";
import { useDocuments } from "./use-documents";
import { useLink } from "./use-link";

const FIRST_SHOWN: Question["shown"] = { matching: 10, others: 10, onlyFirst: 10, onlySecond: 10 };
const MORE = 50;

export function App(): JSX.Element {
  const [notice, setNotice] = useState<string | null>(null);
  const { state, change, go } = useLink(setNotice);
  const documents = useDocuments(state.example, setNotice);
  const [shown, setShown] = useState(FIRST_SHOWN);
  const question = useMemo((): Question => {
    const { example: _, ...settings } = state;
    return { ...settings, documents: documents.text, payloadKey: documents.payloadKey, shown };
  }, [state, documents.text, documents.payloadKey, shown]);

  const [outcome, setOutcome] = useState<Outcome | null>(null);
  const [client] = useState(() => new Client(setOutcome));
  useLayoutEffect(() => client.ask(question), [question]);
  const failure = outcome && "failure" in outcome ? outcome.failure : null;
  const { question: answered, answer } = outcome && "answer" in outcome ? outcome : {};
  const isBusy = failure === null && answered !== question;
  const isChanged = state.first.text !== state.example.filter || documents.chosen !== null;
  const fields = answer?.documents.fields ?? [];
  // An answer holds only what the tab that it was asked for shows.
  const forTab = answered?.tab === state.tab ? answer : undefined;

  function showMore(list: ListName): void {
    setShown({ ...shown, [list]: shown[list] + MORE });
  }

  function openExample(example: Example): void {
    go({ ...opened(example), language: state.language });
    documents.choose(null);
    setShown(FIRST_SHOWN);
    setNotice(null);
  }

  return (
    <>
      <Header link={() => new URL(writeLink(state), location.href).href} />
      <Gallery current={state.example} onOpen={openExample} />
      <main data-busy={String(isBusy)}>
        {notice && <Alert text={notice} />}
        {failure && <Alert text={`The playground failed: ${failure}`} />}
        <Lesson example={state.example} isChanged={isChanged} onRestore={() => openExample(state.example)} />
        <div class="column">
          <FilterBox label="Filter" source={state.first} reading={answer?.first ?? null} fields={fields} onChange={(first) => change({ first })} />
          <Meaning valid={answer?.first.valid ?? null} language={state.language} onLanguage={(language) => change({ language })} />
        </div>
        <section class="card results" aria-label="Results">
          <Tabs current={state.tab} onChoose={(tab) => change({ tab })} />
          <DocumentsBar documents={documents} answer={answer} onShowFault={state.tab === "documents" ? null : () => change({ tab: "documents" })} />
          <div id="panel" role="tabpanel" aria-labelledby={`tab-${state.tab}`}>
            {state.tab === "matches" && forTab && <MatchesTab answer={forTab} onMore={showMore} />}
            {state.tab === "targets" && forTab && (
              <TargetsTab
                targets={forTab.targets}
                onChoose={(target) => change({ target })}
                onRepair={({ text }) => !isBusy && change({ first: { text, dialect: "filterc" } })}
              />
            )}
            {state.tab === "compare" && (
              <FilterBox label="Second filter" source={state.second} reading={answer?.second ?? null} fields={fields} onChange={(second) => change({ second })} />
            )}
            {state.tab === "compare" && forTab && (
              <CompareTab answer={forTab} assumesSchema={state.assumesSchema} onAssume={(assumesSchema) => change({ assumesSchema })} onMore={showMore} />
            )}
            {state.tab === "documents" && (
              <DocumentsTab
                text={documents.text}
                fault={answered?.documents === documents.text ? answer?.documents.fault : undefined}
                onChange={documents.edit}
                onFile={documents.open}
              />
            )}
          </div>
        </section>
      </main>
      {documents.isDropping && <div class="drop">Drop the file to filter its documents</div>}
    </>
  );
}
