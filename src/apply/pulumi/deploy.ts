import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import type { AwsStep, ConfirmUpdate } from '../../model/plan.js';
import { count } from '../../model/text.js';
import { pendingChanges, writeAws } from '../aws-write.js';
import type { Task } from '../run.js';
import type { Engine } from './automation.js';
import {
  checkStillAsPreviewed,
  expectedChanges,
  toAwsStep,
  toUpdate,
  verifyUpdate,
  type Update,
} from './effects.js';
import { checkUpdate, propertyChanges } from './preview.js';
import { checkReach } from './reach.js';
import type { StackWork } from './stack-work.js';
import type { Target } from './targets.js';

interface Deployment {
  readonly task: Task;
  readonly work: StackWork;
  readonly engine: Engine;
  readonly targets: readonly Target[];
  readonly confirm: ConfirmUpdate | undefined;
  readonly log: (message: string) => void;
}

async function update(
  { task, work, engine, targets, confirm, log }: Deployment,
  updates: readonly Update[],
  planFile: string,
): Promise<void> {
  const resources = updates.map(({ preview }) => ({
    address: preview.urn,
    changes: propertyChanges(preview),
  }));
  if (confirm && !(await confirm({ source: task.source, resources })))
    throw new SchedfixError('not-confirmed', 'The update was not confirmed.');
  for (const one of updates) await checkStillAsPreviewed(task, one);

  log(`Updating ${count(updates.length, 'resource')}`);
  await work.deploy(updates, async () => {
    for (const one of updates)
      await task.announce({
        type: 'aws-write',
        source: task.source,
        step: toAwsStep(one, expectedChanges(one)),
      });
    await engine.update(
      targets.map(({ address }) => address),
      planFile,
    );
  });

  log('Verifying against AWS');
  const problems: (string | undefined)[] = [];
  for (const one of updates) problems.push(await verifyUpdate(task, one));
  if (problems.some(Boolean))
    throw new SchedfixError('verification-failed', problems.filter(Boolean).join(' '));
}

/** A start that the program leaves to AWS is no difference to Pulumi, so only a write of ours can move it. */
async function moveStarts({ task, work, log }: Deployment, effects: readonly AwsStep[]): Promise<void> {
  await work.deploy([], async () => {
    for (const effect of effects) {
      log(`Putting ${effect.address} again`);
      await writeAws(task, effect, (live) => pendingChanges(effect, live));
      task.notes.push(
        `Pulumi had nothing to update in ${effect.address}, so schedfix moved its start in AWS itself.`,
      );
    }
  });
}

/** Previews the patched stack, and deploys exactly that preview if it only updates the targets. */
export async function deploy(deployment: Deployment): Promise<void> {
  const { engine, targets, log } = deployment;
  const urns = targets.map(({ address }) => address);
  // Its owner alone can enter it. Pulumi encrypts the secrets in a plan.
  const folder = await mkdtemp(join(tmpdir(), 'schedfix-pulumi-'));
  try {
    const planFile = join(folder, 'plan.json');
    log('Previewing the update');
    const previews = checkUpdate(await engine.preview({ urns, planFile }), urns);
    const updates: Update[] = [];
    const unmoved: AwsStep[] = [];
    for (const target of targets) {
      const preview = previews.get(target.address);
      checkReach(target, preview);
      if (preview) updates.push(toUpdate(target, preview));
      else if (target.effect) unmoved.push(target.effect);
    }

    if (updates.length > 0) await update(deployment, updates, planFile);
    else log('Pulumi has nothing to update');
    if (unmoved.length > 0) await moveStarts(deployment, unmoved);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
