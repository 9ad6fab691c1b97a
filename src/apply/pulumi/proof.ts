// Proves edits of a Pulumi project by previewing each stack that reads them, without the edits and with them.
import { posix } from 'node:path';
import { environmentFor } from '../../environment/open.js';
import { groupBy, unique } from '../../model/collections.js';
import { stepId } from '../../model/edits.js';
import { SchedfixError } from '../../model/errors.js';
import type { EditStep, PreviewedEntry } from '../../model/plan.js';
import type { PreviewProof } from '../../model/proof.js';
import { Refused } from '../../model/refused.js';
import { listOf } from '../../model/text.js';
import { listStacks } from '../../stores/pulumi/run.js';
import { stackFileStem } from '../../stores/pulumi/settings-files.js';
import type { OpenRun } from '../run.js';
import type { ResourceOp } from './automation.js';
import { asDeployed, disproof } from './disproof.js';
import { previewStack } from './preview-stack.js';
import type { StackLocation } from './transport.js';

/** What the edited preview is compared with: a preview without the edit, or the last update. `none`: the edit needs no proof. */
export type ProofBasis = 'preview' | 'last-update' | 'none';

export interface ProvableEdit {
  readonly entry: PreviewedEntry;
  /** The steps that are about to be made. */
  readonly made: readonly EditStep[];
  readonly baseline: ProofBasis;
}

type Stack = PreviewProof['stacks'][number];

/** A stack, with the edits of the files that it reads. */
type EditedStack = Stack & { readonly edits: readonly [ProvableEdit, ...ProvableEdit[]] };

function locationOf({ source, location }: Stack): StackLocation {
  if (location.type === 'pulumi-cli') return location;
  throw new SchedfixError('invalid-plan', `${source} has no program to preview. Make a new plan.`);
}

function readersOf(all: readonly ProvableEdit[]): EditedStack[] {
  const reads = all.flatMap((edit) => edit.entry.previews.stacks.map((stack) => ({ ...stack, edit })));
  return Array.from(
    groupBy(reads, ({ source }) => source).values(),
    ([{ source, location, edit }, ...others]) => ({
      source,
      location,
      edits: [edit, ...others.map((other) => other.edit)],
    }),
  );
}

/** Such as `Pulumi.dev.yaml:4 and index.ts:12`. With `id`, the place of that step alone. */
function placesIn({ edits }: EditedStack, id?: string): string {
  const places = edits.flatMap(({ entry: { source, steps } }) =>
    steps.filter((step) => id === undefined || id === stepId(step)).map(({ line }) => `${source}:${line}`),
  );
  return listOf(unique(places));
}

/** Every stack of a project reads its program, also a stack that was created after the plan. */
async function checkNoOtherStack(run: OpenRun, { source: file, previews }: PreviewedEntry): Promise<void> {
  const stems = previews.stacks.map((stack) => stackFileStem(locationOf(stack).stack));
  const [first] = previews.stacks;
  if (!first || stems.includes(posix.parse(file).name)) return;
  const { stores } = await environmentFor(run.env, first.source, first.location);
  const other = (await listStacks(locationOf(first), stores)).find(
    ({ name }) => !stems.includes(stackFileStem(name)),
  );
  if (other)
    throw new SchedfixError(
      'configuration-changed',
      `${file} is also read by the stack ${other.name}, which the plan does not cover.`,
    );
}

async function preview(run: OpenRun, reader: EditedStack, side: 'with' | 'without'): Promise<ResourceOp[]> {
  const { source, location } = reader;
  run.options.onEvent?.({ type: 'log', source, message: `Previewing the program ${side} the edit` });
  const purpose = `${source} could not be previewed ${side} the edit at ${placesIn(reader)}.`;
  return previewStack(locationOf(reader), await environmentFor(run.env, source, location), purpose);
}

function check(
  reader: EditedStack,
  plain: readonly ResourceOp[] | undefined,
  edited: readonly ResourceOp[],
): void {
  const { source, edits } = reader;
  const wanted = edits.flatMap(({ entry }) => entry.previews.wanted).filter((one) => one.source === source);
  const made = plain ? edits.flatMap((edit) => edit.made.map(stepId)) : [];
  const failure = disproof(plain ?? asDeployed(edited), edited, wanted, made);
  if (!failure) return;
  const place = placesIn(reader, failure.step);
  const message = plain
    ? `The edit at ${place} ${failure.reason}.`
    : `The value at ${place} has been edited since. Compared with the last update, the program ${failure.reason}. Take that edit back, and try again.`;
  throw new Refused([{ source: edits[0].entry.source, code: 'unsafe-preview', message }]);
}

/** `write` makes the edits, between the two previews. Throws unless exactly the planned properties differ. */
export async function prove(
  run: OpenRun,
  edits: readonly ProvableEdit[],
  write: () => Promise<void>,
): Promise<void> {
  for (const { entry } of edits) await checkNoOtherStack(run, entry);
  const readers = readersOf(edits);
  const plain = new Map<EditedStack, ResourceOp[]>();
  for (const reader of readers)
    if (!reader.edits.some(({ baseline }) => baseline === 'last-update'))
      plain.set(reader, await preview(run, reader, 'without'));
  await write();
  for (const reader of readers) check(reader, plain.get(reader), await preview(run, reader, 'with'));
}
