// From wanted values to edits of a Pulumi project. No program runs here: previews prove each edit when it is applied.
import { positionOf } from '../../model/block.js';
import { connected, groupBy } from '../../model/collections.js';
import { stepId, type DraftedStep, type EditGroup } from '../../model/edits.js';
import type { Wanted } from '../../model/proof.js';
import type { DraftRequest, Surveyed } from '../request.js';
import { toWrite } from '../terraform/choices.js';
import { isEdited, partsOf, type EditedPart, type Part } from './parts.js';
import { openProject } from './project.js';
import { homeKey } from './traced.js';

function wantedBy({ subject }: DraftRequest, parts: readonly Part<unknown>[]): Wanted {
  const { source, address, kind } = subject;
  const changes = parts.map(({ change }) => ({ ...change, to: toWrite(subject, change) }));
  return { source, address, kind, changes };
}

/** `parts` share a home. A request's first step also answers for the values that the source has already. */
function stepOf<R extends DraftRequest>(
  parts: readonly [EditedPart<R>, ...EditedPart<R>[]],
  byRequest: ReadonlyMap<R, readonly Part<R>[]>,
): DraftedStep<R> {
  const [{ request, home, edit, at, stacks }] = parts;
  const served = groupBy(parts, (part) => part.request);
  const changes = served.get(request)?.map(({ change }) => change) ?? [];
  const step = {
    type: 'edit-value',
    address: request.subject.address,
    line: at.line,
    changes,
    ...edit,
  } as const;
  const wanted = [...served].flatMap(([each, own]) => {
    const all = byRequest.get(each) ?? [];
    const met = all.find(isEdited) === own[0] ? all.filter((part) => !part.edit) : [];
    return [{ ...wantedBy(each, own), step: stepId(step) }, ...(met.length > 0 ? [wantedBy(each, met)] : [])];
  });
  return { file: home.file.name, step, requests: [...served.keys()], previews: { stacks, wanted } };
}

function groupOf<R extends DraftRequest>(parts: readonly Part<R>[]): EditGroup<R> {
  const byRequest = groupBy(parts, ({ request }) => request);
  const requests = [...byRequest.keys()];
  const refusal = parts.find((part) => part.refusal !== undefined)?.refusal;
  const byHand = new Map(parts.map(({ change, at }) => [change, { position: positionOf(at) }]));
  if (refusal !== undefined) return { requests, refusal, byHand };
  const byHome = groupBy(parts.filter(isEdited), ({ home }) => homeKey(home));
  return {
    requests,
    byHand,
    steps: Array.from(byHome.values(), (own) => stepOf(own, byRequest)),
    met: new Set(parts.flatMap(({ edit, change }) => (edit ? [] : change))),
  };
}

function withoutProject<R extends DraftRequest>(request: R): EditGroup<R> {
  const refusal = request.subject.project
    ? 'An inline program has no project folder to edit. Make the change by hand.'
    : "The stack's project was not found. Name its folder as the target, such as pulumi:infra.";
  return { requests: [request], refusal };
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
      groups.push(...own.map(withoutProject));
      continue;
    }
    const parts = partsOf(own, await openProject(file, survey, cwd));
    groups.push(
      ...connected(parts, ({ request, home }) => (home ? [request, homeKey(home)] : [request])).map(groupOf),
    );
  }
  return groups;
}
