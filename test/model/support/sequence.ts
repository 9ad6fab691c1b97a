import fc from 'fast-check';
import { weighted } from './draws.js';
import { Session, type Count } from './session.js';
import { openSite } from './site.js';
import { GO_ON, STEPS, type Drawn } from './steps.js';

const anyStep = weighted(...Object.entries(STEPS).map(([title, step]) => step(title)));
const [, aMigration] = STEPS.migrate('migrate');

const [, goOn] = GO_ON('go on after a kill');

const perhapsResumed = (step: fc.Arbitrary<Drawn>) =>
  fc
    .tuple(step, weighted<Drawn[]>([2, fc.constant([])], [1, fc.tuple(goOn)]))
    .map(([first, rest]) => [first, ...rest]);
const steps = (maxLength: number) => fc.array(perhapsResumed(anyStep), { maxLength, size: 'max' });

/** Most faults need a run to act on, so every sequence has a migration early on. */
export const sequences = fc
  .tuple(steps(2), perhapsResumed(aMigration), steps(13))
  .map((parts) => parts.flat(2));

/** Plays the steps on a new estate, and throws with the transcript at the first that the oracle objects to. */
export async function play(sequence: readonly Drawn[], count: Count): Promise<void> {
  const site = await openSite();
  const session = new Session(site, count);
  try {
    for (const step of sequence) await step.play(session);
  } catch (cause) {
    if (cause instanceof Error) cause.message += `\n\n${session.transcript.join('\n')}`;
    throw cause;
  } finally {
    await site.close();
  }
}
