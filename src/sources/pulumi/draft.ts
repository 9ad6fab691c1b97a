// From wanted values to edits of a Pulumi project. No program runs here: previews prove each edit when it is applied.
import { formatPosition, type Position } from '../../model/block.js';
import { connected, groupBy, unique } from '../../model/collections.js';
import { stepId, type DraftedStep, type EditGroup } from '../../model/edits.js';
import type { ValueEdit } from '../../model/plan.js';
import type { Wanted } from '../../model/proof.js';
import type { Subject } from '../../model/subject.js';
import type { Field, FieldChange, FieldValues } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { attributeName, attributeOf, fieldAttributes, isUnset, toValue } from '../../state/attributes.js';
import type { DraftRequest, Surveyed } from '../request.js';
import { toWrite } from '../terraform/choices.js';
import { openProject, type Project } from './project.js';
import { computed, homeKey, type Home, type Literal } from './traced.js';
import { partsOfUrn } from './urn.js';

/** One change of a request. With neither an edit nor a refusal, the source has the new value already. */
interface Part<R> {
  readonly request: R;
  readonly change: FieldChange;
  readonly at: Position;
  readonly home?: Home;
  readonly edit?: ValueEdit;
  readonly refusal?: string;
}

type Edited<R> = Part<R> & { readonly home: Home; readonly edit: ValueEdit };

interface Reader {
  readonly subject: Subject;
  readonly field: Field;
}

function nameOf({ subject, field }: Reader): string {
  return attributeName('pulumi', subject.kind, field);
}

