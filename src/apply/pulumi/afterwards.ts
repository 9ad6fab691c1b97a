// What a user must know once a Pulumi state has been written.
import { isVolatile } from '../../kinds/index.js';
import { toInstant } from '../../model/instant.js';
import type { Location } from '../../model/location.js';
import { partsOf, type StateEntry } from '../../model/plan.js';
import { shellCommand } from '../../model/text.js';
import { touches } from '../../model/values.js';
import { readState } from '../../state/read.js';

const START_RETURNS =
  'A stale start returns, since each update stores a new start. To stop that, run "schedfix before-up" before each update. ' +
  'Refreshing first stops it too, but leaves a run at the old hour when a recurrence changes.';

export function notesOnStarts({ tool, steps }: StateEntry): string[] {
  const movesStart = steps.flatMap(partsOf).some((step) => {
    if (step.type !== 'patch-state' && step.type !== 'put-action') return false;
    const kind = step.type === 'patch-state' ? step.kind : step.ref.kind;
    const isStale = String(step.before.startTime) <= toInstant(Date.now());
    return isVolatile({ kind }, 'startTime') && touches(step.changes, 'startTime') && isStale;
  });
  return tool === 'pulumi' && movesStart ? [START_RETURNS] : [];
}

/** An export is a copy. Writing to it changes no stack. */
export function notesOnExport(location: Location, bytes: Buffer): string[] {
  if (
    location.type === 'pulumi-cli' ||
    !bytes.includes('urn:pulumi:') ||
    readState(bytes).format !== 'pulumi-export'
  )
    return [];
  const command = shellCommand([
    'pulumi',
    'stack',
    'import',
    '--file',
    location.type === 'file' ? location.path : 'FILE',
  ]);
  return [`This file is an export, and the stack has not changed. Import it with: ${command}`];
}
