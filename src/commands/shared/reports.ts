import { resolve } from 'node:path';
import type { Plan } from '../../model/plan.js';
import type { ScanResult } from '../../model/results.js';
import { selectsAddress } from '../../scan/select.js';
import type { Survey } from '../../scan/survey.js';
import type { Timeline } from '../../timeline/types.js';

export const DEFAULT_DAYS = 7;

export async function timelineOf(
  { states, result }: Survey,
  addresses: readonly string[] | undefined,
  days = DEFAULT_DAYS,
): Promise<Timeline> {
  const { buildTimeline } = await import('../../timeline/build.js');
  const subjects = states
    .flatMap((state) => state.subjects)
    .filter(({ address }) => selectsAddress({ addresses }, address));
  return buildTimeline(subjects, result.findings, { now: result.now, days });
}

export async function html(
  title: string,
  result: ScanResult,
  timeline: Timeline,
  plan?: Plan,
): Promise<string> {
  return (await import('../../report/html/index.js')).renderHtml({ title, result, timeline, plan });
}

export async function saveFile(file: string, content: string): Promise<void> {
  await (await import('../../apply/write-file.js')).writeDocument(file, resolve(file), content);
}
