// Turns one wanted change into an edit, or into the reason why there can be none.
import { formatPosition, type Position } from '../../model/block.js';
import { groupBy } from '../../model/collections.js';
import type { EditValueStep, ValueEdit } from '../../model/plan.js';
import type { PreviewProof } from '../../model/proof.js';
import { declaredValue, type Declared } from '../../model/resource.js';
import type { FieldChange, FieldValues, Value } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { attributeName, attributeOf, isUnset, toValue } from '../../state/attributes.js';
import { sharedParents } from '../parents.js';
import { toWrite, type DraftRequest } from '../request.js';
import type { Project } from './project.js';
import { otherReaders, type OtherReader, type ReadingStack } from './readers.js';
import { sourcesOf, valuesFor, type NewValue } from './templates.js';
import { computed, homeKey, type ValueLocation, type Literal } from './traced.js';
import { parseUrn } from '../../model/urn.js';

/** The draft of a change, or of one piece of a template. With neither edit nor refusal, the stack has the new value already. */
export interface ChangeDraft<R> {
  readonly request: R;
  readonly change: FieldChange;
  readonly at: Position;
  readonly home?: ValueLocation;
  /** `before` equals `after` where the source seems to have the new value already. */
  readonly edit?: ValueEdit & Pick<EditValueStep, 'parents'>;
  readonly stacks?: PreviewProof['stacks'];
  readonly refusal?: string;
}

export type EditDraft<R> = Required<Omit<ChangeDraft<R>, 'refusal'>>;

export function isEdited<R>(draft: ChangeDraft<R>): draft is EditDraft<R> {
  return draft.edit !== undefined;
}

function nameOf({ subject, field }: ReadingStack): string {
  return attributeName('pulumi', subject.kind, field);
}

function sharedWith(other: ReadingStack, at: Position): string {
  const { name, stack } = parseUrn(other.subject.address);
  if (other.isGuess)
    return `${formatPosition(at)} may also set ${nameOf(other)} of ${name} in the stack ${stack}, which has the same value and could not be traced. Make the change by hand.`;
  return `${formatPosition(at)} also sets ${nameOf(other)} of ${name} in the stack ${stack}, which is not planned alike. Change both, or give each a value of its own.`;
}

function inTheWay(at: Position): string {
  return `${formatPosition(at)} cannot be edited without changing something else. Make the change by hand.`;
}

function editAt<R extends DraftRequest>(
  draft: ChangeDraft<R> & { readonly home: ValueLocation },
  { source: { value }, value: to }: NewValue,
  project: Project,
  otherReader: OtherReader,
): ChangeDraft<R> {
  const { file, path } = draft.home;
  // `pulumi config set` writes numbers as strings.
  const edit = file.editor.editTo(
    path,
    typeof to === 'number' && typeof value !== 'string' ? to : to?.toString(),
  );
  if (edit.before === edit.after) return { ...draft, refusal: inTheWay(draft.at) };
  const at =
    edit.before !== '' && draft.at.file === file.name
      ? draft.at
      : { file: file.name, line: file.editor.lineOf(edit) };
  const stacks = project.previewsOf(file, draft.request.subject.source);
  if (typeof stacks === 'string')
    return { ...draft, at, refusal: `The value is at ${formatPosition(at)}. ${stacks}` };
  const other = otherReader(draft.home, to);
  return other ? { ...draft, at, refusal: sharedWith(other, at) } : { ...draft, at, edit, stacks };
}

/** The piece of a template that has changed since the stack was deployed, such as `hour` in `0 ${hour} * * *`. */
function editedPiece(found: Literal, deployed: Value): Literal | undefined {
  return valuesFor(found, deployed)?.find(({ source, value }) => source.home && source.value !== value)
    ?.source;
}

/** Tracing can be wrong, so a value that the stack was not deployed with is trusted only once a preview has shown it. */
function foundAlready<R extends DraftRequest>(
  draft: ChangeDraft<R>,
  found: Literal,
  project: Project,
): ChangeDraft<R> {
  const [{ subject }, { field }] = [draft.request, draft.change];
  const to = toWrite(subject, draft.change);
  const deployed = declaredValue(subject.declared as Declared<FieldValues>, field);
  if (deployed !== undefined && sameValue(field, deployed, to)) return draft;
  const { home, at } =
    editedPiece(found, draft.change.from) ?? sourcesOf(found).find((source) => source.home) ?? found;
  const stacks = home && project.previewsOf(home.file, subject.source);
  if (home && typeof stacks === 'object') {
    const text = home.file.editor.valueAt(home.path);
    return { ...draft, at, home, stacks, edit: { path: home.path, before: text, after: text } };
  }
  // If the state has the new value, AWS was written earlier, and no write in this plan waits for the proof.
  const stored: FieldValues = subject.stored ?? {};
  if (sameValue(field, stored[field] ?? null, draft.change.to)) return draft;
  const refusal = `${nameOf({ subject, field })} seems to have its new value at ${formatPosition(at)} already, which is not proved. ${typeof stacks === 'string' ? stacks : 'Update the stack.'}`;
  return { ...draft, refusal };
}