function partOf<R extends DraftRequest>(request: R, change: FieldChange, project: Project): Part<R> {
  const { subject } = request;
  const { field, from } = change;
  const { value: found, isMatched } = project.locate(subject, field);
  const part = { request, change, at: found.at };
  const refused = (reason: string): Part<R> => ({
    ...part,
    refusal: `${nameOf({ subject, field })} ${reason}`,
  });
  if (found.type !== 'literal')
    return refused((found.type === 'untraced' ? found : computed(found.at)).reason);

  const { value, home } = found;
  const [place, to] = [formatPosition(found.at), toWrite(subject, change)];
  const type = attributeOf(subject.kind, field)?.type ?? 'text';
  const present = toValue(type, value);
  if (to === null ? isUnset(value) : !isUnset(value) && present === toValue(type, to)) {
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
  if (!home && !isUnset(value)) return refused(computed(found.at).reason);
  if (to === null && found.isRequired)
    return refused(`comes from ${place}, which the program cannot do without. Make the change by hand.`);
  // Configuration that `pulumi config set` wrote has its numbers as strings.
  const written = typeof to === 'number' && typeof value !== 'string' ? to : (to?.toString() ?? undefined);
  const edit = home?.file.editor.editTo(home.path, written);
  if (!home || !edit || edit.before === edit.after || !home.file.editor.withValues([edit]))
    return refused(`cannot be edited at ${place} without changing something else. Make the change by hand.`);
  return { ...part, home, edit, at: { file: home.file.name, line: home.file.editor.lineOf(edit) } };
}

/** For each home, the fields of the scanned resources that take their value from there, or may. */
function readersIn(project: Project): Map<string, Reader[]> {
  const reads = project.states
    .flatMap(({ subjects }): readonly Subject[] => subjects)
    .flatMap((subject) =>
      fieldAttributes(subject.kind).flatMap(([field]) => {
        const { value } = project.locate(subject, field);
        const literals: readonly Literal[] =
          value.type === 'untraced' ? (value.candidates ?? []) : value.type === 'literal' ? [value] : [];
        return literals.flatMap(({ home }) => (home ? { subject, field, key: homeKey(home) } : []));
      }),
    );
  return groupBy(reads, ({ key }) => key);
}

/** Why the parts that share a home cannot be one step. */
function disagreement(
  parts: readonly [Edited<DraftRequest>, ...Edited<DraftRequest>[]],
  readers: readonly Reader[],
): string | undefined {
  const [{ edit, at }] = parts;
  const alike = groupBy(
    parts.filter((part) => part.edit.after === edit.after),
    ({ request }) => request.subject,
  );
  const other = readers.find(
    ({ subject, field }) => !alike.get(subject)?.some(({ change }) => change.field === field),
  );
  if (!other) return undefined;
  const { name, stack } = partsOfUrn(other.subject.address);
  return `${formatPosition(at)} also sets ${nameOf(other)} of ${name} in the stack ${stack}, which is not planned alike. Change both, or give each a value of its own.`;
}

function wantedBy({ subject }: DraftRequest, parts: readonly Part<unknown>[]): Wanted {
  const { source, address, kind } = subject;
  const changes = parts.map(({ change }) => ({ ...change, to: toWrite(subject, change) }));
  return { source, address, kind, changes };
}

function isEdited<R>(part: Part<R>): part is Edited<R> {
  return part.edit !== undefined;
}

function groupOf<R extends DraftRequest>(
  all: readonly Part<R>[],
  project: Project,
  readers: ReadonlyMap<string, readonly Reader[]>,
): EditGroup<R> {
  const partsOf = groupBy(all, ({ request }) => request);
  const requests = [...partsOf.keys()];
  const refused = (refusal: string): EditGroup<R> => ({
    requests,
    refusal,
    positions: new Map(all.map(({ change, at }) => [change, at])),
  });
  const refusal = all.find((part) => part.refusal !== undefined)?.refusal;
  if (refusal !== undefined) return refused(refusal);

  const steps: DraftedStep<R>[] = [];
  for (const [key, parts] of groupBy(all.filter(isEdited), ({ home }) => homeKey(home))) {
    const [{ request, home, edit, at }] = parts;
    const served = groupBy(parts, (part) => part.request);
    const sources = unique(parts.map((part) => part.request.subject.source));
    const stacks = project.previewsOf(home.file, sources);
    if (typeof stacks === 'string') return refused(`${formatPosition(at)} is the place to edit. ${stacks}`);
    const conflict = disagreement(parts, readers.get(key) ?? []);
    if (conflict !== undefined) return refused(conflict);
    const { address } = request.subject;
    const changes = served.get(request)?.map(({ change }) => change) ?? [];
    const step = { type: 'edit-value', address, line: at.line, changes, ...edit } as const;
    const wanted = [...served].flatMap(([each, own]) => {
      // A request's first step also answers for what the source has already.
      const ofRequest = partsOf.get(each) ?? [];
      const met = ofRequest.find(isEdited) === own[0] ? ofRequest.filter((part) => !part.edit) : [];
      return [
        { ...wantedBy(each, own), step: stepId(step) },
        ...(met.length > 0 ? [wantedBy(each, met)] : []),
      ];
    });
    steps.push({ file: home.file.name, step, requests: [...served.keys()], previews: { stacks, wanted } });
  }
  return { requests, steps, met: new Set(all.flatMap(({ edit, change }) => (edit ? [] : change))) };
}

/** Gives every request back in exactly one group. It reads files, and writes none. */
export async function draftValueEdits<R extends DraftRequest>(
  requests: readonly R[],
  survey: Surveyed,
  cwd: string,
): Promise<EditGroup<R>[]> {
  const groups: EditGroup<R>[] = [];
  for (const [file, own] of groupBy(requests, ({ subject }) => subject.project?.file)) {
    if (file === undefined) {
      groups.push(
        ...own.map((request) => ({ requests: [request], refusal: withoutProject(request.subject) })),
      );
      continue;
    }
    const project = await openProject(file, survey, cwd);
    const parts = own.flatMap((request) => request.changes.map((change) => partOf(request, change, project)));
    const readers = readersIn(project);
    for (const together of connected(parts, ({ request, home }) => [
      request,
      ...(home ? [homeKey(home)] : []),
    ]))
      groups.push(groupOf(together, project, readers));
  }
  return groups;
}

function withoutProject({ project }: Subject): string {
  return project
    ? 'An inline program has no project folder to edit. Make the change by hand.'
    : "The stack's project was not found. Name its folder as the target, such as pulumi:infra.";
}
