import { join } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import type { AwsStep, ConfirmUpdate } from '../../model/plan.js';
import { count } from '../../model/text.js';
import { inScratchFolder } from '../../stores/pulumi/inline.js';
import { writeAws } from '../aws-write.js';
import type { Task } from '../run.js';
import type { Engine } from './automation.js';
import {
  checkStillAsPreviewed,
  expectedChanges,
  toAwsStep,
  toUpdate,
  verifyUpdate,
  type PreviewedUpdate,
} from './effects.js';
import { checkUpdate, propertyChanges } from './preview.js';
import { checkReach } from './reach.js';
import type { StackResource } from './resources.js';
import type { StackWork } from './stack-work.js';

interface Deployment {
  readonly task: Task;
  readonly work: StackWork;
  readonly engine: Engine;
  readonly resources: readonly StackResource[];
  readonly confirm: ConfirmUpdate | undefined;
  readonly log: (message: string) => void;
}

async function update(
  { task, work, engine, resources, confirm, log }: Deployment,
  updates: readonly PreviewedUpdate[],
  planFile: string,
): Promise<void> {
  const shown = updates.map(({ preview }) => ({
    address: preview.urn,
    changes: propertyChanges(preview),
  }));
  if (confirm && !(await confirm({ source: task.source, resources: shown })))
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
      resources.map(({ address }) => address),
      planFile,
    );
  });

  log('Verifying against AWS');
  const problems: (string | undefined)[] = [];
  for (const one of updates) problems.push(await verifyUpdate(task, one));
  if (problems.some(Boolean))
    throw new SchedfixError('verification-failed', problems.filter(Boolean).join(' '));
}

/** Pulumi sees no difference in a start that the program omits, so schedfix moves that start in AWS itself. */
async function moveStarts({ task, work, log }: Deployment, effects: readonly AwsStep[]): Promise<void> {
  await work.deploy([], async () => {
    for (const effect of effects) {
      log(`Putting ${effect.address} again`);
      await writeAws(task, effect);
      task.notes.push(
        `Pulumi had nothing to update in ${effect.address}, so schedfix moved its start in AWS itself.`,
      );
    }
  });
}

/** Previews the patched stack, and deploys exactly that preview if it only updates the resources under repair. */
export async function deploy(deployment: Deployment): Promise<void> {
  const { engine, resources, log } = deployment;
  const urns = resources.map(({ address }) => address);
  // The plan file is safe here: only its owner can enter the folder, and Pulumi encrypts the secrets in it.
  await inScratchFolder({}, async (folder) => {
    const planFile = join(folder, 'plan.json');
    log('Previewing the update');
    const previews = checkUpdate(await engine.preview({ urns, planFile }), urns);
    const updates: PreviewedUpdate[] = [];
    const unmoved: AwsStep[] = [];
    for (const resource of resources) {
      const preview = previews.get(resource.address);
      checkReach(resource, preview);
      if (preview) updates.push(toUpdate(resource, preview));
      else if (resource.effect) unmoved.push(resource.effect);
    }

    if (updates.length > 0) await update(deployment, updates, planFile);
    else log('Pulumi has nothing to update');
    if (unmoved.length > 0) await moveStarts(deployment, unmoved);
  });
}
