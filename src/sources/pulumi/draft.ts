// From wanted values to edits of a Pulumi project. No program runs here: previews prove each edit when it is applied.
import { positionOf } from '../../model/block.js';
import { connected, groupBy, unique } from '../../model/collections.js';
import { stepId, type DraftedStep, type EditGroup } from '../../model/edits.js';
import { wantedFor, type DraftRequest, type Surveyed } from '../request.js';
import { draftChanges, isEdited, type ChangeDraft, type EditDraft } from './changes.js';
import { openProject } from './project.js';
import { homeKey } from './traced.js';

/** One step for the drafts that share a home. */
function stepOf<R extends DraftRequest>(drafts: readonly [EditDraft<R>, ...EditDraft<R>[]]): DraftedStep<R> {
  const [{ request, home, edit, at, stacks }] = drafts;
  const served = groupBy(drafts, (draft) => draft.request);
  const changes = served.get(request)?.map(({ change }) => change) ?? [];
  const step = {
    type: 'edit-value',
    address: request.subject.address,
    line: at.line,
    changes,
    ...edit,
  } as const;
  const wanted = Array.from(served, ([{ subject }, own]) => ({
    ...wantedFor({ subject, changes: own.map(({ change }) => change) }),
    step: stepId(step),
  }));
  return { file: home.file.name, step, requests: [...served.keys()], previews: { stacks, wanted } };
}

function groupOf<R extends DraftRequest>(drafts: readonly ChangeDraft<R>[]): EditGroup<R> {
  const requests = unique(drafts.map(({ request }) => request));
  const refusal = drafts.find((draft) => draft.refusal !== undefined)?.refusal;
  const byHand = new Map(drafts.map(({ change, at }) => [change, { position: positionOf(at) }]));
  if (refusal !== undefined) return { requests, refusal, byHand };
  const byHome = groupBy(drafts.filter(isEdited), ({ home }) => homeKey(home));
  const all = Array.from(byHome.values(), stepOf);
  return {
    requests,
    byHand,
    steps: all.filter(({ step }) => step.before !== step.after),
    checks: all.filter(({ step }) => step.before === step.after),
    met: new Set(drafts.flatMap(({ edit, change }) => (edit?.before === edit?.after ? change : []))),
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
    const drafts = draftChanges(own, await openProject(file, survey, cwd));
    groups.push(
      ...connected(drafts, ({ request, home }) => (home ? [request, homeKey(home)] : [request])).map(groupOf),
    );
  }
  return groups;
}
