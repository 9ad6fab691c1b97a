// Reconciles a plan with the options of the call that applies it, and with what its run really wrote.
import { isDeepStrictEqual } from 'node:util';
import type { Progress } from '../journal/history.js';
import type { Location } from '../model/location.js';
import type { AnyPlan, AwsStep, EditStep, Entry } from '../model/plan.js';
import { isInShard, type Shard } from '../model/shard.js';
import { showValue } from './live-resource.js';
import type { RunOptions } from './run.js';

/** Gives the unit of each of a plan's sources. One that shares nothing is a unit by itself. */
export function unitFinder(plan: AnyPlan | null): (source: string) => string {
  const units = new Map(plan?.entries.map(({ source, unit }) => [source, unit]));
  return (source) => units.get(source) ?? source;
}

/**
 * A plan that was made for a shard is that shard's share already, configuration files included.
 * Sharding it again would drop those of them whose own names fall elsewhere.
 */
export function shareOf(plan: AnyPlan | null, { shard }: RunOptions): Shard | null {
  return !shard || isDeepStrictEqual({ ...shard }, { ...plan?.madeWith?.shard }) ? null : shard;
}

export function isOwnShare(source: string, plan: AnyPlan | null, options: RunOptions): boolean {
  return isInShard(source, shareOf(plan, options) ?? undefined);
}

/**
 * `lockTable` overrides the plan, unless it is the one that the plan was made with.
 * In that case a target's own table won when the plan was made, and must win again.
 */
export function withLockTable(location: Location, plan: AnyPlan | null, { lockTable }: RunOptions): Location {
  if (location.type !== 's3' || lockTable === undefined) return location;
  // A version 1 plan shows the option only in its entries.
  const names = (entry: Entry): boolean =>
    entry.type === 'state' && entry.location.type === 's3' && entry.location.lockTable === lockTable;
  const isPlanned = plan?.madeWith ? plan.madeWith.lockTable === lockTable : plan?.entries.some(names);
  return { ...location, lockTable: isPlanned ? (location.lockTable ?? lockTable) : lockTable };
}

type ValueStep = AwsStep | EditStep;

/** A note for each value of an applied entry that the run did not have to write, and so cannot undo. */
export function notesOnUnwritten(entry: Entry, writes: Progress['writes']): string[] {
  const written = writes.flatMap((write): readonly ValueStep[] =>
    write.type === 'aws-write' ? [write.step] : write.type === 'configuration-write' ? write.steps : [],
  );
  // A state is pinned by its hash, so a patch is never there already.
  const planned = entry.steps.flatMap((step): readonly ValueStep[] => {
    if (step.type === 'pulumi-update') return step.refreshOnly ? [] : step.effects;
    return step.type === 'patch-state' ? [] : [step];
  });
  const place = entry.type === 'state' ? 'AWS' : entry.source;
  return planned.flatMap(({ address, changes }) => {
    const fields = written.flatMap((step) =>
      step.address === address ? step.changes.map(({ field }) => field) : [],
    );
    return changes
      .filter(({ field }) => !fields.includes(field))
      .map(
        ({ field, from, to }) =>
          `The ${field} of ${address} was ${to === null ? 'changed' : showValue(to)} in ${place} already, so it was not undone. The plan had found ${showValue(from)}.`,
      );
  });
}
