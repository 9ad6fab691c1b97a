import { cached } from '../model/collections.js';
import type { Kind, LiveKind, Named, ParentKind, Values } from '../model/resource.js';
import type { FailedRun, Live, Neighbour, Observation } from '../model/subject.js';
import { concealed, type Field, type Instant, type LiveParentValues } from '../model/values.js';
import { isAction, isParent } from './index.js';
import { familyKey, memberKey } from './keys.js';
import type { LiveResource } from './kind.js';
import { resizedKey } from './resized.js';

export const UNKNOWN = { status: 'unknown' } as const;

export type LiveMember<K extends LiveKind> = {
  [P in K]: Named<P> & Omit<LiveResource<Values<P>>, 'write' | 'whole'> & Pick<Observation<P>, 'createdAt'>;
}[K];
export type LiveParent = Named<ParentKind> & { readonly values: LiveParentValues };
export type LiveItem = LiveMember<LiveKind> | LiveParent;

/** A group or scalable target with its actions, or any other resource by itself. */
interface LiveFamily {
  /** By `memberKey`. An EventBridge schedule is in its own family, and also in the family of what it resizes. */
  readonly members: Map<string, LiveMember<LiveKind>>;
  readonly failedRuns: Map<string, FailedRun>;
  /** AWS has listed all the members, so a member that is not in `members` is missing from AWS. */
  isComplete: boolean;
  parent: Live<LiveParentValues>;
}

/** What is known of one account and region, from AWS or from recordings. The rest is unknown, not missing. */
export class LiveData {
  readonly #readAt: Instant | null;
  readonly #families = new Map<string, LiveFamily>();
  /** One sample action for each resource that has scheduled actions, by the resource's `familyKey` or `resizedKey`. */
  readonly scheduled = new Map<string, Neighbour>();

  constructor(readAt: Instant | null) {
    this.#readAt = readAt;
  }

  family(named: Named<Kind>): LiveFamily {
    return this.#familyAt(familyKey(named));
  }

  #familyAt(key: string): LiveFamily {
    return cached(this.#families, key, () => ({
      members: new Map(),
      failedRuns: new Map(),
      isComplete: false,
      parent: UNKNOWN,
    }));
  }

  add(item: LiveItem): void {
    if (isParent(item)) {
      this.family(item).parent = { status: 'found', values: item.values };
      return;
    }
    this.family(item).members.set(memberKey(item), item);
    if (!isAction(item)) return;
    const key = resizedKey(item.values.resizes) ?? familyKey(item);
    this.#familyAt(key).members.set(memberKey(item), item);
    this.scheduled.set(key, item);
  }

  /** Forgets the values that a state keeps secret, so that no report or plan holds AWS's copy of them. */
  conceal(named: Named<LiveKind>, fields: readonly Field[]): void {
    const member = this.family(named).members.get(memberKey(named));
    if (member) this.add({ ...member, values: concealed(member.values, fields) } as LiveItem);
  }

  observe(named: Named<LiveKind>): Observation<LiveKind> {
    const own = this.family(named);
    const { values, createdAt } = own.members.get(memberKey(named)) ?? {};
    const resized = values && 'resizes' in values ? resizedKey(values.resizes) : undefined;
    const [{ failedRuns, isComplete }, { parent, members }] = [own, resized ? this.#familyAt(resized) : own];
    return {
      live: values ? { status: 'found', values } : isComplete ? { status: 'missing' } : UNKNOWN,
      parent,
      neighbours: members as Observation<LiveKind>['neighbours'],
      readAt: this.#readAt,
      createdAt,
      failedRun: failedRuns.get(named.identity.name),
    };
  }
}
