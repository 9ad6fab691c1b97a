// From wanted values to edits of the user's files. An edit is offered only once every root that reads the file has
// been evaluated with it, and exactly the wanted values have differed.
import type { Position } from '../model/block.js';
import { cached, connected, groupBy, unique } from '../model/collections.js';
import type { EditBlockStep, EditValueStep, ValueEdit } from '../model/plan.js';
import type { Subject } from '../model/subject.js';
import type { FieldChange } from '../model/values.js';
import { attributeOf } from '../state/attributes.js';
import { choicesFor, refusalOf, type Choice } from './edits/choices.js';
import { EditableFile } from './edits/file.js';
import { realPathOf, RootTrial, type EditRequest, type Root } from './edits/trial.js';

export type { EditRequest, Root };

/** What uses the files, besides the resources that an edit is meant for. */
export interface Surroundings {
  readonly cwd: string;
  readonly signal: AbortSignal | undefined;
  readonly roots: readonly Root[];
  /** The workspaces and var files of a root's folder that were not scanned. */
  variantsOf(root: Root): Promise<readonly Root[]>;
  /** A folder that was not scanned, and may read what an edit changes in a file. */
  strangerTo(realPath: string, edit: ValueEdit, readers: readonly Root[]): Promise<string | undefined>;
}

type Described = 'rules' | 'notes';

export interface DraftedStep<R> {
  readonly file: string;
  readonly step: Omit<EditBlockStep, Described> | Omit<EditValueStep, Described>;
  /** The requests that it serves. */
  readonly requests: readonly R[];
}

/** Requests that share a literal or a block, and so are met together or not at all. One that is met already has no step. */
export type EditGroup<R> = { readonly requests: readonly R[] } & (
  { readonly steps: readonly DraftedStep<R>[] } | { readonly refusal: string }
);

/** One edit on behalf of one request. */
interface Part<R> {
  readonly request: R;
  readonly change?: FieldChange;
  readonly file: EditableFile;
  readonly line: number;
  readonly edit: ValueEdit;
}

/** A request with one way to meet it. */
interface Attempt<R> {
  readonly request: R;
  readonly parts: readonly Part<R>[];
}

type Failure<R> = { readonly reason: string; readonly missed?: readonly R[] } | undefined;

/** Gives every request back in exactly one group. It reads files, and writes none. */
export async function draftEdits<R extends EditRequest>(
  requests: readonly R[],
  around: Surroundings,
): Promise<EditGroup<R>[]> {
  const refused = new Map(
    requests.flatMap((request) => {
      const refusal = refusalOf(request.subject, request.changes, request.ignore);
      return refusal === undefined ? [] : [[request, refusal] as const];
    }),
  );
  const groups = Array.from(refused, ([request, refusal]): EditGroup<R> => ({
    requests: [request],
    refusal,
  }));
  const open = requests.filter((request) => !refused.has(request));
  if (open.length === 0) return groups;

  const realPaths = new Map<string, string>();
  for (const file of unique([
    ...around.roots.flatMap(({ loading }) => loading.files),
    ...open.flatMap(filesOf),
  ]))
    realPaths.set(file, await realPathOf(around.cwd, file));
  const readers = groupBy(
    around.roots.flatMap((root) => root.loading.files.map((file) => ({ root, real: realPaths.get(file) }))),
    ({ real }) => real,
  );
  const rootsOf = (request: R): Root[] =>
    filesOf(request).flatMap((file) => readers.get(realPaths.get(file))?.map(({ root }) => root) ?? []);

  // Each batch has roots of its own, so that a fleet's configurations are never all in memory.
  for (const batch of connected(open, rootsOf))
    groups.push(...(await new Drafter(batch, unique(batch.flatMap(rootsOf)), realPaths, around).draft()));
  return groups;
}

function choicesOf({ subject, changes }: EditRequest): { change: FieldChange; choices: Choice[] }[] {
  return changes.flatMap((change) => {
    const choices = choicesFor(subject, change);
    return 'refusal' in choices || choices.length === 0 ? [] : { change, choices };
  });
}

