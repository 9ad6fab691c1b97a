import type { EditGroup } from '../declared/edit.js';
import type { Intent } from '../plan/intent.js';
import type { ScanOptions } from './options.js';
import type { Survey } from './survey.js';

/** Drafts the edits of those intents that change configuration, and that nothing holds back already. */
export async function draftEditsFor(
  intents: readonly Intent[],
  survey: Survey,
  options: ScanOptions,
): Promise<EditGroup<Intent>[]> {
  const wanted = intents.filter(
    ({ target, obstacles }) => target === 'configuration' && obstacles.length === 0,
  );
  if (wanted.length === 0) return [];
  const { draftEdits } = await import('../declared/edit.js');
  const { surroundingsOf } = await import('./surroundings.js');
  return draftEdits(wanted, await surroundingsOf(survey, options));
}
