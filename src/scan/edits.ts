import type { EditGroup } from '../declared/edits/drafter.js';
import type { Intent } from '../plan/intent.js';
import type { ScanOptions } from './options.js';
import type { Survey } from './survey.js';

/** Drafts the edits of those intents that change configuration, and that nothing holds back already. */
export async function draftEditsFor(
  intents: readonly Intent[],
  survey: Survey,
  options: ScanOptions,
): Promise<EditGroup<Intent>[]> {
  const all = intents.filter(({ target, obstacles }) => target === 'configuration' && obstacles.length === 0);
  const wanted = all.filter(({ projectSetting }) => !projectSetting);
  const settings = all.filter(({ projectSetting }) => projectSetting);
  const inProjects =
    settings.length === 0
      ? []
      : await (await import('./project-edits.js')).draftProjectEdits(settings, options.cwd ?? '.');
  if (wanted.length === 0) return inProjects;
  const { draftEdits } = await import('../declared/edit.js');
  const { surroundingsOf } = await import('./surroundings.js');
  return [...inProjects, ...(await draftEdits(wanted, await surroundingsOf(survey, options)))];
}
