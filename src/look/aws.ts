// Reads from AWS the actions that a plan writes to, and the other actions on their groups and targets, and judges the writes again.
import { Accounts } from '../aws/accounts.js';
import { changeBy, updateBy, type ActionChange } from '../change/change.js';
import { objectionsTo } from '../change/judge.js';
import { refusalBy, stops } from '../change/objection.js';
import { environmentFor, type Environment } from '../environment/open.js';
import { Forecast } from '../forecast/forecast.js';
import { memberKey, placeKey, refKey } from '../kinds/keys.js';
import { LiveData } from '../kinds/live-data.js';
import { fillLiveData } from '../kinds/read-live.js';
import { groupBy } from '../model/collections.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import {
  awsStepsOf,
  isPresenceStep,
  type Entry,
  type LiveRef,
  type PresenceStep,
  type PutActionStep,
  type StateEntry,
} from '../model/plan.js';
import type { LiveKind } from '../model/resource.js';
import type { Refusal } from '../model/results.js';
import { liveValues, type Action, type Observation } from '../model/subject.js';
import type { ActionValues, FieldValues, Instant } from '../model/values.js';
import { errorFinder } from '../rules/errors.js';
import { indexFleet } from '../rules/fleet.js';
import { goneFromAws } from '../steps/changed.js';
import { isDue, reappeared, statusInAws, valuesOf } from '../steps/delete-action/index.js';
import { checkGuards } from '../steps/guards.js';
import { checkCopies } from '../steps/patch-state/index.js';
import { lackedBy, pendingOf } from '../steps/pending.js';
import type { LookContext } from './context.js';

/** What AWS says now, by `refKey`. */
export type LiveReads = ReadonlyMap<string, Observation<LiveKind>>;

/** `null` for a resource that is gone. */
export function liveIn(liveReads: LiveReads, ref: LiveRef): FieldValues | null {
  const seen = liveReads.get(refKey(ref));
  return seen ? liveValues<FieldValues>(seen.live) : null;
}

export function foundIn(liveReads: LiveReads, ref: LiveRef, address: string): FieldValues {
  const live = liveIn(liveReads, ref);
  if (!live) throw goneFromAws(address);
  return live;
}

function refsOf(entry: Entry): LiveRef[] {
  const copied = entry.steps.flatMap((step) => (step.type === 'patch-state' ? (step.copiedFrom ?? []) : []));
  const missing = entry.steps.flatMap((step) =>
    step.type === 'remove-resource' ? (step.missing ?? []) : [],
  );
  return [...awsStepsOf(entry).map(({ ref }) => ref), ...copied, ...missing];
}

export async function observe(root: Environment, entries: readonly Entry[]): Promise<LiveReads> {
  const asked: { accounts: Accounts; ref: LiveRef; isBeside?: true }[] = [];
  for (const entry of entries.filter((one) => one.type === 'state')) {
    const { accounts } = await environmentFor(root, entry.source, entry.location);
    asked.push(...refsOf(entry).map((ref) => ({ accounts, ref })));
    for (const step of awsStepsOf(entry))
      for (const named of ('beside' in step && step.beside) || [])
        asked.push({ accounts, ref: { ...named, scope: step.ref.scope }, isBeside: true });
  }
  const liveReads = new Map<string, Observation<LiveKind>>();
  for (const [accounts, own] of groupBy(asked, (one) => one.accounts)) {
    for (const together of groupBy(own, ({ ref }) => placeKey(ref.scope)).values()) {
      const [
        {
          ref: { scope },
        },
      ] = together;
      const refs = together.flatMap(({ ref, isBeside }) => (isBeside ? [] : ref));
      const data = new LiveData(toInstant(Date.now()));
      await fillLiveData(() => accounts.connect(scope), data, {
        wanted: [...new Map(together.map(({ ref }) => [refKey(ref), ref])).values()],
        onFailure(kind, error) {
          // A role need not be allowed to read a kind that it does not write.
          if (toProblem(error).code !== 'access-denied' || refs.some((ref) => ref.kind === kind)) throw error;
        },
      });
      for (const ref of refs) if (ref.secret) data.conceal(ref, ref.secret);
      for (const ref of refs) liveReads.set(refKey(ref), data.observe(ref));
    }
  }
  return liveReads;
}

/** Runs `check`, and returns any `SchedfixError` as a refusal of that resource. */
export function refusalsFrom(source: string, address: string, check: () => void): Refusal[] {
  try {
    check();
    return [];
  } catch (error) {
    if (!(error instanceof SchedfixError)) throw error;
    return [{ source, address, ...toProblem(error) }];
  }
}