function newlyIgnored({ subject, ignore = [] }: EditRequest): string[] {
  return ignore
    .filter((field) => !subject.ignored?.includes(field))
    .flatMap((field) => attributeOf(subject.kind, field)?.terraform.join('[0].') ?? []);
}

function filesOf(request: EditRequest): string[] {
  const { block } = request.subject;
  const slots = choicesOf(request).flatMap(({ choices }) => choices.map(({ slot }) => slot.file));
  return unique([...slots, ...(block && newlyIgnored(request).length > 0 ? [block.file] : [])]);
}

class Drafter<R extends EditRequest> {
  private readonly files = new Map<string, ReturnType<typeof EditableFile.open>>();
  private trials: Promise<(RootTrial | undefined)[]> | undefined;
  private readonly accepted: Attempt<R>[] = [];
  /** Why each request's first and best way failed, and the requests that failed with it. */
  private readonly refusals = new Map<R, { refusal: string; requests: R[] }>();

  constructor(
    private readonly requests: readonly R[],
    private readonly roots: readonly Root[],
    private readonly realPaths: ReadonlyMap<string, string>,
    private readonly around: Surroundings,
  ) {}

  async draft(): Promise<EditGroup<R>[]> {
    for (let rank = 0, waiting = this.requests; waiting.length > 0; rank++) {
      const attempts: Attempt<R>[] = [];
      for (const request of waiting) {
        const parts = await this.partsOf(request, rank);
        if (typeof parts === 'string') this.refuse([request], parts);
        else attempts.push({ request, parts });
      }
      await this.sift(sharing(attempts));
      for (const { request } of this.accepted) this.refusals.delete(request);
      waiting = waiting.filter(
        (request) =>
          this.refusals.has(request) && choicesOf(request).some(({ choices }) => choices.length > rank + 1),
      );
    }
    const steps = stepsOf(this.accepted.flatMap(({ parts }) => parts));
    const stepsFor = groupBy(steps, ({ requests }) => requests[0]);
    return [
      ...sharing(this.accepted).map((group) => {
        const requests = group.map(({ request }) => request);
        return { requests, steps: requests.flatMap((request) => stepsFor.get(request) ?? []) };
      }),
      ...unique(this.refusals.values()).map(({ refusal, requests }) => ({
        refusal,
        requests: requests.filter((request) => this.refusals.has(request)),
      })),
    ];
  }

  private refuse(requests: readonly R[], refusal: string): void {
    const group = { refusal, requests: requests.filter((request) => !this.refusals.has(request)) };
    for (const request of group.requests) this.refusals.set(request, group);
  }

  /** The edits of a request by its changes' choices of that rank, or why there are none. */
  private async partsOf(request: R, rank: number): Promise<Part<R>[] | string> {
    const parts: Part<R>[] = [];
    const add = async (
      place: Position,
      editsIn: (file: EditableFile) => ValueEdit[] | undefined,
      change?: FieldChange,
    ): Promise<string | undefined> => {
      const realPath = this.realPaths.get(place.file) ?? place.file;
      const file = await cached(this.files, realPath, () => EditableFile.open(place.file, realPath));
      if ('refusal' in file) return `${where(place)}: ${file.refusal}`;
      const edits = editsIn(file);
      if (!edits) return `${where(place)}: The value is written within a string. Make the change by hand.`;
      for (const edit of edits) {
        const stranger = await this.around.strangerTo(realPath, edit, this.roots);
        if (stranger !== undefined)
          return `${stranger} may use ${where(place)} too, and was not scanned. Scan both, or make the change by hand.`;
        parts.push({ request, change, file, line: place.line, edit });
      }
      return undefined;
    };

    for (const { change, choices } of choicesOf(request)) {
      const choice = choices[rank] ?? choices.at(-1);
      const refusal = choice && (await add(choice.slot, (file) => listOf(file.toEdit(choice)), change));
      if (refusal) return refusal;
    }
    const { block } = request.subject;
    if (!block || newlyIgnored(request).length === 0) return parts;
    const references = unique(
      this.requests.filter(({ subject }) => isSameBlock(subject, block)).flatMap(newlyIgnored),
    );
    return (await add(block, (file) => file.toIgnoreEdits(block, references))) ?? parts;
  }

