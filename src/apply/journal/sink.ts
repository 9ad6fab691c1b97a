import type { KmsKey } from '../../stores/store.js';

/** Where one process writes its journal, and the files that go with it. Each call resolves once its data is stored. */
export interface Sink {
  /** Takes whole lines, and is never called while an earlier call is under way or after one has failed. */
  append(lines: string): Promise<void>;
  /** `name` is relative to the run's folder. Stores nothing, and gives false, where `kmsKey` cannot be applied. */
  keep(name: string, content: string | Buffer, kmsKey?: KmsKey): Promise<boolean>;
  /** `isSound` is false if an append has failed. */
  close(lastLine: string, isSound: boolean): Promise<void>;
}

export function toLine(value: object): string {
  return `${JSON.stringify(value)}\n`;
}

/** Journals are numbered and not timed, since the machines that resume a run can disagree on the time. */
export function journalName(number: number, suffix = ''): string {
  return `journal-${String(number).padStart(4, '0')}${suffix}.jsonl`;
}
