// Actions that appear only under a guessed input, such as a var file. They are held back: neither edited nor silently skipped.
import type { Obstacle } from '../change/hold-back.js';
import type { Action } from '../model/subject.js';
import { isIdle, type Proposal } from './proposal.js';

/** The flags that name the guessed inputs of an action's root. Empty if none was guessed. */
export type GuessNamer = (action: Pick<Action, 'source' | 'varFile'>) => readonly string[];

export function guessObstacle(action: Action, flags: readonly string[]): Obstacle {
  const alone = action.isStateless ? ` Name ${action.source} alone, once for each set of inputs.` : '';
  return {
    reason: `Its inputs are only guessed${action.varFile ? ` to be in ${action.varFile}` : ''}, and a guess justifies no edit.${alone}`,
    flag: flags.join(' '),
  };
}

/**
 * `sure` are the proposals made without guessed inputs, and `guessed` those made with them. If a guess shows a change that
 * `sure` lacks, the whole root is held back, since that action may be half of a scale-up and scale-down pair.
 */
export function withGuessedHeld(
  sure: readonly Proposal[],
  guessed: readonly Proposal[],
  flagsFor: GuessNamer,
): Proposal[] {
  const keyOf = ({ action }: Proposal): string => `${action.source} ${action.address}`;
  const known = new Set(sure.filter(({ end, action }) => end ?? action.stored).map(keyOf));
  const due = guessed.filter((proposal) => !isIdle(proposal));
  const roots = new Set(
    due.flatMap((proposal) => (known.has(keyOf(proposal)) ? [] : proposal.action.source)),
  );
  const shown = new Set(due.map(keyOf));
  const isInRoots = ({ action }: Proposal): boolean => roots.has(action.source);
  const held = due.filter(isInRoots).map((proposal) => ({
    ...proposal,
    end: null,
    changes: [],
    objections: [guessObstacle(proposal.action, flagsFor(proposal.action))],
  }));
  return [...sure.filter((proposal) => !isInRoots(proposal) || !shown.has(keyOf(proposal))), ...held];
}
