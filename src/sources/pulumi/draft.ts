// From wanted values to edits of a Pulumi project. No program runs here: previews prove each edit when it is applied.
import { formatPosition, positionOf } from '../../model/block.js';
import { cached, connected, groupBy, unique } from '../../model/collections.js';
import { stepId, type DraftedStep, type EditGroup } from '../../model/edits.js';
import { parseUrn } from '../../model/urn.js';
import { wantedFor, type DraftRequest, type ScanForEdits } from '../request.js';
import { draftChanges, isEdited, type ChangeDraft, type EditDraft } from './changes.js';
import { draftCuts } from './cuts.js';
import { OtherProjects } from './other-projects.js';
import { openProject } from './project.js';
import { homeKey } from './traced.js';

/** One step for the drafts that edit the same value. */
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

/** A group has one refusal. If only some of its requests caused the refusal, the message names a resource that did. */
function refusalOf<R extends DraftRequest>(drafts: readonly ChangeDraft<R>[]): string | undefined {
  const { request: culprit, refusal } = drafts.find((draft) => draft.refusal !== undefined) ?? {};
  const alike = new Set(drafts.filter((draft) => draft.refusal === refusal).map(({ request }) => request));
  if (!culprit || drafts.every(({ request }) => alike.has(request))) return refusal;
  const { name, stack } = parseUrn(culprit.subject.address);
  return `The edit is shared, and ${name} in the stack ${stack} holds it back: ${refusal}`;
}

/** Refuses the edits of the files that another project may read. */
async function unlessShared<R>(
  drafts: readonly ChangeDraft<R>[],
  project: string,
  others: OtherProjects,
): Promise<ChangeDraft<R>[]> {
  const readers = new Map<string, Promise<string | undefined>>();
  return Promise.all(
    drafts.map(async (draft) => {
      if (!isEdited(draft) || draft.edit.before === draft.edit.after) return draft;
      const { file } = draft.home;
      const reader = await cached(readers, file.realPath, () => others.readerOf(file, project));
      if (reader === undefined) return draft;
      const refusal = `The value is at ${formatPosition(draft.at)}, which the project of ${reader} may read too. Give each project a value of its own, or make the change by hand.`;
      return { ...draft, edit: undefined, refusal };
    }),
  );
}

function groupOf<R extends DraftRequest>(drafts: readonly ChangeDraft<R>[]): EditGroup<R> {
  const requests = unique(drafts.map(({ request }) => request));
  const refusal = refusalOf(drafts);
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
  scanFleet: ScanForEdits,
  cwd: string,
): Promise<EditGroup<R>[]> {
  const groups: EditGroup<R>[] = [];
  const scanned = unique(scanFleet.states.flatMap(({ subjects }) => subjects[0]?.project?.file ?? []));
  const others = new OtherProjects(scanned, cwd);
  for (const [file, own] of groupBy(requests, ({ subject }) => subject.project?.file)) {
    if (file === undefined) {
      groups.push(...own.map(withoutProject));
      continue;
    }
    const project = await openProject(file, scanFleet, cwd);
    const drafts = await unlessShared(draftChanges(own, project), file, others);
    const removals = own.filter(({ removes }) => removes);
    groups.push(
      ...(await draftCuts(removals, project, others)),
      ...connected(drafts, ({ request, home }) => (home ? [request, homeKey(home)] : [request])).map(groupOf),
    );
  }
  return groups;
}
