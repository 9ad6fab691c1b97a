// Finds for each request the best way to write it that changes nothing else.
import { formatPosition, placeOf, type Position, type EditSite } from '../../model/block.js';
import { cached, connected, groupBy, unique } from '../../model/collections.js';
import type { DraftedStep, EditGroup } from '../../model/edits.js';
import type { ValueEdit } from '../../model/plan.js';
import type { ProofRoot } from '../../model/proof.js';
import type { Subject } from '../../model/subject.js';
import type { FieldChange } from '../../model/values.js';
import { attributeOf } from '../../state/attributes.js';
import { isMemberEdit, withMembers } from '../cut.js';
import { removalAt, type Removal } from '../removal.js';
import type { Cut } from './cuts.js';
import { choicesFor, type WriteChoices, type EditRequest, type SiteWrite } from './choices.js';
import { editOf, openFile, type OpenedFile } from './opened.js';
import type { Readers } from './readers.js';
import type { Root } from './root.js';
import { distinctEdits, pathKey, stepKey, stepsOf, wantedBy, type RequestedEdit } from './steps.js';
import { untriedReader } from './surroundings.js';
import { failureIn, openTrials, type OpenedTrial } from './trial.js';

/** A request with one way to meet it. */
interface EditAttempt<R> {
  readonly request: R;
  readonly parts: readonly RequestedEdit<R>[];
}

type Setback<R> =
  { readonly reason: string; readonly missed?: readonly R[]; readonly mistake?: string } | undefined;

/** Bisecting a failure costs an evaluation for each half. After this many failures, edits are refused together. */
const MAX_FAILURES = 30;

