import type { Connection } from '../aws/connection.js';
import { groupBy } from '../model/collections.js';
import type { LiveKind, Named } from '../model/resource.js';
import { liveValues } from '../model/subject.js';
import type { FieldValues } from '../model/values.js';
import { liveSpec } from './index.js';
import { anyActionOn } from './keys.js';
import type { LiveData } from './live-data.js';
import { parentBehind } from './resized.js';

export interface LiveRequest {
  readonly wanted: readonly Named<LiveKind>[];
  /** Adds the scaling history. */
  readonly deep?: boolean | undefined;
  /** Called with the error when a kind could not be read in full. The other kinds are still read, unless this throws. */
  readonly onFailure: (kind: LiveKind, error: unknown) => void;
}

/** Fills `data` with the wanted resources of one account and region, each with the group or target that it resizes. */
export async function fillLiveData(
  connect: () => Promise<Connection>,
  data: LiveData,
  request: LiveRequest,
): Promise<void> {
  const { wanted, deep = false, onFailure } = request;
  const read = async (
    some: readonly [Named<LiveKind>, ...Named<LiveKind>[]],
    isDeep: boolean,
  ): Promise<void> => {
    const [{ kind }] = some;
    try {
      const api = await liveSpec(kind).connect(await connect());
      await api.readAll(
        some.map(({ identity }) => identity),
        data,
        isDeep,
      );
    } catch (error) {
      onFailure(kind, error);
    }
  };
  const readEach = (all: readonly Named<LiveKind>[], isDeep: boolean): Promise<unknown> =>
    Promise.all(Array.from(groupBy(all, ({ kind }) => kind).values(), (some) => read(some, isDeep)));

  await readEach(wanted, deep);
  // What an EventBridge schedule resizes is known only once the schedule is read, so its group or target takes a second pass.
  const resized = wanted.flatMap((named) => {
    const parent = parentBehind(liveValues<FieldValues>(data.observe(named).live)?.resizes);
    return (parent && !data.family(parent).isComplete && anyActionOn(parent)) || [];
  });
  await readEach(resized, false);
}
