// Everything that can happen in a sequence. Each entry has how often it is drawn, its arguments and what it does.
import fc from 'fast-check';
import { newRun } from '../oracle/history.js';
import { DAY, MINUTE } from '../oracle/timing.js';
import type { Meaning, MigrationStep, Run } from '../oracle/types.js';
import * as draw from './draws.js';
import {
  addComment,
  checkOut,
  computeHour,
  editExpression,
  rewireLocal,
  shareLocal,
  sourcesOf,
} from './edits.js';
import { daily } from './estate.js';
import type { Cutting } from './kill.js';
import { planFileOf, type Given, type Session } from './session.js';
import type { Site } from './site.js';

/** One step with its arguments. It does nothing where the session has nothing for it to act on. */
export interface Drawn {
  play(session: Session): unknown;
  [fc.toStringMethod](): string;
}

type Draws<Args> = { [Key in keyof Args]: fc.Arbitrary<Args[Key]> };
type Step = (title: string) => [number, fc.Arbitrary<Drawn>];

function step<Args extends object>(
  weight: number,
  args: Draws<Args>,
  play: (session: Session, args: Args, text: string) => unknown,
): Step {
  return (title) => [
    weight,
    fc.record(args).map((drawn) => {
      const text = `${title} ${JSON.stringify(drawn)}`;
      return { play: (session) => play(session, drawn as Args, text), [fc.toStringMethod]: () => text };
    }),
  ];
}

/** A step that schedfix has no part in. */
function outside<Args extends object>(
  weight: number,
  args: Draws<Args>,
  act: (site: Site, args: Args, session: Session) => unknown,
): Step {
  return step(weight, args, (session, drawn, text) => {
    act(session.site, drawn, session);
    session.note(text);
  });
}

const pick = <T>(list: readonly T[], back: number): T | undefined => list[back % list.length];

/** Gives a command, and remembers how for a retry. A retry has the same arguments, and is not cut off. */
function retryable(session: Session, cut: Cutting | null, give: (cut: Cutting | null) => Promise<unknown>) {
  session.retry = () => give(null);
  return give(cut);
}

interface Planning {
  words: string[];
  migration?: MigrationStep;
  allow: string[];
  isSaved: boolean;
  cut: Cutting | null;
}

/** `migrate` or `repair`, which either applies its plan or saves it. */
function plan(session: Session, { words, migration, allow, isSaved, cut }: Planning) {
  return retryable(session, cut, async (cut) => {
    const run = newRun(session.world, migration, allow);
    const file = `../plan-${session.saved.length + 1}.json`;
    const args = migration ? ['migrate', session.site.migration(migration), ...words] : ['repair', ...words];
    const command = { run, allow, scans: true, makesPlan: true };
    if (migration) session.note(`migration.yaml: ${JSON.stringify(migration)}`);
    await session.command(
      isSaved
        ? { ...command, args: [...args, '--save-plan', file], does: 'read' }
        : { ...command, args: [...args, '--yes'], does: 'apply', cut },
    );
    if (isSaved && run.planned.length > 0) session.saved.unshift({ run, file });
  });
}

/** The `review` and `mustSucceed` hold for this moment only, and so not for a retry. */
function applyOrUndo(
  session: Session,
  does: 'apply' | 'undo',
  run: Run | undefined,
  {
    file,
    allow,
    cut,
    ...once
  }: Omit<Given, 'args'> & Pick<Meaning, 'review' | 'mustSucceed'> & { file?: string },
) {
  if (!run) return;
  const args =
    does === 'undo' ? ['rollback', String(run.id), '--yes'] : ['apply', file ?? planFileOf(run), '--yes'];
  session.retry = () => session.command({ args, does, run, allow });
  return session.command({ args, does, run, allow, cut, ...once });
}

const { allow, back, cut, name } = draw;
const isSaved = fc.constantFrom(false, false, false, true);
const seldom = fc.constantFrom(false, false, true);

