// Runs commands on a site, shows each to the oracle, and keeps the transcript that a failure prints.
import { existsSync } from 'node:fs';
import { changesOf, heldBack, noteWrites, plannedIn } from '../oracle/history.js';
import { faultsOf } from '../oracle/index.js';
import { look } from '../oracle/look.js';
import { instant } from '../oracle/timing.js';
import type { Cut, Event, Meaning, Output, Run, World, Writing } from '../oracle/types.js';
import { cutsByDenial, cutsOf, reviewCuts } from '../oracle/unfinished.js';
import { digest } from './digest.js';
import { sourcesOf } from './edits.js';
import { SOURCES } from './estate.js';
import { runKillable, type Cutting } from './kill.js';
import { PUTS, type Site } from './site.js';

/** What must really happen in the sequences, or the oracle has nothing to judge. */
export const EVENTS = [
  'migration',
  'repair',
  'rollback',
  'refusal',
  'hold-back',
  'kill in a unit',
  'denial in a unit',
  'resume',
] as const;
export type Count = (event: (typeof EVENTS)[number]) => void;

export interface Given {
  args: string[];
  allow?: readonly string[];
  cut?: Cutting | null;
}

export const planFileOf = ({ id }: Pick<Run, 'id'>) => `.schedfix/runs/${id}/plan.json`;

export class Session {
  /** Every run in the data folder, and every saved plan, the latest first. */
  runs: Run[] = [];
  saved: { run: Run; file: string }[] = [];
  /** What each kill or denial left of each unit, until its run is finished or undone. */
  cuts: Cut[] = [];
  committed = SOURCES;
  otherBranch = SOURCES;
  /** The function that gives the last writing command again. */
  retry: (() => Promise<unknown>) | null = null;
  /** The event of the command that was killed, if nothing has happened since. */
  justKilled: Writing | null = null;
  transcript: string[] = [];
  world: World;

  constructor(
    readonly site: Site,
    readonly count: Count,
  ) {
    this.world = look(site);
  }

  /** Tells the session of something that was done without schedfix. */
  note(text: string): void {
    this.transcript.push(`${instant(Date.now())}  ${text}`);
    this.justKilled = null;
    this.#see();
  }

  /** Throws if the oracle objects. */
  async command({ args, cut = null, allow = [], ...meaning }: Given & Meaning): Promise<Output> {
    const words = [...args, ...allow.flatMap((name) => ['--allow', name]), '--format', 'json'];
    const { site, world: before } = this;
    if (cut?.deny) site.aws.inject({ ...PUTS, nth: cut.deny, times: Infinity }, 'deny');
    const ran = cut?.kill
      ? await runKillable(site, words, cut.kill)
      : { result: await site.run(...words), kill: undefined };
    site.aws.heal();

    const { code, stdout, stderr } = ran.result;
    const result = { code, stdout, stderr, json: JSON.parse(stdout) as Output };
    const calls = site.aws.writes();
    const event: Event = {
      ...meaning,
      // A plan carries the flags that it was made with, and a rollback has only its own.
      allow: meaning.does === 'apply' ? [...allow, ...meaning.run.allow] : allow,
      flags: allow,
      isDenied: Boolean(cut?.deny) && calls.some(({ error }) => error),
      before,
      after: look(site, before),
      result,
      calls,
    };
    this.transcript.push(`${instant(Date.now())}  schedfix ${words.join(' ')}`, ...digest(event));
    if (event.makesPlan && event.run) event.run.planned = plannedIn(result.json);
    const faults = faultsOf(event, this);
    if (faults.length > 0) throw new Error(faults.join('\n'));

    this.justKilled = null;
    if (result.json.outcomes?.some(({ status }) => status === 'refused')) this.count('refusal');
    if (heldBack(result.json).length > 0) this.count('hold-back');
    if (event.does !== 'read') {
      if (ran.kill) this.#kill(event, ran.kill);
      else this.#finish(event);
    }
    this.#see();
    return result.json;
  }

  #see(): void {
    this.world = look(this.site, this.world);
    reviewCuts(this.cuts, this.world);
  }

  #record(event: Writing): void {
    const { run, result } = event;
    if (event.does === 'apply') run.id ??= result.json.run ?? null;
    if (run.id && !this.runs.includes(run) && existsSync(this.site.path(planFileOf(run))))
      this.runs.unshift(run);
    noteWrites(event);
  }

  #kill(whole: Writing, kill: () => void): void {
    kill();
    const event = { ...whole, after: look(this.site, whole.before) };
    const cuts = cutsOf(whole, event.after);
    this.cuts.push(...cuts);
    this.#record(event);
    this.justKilled = whole;
    const left = changesOf(event).map(({ name, layer, field }) => `${name}.${field} in ${layer}`);
    const torn = [...event.after.torn].map((file) => `a torn ${file}`);
    this.transcript.push(
      `    But it is killed, having written: ${[...left, ...torn].join(', ') || 'nothing'}`,
    );
    if (cuts.some(({ isHalf }) => isHalf)) this.count('kill in a unit');
  }

  #finish(event: Writing): void {
    const { run, does, result } = event;
    const changes = changesOf(event);
    const wasHalf = this.cuts.some((cut) => cut.run === run && cut.isHalf);
    if (does === 'apply' && run.writes.length === 0 && changes.some(({ layer }) => layer === 'source'))
      run.editedFiles = sourcesOf(this.site);
    this.#record(event);
    const cuts = event.isDenied ? cutsByDenial(event) : [];
    this.cuts.push(...cuts);
    if (cuts.some(({ isHalf }) => isHalf)) this.count('denial in a unit');
    if (result.code === 1) return;

    this.cuts = this.cuts.filter((cut) => cut.run !== run);
    if (does === 'undo') run.isRolledBack = true;
    if (changes.length === 0) return;
    if (does === 'undo') this.count('rollback');
    else if (wasHalf) this.count('resume');
    else this.count(run.isMigration ? 'migration' : 'repair');
  }
}
