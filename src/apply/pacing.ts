// How many units are under way at once.
import pLimit, { type LimitFunction } from 'p-limit';
import { placeKey } from '../kinds/keys.js';
import { cached, unique } from '../model/collections.js';
import { awsStepsOf, type Entry } from '../model/plan.js';

/** The most units under way, counting those that only wait for AWS. A kill can leave as many locks. */
const MAX_UNDER_WAY = 32;

/** Lets another unit begin, once this one holds little memory and has only calls to make. */
export type MakeRoom = () => void;

/** Runs a unit's work when its turn has come. `places` are the accounts and regions that the unit writes to. */
export type Pacer = (places: readonly string[], work: (makeRoom: MakeRoom) => Promise<void>) => Promise<void>;

/** Sorted, so that two units never each hold a place that the other waits for. */
export function placesOf(entries: readonly Entry[]): string[] {
  return unique(entries.flatMap(awsStepsOf).map(({ ref }) => placeKey(ref.scope))).sort();
}

/** Has `limit` units under way, in the order given. */
export function inOrder(limit: number): Pacer {
  const underWay = pLimit(limit);
  return (_, work) => underWay(work, () => undefined);
}

/**
 * AWS limits calls for each account and region, so each of those has `limit` units under way. Over all of them,
 * `limit` units are at work that have not made room.
 */
export function byPlace(limit: number): Pacer {
  const [underWay, atWork] = [pLimit(MAX_UNDER_WAY), pLimit(limit)];
  const inPlace = new Map<string, LimitFunction>();
  const within = ([place, ...others]: readonly string[], work: () => Promise<void>): Promise<void> =>
    place === undefined ? underWay(work) : cached(inPlace, place, () => pLimit(limit))(within, others, work);

  return (places, work) =>
    within(places, async () => {
      const leave = await new Promise<MakeRoom>((admit) => void atWork(() => new Promise<void>(admit)));
      // A unit that writes to no account has no call to wait for.
      await work(places.length > 0 ? leave : () => undefined).finally(leave);
    });
}
