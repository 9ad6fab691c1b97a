import { unique } from '../model/collections.js';
import type { ErrorCode, Problem } from '../model/errors.js';
import type { Notice, StateReport } from '../model/results.js';
import type { Subject } from '../model/subject.js';
import { count } from '../model/text.js';
import type { KnownState } from './add-context.js';

const CURED_BY_OFFLINE: readonly ErrorCode[] = [
  'no-credentials',
  'expired-credentials',
  'access-denied',
  'account-mismatch',
  'aws-unreachable',
  'no-region',
];

const OMITS_UNCHANGED: Notice = {
  message:
    'This preview leaves out what does not change. Make it with --show-sames, so that a change is judged beside the other schedules.',
};

export function notCompared({ code, message }: Problem, address: string): Problem {
  const offer = CURED_BY_OFFLINE.includes(code) ? ' Or use --offline to judge without AWS.' : '';
  return { code, message: `Not compared with AWS. ${message}${offer}`, address };
}

function noticesOn(judged: readonly Subject[]): Notice[] {
  const assumed = unique(
    judged.filter(({ accountAssumed }) => accountAssumed).map(({ place }) => place.account),
  );
  const untouched = judged.filter(({ planned }) => planned === 'none').length;
  const removed = judged.filter(({ isRemoved }) => isRemoved).length;
  return [
    ...(removed > 0
      ? [
          `The configuration no longer has ${count(removed, 'resource')} of this state. If that is not meant, check --config-dir and the variables.`,
        ]
      : []),
    ...assumed.map(
      (account) =>
        `Resources without an ARN were assumed to be in account ${String(account)}. Pass --account to confirm it.`,
    ),
    ...(untouched > 0
      ? [
          `This is a pre-apply check: it passes over ${count(untouched, 'resource')} that the plan leaves alone. Scan the state for those.`,
        ]
      : []),
  ].map((message) => ({ message }));
}

export function stateReport(
  known: KnownState,
  judged: readonly Subject[],
  problems: readonly Problem[],
): StateReport {
  const notices = [
    ...known.notices,
    ...noticesOn(judged),
    ...(known.state.omitsUnchanged ? [OMITS_UNCHANGED] : []),
  ];
  return {
    source: known.source,
    status: problems.length > 0 ? 'incomplete' : 'ok',
    format: known.state.format,
    ...(known.location.type === 'configuration' && { configurationOnly: true }),
    resources: unique(judged.flatMap(({ address, planned }) => (planned === 'none' ? [] : address))).length,
    ...(problems.length > 0 && { problems }),
    ...(notices.length > 0 && { notices }),
  };
}
