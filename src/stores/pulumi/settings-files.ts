// A project's Pulumi.yaml, and a stack's Pulumi.STACK.yaml.
import { readFile } from 'node:fs/promises';
import { posix, resolve } from 'node:path';
import { withoutLoneReturns } from '../../model/text.js';
import { decodeText } from '../../state/encoding.js';
import { dig, fieldsOf, textOf, type Fields } from '../../state/json/values.js';
import { fileError, isMissing } from '../refusals.js';

export interface PulumiSettingsFile {
  /** Relative to the working folder. */
  readonly path: string;
  readonly content: Fields;
  /** Where it stops being valid YAML, which leaves `content` empty. Pulumi is more lenient. */
  readonly invalidAt?: number;
}

async function readSettings(stem: string, cwd: string): Promise<PulumiSettingsFile | null> {
  for (const path of ['yaml', 'yml', 'json'].map((extension) => `${stem}.${extension}`)) {
    const bytes = await readFile(resolve(cwd, path)).catch((error: unknown) => {
      if (!isMissing(error)) throw fileError(path, 'read', error);
    });
    if (!bytes) continue;
    const { parseDocument } = await import('yaml');
    // The parser's errors would quote the file, which may hold secrets.
    const document = parseDocument(withoutLoneReturns(decodeText(bytes)), {
      logLevel: 'silent',
      merge: true,
    });
    const [error] = document.errors;
    return error
      ? { path, content: {}, invalidAt: error.linePos?.[0].line ?? 1 }
      : { path, content: fieldsOf(document.toJS()) };
  }
  return null;
}

export function readProjectFile(dir: string, cwd: string): Promise<PulumiSettingsFile | null> {
  return readSettings(posix.join(dir, 'Pulumi'), cwd);
}

/** The stack's name may begin with its organisation and project, and its file's name does not. */
export function stackFileStem(stack: string): string {
  return `Pulumi.${stack.slice(stack.lastIndexOf('/') + 1)}`;
}

export function readStackFile(
  project: PulumiSettingsFile,
  stack: string,
  cwd: string,
): Promise<PulumiSettingsFile | null> {
  const dir = textOf(project.content.stackConfigDir) ?? '';
  return readSettings(posix.join(posix.dirname(project.path), dir, stackFileStem(stack)), cwd);
}

/** Whether a plain `pulumi up` refreshes first. */
export function alwaysRefreshes(project: Fields): boolean {
  return dig(project, 'options', 'refresh') === 'always';
}
