/** The page's end of the worker. */

import type { Answer, Question, Reply, Request } from "./protocol";
import workerAddress from "./worker?worker&url";

export type Outcome = { question: Question; answer: Answer } | { failure: string };

/** Asks one question at a time. Of those that come meanwhile, only the last is asked. */
export class Client {
  private readonly worker = startWorker();
  private isIdle = false;
  private asked: Question | undefined;
  private waiting: Question | undefined;

  constructor(report: (outcome: Outcome) => void) {
    this.worker.addEventListener("error", (event) => report({ failure: event.message || "the compiler could not be loaded" }));
    this.worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
      if (data.kind === "answer" && this.asked) report({ question: this.asked, answer: data.answer });
      if (data.kind === "failure") {
        // The worker may not have kept the documents.
        this.asked = undefined;
        report({ failure: data.message });
      }
      this.isIdle = true;
      this.sendWaiting();
    });
  }

  ask(question: Question): void {
    this.waiting = question;
    this.sendWaiting();
  }

  private sendWaiting(): void {
    if (!this.isIdle || !this.waiting) return;
    const { documents, ...rest } = this.waiting;
    const request: Request = documents === this.asked?.documents ? rest : this.waiting;
    this.worker.postMessage(request);
    this.asked = this.waiting;
    this.waiting = undefined;
    this.isIdle = false;
  }
}

/** A worker from a blob is bound by the page's content security policy. One from a file is not. */
function startWorker(): Worker {
  const address = new URL(workerAddress, location.href);
  const script = new Blob([`import(${JSON.stringify(address)}).catch(reportError);`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(script), { type: "module" });
}
