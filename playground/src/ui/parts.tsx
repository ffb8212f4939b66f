/** Small pieces that several panels use. Text only ever becomes text nodes. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { type Syntax, tokens } from "../text/tokens";

const ICONS = {
  logo: "M4 5h8M5.5 8h5M7 11h2",
  yes: "M3.5 8.5l3 3 6-7",
  no: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  error: "M8 1.75a6.25 6.25 0 100 12.5 6.25 6.25 0 000-12.5zM8 4.75v3.75M8 11v.1",
  chevron: "M6 4l4 4-4 4",
  link: "M6.5 9.5l3-3M7 4.5l1-1a3 3 0 014.5 4.5l-1 1M9 11.5l-1 1A3 3 0 013.5 8l1-1",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  theme: "M13.5 9.5A6 6 0 016.5 2.5a6 6 0 107 7z",
  file: "M8 10V2.5M5 5.5l3-3 3 3M2.5 10.5v3h11v-3",
};

export function Icon({ name, label }: { name: keyof typeof ICONS; label?: string }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" role={label ? "img" : undefined} aria-label={label} aria-hidden={!label}>
      <path d={ICONS[name]} />
    </svg>
  );
}

export function Verdict({ holds }: { holds: boolean }): JSX.Element {
  return holds ? <Icon name="yes" label="holds" /> : <Icon name="no" label="does not hold" />;
}

export function Code({ text, syntax = "filter" }: { text: string; syntax?: Syntax }): JSX.Element {
  return <code>{tokens(text, syntax).map((token) => (token.kind === "plain" ? token.text : <span class={token.kind}>{token.text}</span>))}</code>;
}

/** A sentence in which backticks mark code. */
export function Prose({ text }: { text: string }): JSX.Element {
  // A backtick inside a quoted value belongs to that value.
  const pieces = text.split(/("(?:[^"\\]|\\.)*"|`[^`]+`)/);
  const isCode = (piece: string, at: number): boolean => at % 2 === 1 && piece.startsWith("`");
  return <>{pieces.map((piece, at) => (isCode(piece, at) ? <code class="inline">{piece.slice(1, -1)}</code> : piece))}</>;
}

interface SwitchProps<Value> {
  label: string;
  options: [Value, string][];
  value: Value;
  onChange: (value: Value) => void;
  disabled?: boolean;
}

export function Switch<Value>({ label, options, value, onChange, disabled }: SwitchProps<Value>): JSX.Element {
  return (
    <div class="switch" role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <button type="button" aria-pressed={option === value} disabled={disabled} onClick={() => onChange(option)}>
          {name}
        </button>
      ))}
    </div>
  );
}

interface CopyProps {
  text: () => string;
  icon: "link" | "copy";
  children: ComponentChildren;
}

export function CopyButton({ text, icon, children }: CopyProps): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), 2000);
    return () => clearTimeout(timer);
  }, [isCopied]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text());
      setCopied(true);
    } catch {
      // Browsers keep the clipboard from a page that is served without HTTPS.
      prompt("Copy this:", text());
    }
  }

  return (
    <button type="button" class="button" onClick={copy} aria-live="polite">
      <Icon name={isCopied ? "yes" : icon} />
      {isCopied ? "Copied" : children}
    </button>
  );
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="empty">{children}</p>;
}
