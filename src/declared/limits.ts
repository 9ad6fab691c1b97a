import { SchedfixError } from '../model/errors.js';

/** For one root module. Calls and counts multiply, so a few small files could otherwise take all time and memory. */
const LIMITS = {
  calls: [100_000, 'over 100,000 module calls'],
  depth: [100, 'modules over 100 levels deep'],
  modules: [20_000, 'over 20,000 instances of modules'],
  resources: [50_000, 'over 50,000 instances of resources that schedfix judges'],
} as const;

export function checkLimit(name: keyof typeof LIMITS, count: number): void {
  const [most, excess] = LIMITS[name];
  if (count <= most) return;
  throw new SchedfixError(
    'too-large',
    `Its configuration has ${excess}, and was not used. Check its module calls and counts, or scan the output of: terraform show -json PLANFILE`,
  );
}