function draftChange<R extends DraftRequest>(
  request: R,
  change: FieldChange,
  project: Project,
  otherReader: OtherReader,
): ChangeDraft<R> | ChangeDraft<R>[] {
  const [{ subject }, { field, from }] = [request, change];
  const found = project.locate(subject, field);
  const draft = { request, change, at: found.at, ...(found.type === 'literal' && { home: found.home }) };
  const refused = (reason: string): ChangeDraft<R> => ({
    ...draft,
    refusal: `${nameOf({ subject, field })} ${reason}`,
  });
  if (found.type !== 'literal')
    return refused((found.type === 'untraced' ? found : computed(found.at)).reason);

  const [place, to] = [formatPosition(found.at), toWrite(subject, change)];
  const type = attributeOf(subject.kind, field)?.type ?? 'text';
  const present = toValue(type, found.value);
  if (to === null ? isUnset(found.value) : !isUnset(found.value) && present === toValue(type, to))
    return foundAlready(draft, found, project);
  if (present !== toValue(type, from))
    return refused(
      `no longer has the deployed value at ${formatPosition((editedPiece(found, from) ?? found).at)}. Update the stack, or make the change by hand.`,
    );
  if (to === null && found.isRequired)
    return refused(`comes from ${place}, which the program cannot do without. Make the change by hand.`);

  const values = valuesFor(found, to);
  if (!values)
    return refused(
      `is put together at ${place}, and ${JSON.stringify(to)} does not split into its pieces in just one way. Make the change by hand.`,
    );
  return values
    .filter(({ source, value }) => source === found || source.value !== value)
    .map((one) => {
      const { home, override, at } = one.source;
      // A default is overridden only where it cannot be edited itself.
      const tried = [home, override].flatMap((each) =>
        each ? editAt({ ...draft, at, home: each }, one, project, otherReader) : [],
      );
      return tried.find(isEdited) ?? tried[0] ?? refused(computed(at).reason);
    });
}

/**
 * Adds `parents` to one file's edits, and refuses those that do not fit. They are tried together, and singly only if that fails.
 */
function fitted<R>(drafts: readonly [EditDraft<R>, ...EditDraft<R>[]]): ChangeDraft<R>[] {
  const { editor } = drafts[0].home.file;
  const changing = drafts.filter(({ edit }) => edit.before !== edit.after);
  const byHome = [...groupBy(changing, ({ home }) => homeKey(home)).values()];
  const edited = editor.withValues(byHome.map(([{ edit }]) => edit))?.file;
  if (edited)
    return drafts.map((draft) => ({
      ...draft,
      edit: { ...draft.edit, parents: sharedParents(editor, edited, draft.edit.path) },
    }));
  const alone = byHome.filter(([{ edit }]) => !editor.withValues([edit])).flat();
  const unfit = new Set(alone.length > 0 ? alone : changing);
  const [first, ...others] = drafts.filter((draft) => !unfit.has(draft));
  const refused = Array.from(unfit, (draft) => ({ ...draft, refusal: inTheWay(draft.at) }));
  return first ? [...refused, ...fitted([first, ...others])] : refused;
}

export function draftChanges<R extends DraftRequest>(
  requests: readonly R[],
  project: Project,
): ChangeDraft<R>[] {
  const otherReader = otherReaders(project, requests);
  const drafts = requests.flatMap((request) =>
    request.changes.flatMap((change) => draftChange(request, change, project, otherReader)),
  );
  const byFile = groupBy(drafts.filter(isEdited), ({ home }) => home.file.realPath);
  const byRequest = groupBy(
    [...drafts.filter((draft) => !isEdited(draft)), ...[...byFile.values()].flatMap(fitted)],
    ({ request }) => request,
  );
  return requests.flatMap((request) => byRequest.get(request) ?? []);
}
