// What a stack's program would send, from a preview. Nothing is written.
import type { Environment } from '../../environment/open.js';
import { SchedfixError, toProblem } from '../../model/errors.js';
import type { Listener } from '../../model/events.js';
import type { Previewed } from '../../model/pulumi-stack.js';
import type { ScannedState } from '../../model/scanned.js';
import type { Subject } from '../../model/subject.js';
import { fieldAttributes } from '../../state/attributes.js';
import { openStore } from '../../stores/open.js';
import { openEngine, type ResourceOp } from './automation.js';
import { deployedValues } from './preview.js';
import { inProject } from './project.js';

/** The advice that a repair through Pulumi adds to the failures of a preview. No other way checks a program. */
const OTHER_WAY = /, or repair with --via aws(?=\.$)/;

/** Previews a stack's Pulumi program once, and gives a function that says what the next `pulumi up` would send for a resource. */
export async function pendingUpdates(
  { source, location }: ScannedState,
  env: Environment,
  onEvent: Listener | undefined,
): Promise<(subject: Subject) => Previewed> {
  if (location.type !== 'pulumi-cli')
    return () => 'A file does not show the program: name the project, as pulumi:DIR.';
  if (location.inlineProject !== undefined && !env.owner?.inline?.run)
    return () => "The stack's workspace has no program to preview.";

  const log = (message: string): void => onEvent?.({ type: 'log', source, message });
  log('Previewing the program, to check a pause or a migration');
  let operations: ResourceOp[];
  try {
    const { bytes } = await openStore(location, env.stores).read();
    operations = await inProject(location, bytes, env, async (project) => {
      const context = { ...env.stores, signal: env.stores.signal, log };
      return (await openEngine(location, project, context)).preview();
    });
  } catch (cause) {
    const { code, message } = toProblem(cause);
    if (code === 'aborted') throw cause;
    throw new SchedfixError(
      code,
      `${source} has a paused or migrated schedule, which takes a preview to check. ${message.replace(OTHER_WAY, '')}`,
      { cause },
    );
  }
  return ({ kind, address }) => {
    const update = operations.find(({ op, urn }) => op === 'update' && urn === address);
    if (!update) return null;
    const changed = fieldAttributes(kind).filter(([, { pulumi }]) =>
      update.differing.includes(pulumi[0] ?? ''),
    );
    return { values: deployedValues(kind, update), changed: changed.map(([field]) => field) };
  };
}
