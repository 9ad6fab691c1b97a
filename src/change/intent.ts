import { unique } from '../model/collections.js';
import type { Repair, RuleId } from '../model/finding.js';
import type { Guard, LiveRef } from '../model/plan.js';
import type { LiveKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import type { Field, FieldChange } from '../model/values.js';
import type { Obstacle } from './hold-back.js';

/** A wanted change to one resource: all that the planner hears of the rule or the migration behind it. */
export interface Intent extends Omit<Repair, 'optIn'> {
  readonly subject: Subject;
  /** The rule that asks for the change, or `null` for a migration. */
  readonly rule: RuleId | null;
  /** An intent with no obstacle goes into the plan. The planner adds the `--via` route's obstacles and any objections. */
  readonly obstacles: readonly Obstacle[];
  readonly guards: readonly Guard[];
  readonly priorFaults?: readonly string[];
  readonly declaredAlready?: readonly Field[];
  /** The intent copies live values into the state, and so holds only while AWS still has those values. */
  readonly copiesLive: boolean;
}

export function isFree({ obstacles }: Intent): boolean {
  return obstacles.length === 0;
}

/** The resource's identity, account and region. All of them are known for a resource that was found in AWS. */
export function liveRef<S extends Subject<LiveKind>>({
  kind,
  identity,
  place,
  address,
  secret,
}: S): LiveRef<S['kind']> {
  const { partition, account, region } = place;
  if (!identity || !partition || !account || !region) throw new Error(`${address} has no place in AWS.`);
  return { kind, identity, scope: { partition, account, region }, ...(secret && { secret }) };
}

/** Merges the changes that several repairs want. Where two change the same field, the earlier in the list is kept. */
export function mergeChanges(changes: readonly FieldChange[]): FieldChange[] {
  return changes.filter(({ field }, index) => changes.findIndex((other) => other.field === field) === index);
}

export function rulesAndNotes(intents: readonly Intent[]): { rules: RuleId[]; notes: string[] } {
  return {
    rules: unique(intents.flatMap(({ rule }) => rule ?? [])),
    notes: unique(intents.flatMap(({ notes = [] }) => notes)),
  };
}

export function mergeGuards(guards: readonly Guard[]): Guard[] {
  return [...new Map(guards.map((guard) => [JSON.stringify(guard), guard])).values()];
}
