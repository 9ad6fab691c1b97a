// Finds for each request the best way to write it that changes nothing else.
import { formatPosition, type Position } from '../../model/block.js';
import { cached, connected, groupBy, unique } from '../../model/collections.js';
import type { ValueEdit } from '../../model/plan.js';
import type { Subject } from '../../model/subject.js';
import type { FieldChange } from '../../model/values.js';
import { attributeOf } from '../../state/attributes.js';
import { choicesFor, type Choice } from './choices.js';
import { EditableFile } from './file.js';
import { distinctEdits, pathKey, stepKey, stepsOf, type DraftedStep, type Part } from './steps.js';
import { RootTrial, type EditRequest, type Root } from './trial.js';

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

/** Requests that share a literal or a block, and so are met together or not at all. One that is met already has no step. */
export type EditGroup<R> = { readonly requests: readonly R[] } & (
  { readonly steps: readonly DraftedStep<R>[] } | { readonly refusal: string }
);

/** A request with one way to meet it. */
interface Attempt<R> {
  readonly request: R;
  readonly parts: readonly Part<R>[];
}

type Setback<R> = { readonly reason: string; readonly missed?: readonly R[] } | undefined;

/** Narrowing a failure down takes an evaluation for each half. After this many, edits fail together. */
const MAX_FAILURES = 30;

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

/** The files that any way to meet a request would edit. */
export function filesOf(request: EditRequest): string[] {
  const { block } = request.subject;
  const slots = choicesOf(request).flatMap(({ choices }) => choices.map(({ slot }) => slot.file));
  return unique([...slots, ...(block && newlyIgnored(request).length > 0 ? [block.file] : [])]);
}

export class Drafter<R extends EditRequest> {
  private readonly files = new Map<string, ReturnType<typeof EditableFile.open>>();
  private trials: Promise<(RootTrial | undefined)[]> | undefined;
  private failures = 0;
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
      if ('refusal' in file) return `${formatPosition(place)}: ${file.refusal}`;
      const edits = editsIn(file);
      if (!edits)
        return `${formatPosition(place)}: The value is written within a string. Make the change by hand.`;
      for (const edit of edits) {
        const stranger = await this.around.strangerTo(realPath, edit, this.roots);
        if (stranger !== undefined)
          return `${stranger} may use ${formatPosition(place)} too, and was not scanned. Scan both, or make the change by hand.`;
        parts.push({ request, change, file, line: place.line, edit });
      }
      return undefined;
    };

    for (const { change, choices } of choicesOf(request)) {
      const choice = choices[rank] ?? choices.at(-1);
      const refusal = choice && (await add(choice.slot, (file) => file.toEdits(choice), change));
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
    const givesUp = groups.length > 1 && missed.size === 0 && ++this.failures > MAX_FAILURES;
    const guilty = groups.filter(
      (group) => groups.length === 1 || givesUp || group.some(({ request }) => missed.has(request)),
    );
    for (const group of guilty) {
      const places = unique(
        group.flatMap(({ parts }) =>
          parts.map(({ file, line }) => formatPosition({ file: file.file, line })),
        ),
      );
      const reason = `An edit at ${places.slice(0, 3).join(', ')}${givesUp ? ', or one of many planned with it,' : ''} ${failure.reason}. Make the change by hand.`;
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

  private async failureOf(attempts: readonly Attempt<R>[]): Promise<Setback<R>> {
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
      if (!trial)
        return { reason: 'cannot be checked, since not every root that uses the file can be loaded' };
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

function nameOf({ address, source }: Subject): string {
  return `${address} in ${source}`;
}

function isSameBlock({ block }: Subject, other: Position): boolean {
  return block?.file === other.file && block.line === other.line;
}

function sharing<R>(attempts: readonly Attempt<R>[]): Attempt<R>[][] {
  return connected(attempts, ({ parts }) => parts.map(stepKey));
}