export const STEPS = {
  migrate: step(
    12,
    { change: draw.change, allow, mayOwe: seldom, isSaved, cut },
    (session, { change, mayOwe, ...rest }) => {
      const words = ['--write-config', ...(mayOwe ? ['--allow', 'unedited-source'] : [])];
      return plan(session, { words, migration: draw.stepOf(change), ...rest });
    },
  ),
  repair: step(
    4,
    { isNextDay: fc.boolean(), allow: fc.subarray(['drifted-action']), isSaved, cut },
    (session, { isNextDay, ...rest }) => {
      // By then the stored starts are stale.
      if (isNextDay) session.site.wait(DAY);
      session.note(isNextDay ? 'a day later' : 'the same day');
      return plan(session, { words: [], ...rest });
    },
  ),
  'apply a saved plan': step(8, { back, allow, cut }, (session, { back, ...rest }) => {
    const { run, file } = pick(session.saved, back) ?? {};
    return applyOrUndo(session, 'apply', run, { file, ...rest });
  }),
  'apply a run again': step(3, { back, allow, cut }, (session, { back, ...rest }) =>
    applyOrUndo(session, 'apply', pick(session.runs, back), rest),
  ),
  rollback: step(
    12,
    { back, allow, cut, isReviewed: seldom },
    async (session, { back, allow, cut, isReviewed }) => {
      const run = pick(session.runs, back);
      if (!run) return;
      const args = ['rollback', String(run.id), '--dry-run'];
      const review = isReviewed ? await session.command({ args, allow, does: 'read', run }) : undefined;
      await applyOrUndo(session, 'undo', run, { allow, cut, review });
    },
  ),
  retry: step(3, {}, (session) => session.retry?.()),
  look: step(2, { words: fc.constantFrom('scan', 'list', 'scan --offline') }, (session, { words }) =>
    session.command({ args: words.split(' '), does: 'read', scans: true, failsOnFindings: words !== 'list' }),
  ),

  'wait until': outside(7, { hour: fc.constantFrom(8, 20, 6, 8, 20, 18, 12) }, (site, { hour }) =>
    site.waitUntil(hour),
  ),
  wait: outside(
    3,
    { minutes: fc.constantFrom(10, 60, 24 * 60, 7 * 24 * 60, 18 * 24 * 60) },
    (site, { minutes }) => site.wait(minutes * MINUTE),
  ),
  'change an action by hand': outside(4, { change: draw.byHand }, (site, { change }) =>
    site.changeByHand(change.name, change.values),
  ),
  'resize the group by hand': outside(
    2,
    { desiredCapacity: fc.constantFrom(0, 0, 2), maxSize: fc.constantFrom(3, 10) },
    (site, sizes) => site.aws.groups.update('web', { minSize: 0, ...sizes }),
  ),

  'add a comment': outside(2, { name }, (site, { name }) => addComment(site, name)),
  'edit an hour': outside(2, { to: draw.hour }, (site, { to }) =>
    editExpression(site, to.name, daily(to.name, to.hour)),
  ),
  'edit the hours as a plan would': outside(
    2,
    { isSaved: fc.boolean() },
    (site, { isSaved }, { saved, runs }) => {
      const run = isSaved ? saved[0]?.run : runs[0];
      for (const name of run?.planned ?? []) {
        const schedule = run?.asked[name].schedule;
        if (schedule) editExpression(site, name, schedule);
      }
    },
  ),
  'compute an hour': outside(1, {}, computeHour),
  'rewire the local': outside(2, {}, rewireLocal),
  'share the local': outside(1, {}, shareLocal),
  commit: outside(1, {}, (site, _, session) => (session.committed = sourcesOf(site))),
  discard: outside(3, {}, (site, _, { committed }) => checkOut(site, committed)),
  'commit and switch branches': outside(2, {}, (site, _, session) => {
    [session.committed, session.otherBranch] = [session.otherBranch, sourcesOf(site)];
    checkOut(site, session.committed);
  }),
};

/** Drawn after every step, since it acts only straight after a kill. */
export const GO_ON = step(1, {}, (session) => {
  if (!session.justKilled || !session.runs.includes(session.justKilled.run)) return;
  const { does, run, flags, result } = session.justKilled;
  // A repair's own flags are in its plan, and `apply` does not take them.
  const allow = flags.filter((flag) => flag !== 'drifted-action');
  return applyOrUndo(session, does, run, { allow, mustSucceed: result.code !== 1 });
});
