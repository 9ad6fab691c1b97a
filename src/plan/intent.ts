import { unique } from '../model/collections.js';
import type { EditGroup } from '../model/edits.js';
import type { Repair, RuleId } from '../model/finding.js';
import type { Guard, HeldBack, LiveRef } from '../model/plan.js';
import type { ActionKind, LiveKind } from '../model/resource.js';
import type { LiveMode } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import type { FieldChange, Instant } from '../model/values.js';

/** Something that keeps a change out of the plan, and the flag that lifts it, if one can. */
export interface Obstacle {
  readonly reason: string;
  readonly flag: string | null;
}

/** A wanted change to one resource: all that the planner hears of the rule or the migration behind it. */
export interface Intent extends Omit<Repair, 'optIn'> {
  readonly subject: Subject;
  /** The rule that wants it, or `null` for a migration. The planner only passes this on. */
  readonly rule: RuleId | null;
  /** With none, it goes into the plan. The planner adds those of the route. */
  readonly obstacles: readonly Obstacle[];
  readonly guards: readonly Guard[];
  /** It stores what AWS has, and so holds only while AWS has it. */
  readonly copiesLive: boolean;
}

export function holdBack(intent: Intent, obstacles = intent.obstacles): HeldBack<string> {
  const { rule, subject, summary, target, changes, notes = [] } = intent;
  const flags = obstacles.map(({ flag }) => flag);
  return {
    rule: rule ?? 'migration',
    source: subject.source,
    address: subject.address,
    summary,
    target,
    changes,
    notes,
    reason: unique(obstacles.map(({ reason }) => reason)).join(' '),
    flag: flags.includes(null) ? null : unique(flags).join(' '),
  };
}

/** The keys of a resource that was found in AWS, which takes knowing them all. */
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

/** One change for each field. The first to name a field wins. */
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

/** What the user decides about how changes are made. Each does what the flag of its name does. */
export interface Choices {
  /** Left out, it is `aws`, but with no AWS write from a copy of a state. */
  readonly via?: 'aws' | 'state' | 'pulumi';
  readonly refreshOnly?: boolean;
  readonly startTime?: 'clear' | 'next';
  readonly output?: string;
  readonly writeConfig?: boolean;
}

export interface PlanContext extends Choices {
  readonly now: Instant;
  readonly liveMode: LiveMode;
  /** The drafted edits for the intents that change configuration. */
  readonly edits: readonly EditGroup<Intent>[];
  /** The other resources that manage the same live action. */
  readonly twinsOf: (action: Subject<ActionKind>) => readonly Subject<ActionKind>[];
}
