import { SchedfixError } from '../../model/errors.js';
import type { ConfirmUpdate, PulumiUpdateStep, StateEntry } from '../../model/plan.js';
import { count, listOf } from '../../model/text.js';
import { attributeName } from '../../state/attributes.js';
import { resourcesIn } from '../../steps/patch-state/stored.js';
import { withLock } from '../lock.js';
import type { Task, UseEntry } from '../run.js';
import { notesOnStarts } from './afterwards.js';
import { openEngine, type Engine } from './automation.js';
import { deploy } from './deploy.js';
import { checkPin } from './journalling.js';
import { unappliedOutputs } from './outputs.js';
import { checkProgram } from './preview.js';
import { inProject, type ProjectFolder } from './project.js';
import { readResources, urnsOf, type StackResource } from './resources.js';
import { StackWork } from './stack-work.js';
import { CannotRun } from './transport.js';

function notesOnStopping({ effects }: PulumiUpdateStep, { alwaysRefreshes }: ProjectFolder): string[] {
  return [
    effects.length > 0 && 'Nothing was deployed, so AWS stays wrong until an update of these resources.',
    alwaysRefreshes &&
      'The project sets options.refresh: always, which undoes the patch. Run "pulumi up --refresh=false".',
  ].filter((note) => note !== false);
}

function notesOnUnapplied(resource: StackResource): string[] {
  const names = unappliedOutputs(resource).map(({ field }) =>
    attributeName('pulumi', resource.ref.kind, field),
  );
  if (names.length === 0) return [];
  return [
    `A rollback will not bring back the ${listOf(names)} that a failed update had stored for ${resource.address} without applying.`,
  ];
}

async function previewProgram(task: Task, engine: Engine, urns: readonly string[]): Promise<void> {
  const waiting = checkProgram(await engine.preview(), urns);
  if (waiting > 0)
    task.notes.push(
      `The pending changes to ${count(waiting, 'other resource')} are left for your next update.`,
    );
}

function adviseOtherWay(cause: unknown): never {
  if (!(cause instanceof CannotRun)) throw cause;
  throw new SchedfixError(cause.code, `${cause.message} Or repair with --via aws.`, { cause });
}

/** Refreshes, patches and updates one stack. Until the update begins, a failure leaves the stack as it was found. */
export async function openPulumiEntry(
  task: Task,
  entry: StateEntry,
  step: PulumiUpdateStep,
  confirm: ConfirmUpdate | undefined,
  use: UseEntry,
): Promise<void> {
  const { location } = entry;
  if (location.type !== 'pulumi-cli' || entry.steps.length > 1 || entry.output !== undefined)
    throw new SchedfixError(
      'invalid-plan',
      `A Pulumi update must be the only step of a pulumi:DIR target, and that of ${entry.source} is not. Make a new plan.`,
    );
  const { env, signal, options } = task.run;
  signal?.throwIfAborted();
  task.checkNotBusy();
  const log = (message: string): void => options.onEvent?.({ type: 'log', source: task.source, message });
  const urns = urnsOf(step);

  await withLock(task, location, async (state) => {
    const { bytes: found } = await state.read();
    const recorded = await checkPin(task, entry, found);
    await inProject(location, found, env, async (project) => {
      const resources = await readResources(task, step, resourcesIn(recorded));
      const engine = await openEngine(location, project, { ...env.stores, signal, log });
      if (!step.refreshOnly) {
        log('Previewing the whole program');
        await previewProgram(task, engine, urns);
      }

      const work = new StackWork({ task, entry, state, engine, resources, found, recorded });
      await use(async () => {
        await work.attempt(async () => {
          log(`Refreshing ${count(urns.length, 'resource')}`);
          await work.refresh();
          log('Patching the outputs');
          await work.patch(!step.refreshOnly);
          if (step.refreshOnly) task.notes.push(...notesOnStopping(step, project));
          else await deploy({ task, work, engine, resources, confirm, log });
        });
        task.notes.push(...resources.flatMap(notesOnUnapplied));
        if (!project.alwaysRefreshes) task.notes.push(...notesOnStarts(entry));
      });
    }).catch(adviseOtherWay);
  });
}
