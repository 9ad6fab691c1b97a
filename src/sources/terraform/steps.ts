import { ACTION_KINDS, actionSpec, SPECS } from '../../kinds/index.js';
import { groupBy, unique } from '../../model/collections.js';
import { stepId, type DraftedStep } from '../../model/edits.js';
import type { ValueEdit } from '../../model/plan.js';
import type { Proof, Wanted } from '../../model/proof.js';
import type { FieldChange } from '../../model/values.js';
import { parentsOf } from '../parents.js';
import { wantedFor } from '../request.js';
import type { EditRequest } from './choices.js';
import type { OpenedFile } from './opened.js';
import type { OutlineItem } from './outline.js';

/** An edit of a file, with the repair or migration (`request`) that asks for the edit. */
export interface RequestedEdit<R> {
  readonly request: R;
  readonly change?: FieldChange;
  readonly file: OpenedFile;
  readonly line: number;
  readonly edit: ValueEdit;
  readonly notes?: readonly string[];
}

export function pathKey({ edit }: RequestedEdit<unknown>): string {
  return JSON.stringify(edit.path);
}

export function distinctEdits(parts: readonly RequestedEdit<unknown>[], withMembers = false): ValueEdit[] {
  return Array.from(groupBy(parts, pathKey).values(), ([{ edit }]) => edit).filter(
    ({ member }) => withMembers || !member,
  );
}

const SECRET_TYPES = ACTION_KINDS.filter((kind) => actionSpec(kind).hasSecretSource).map(
  (kind) => SPECS[kind].terraform,
);

/** A block step copies the block into the plan, so a block that may hold secrets is edited value by value. */
function blockAround({ file, edit }: RequestedEdit<unknown>): OutlineItem | undefined {
  const block = edit.member ? undefined : file.hcl?.resourceAround(edit.path);
  return SECRET_TYPES.some((type) => block?.path.includes(type)) ? undefined : block;
}

/** A step replaces a whole resource block, or else one value or member. */
export function stepKey(part: RequestedEdit<unknown>): string {
  return JSON.stringify([part.file.realPath, (blockAround(part) ?? part.edit).path]);
}

export function wantedBy({ subject, changes, removes, ignore = [] }: EditRequest): Wanted {
  return { ...wantedFor({ subject, changes, removes }), ...(ignore.length > 0 && { ignore }) };
}

/** What one step must achieve for a request. The first step also lists the wanted values that were declared already. */
function wantedOf<R extends EditRequest>(
  parts: readonly [RequestedEdit<R>, ...RequestedEdit<R>[]],
  all: readonly RequestedEdit<R>[],
  step: string,
): Wanted[] {
  const [{ request }] = parts;
  const { subject, changes, removes, ignore = [] } = request;
  const ignored = ignore.filter((field) => subject.ignored?.includes(field));
  const written = wantedBy({
    subject,
    removes,
    changes: unique(parts.flatMap(({ change }) => change ?? [])),
    ignore: parts.every(({ change }) => change) ? [] : ignore.filter((field) => !ignored.includes(field)),
  });
  const met = changes.filter((change) => !all.some((part) => part.change === change));
  const answers = all[0] === parts[0] && met.length + ignored.length > 0;
  return [
    Object.assign({}, written, { step }),
    ...(answers ? [wantedBy({ subject, changes: met, ignore: ignored })] : []),
  ];
}

/** Only the keys above a list count: evaluation shows whether an index still leads to the same item. */
function parentsOfAdded({ editor }: OpenedFile, { path, before }: ValueEdit): { parents?: string[] } {
  const list = path.findIndex((step) => typeof step === 'number');
  const parents = before === '' ? parentsOf(editor, path).slice(0, list === -1 ? undefined : list) : [];
  return parents.length > 0 ? { parents } : {};
}

export function stepsOf<R extends EditRequest>(
  all: readonly RequestedEdit<R>[],
  proofOf: (file: OpenedFile, wanted: readonly Wanted[]) => Proof,
): DraftedStep<R>[] {
  const partsOf = groupBy(all, ({ request }) => request);
  return [...groupBy(all, ({ file }) => file)].flatMap(([file, inFile]) => {
    const [original, edited] = [file.hcl?.outline, file.hcl?.withValues(distinctEdits(inFile))?.outline];
    return Array.from(groupBy(inFile, stepKey).values(), (parts): DraftedStep<R> => {
      const [{ request, edit, line, notes }] = parts;
      const changes = unique(
        parts.flatMap((part) => (part.request.subject === request.subject && part.change) || []),
      );
      const common = { address: request.subject.address, changes };
      const block = blockAround(parts[0]);
      const after = block && edited?.find(block.path);
      const step =
        block && after && original && edited
          ? {
              type: 'edit-block' as const,
              ...common,
              line: original.lineOf(block),
              before: original.textOf(block),
              after: edited.textOf(after),
            }
          : { type: 'edit-value' as const, ...common, line, ...edit, ...parentsOfAdded(file, edit) };
      const served = groupBy(parts, (part) => part.request);
      const wanted = [...served].flatMap(([each, own]) =>
        wantedOf(own, partsOf.get(each) ?? [], stepId(step)),
      );
      return { file: file.file, step, notes, requests: [...served.keys()], proof: proofOf(file, wanted) };
    });
  });
}
