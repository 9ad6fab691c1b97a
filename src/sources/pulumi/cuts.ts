// Deletes the statement, or the entry of a YAML program, that declares one action and no other.
import { formatPosition } from '../../model/block.js';
import { groupBy } from '../../model/collections.js';
import { stepId, type EditGroup } from '../../model/edits.js';
import type { Subject } from '../../model/subject.js';
import { parseUrn } from '../../model/urn.js';
import { isScript } from '../open.js';
import { removalAt } from '../removal.js';
import { wantedFor, type DraftRequest } from '../request.js';
import type { OtherProjects } from './other-projects.js';
import type { Project } from './project.js';
import { homeKey, type ValueLocation } from './traced.js';

const BY_HAND = 'Delete it by hand, and update the stack.';

/** The statement or YAML entry that declares the action, if its arguments are inline. Arguments elsewhere may be shared. */
function memberOf(subject: Subject, project: Project): ValueLocation | undefined {
  const { args, at } = project.declarationOf(subject) ?? {};
  const home = args?.type === 'collection' ? args.home : undefined;
  if (!home || home.file.name !== at?.file) return undefined;
  const { file, path } = home;
  if (isScript(file.name)) return path.length === 1 ? home : undefined;
  return path.length === 3 && path[0] === 'resources' ? { file, path: path.slice(0, 2) } : undefined;
}

function withoutMember({ programPosition }: Subject): string {
  const place = programPosition ? `${formatPosition(programPosition)}: ` : '';
  return `${place}No statement at the top of the program, nor an entry of its YAML, declares this action alone. ${BY_HAND}`;
}

async function cutOf<R extends DraftRequest>(
  requests: readonly [R, ...R[]],
  project: Project,
  others: OtherProjects,
): Promise<EditGroup<R>> {
  const [{ subject }] = requests;
  const going = requests.map((request) => request.subject);
  const home = memberOf(subject, project);
  const cut = home && removalAt(home.file.name, home.file.editor, home.path, going);
  if (!home || typeof cut !== 'object')
    return { requests, refusal: typeof cut === 'string' ? cut : withoutMember(subject) };
  const { edit, line, notes } = cut;
  const refused = (reason: string): EditGroup<R> => ({
    requests,
    refusal: `${formatPosition({ file: home.file.name, line })}: ${reason}`,
  });

  const stacks = project.previewsOf(home.file, subject.source);
  if (typeof stacks === 'string') return refused(stacks);
  const kept = project.states
    .flatMap(({ subjects }) => subjects)
    .find((other) => {
      const member = going.includes(other) ? undefined : memberOf(other, project);
      return member && homeKey(member) === homeKey(home);
    });
  if (kept) {
    const { name, stack } = parseUrn(kept.address);
    return refused(
      `It also declares ${name} in the stack ${stack}. Remove both, or make the change by hand.`,
    );
  }
  const reader = await others.readerOf(home.file, project.file);
  if (reader !== undefined) return refused(`The project of ${reader} may read the file too. ${BY_HAND}`);

  const step = { type: 'edit-value', address: subject.address, line, changes: [], ...edit } as const;
  const wanted = requests.map((request) => ({ ...wantedFor(request), step: stepId(step) }));
  return { requests, steps: [{ file: home.file.name, step, requests, notes, previews: { stacks, wanted } }] };
}

/** The stacks of a project share its program, so one cut may serve a request of each. */
export function draftCuts<R extends DraftRequest>(
  requests: readonly R[],
  project: Project,
  others: OtherProjects,
): Promise<EditGroup<R>[]> {
  const byMember = groupBy(requests, ({ subject }) => {
    const home = memberOf(subject, project);
    return home ? homeKey(home) : subject;
  });
  return Promise.all(Array.from(byMember.values(), (own) => cutOf(own, project, others)));
}
