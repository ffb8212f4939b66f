/** The user's own documents are kept beside the example's, so that no click loses them. */

import { useEffect, useState } from "preact/hooks";

import type { Example } from "../examples";
import { readFile } from "../read-file";

export interface Documents {
  text: string;
  /** The names of the user's own sets of documents. */
  names: string[];
  /** Null for the example's. */
  chosen: string | null;
  choose: (name: string | null) => void;
  payloadKey: string | null;
  setPayloadKey: (key: string | null) => void;
  edit: (text: string) => void;
  open: (file: File) => void;
  /** Whether a file is held over the page. */
  isDropping: boolean;
}

/** `report` gets why a file could not be opened, or null once one was. */
export function useDocuments(example: Example, report: (failure: string | null) => void): Documents {
  const [own, setOwn] = useState(new Map<string, string>());
  const [chosen, choose] = useState<string | null>(null);
  const [payloadKey, setPayloadKey] = useState<string | null>(null);
  const [isDropping, setDropping] = useState(false);

  function take(name: string, text: string): void {
    setOwn((before) => new Map(before).set(name, text));
    choose(name);
  }

  async function open(file: File): Promise<void> {
    try {
      take(file.name, await readFile(file));
      report(null);
    } catch (error) {
      report(`${file.name} was not opened: ${(error as Error).message}.`);
    }
  }

  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDropping(event.type === "dragover");
      const [file, ...others] = event.type === "drop" ? event.dataTransfer.files : [];
      if (others.length > 0) report("Drop one file at a time.");
      else if (file) void open(file);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return {
    text: chosen === null ? example.documents : (own.get(chosen) ?? ""),
    names: [...own.keys()],
    chosen,
    choose,
    payloadKey,
    setPayloadKey,
    edit: (text) => take(chosen ?? (own.size === 0 ? "Yours" : `Yours ${own.size + 1}`), text),
    open,
    isDropping,
  };
}
