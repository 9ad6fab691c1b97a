import { cached } from '../model/collections.js';
import type { ActionKind, Kind, LiveKind, Named, ParentKind, Values } from '../model/resource.js';
import type { FailedRun, Live, Observation } from '../model/subject.js';
import { concealed, type Field, type Instant, type LiveParentValues } from '../model/values.js';
import { isAction, isParent } from './index.js';
import { familyKey } from './keys.js';
import type { LiveResource } from './kind.js';

export const UNKNOWN = { status: 'unknown' } as const;

export type LiveMember<K extends LiveKind> = Named<K> & Omit<LiveResource<Values<K>>, 'write'>;
export type LiveParent = Named<ParentKind> & { readonly values: LiveParentValues };
export type LiveItem = LiveMember<LiveKind> | LiveParent;

/** A group or scalable target with its actions, or any other resource by itself. */
interface LiveFamily {
  readonly members: Map<string, Values<LiveKind>>;
  readonly failedRuns: Map<string, FailedRun>;
  /** All of its members are here, so one that is not is missing. */
  isComplete: boolean;
  parent: Live<LiveParentValues>;
}

/** What is known of one account and region, from AWS or from recordings. The rest is unknown, not missing. */
export class LiveData {
  readonly #readAt: Instant | null;
  readonly #families = new Map<string, LiveFamily>();
  /** One action of each group or target that has any, by `familyKey`. */
  readonly scheduled = new Map<string, Named<ActionKind>>();

  constructor(readAt: Instant | null) {
    this.#readAt = readAt;
  }

  family(named: Named<Kind>): LiveFamily {
    return cached(this.#families, familyKey(named), () => ({
      members: new Map(),
      failedRuns: new Map(),
      isComplete: false,
      parent: UNKNOWN,
    }));
  }

  add(item: LiveItem): void {
    if (isParent(item)) this.family(item).parent = { status: 'found', values: item.values };
    else this.family(item).members.set(item.identity.name, item.values);
    if (isAction(item)) this.scheduled.set(familyKey(item), item);
  }

  /** Forgets the values that a state keeps secret, so that no report or plan holds AWS's copy of them. */
  conceal(named: Named<LiveKind>, fields: readonly Field[]): void {
    const { members } = this.family(named);
    const values = members.get(named.identity.name);
    if (values) members.set(named.identity.name, concealed(values, fields));
  }

  observe(named: Named<LiveKind>): Observation<LiveKind> {
    const { members, failedRuns, isComplete, parent } = this.family(named);
    const values = members.get(named.identity.name);
    return {
      live: values ? { status: 'found', values } : isComplete ? { status: 'missing' } : UNKNOWN,
      parent,
      neighbours: members,
      readAt: this.#readAt,
      failedRun: failedRuns.get(named.identity.name),
    };
  }
}
