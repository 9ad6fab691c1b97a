// Calls that must compile. The type check is their test.
import {
  apply,
  list,
  migrate,
  plan,
  previewRollback,
  rollback,
  saveBaseline,
  scan,
} from '../../src/index.js';
import type { CommonOptions, RuleId } from '../../src/index.js';

const common: CommonOptions = { settings: { ignore: [{ rule: 'no-utc', address: '*', reason: 'known' }] } };
const noUtc = { id: 'no-utc', severity: 'warning', judge: () => null } as const;

export async function withOwnRules(): Promise<boolean[]> {
  const options = { ...common, customRules: [noUtc], rules: ['no-utc'] };
  const results = [await scan(options), await plan(options), await list(options)];
  const findings = results.flatMap((result) => result.findings);
  await saveBaseline('known.json', findings);
  return findings.map(({ rule }) => (rule satisfies RuleId | 'no-utc') === 'no-utc');
}

export async function migrateAndUndo(until: Date): Promise<string> {
  const planned = await migrate({
    steps: [{ pause: { until } }, () => Promise.resolve({ set: { endTime: until } })],
  });
  const { run } = await apply(planned.plan, common);
  await rollback({ run });
  return (await previewRollback({ run })).run ?? (await previewRollback()).run;
}
