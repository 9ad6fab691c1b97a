import { groupBy, unique } from '../../model/collections.js';
import type { EditBlockStep, EditValueStep, ValueEdit } from '../../model/plan.js';
import type { FieldChange } from '../../model/values.js';
import type { EditableFile } from './file.js';
import type { EditRequest } from './trial.js';

type Described = 'rules' | 'notes';

export interface DraftedStep<R> {
  readonly file: string;
  readonly step: Omit<EditBlockStep, Described> | Omit<EditValueStep, Described>;
  /** The requests that it serves. */
  readonly requests: readonly R[];
}

/** One edit on behalf of one request. */
export interface Part<R> {
  readonly request: R;
  readonly change?: FieldChange;
  readonly file: EditableFile;
  readonly line: number;
  readonly edit: ValueEdit;
}

export function pathKey({ edit }: Part<unknown>): string {
  return JSON.stringify(edit.path);
}

export function distinctEdits(parts: readonly Part<unknown>[]): ValueEdit[] {
  return Array.from(groupBy(parts, pathKey).values(), ([{ edit }]) => edit);
}

/** A step replaces a whole resource block, or else one value. */
export function stepKey({ file, edit }: Part<unknown>): string {
  return JSON.stringify([file.realPath, (file.resourceAround(edit.path) ?? edit).path]);
}

export function stepsOf<R extends EditRequest>(all: readonly Part<R>[]): DraftedStep<R>[] {
  return [...groupBy(all, ({ file }) => file)].flatMap(([file, inFile]) => {
    const [original, edited] = [file.outline, file.edited(distinctEdits(inFile))?.outline];
    return Array.from(groupBy(inFile, stepKey).values(), (parts): DraftedStep<R> => {
      const [{ request, edit, line }] = parts;
      const changes = parts.flatMap(
        (part) => (part.request.subject === request.subject && part.change) || [],
      );
      const common = { address: request.subject.address, changes };
      const block = file.resourceAround(edit.path);
      const after = block && edited?.find(block.path);
      const step =
        block && after && edited
          ? {
              type: 'edit-block' as const,
              ...common,
              line: original.lineOf(block),
              before: original.textOf(block),
              after: edited.textOf(after),
            }
          : { type: 'edit-value' as const, ...common, line, ...edit };
      return { file: file.file, step, requests: unique(parts.map((part) => part.request)) };
    });
  });
}
