import type { ActionKind, Identity } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import type { LiveAction, LiveParent } from './shapes.js';

export interface Page<T> {
  readonly items: readonly T[];
  readonly isLast: boolean;
}

export interface Activity {
  readonly at: Instant;
  /** The texts in which AWS names the action behind it. */
  readonly causes: readonly (string | undefined)[];
  /** AWS's reason, if the activity failed. */
  readonly failure: string | null;
}

/** What the two scaling services have in common. An `Identity` stands for the group or target that it names. */
export interface ScalingApi<K extends ActionKind> {
  /** The actions of one group or target, or of every one that `like` can be listed with. */
  actions(like: Identity<K>, extent: 'parent' | 'all'): AsyncIterable<Page<LiveAction>>;
  parents(identities: readonly Identity<K>[]): Promise<LiveParent[]>;
  /** Newest first. */
  activities(identity: Identity<K>): AsyncIterable<readonly Activity[]>;
  /** Sends every field that is set. */
  put(identity: Identity<K>, values: ActionValues): Promise<void>;
}
