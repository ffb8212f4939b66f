import type { JSX } from "preact";

import type { Problem, Repair } from "../engine/protocol";
import { onOneLine } from "../text/layout";
import { capitalised, cut } from "../text/wording";
import { Code, Icon, Prose } from "./parts";

interface Props {
  problems: Problem[];
  onRepair: (repair: Repair) => void;
}

export function Problems({ problems, onRepair }: Props): JSX.Element | null {
  if (problems.length === 0) return null;
  return (
    <ul class="problems">
      {problems.map(({ severity, code, message, help, repairs }) => (
        <li class={`problem problem-${severity}`} data-code={code}>
          <Icon name={severity} label={severity} />
          <div>
            <p class="message">
              <Prose text={capitalised(message)} />
            </p>
            {help && (
              <p class="help">
                <Prose text={capitalised(help)} />
              </p>
            )}
            {repairs.map((repair) => (
              <button type="button" class="repair" onClick={() => onRepair(repair)}>
                <span class="repair-text">
                  <span>
                    <Prose text={capitalised(repair.label)} />
                  </span>
                  <Code text={cut(onOneLine(repair.text), 240)} />
                </span>
                <span class="repair-action">Repair</span>
              </button>
            ))}
          </div>
        </li>
      ))}
    </ul>
  );
}
