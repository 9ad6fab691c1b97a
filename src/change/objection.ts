import type { Problem } from '../model/errors.js';
import type { Guard } from '../model/plan.js';

/** What speaks against a change. */
export interface Objection {
  readonly type: 'refusal' | 'skipped-run' | 'zero-capacity' | 'new-error';
  /** The action's name. */
  readonly name: string;
  readonly reason: string;
  /** For a fault that lasts, what `faultsBefore` calls it. */
  readonly fault?: string;
  /** The objection arises only because time has passed, as when no run is left before the action's end. */
  readonly hasExpired?: true;
}

const GUARDS = {
  'skipped-run': 'keeps-runs',
  'zero-capacity': 'keeps-capacity',
  'new-error': 'no-new-error',
} as const satisfies Record<Exclude<Objection['type'], 'refusal'>, Guard['type']>;

export function guardsAgainst(types: readonly (keyof typeof GUARDS)[]): Guard[] {
  return types.map((type) => ({ type: GUARDS[type] }));
}

/** Whether an objection blocks a write. `--allow` removes the matching guard, but nothing overrides a refusal by AWS. */
export function stops({ type }: Objection, guards: readonly Guard[] = []): boolean {
  return type === 'refusal' || guards.some((guard) => guard.type === GUARDS[type]);
}

export function withoutAllowed(guards: readonly Guard[], allow: readonly string[]): Guard[] {
  const waived = (['skipped-run', 'zero-capacity'] as const).filter((type) => allow.includes(type));
  return guards.filter((guard) => waived.every((type) => guard.type !== GUARDS[type]));
}

export function flagFor({ type }: Objection): string | null {
  return type === 'skipped-run' || type === 'zero-capacity' ? `--allow ${type}` : null;
}

/** An objection as the error that refuses a write. */
export function refusalBy(objection: Objection, address: string): Problem {
  const { reason, hasExpired } = objection;
  const flag = flagFor(objection);
  const subject = reason.includes(address) ? '' : `${address} was left alone. `;
  const way = flag === null ? '' : ` To go ahead all the same, add ${flag}.`;
  return { code: hasExpired ? 'plan-expired' : 'live-changed', message: subject + reason + way, address };
}
