import { resolve } from 'node:path';
import { groupBy } from '../model/collections.js';
import type { EditGroup } from '../model/edits.js';
import type { DraftOptions, DraftRequest, ScanForEdits } from './request.js';
import { withCommentNotes } from './stale-comments.js';

/** Drafts edits for the intents that change configuration and are not held back already. */
export async function draftEditsFor<R extends DraftRequest>(
  intents: readonly R[],
  scanFleet: ScanForEdits,
  options: DraftOptions,
): Promise<EditGroup<R>[]> {
  const all = intents.filter(({ target, obstacles }) => target === 'configuration' && obstacles.length === 0);
  const { cwd = '.' } = options;
  const settings = all.filter(({ projectSetting }) => projectSetting);
  const values = groupBy(
    all.filter(({ projectSetting }) => !projectSetting),
    ({ subject }) => subject.tool,
  );
  const [pulumi, terraform] = [values.get('pulumi'), values.get('terraform')];
  const groups = [
    ...(settings.length > 0
      ? await (await import('./pulumi/project-setting.js')).draftProjectEdits(settings, cwd)
      : []),
    ...(pulumi ? await (await import('./pulumi/draft.js')).draftValueEdits(pulumi, scanFleet, cwd) : []),
    ...(terraform
      ? await (await import('./terraform/draft.js')).draftEdits(terraform, scanFleet, options)
      : []),
  ];
  const noted = await withCommentNotes(groups, cwd);
  return terraform
    ? (await import('./terraform/regeneration.js')).withStackNotes(noted, resolve(cwd))
    : noted;
}
