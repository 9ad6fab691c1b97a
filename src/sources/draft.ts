import type { EditGroup } from '../model/edits.js';
import type { DraftOptions, DraftRequest, Surveyed } from './request.js';
import { withCommentNotes } from './stale-comments.js';

/** Drafts the edits of those intents that change configuration, and that nothing holds back already. */
export async function draftEditsFor<R extends DraftRequest>(
  intents: readonly R[],
  survey: Surveyed,
  options: DraftOptions,
): Promise<EditGroup<R>[]> {
  const all = intents.filter(({ target, obstacles }) => target === 'configuration' && obstacles.length === 0);
  const wanted = all.filter(({ projectSetting }) => !projectSetting);
  const settings = all.filter(({ projectSetting }) => projectSetting);
  const inProjects =
    settings.length === 0
      ? []
      : await (await import('./pulumi-project.js')).draftProjectEdits(settings, options.cwd ?? '.');
  if (wanted.length === 0) return inProjects;
  const { draftEdits } = await import('./terraform/draft.js');
  return withCommentNotes(
    [...inProjects, ...(await draftEdits(wanted, survey, options))],
    options.cwd ?? '.',
  );
}