/** Skips Pulumi updates, which make these checks themselves, since they know what an earlier attempt deployed. */
function changedSincePlan(entry: StateEntry, liveReads: LiveReads, now: Instant): Refusal[] {
  const writes = groupBy(awsStepsOf(entry), ({ address }) => address);
  return entry.steps.flatMap((step) => {
    if (step.type === 'pulumi-update' || step.type === 'restore-resource') return [];
    const { address } = step;
    return refusalsFrom(entry.source, address, () => {
      if (step.type === 'remove-resource') {
        if (step.missing && liveIn(liveReads, step.missing))
          throw reappeared(address, 'it was not removed. Plan again.');
      } else if (isPresenceStep(step)) isDue(step, liveIn(liveReads, step.ref), now);
      else if (step.type !== 'patch-state')
        checkGuards(pendingOf(step, foundIn(liveReads, step.ref, address), now), now);
      else if (step.copiedFrom)
        checkCopies(
          step,
          foundIn(liveReads, step.copiedFrom, address),
          writes.get(address)?.flatMap(({ changes }) => changes) ?? [],
        );
    });
  });
}

interface Put {
  readonly step: PutActionStep | PresenceStep;
  readonly subject: Action;
  /** `null` where AWS has the step's values already. */
  readonly update: ActionChange | null;
}

/** No state is read here, so the live values stand in for the stored ones. */
function putsOf(entry: StateEntry, liveReads: LiveReads, now: Instant): Put[] {
  const { source, tool } = entry;
  return awsStepsOf(entry).flatMap((step): Put | [] => {
    const live = liveIn(liveReads, step.ref) as ActionValues | null;
    if (step.type === 'update-service') return [];
    const stored = live ?? (isPresenceStep(step) && valuesOf(step));
    if (!stored) return [];
    const { address, ref } = step;
    const { scope: place, ...named } = ref;
    const subject = {
      source,
      tool,
      address,
      place,
      stored,
      ...(!live && { isRemoved: true }),
      declared: {},
      ...named,
      ...liveReads.get(refKey(ref)),
    } as Action;
    if (isPresenceStep(step))
      return {
        step,
        subject,
        update: statusInAws(step, live, now) === 'unmade' ? changeBy(step, source) : null,
      };
    const changes = lackedBy(step, stored, now);
    return {
      step,
      subject,
      update: changes.length > 0 ? updateBy({ ...step, before: stored, changes }, source, now) : null,
    };
  });
}

export interface AwsVerdict {
  /** The first refusal for each resource. */
  readonly refusals: readonly Refusal[];
  readonly forecastOf: (source: string, address: string) => Forecast | undefined;
}

/** Judges these entries' writes against AWS as it is now. A rollback is allowed to bring back the faults that its run found. */
export function judgeEntries(
  { env, options }: LookContext,
  entries: readonly Entry[],
  liveReads: LiveReads,
  isRollback: boolean,
): AwsVerdict {
  const now = toInstant(Date.now());
  const states = entries.filter((entry) => entry.type === 'state');
  const puts = states.flatMap((entry) => putsOf(entry, liveReads, now));
  const fleet = indexFleet(
    puts.map(({ subject }) => subject),
    now,
  );
  const errorsIn = errorFinder(env.settings, options, now);
  const objected = [...groupBy(puts, ({ subject }) => fleet.forecastOf(subject))].flatMap(
    ([forecast, together]) => {
      const updates = together.flatMap(({ update }) => update ?? []);
      const excused = isRollback ? together.flatMap(({ step }) => step.priorFaults ?? []) : [];
      const objections = updates.length > 0 ? objectionsTo(forecast, updates, errorsIn, excused) : [];
      return together.flatMap(({ step, subject: { source } }) =>
        objections
          .filter((objection) => objection.name === memberKey(step.ref) && stops(objection, step.guards))
          .map((objection) => ({ source, ...refusalBy(objection, step.address) })),
      );
    },
  );
  const all = [...states.flatMap((entry) => changedSincePlan(entry, liveReads, now)), ...objected];
  const subjects = new Map(puts.map(({ subject }) => [`${subject.source} ${subject.address}`, subject]));
  return {
    refusals: Array.from(
      groupBy(all, ({ source, address = '' }) => `${source} ${address}`).values(),
      ([first]) => first,
    ),
    forecastOf(source, address) {
      const subject = subjects.get(`${source} ${address}`);
      return subject && fleet.forecastOf(subject);
    },
  };
}
