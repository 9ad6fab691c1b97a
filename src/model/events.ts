export type Phase = 'reading' | 'comparing' | 'applying' | 'rolling-back';

/** What a long call reports as it goes. */
export type ProgressEvent =
  | { readonly type: 'progress'; readonly phase: Phase; readonly done: number; readonly total: number }
  | { readonly type: 'log'; readonly source: string; readonly message: string };

export type Listener = (event: ProgressEvent) => void;

/** Reports that a phase has begun, and gives the function to call as each of its `total` parts ends. */
export function startPhase(listener: Listener | undefined, phase: Phase, total: number): () => void {
  let done = 0;
  listener?.({ type: 'progress', phase, done, total });
  return () => listener?.({ type: 'progress', phase, done: ++done, total });
}
