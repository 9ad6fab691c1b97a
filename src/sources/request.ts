// The input of drafting. A scan and its intents satisfy these types.
import type { Loading } from '../declared/configuration.js';
import { actionSpec, isActionKind } from '../kinds/index.js';
import type { Repair } from '../model/finding.js';
import type { Target } from '../model/location.js';
import type { Wanted } from '../model/proof.js';
import type { Resource } from '../model/resource.js';
import type { ScanResult } from '../model/results.js';
import type { ScannedState } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import type { FieldChange, Value } from '../model/values.js';
import { attributeOf } from '../state/attributes.js';
import type { Workspaces } from '../stores/discover/workspaces.js';

export interface DraftRequest extends Pick<
  Repair,
  'target' | 'changes' | 'removes' | 'ignore' | 'projectSetting'
> {
  readonly subject: Subject;
  readonly obstacles: readonly unknown[];
}

/** What the configuration must say. A provider that sends 0 for an omitted size needs -1 to leave it alone. */
export function toWrite({ kind }: Resource, { field, to }: FieldChange): Value {
  const isSize = attributeOf(kind, field)?.type === 'size';
  return to === null && isSize && isActionKind(kind) && actionSpec(kind).omittedSize === 0 ? -1 : to;
}

export function wantedFor({
  subject,
  changes,
  removes,
}: Pick<DraftRequest, 'subject' | 'changes' | 'removes'>): Wanted {
  const { source, address, kind } = subject;
  return {
    source,
    address,
    kind,
    changes: changes.map((change) => ({ ...change, to: toWrite(subject, change) })),
    ...(removes && { isDeclared: false }),
  };
}

/** What drafting takes from a scan. */
export interface ScanForEdits {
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