  /** Accepts the groups that hold beside all that is accepted. A failure is narrowed down by halves. */
  private async sift(groups: readonly Attempt<R>[][]): Promise<void> {
    if (groups.length === 0) return;
    const failure = await this.failureOf([...this.accepted, ...groups.flat()]);
    if (!failure) return void this.accepted.push(...groups.flat());

    const missed = new Set(failure.missed);
    const guilty = groups.filter(
      (group) => groups.length === 1 || group.some(({ request }) => missed.has(request)),
    );
    for (const group of guilty) {
      const places = unique(
        group.flatMap(({ parts }) => parts.map(({ file, line }) => where({ file: file.file, line }))),
      );
      const reason = `An edit at ${places.slice(0, 3).join(', ')} ${failure.reason}. Make the change by hand.`;
      this.refuse(
        group.map(({ request }) => request),
        reason,
      );
    }
    const half = Math.ceil(groups.length / 2);
    const rest =
      guilty.length > 0
        ? [groups.filter((group) => !guilty.includes(group))]
        : [groups.slice(0, half), groups.slice(half)];
    for (const some of rest) await this.sift(some);
  }

  private async failureOf(attempts: readonly Attempt<R>[]): Promise<Failure<R>> {
    this.around.signal?.throwIfAborted();
    const texts = new Map<string, string>();
    for (const [file, parts] of groupBy(
      attempts.flatMap(({ parts }) => parts),
      ({ file }) => file,
    )) {
      for (const [first, ...others] of groupBy(parts, pathKey).values()) {
        const rival = others.find(({ edit }) => edit.after !== first.edit.after)?.request.subject;
        if (rival)
          return {
            reason: `cannot serve both ${nameOf(first.request.subject)} and ${nameOf(rival)}, which need different values`,
          };
      }
      const edited = file.edited(distinctEdits(parts));
      if (!edited) return { reason: 'would break the file' };
      texts.set(file.realPath, edited.outline.text);
    }
    if (texts.size === 0) return undefined;

    const requests = attempts.map(({ request }) => request);
    for (const trial of await (this.trials ??= this.openTrials())) {
      if (!trial) return { reason: 'cannot be checked, since the configuration has changed' };
      const { missed, stray } = await trial.judge(texts, requests);
      if (missed.length > 0) return { missed, reason: 'would not give the planned value' };
      if (stray !== undefined) return { reason: stray };
    }
    return undefined;
  }

  private async openTrials(): Promise<(RootTrial | undefined)[]> {
    const variants = await Promise.all(this.roots.map((root) => this.around.variantsOf(root)));
    const trials: (RootTrial | undefined)[] = [];
    for (const root of unique([...this.roots, ...variants.flat()])) trials.push(await RootTrial.open(root));
    return trials;
  }
}

function listOf<T>(item: T | undefined): T[] | undefined {
  return item && [item];
}

function where({ file, line }: Position): string {
  return `${file}:${line}`;
}

function nameOf({ address, source }: Subject): string {
  return `${address} in ${source}`;
}

function isSameBlock({ block }: Subject, other: Position): boolean {
  return block?.file === other.file && block.line === other.line;
}

function pathKey({ edit }: Part<unknown>): string {
  return JSON.stringify(edit.path);
}

function distinctEdits(parts: readonly Part<unknown>[]): ValueEdit[] {
  return Array.from(groupBy(parts, pathKey).values(), ([{ edit }]) => edit);
}

/** A step replaces a whole resource block, or else one value. */
function stepKey({ file, edit }: Part<unknown>): string {
  return JSON.stringify([file.realPath, (file.resourceAround(edit.path) ?? edit).path]);
}

function sharing<R>(attempts: readonly Attempt<R>[]): Attempt<R>[][] {
  return connected(attempts, ({ parts }) => parts.map(stepKey));
}

function stepsOf<R extends EditRequest>(all: readonly Part<R>[]): DraftedStep<R>[] {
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
