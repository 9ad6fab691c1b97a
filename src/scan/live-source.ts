import type { LiveData } from '../kinds/live-data.js';
import type { Problem } from '../model/errors.js';
import type { Kind, LiveKind, Named, Place, Scope } from '../model/resource.js';

export interface Answer {
  readonly data: LiveData;
  /** Why the data on a kind of resource is incomplete. */
  readonly problems: Partial<Record<Kind, Problem>>;
}

/** Where live values come from: AWS, or recordings of it. */
export interface LiveSource {
  /** Completes a place that its state leaves open. */
  locate(place: Place): Promise<Scope>;
  read(scope: Scope, wanted: readonly Named<LiveKind>[]): Promise<Answer>;
  /** Every scheduled action in an account and region, without the groups and targets themselves. */
  readEvery(scope: Scope): Promise<Answer>;
}

export const NOT_RECORDED: Problem = {
  code: 'not-compared',
  message: 'No recording covers it. Add one for its account, region and group or target with --live-from.',
};
