// What a stack's program would send, from a preview. Nothing is written.
import type { Environment } from '../../environment/open.js';
import type { Listener } from '../../model/events.js';
import type { Previewed } from '../../model/pulumi-stack.js';
import type { ScannedState } from '../../model/scanned.js';
import type { Subject } from '../../model/subject.js';
import { fieldAttributes } from '../../state/attributes.js';
import { previewStack } from './preview-stack.js';
import { deployedValues } from './preview.js';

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

  onEvent?.({ type: 'log', source, message: 'Previewing the program, to check a pause or a migration' });
  const operations = await previewStack(
    location,
    env,
    `${source} has a paused or migrated schedule, which takes a preview to check.`,
  );
  return ({ kind, address }) => {
    const update = operations.find(({ op, urn }) => op === 'update' && urn === address);
    if (!update) return null;
    const changed = fieldAttributes(kind).filter(([, { pulumi }]) =>
      update.differing.includes(pulumi[0] ?? ''),
    );
    return { values: deployedValues(kind, update), changed: changed.map(([field]) => field) };
  };
}
