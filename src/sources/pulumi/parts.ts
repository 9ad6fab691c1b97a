// From one wanted change to the edit that makes it, or to the reason why there is none.
import { formatPosition, type Position } from '../../model/block.js';
import { groupBy } from '../../model/collections.js';
import type { ValueEdit } from '../../model/plan.js';
import type { PreviewProof } from '../../model/proof.js';
import type { FieldChange, FieldValues, Value } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { attributeName, attributeOf, isUnset, toValue } from '../../state/attributes.js';
import type { DraftRequest } from '../request.js';
import { toWrite } from '../terraform/choices.js';
import type { Project } from './project.js';
import { otherReaders, type OtherReader, type Reader } from './readers.js';
import { computed, homeKey, type Home, type Literal } from './traced.js';
import { partsOfUrn } from './urn.js';

/** With neither an edit nor a refusal, the source has the new value already. */
export interface Part<R> {
  readonly request: R;
  readonly change: FieldChange;
  readonly at: Position;
  readonly home?: Home;
  readonly edit?: ValueEdit;
  readonly stacks?: PreviewProof['stacks'];
  readonly refusal?: string;
}

export type EditedPart<R> = Required<Omit<Part<R>, 'refusal'>>;

export function isEdited<R>(part: Part<R>): part is EditedPart<R> {
  return part.edit !== undefined;
}

function nameOf({ subject, field }: Reader): string {
  return attributeName('pulumi', subject.kind, field);
}

function sharedWith(other: Reader, at: Position): string {
  const { name, stack } = partsOfUrn(other.subject.address);
  return `${formatPosition(at)} also sets ${nameOf(other)} of ${name} in the stack ${stack}, which is not planned alike. Change both, or give each a value of its own.`;
}

function inTheWay(at: Position): string {
  return `${formatPosition(at)} cannot be edited without changing something else. Make the change by hand.`;
}

function editAt<R extends DraftRequest>(
  part: Part<R> & { readonly home: Home },
  { value }: Literal,
  to: Value,
  project: Project,
  otherReader: OtherReader,
): Part<R> {
  const { file, path } = part.home;
  // `pulumi config set` writes numbers as strings.
  const edit = file.editor.editTo(
    path,
    typeof to === 'number' && typeof value !== 'string' ? to : to?.toString(),
  );
  if (edit.before === edit.after) return { ...part, refusal: inTheWay(part.at) };
  const at =
    edit.before !== '' && part.at.file === file.name
      ? part.at
      : { file: file.name, line: file.editor.lineOf(edit) };
  const stacks = project.previewsOf(file, part.request.subject.source);
  if (typeof stacks === 'string')
    return { ...part, at, refusal: `The value is at ${formatPosition(at)}. ${stacks}` };
  const other = otherReader(part.home, to);
  return other ? { ...part, at, refusal: sharedWith(other, at) } : { ...part, at, edit, stacks };
}

function partOf<R extends DraftRequest>(
  request: R,
  change: FieldChange,
  project: Project,
  otherReader: OtherReader,
): Part<R> {
  const [{ subject }, { field, from }] = [request, change];
  const { value: found, isMatched } = project.locate(subject, field);
  const part = { request, change, at: found.at, ...(found.type === 'literal' && { home: found.home }) };
  const refused = (reason: string): Part<R> => ({
    ...part,
    refusal: `${nameOf({ subject, field })} ${reason}`,
  });
  if (found.type !== 'literal')
    return refused((found.type === 'untraced' ? found : computed(found.at)).reason);

  const [place, to] = [formatPosition(found.at), toWrite(subject, change)];
  const type = attributeOf(subject.kind, field)?.type ?? 'text';
  const present = toValue(type, found.value);
  if (to === null ? isUnset(found.value) : !isUnset(found.value) && present === toValue(type, to)) {
    // With no edit there is no preview, so a mere match must not release a write to AWS.
    const stored: FieldValues = subject.stored ?? {};
    return !isMatched || sameValue(field, stored[field] ?? null, present ?? null)
      ? part
      : refused(
          `seems to have its new value at ${place} already, which only an update of the stack can show.`,
        );
  }
  if (present !== toValue(type, from))
    return refused(
      `no longer has the deployed value at ${place}. Update the stack, or make the change by hand.`,
    );
  if (to === null && found.isRequired)
    return refused(`comes from ${place}, which the program cannot do without. Make the change by hand.`);

  // A default is overridden only where it cannot be edited itself.
  const tried = [found.home, found.override].flatMap((home) =>
    home ? editAt({ ...part, home }, found, to, project, otherReader) : [],
  );
  return tried.find(isEdited) ?? tried[0] ?? refused(computed(found.at).reason);
}

/** The parts whose edit a file does not take. One try serves a whole file, unless that try fails. */
function unfitting<R>(parts: readonly [EditedPart<R>, ...EditedPart<R>[]]): readonly Part<R>[] {
  const { editor } = parts[0].home.file;
  const byHome = [...groupBy(parts, ({ home }) => homeKey(home)).values()];
  if (editor.withValues(byHome.map(([{ edit }]) => edit))) return [];
  const alone = byHome.filter(([{ edit }]) => !editor.withValues([edit]));
  return alone.length > 0 ? alone.flat() : parts;
}

export function partsOf<R extends DraftRequest>(requests: readonly R[], project: Project): Part<R>[] {
  const otherReader = otherReaders(project, requests);
  const parts = requests.flatMap((request) =>
    request.changes.map((change) => partOf(request, change, project, otherReader)),
  );
  const byFile = groupBy(parts.filter(isEdited), ({ home }) => home.file.realPath);
  const unfit = new Set([...byFile.values()].flatMap(unfitting));
  return parts.map((part) => (unfit.has(part) ? { ...part, refusal: inTheWay(part.at) } : part));
}
