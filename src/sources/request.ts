// What drafting is given. A scan and its intents have these shapes.
import type { Loading } from '../declared/configuration.js';
import type { Repair } from '../model/finding.js';
import type { Target } from '../model/location.js';
import type { ScanResult } from '../model/results.js';
import type { ScannedState } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import type { Workspaces } from '../stores/discover/workspaces.js';

export interface DraftRequest extends Pick<Repair, 'target' | 'changes' | 'ignore' | 'projectSetting'> {
  readonly subject: Subject;
  readonly obstacles: readonly unknown[];
}

/** What drafting takes from a scan. */
export interface Surveyed {
  readonly result: Pick<ScanResult, 'coverage' | 'states'>;
  readonly states: readonly (Pick<ScannedState, 'source' | 'location' | 'subjects'> & {
    readonly loading?: Loading;
  })[];
  /** The workspaces that share the folder `dir` with a state, where a bucket or a path shows them. */
  readonly workspacesAround: (
    state: Pick<ScannedState, 'source' | 'location'>,
    dir: string,
  ) => Promise<Workspaces | undefined>;
}

export interface DraftOptions extends Pick<Target, 'workspaces'> {
  readonly cwd?: string;
  readonly signal?: AbortSignal;
  readonly tfPlan?: string;
}
