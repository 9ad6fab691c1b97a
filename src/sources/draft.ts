import type { EditGroup } from './terraform/drafter.js';
import type { Intent } from '../plan/intent.js';
import type { ScanOptions } from '../scan/options.js';
import type { Survey } from '../scan/survey.js';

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
      : await (await import('./pulumi-project.js')).draftProjectEdits(settings, options.cwd ?? '.');
  if (wanted.length === 0) return inProjects;
  const { draftEdits } = await import('./terraform/draft.js');
  const { surroundingsOf } = await import('./terraform/surroundings.js');
  return [...inProjects, ...(await draftEdits(wanted, await surroundingsOf(survey, options)))];
}
