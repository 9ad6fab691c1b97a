// Which steps of an entry the source, the state and AWS hold now.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isVolatile } from '../kinds/index.js';
import type { Repair } from '../model/finding.js';
import { toInstant } from '../model/instant.js';
import {
  awsStepsOf,
  isPresenceStep,
  type ConfigurationEntry,
  type Entry,
  type StateEntry,
} from '../model/plan.js';
import type { Field, FieldChange, FieldValues, Value } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { stepsMadeIn } from '../sources/edit.js';
import { statusInAws } from '../steps/delete-action/index.js';
import { resourcesIn, storedIn } from '../steps/patch-state/stored.js';
import { lackedBy } from '../steps/pending.js';
import { liveIn, type LiveReads } from './aws.js';
import { wholeState, type LookContext } from './context.js';

/** A planned step, and whether AWS, the state or the file holds the step's new values (`made`), its old values (`unmade`), or neither. */
export interface StepProgress {
  readonly source: string;
  readonly address: string;
  readonly target: Repair['target'];
  readonly changes: readonly FieldChange[];
  readonly is: 'made' | 'unmade' | 'changed';
}

function stateOf(lacked: readonly FieldChange[], values: FieldValues): StepProgress['is'] {
  if (lacked.length === 0) return 'made';
  return lacked.every(({ field, from }) => sameValue(field, values[field] ?? null, from))
    ? 'unmade'
    : 'changed';
}

export function partsInAws(entry: Entry, liveReads: LiveReads): StepProgress[] {
  const now = toInstant(Date.now());
  return awsStepsOf(entry).map((step) => {
    const { address, changes, ref } = step;
    const live = liveIn(liveReads, ref);
    const part = { source: entry.source, address, target: 'aws', changes } as const;
    if (isPresenceStep(step)) return { ...part, is: statusInAws(step, live, now) };
    return { ...part, is: live ? stateOf(lackedBy(step, live, now), live) : 'changed' };
  });
}

export async function partsInState(
  context: LookContext,
  { source, location, output, steps }: StateEntry,
): Promise<StepProgress[]> {
  const patches = steps.filter((step) => step.type === 'patch-state' || step.type === 'remove-resource');
  if (patches.length === 0) return [];
  const isWritten = output !== undefined && existsSync(resolve(context.env.cwd, output));
  const state = resourcesIn(
    await wholeState(context, source, isWritten ? { type: 'file', path: output } : location),
  );
  return patches.map((patch) => {
    const { address, changes } = patch;
    if (patch.type === 'remove-resource')
      return { source, address, target: 'state', changes, is: state.has(address) ? 'unmade' : 'made' };
    const stored = storedIn(state, address);
    const has = (field: Field, value: Value): boolean => sameValue(field, stored[field] ?? null, value);
    // A refresh advances a stored start, so any value but the old start counts as made.
    const lacked = changes.filter(
      ({ field, from, to }) => !has(field, to) && (!isVolatile(patch, field) || has(field, from)),
    );
    return {
      source,
      address,
      target: 'state',
      changes,
      is: state.has(address) ? stateOf(lacked, stored) : 'changed',
    };
  });
}

export async function partsInFile({ env }: LookContext, entry: ConfigurationEntry): Promise<StepProgress[]> {
  const standings = await stepsMadeIn(entry, env.cwd);
  return entry.steps.map(({ address, changes }, index) => ({
    source: entry.source,
    address,
    target: 'configuration',
    changes,
    is: standings[index] ?? 'changed',
  }));
}