function choicesOf({ subject, changes }: EditRequest): { change: FieldChange; choices: WriteChoices }[] {
  return changes.flatMap((change) => {
    const all = choicesFor(subject, change);
    return 'refusal' in all ? [] : all.map((choices) => ({ change, choices }));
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
  const sites = choicesOf(request).flatMap(({ choices }) => choices.map(({ site }) => site.file));
  return unique([...sites, ...(block && newlyIgnored(request).length > 0 ? [block.file] : [])]);
}

export class Drafter<R extends EditRequest> {
  private readonly files = new Map<string, ReturnType<typeof openFile>>();
  private trials: Promise<OpenedTrial[]> | undefined;
  /** For each file, the folders that might read it, but that the scan showed do not. */
  private readonly cleared = new Map<OpenedFile, Set<string>>();
  private readonly defaults = new Map<readonly Subject[], boolean>();
  /** For each cut, the actions whose removal may use that cut. */
  private readonly sharers: ReadonlyMap<string, readonly { subject: Subject }[]>;
  private failures = 0;
  private readonly accepted: EditAttempt<R>[] = [];
  /** Why each request's best candidate failed, and the requests that failed with it. */
  private readonly refusals = new Map<R, { refusal: string; requests: R[] }>();

  constructor(
    private readonly requests: readonly R[],
    private readonly cutsOf: (request: R) => readonly Cut[],
    private readonly roots: readonly Root[],
    private readonly readers: Readers,
    private readonly signal: AbortSignal | undefined,
  ) {
    const cuts = requests.flatMap((request) =>
      cutsOf(request).map((cut) => ({ cut, subject: request.subject })),
    );
    this.sharers = groupBy(cuts, ({ cut }) => JSON.stringify(cut));
  }

  async draft(): Promise<EditGroup<R>[]> {
    for (let rank = 0, waiting = this.requests; waiting.length > 0; rank++) {
      const attempts: EditAttempt<R>[] = [];
      for (const request of waiting) {
        const parts = await this.partsOf(request, rank);
        if (typeof parts === 'string') this.refuse([request], parts);
        else attempts.push({ request, parts });
      }
      await this.sift(sharing(attempts));
      for (const { request } of this.accepted) this.refusals.delete(request);
      waiting = waiting.filter(
        (request) =>
          this.refusals.has(request) &&
          [this.cutsOf(request), ...choicesOf(request).map(({ choices }) => this.allowed(choices))].some(
            (ways) => ways.length > rank + 1,
          ),
      );
    }
    const stepsFor = groupBy(await this.acceptedSteps(), ({ requests }) => requests[0]);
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

  private async acceptedSteps(): Promise<DraftedStep<R>[]> {
    const trials = new Map(
      (await this.trials)?.filter((trial) => 'root' in trial).map((trial) => [trial.root.source, trial]),
    );
    const described = new Map<OpenedFile, ProofRoot[]>();
    const parts = this.accepted.flatMap((attempt) => attempt.parts);
    return stepsOf(parts, (file, wanted) => {
      const cleared = [...(this.cleared.get(file) ?? [])];
      return {
        roots: cached(described, file, () =>
          this.readers.of(file.realPath).flatMap(({ source }) => trials.get(source)?.described() ?? []),
        ),
        ...(cleared.length > 0 && { cleared }),
        wanted: wanted.map((each) => trials.get(each.source)?.asWritten(each) ?? each),
      };
    });
  }

  private refuse(requests: readonly R[], refusal: string): void {
    const group = { refusal, requests: requests.filter((request) => !this.refusals.has(request)) };
    for (const request of group.requests) this.refusals.set(request, group);
  }

  private allowed(choices: WriteChoices): WriteChoices {
    const home = choices[0]?.site;
    return choices.filter(({ site }) => !site.isOverride || (home && this.staysDefault(home)));
  }

  /**
   * Whether several actions share the literal, and at least one keeps its value. Otherwise overrides
   * would leave the literal unused.
   */
  private staysDefault(literal: EditSite): boolean {
    const sharers = this.readers.sharersOf(literal);
    return cached(this.defaults, sharers, () => {
      const changing = new Set(
        this.requests
          .filter((request) =>
            choicesOf(request).some(
              ({ choices: [best] }) => best && this.readers.sharersOf(best.site) === sharers,
            ),
          )
          .map(({ subject }) => subject),
      );
      return (
        unique(sharers.map(({ address }) => address)).length > 1 && sharers.some((one) => !changing.has(one))
      );
    });
  }

  /** A request's edits, using each change's candidate number `rank` (0 is the best), or why there are none. */
  private async partsOf(request: R, rank: number): Promise<RequestedEdit<R>[] | string> {
    const parts: RequestedEdit<R>[] = [];
    const add = async (
      place: Position,
      editsIn: (file: OpenedFile) => ValueEdit[] | Removal | string | undefined,
      change?: FieldChange,
    ): Promise<string | undefined> => {
      const realPath = this.readers.realPathOf(place.file);
      const file = await cached(this.files, realPath, () => openFile(place.file, realPath));
      if ('refusal' in file) return `${formatPosition(place)}: ${file.refusal}`;
      const generated = await this.readers.whyGenerated(realPath);
      if (generated) return `${formatPosition(place)}: ${generated}`;
      const found = editsIn(file);
      if (typeof found === 'string') return found;
      if (!found)
        return `${formatPosition(place)}: The value is written within a string. Make the change by hand.`;
      const {
        edits,
        line = place.line,
        notes,
      } = Array.isArray(found)
        ? { edits: found, line: undefined, notes: undefined }
        : { ...found, edits: [found.edit] };
      for (const edit of edits) {
        const suspects = await this.readers.suspectsOf(realPath, edit);
        const reader = untriedReader(suspects, (dir) => this.readers.isScanned(dir));
        if (reader)
          return `${reader.name} may use ${formatPosition({ ...place, line })} too, and ${reader.cause}. ${reader.remedy}`;
        for (const { dir } of suspects.readersUnlessScanned)
          cached(this.cleared, file, () => new Set<string>()).add(dir);
        parts.push({ request, change, file, line, edit, notes });
      }
      return undefined;
    };

    const cut = this.cutsOf(request)[rank];
    if (cut) return (await add(cut, (file) => this.removalOf(cut, file))) ?? parts;

    const writes = choicesOf(request).flatMap(
      ({ change, choices }): (SiteWrite & { change: FieldChange })[] => {
        const allowed = this.allowed(choices);
        const write = allowed[rank] ?? allowed.at(-1);
        return write ? [{ change, ...write }] : [];
      },
    );
    // Writes to several pieces of one string become one edit.
    const byString = groupBy(writes, (write) => (write.site.run === undefined ? write : placeOf(write.site)));
    for (const together of byString.values()) {
      const [{ site, change }] = together;
      const editsIn = (file: OpenedFile): ValueEdit[] | undefined => {
        const edit = editOf(file, together);
        return edit && [edit];
      };
      const refusal = await add(site, editsIn, change);
      if (refusal) return refusal;
    }
    const { block } = request.subject;
    if (!block || newlyIgnored(request).length === 0) return parts;
    const references = unique(
      this.requests.filter(({ subject }) => isSameBlock(subject, block)).flatMap(newlyIgnored),
    );
    return (await add(block, (file) => file.hcl?.toIgnoreEdits(block, references))) ?? parts;
  }

  private removalOf(cut: Cut, { file, editor, hcl }: OpenedFile): Removal | string {
    const around = editor.pathOf({ ...cut, key: '' })?.slice(0, -1);
    const path = around && (cut.entry === undefined ? around : [...around, cut.entry]);
    const actions = this.sharers.get(JSON.stringify(cut))?.map(({ subject }) => subject) ?? [];
    return (
      (path && removalAt(file, editor, path, actions, hcl?.resourceAround(path) !== undefined)) ??
      `${formatPosition(cut)}: The entry has a computed key, or is written within a string. Delete it by hand.`
    );
  }

  /** Accepts the groups that pass the trial together with those already accepted. A failure is bisected. */
  private async sift(groups: readonly EditAttempt<R>[][]): Promise<void> {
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
      const reason = `An edit at ${places.slice(0, 3).join(', ')}${givesUp ? ', or one of many planned with it,' : ''} ${failure.reason}${groups.length > 1 && missed.size > 0 ? ', beside the other planned edits' : ''}. Make the change by hand.`;
      this.refuse(
        group.map(({ request }) => request),
        failure.mistake ?? reason,
      );
    }
    const half = Math.ceil(groups.length / 2);
    const rest =
      guilty.length > 0
        ? [groups.filter((group) => !guilty.includes(group))]
        : [groups.slice(0, half), groups.slice(half)];
    for (const some of rest) await this.sift(some);
  }

  private async failureOf(attempts: readonly EditAttempt<R>[]): Promise<Setback<R>> {
    this.signal?.throwIfAborted();
    const texts = new Map<string, string>();
    for (const [file, parts] of groupBy(
      attempts.flatMap(({ parts }) => parts),
      ({ file }) => file,
    )) {
      for (const [first, ...others] of groupBy(parts, pathKey).values()) {
        const conflicting = others.find(({ edit }) => edit.after !== first.edit.after)?.request.subject;
        if (conflicting)
          return {
            reason: `cannot serve both ${nameOf(first.request.subject)} and ${nameOf(conflicting)}, which need different values`,
          };
      }
      const edited = file.editor.withValues(distinctEdits(parts));
      const members = distinctEdits(parts, true).filter(isMemberEdit);
      const cut = edited && withMembers(edited.file, members);
      if (cut?.made.length !== members.length) return { reason: 'would break the file' };
      texts.set(file.realPath, cut.file.text);
    }
    if (texts.size === 0) return undefined;

    const requests = new Map(attempts.map(({ request }) => [wantedBy(request), request]));
    const failure = await failureIn(await (this.trials ??= openTrials(this.roots)), texts, [
      ...requests.keys(),
    ]);
    return failure && { ...failure, missed: failure.missed?.flatMap((wanted) => requests.get(wanted) ?? []) };
  }
}

function nameOf({ address, source }: Subject): string {
  return `${address} in ${source}`;
}

function isSameBlock({ block }: Subject, other: Position): boolean {
  return block?.file === other.file && block.line === other.line;
}

function sharing<R>(attempts: readonly EditAttempt<R>[]): EditAttempt<R>[][] {
  return connected(attempts, ({ parts }) => parts.map(stepKey));
}
