// What the reviewer of a migration should know, beside its steps.
import type { Finding } from '../model/finding.js';
import type { Entry } from '../model/plan.js';
import type { Notice } from '../model/results.js';
import { unique } from '../model/collections.js';
import { touches } from '../model/values.js';
import type { Choices } from '../plan/context.js';
import { pausesIn } from './operations/operation.js';
import { pauseBeyond } from './pauses.js';
import type { Proposal } from './proposal.js';

/** Notes are shown with an action's AWS write. An action that needs only a source edit has none, so its notes become notices. */
function editOnlyNotes({ action: { source, address }, changes, owed, end }: Proposal): string[] {
  return changes.length === 0 && owed.length > 0
    ? (end?.notes ?? []).map((note) => `${address} in ${source}: ${note}`)
    : [];
}

function longerPause({ action, forecast: { now }, row, operations, changes }: Proposal): string[] {
  const standing = !touches(changes, 'startTime') && pauseBeyond(action, row, pausesIn(operations), now);
  if (!standing) return [];
  const undo = standing.run === null ? '' : `run "schedfix rollback ${standing.run}", or `;
  return [
    `${action.address} in ${action.source} stays paused until ${standing.until}, which is later than the steps ask: a pause never moves a start back. To end that pause, ${undo}put the step "set: { startTime: null }" before this one.`,
  ];
}

/** If an apply resets a group's sizes during a pause, no scheduled run puts them right. */
function resetsDuringPauses(proposals: readonly Proposal[], findings: readonly Finding[]): string[] {
  const resized = new Set(
    proposals
      .filter(
        ({ operations, changes, end }) =>
          end?.waiting ?? (touches(changes, 'startTime') && operations.some(({ pause }) => pause)),
      )
      .flatMap(({ forecast: { family } }) => [family.resource, family.holder])
      .flatMap((subject) => (subject ? `${subject.address} in ${subject.source}` : [])),
  );
  return findings
    .filter(
      ({ rule, address, source }) =>
        rule === 'apply-resets-capacity' && resized.has(`${address} in ${source}`),
    )
    .map(
      ({ address, source, message }) =>
        `An apply during the pause would reset the sizes of ${address} in ${source}. ${message} To prevent that: schedfix repair --allow apply-resets-capacity --write-config`,
    );
}

export function proposalNotices(proposals: readonly Proposal[], findings: readonly Finding[]): Notice[] {
  const messages = [
    ...proposals.flatMap(editOnlyNotes),
    ...proposals.flatMap(longerPause),
    ...resetsDuringPauses(proposals, findings),
  ];
  return unique(messages).map((message) => ({ message }));
}

export function mergeNotices(entries: readonly Entry[], { via }: Choices): Notice[] {
  if (!entries.some(({ type }) => type === 'configuration')) return [];
  const message =
    via === 'source'
      ? 'Only the source changes. Commit the edits with the record, and give the plan of the apply to "schedfix status".'
      : 'Merge the configuration edits before the next apply, which would otherwise undo the migration.';
  return [{ message }];
}
