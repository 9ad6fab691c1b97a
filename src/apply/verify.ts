// --verify: the owner's own tool says whether anything is left to do.
import { unique } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import { partsOf, type StateEntry } from '../model/plan.js';
import { listOf } from '../model/text.js';
import type { VarFlag } from '../model/variables.js';
import { openStore } from '../stores/open.js';
import type { Task } from './run.js';

/** The entry's var files and variables, with the values that no plan holds. Throws if one is not given. */
export function inputsOf({ source, inputs = [] }: StateEntry, given: readonly VarFlag[]): VarFlag[] {
  return inputs.map((input) => {
    const flag = 'file' in input ? input : given.findLast((one) => 'name' in one && one.name === input.name);
    if (flag) return flag;
    const name = 'name' in input ? input.name : '';
    throw new SchedfixError(
      'usage',
      `${source} was planned with --var ${name}, whose value no plan holds. To verify it, pass that flag again.`,
    );
  });
}

export async function verifyEntry(task: Task, entry: StateEntry, inputs: readonly VarFlag[]): Promise<void> {
  const touched = unique(
    entry.steps.flatMap(partsOf).flatMap((step) => ('address' in step ? step.address : [])),
  );
  const pending =
    entry.output === undefined
      ? await openStore(entry.location, task.run.env.stores).pending(touched, inputs)
      : null;
  if (pending === null) {
    task.notes.push(
      'It was not verified: only a terraform:, tofu:, terragrunt: or pulumi: target has a tool to ask.',
    );
  } else if (pending.length > 0) {
    throw new SchedfixError(
      'verification-failed',
      `The next ${entry.tool === 'pulumi' ? 'update' : 'apply'} would still change ${listOf(pending)}. Make the source agree and apply the plan again, or roll it back.`,
    );
  } else {
    task.notes.push(`Verified: its tool plans no change to what was touched.`);
  }
}
