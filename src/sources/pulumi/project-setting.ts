import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { syntaxErrorIn } from '../open.js';
import { REFUSALS } from '../refusals.js';
import type { DraftRequest } from '../request.js';
import { YamlFile } from '../yaml/file.js';
import { groupBy } from '../../model/collections.js';
import type { EditGroup } from '../../model/edits.js';

async function draft<R extends DraftRequest>(
  requests: readonly [R, ...R[]],
  cwd: string,
): Promise<EditGroup<R>> {
  const [{ subject, projectSetting }] = requests;
  const file = subject.project?.file;
  const bytes = file === undefined ? undefined : await readFile(resolve(cwd, file)).catch(() => undefined);
  if (bytes && !isUtf8(bytes)) return { requests, refusal: REFUSALS['not-utf-8'] };
  const yaml = bytes && file !== undefined && YamlFile.of(new TextDecoder().decode(bytes), file);
  if (yaml && projectSetting) {
    const { path, value } = projectSetting;
    const edit = {
      path,
      before: yaml.valueAt(path),
      after: file.endsWith('.json') ? JSON.stringify(value) : value,
    };
    const step = {
      type: 'edit-value',
      address: subject.address,
      line: yaml.lineOf(edit),
      changes: [],
      ...edit,
    } as const;
    if (yaml.withValues([edit])) return { requests, steps: [{ file, step, requests }] };
  }
  const mistake = bytes && file !== undefined ? await syntaxErrorIn(file, bytes) : undefined;
  return {
    requests,
    refusal:
      mistake ??
      'The project file cannot be edited without changing something else in it. Make the change by hand.',
  };
}

/** One edit for each setting of a Pulumi project, however many of its stacks and resources ask for it. */
export function draftProjectEdits<R extends DraftRequest>(
  intents: readonly R[],
  cwd: string,
): Promise<EditGroup<R>[]> {
  const groups = groupBy(intents, ({ subject, projectSetting }) =>
    JSON.stringify([subject.project?.file, projectSetting]),
  );
  return Promise.all(Array.from(groups.values(), (requests) => draft(requests, cwd)));
}
