import { cached } from '../model/collections.js';
import { parentKey, type ActionName } from '../model/keys.js';
import type { ActionKind, Identity } from '../model/resource.js';
import type { FailedRun, Live, Observation, ParentValues } from '../model/subject.js';
import type { ActionValues, Instant, ServiceValues } from '../model/values.js';
import type { LiveAction } from './shapes.js';

export const UNKNOWN = { status: 'unknown' } as const;

interface Family {
  readonly actions: Map<string, ActionValues>;
  readonly failedRuns: Map<string, FailedRun>;
  /** All of its actions are here, so one that is not is missing. */
  isComplete: boolean;
  parent: Live<ParentValues>;
}

export function foundOrMissing<V>(values: V | undefined): Live<V> {
  return values === undefined ? { status: 'missing' } : { status: 'found', values };
}

/** What is known of one account and region, from AWS or from recordings. The rest is unknown, not missing. */
export class LiveData {
  readonly #readAt: Instant | null;
  readonly #families = new Map<string, Family>();
  readonly #services = new Map<string, Live<ServiceValues>>();

  constructor(readAt: Instant | null) {
    this.#readAt = readAt;
  }

  /** The group or target of `action`, with its actions. */
  family(action: ActionName): Family {
    return cached(this.#families, parentKey(action), () => ({
      actions: new Map(),
      failedRuns: new Map(),
      isComplete: false,
      parent: UNKNOWN,
    }));
  }

  addAction(action: LiveAction): void {
    this.family(action).actions.set(action.identity.name, action.values);
  }

  setService({ cluster, name }: Identity<'ecs-service'>, live: Live<ServiceValues>): void {
    this.#services.set(`${cluster}/${name}`, live);
  }

  observeAction(action: ActionName): Observation<ActionKind> {
    const { actions, failedRuns, isComplete, parent } = this.family(action);
    const values = actions.get(action.identity.name);
    return {
      live: values || isComplete ? foundOrMissing(values) : UNKNOWN,
      parent,
      neighbours: actions,
      readAt: this.#readAt,
      failedRun: failedRuns.get(action.identity.name),
    };
  }

  observeService({ cluster, name }: Identity<'ecs-service'>): Observation<'ecs-service'> {
    return {
      live: this.#services.get(`${cluster}/${name}`) ?? UNKNOWN,
      parent: UNKNOWN,
      readAt: this.#readAt,
    };
  }
}
