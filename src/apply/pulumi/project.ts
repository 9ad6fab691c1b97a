import { join } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import { readText } from '../../settings/read-text.js';
import { dig, textOf } from '../../state/json/values.js';
import { secretsProviderOf } from './exported-stack.js';
import type { StackLocation } from './transport.js';

export interface Project {
  /** `options.refresh: always`, under which a plain `pulumi up` refreshes first. */
  readonly alwaysRefreshes: boolean;
}

interface SettingsFile {
  readonly path: string;
  readonly content: unknown;
}

async function readSettings(stem: string, cwd: string): Promise<SettingsFile | null> {
  const { parseDocument } = await import('yaml');
  for (const path of ['yaml', 'yml', 'json'].map((extension) => `${stem}.${extension}`)) {
    const text = await readText(path, cwd, 'io-error');
    // A damaged file is for Pulumi to refuse, and the parser's errors would quote it.
    if (text !== null) return { path, content: parseDocument(text, { logLevel: 'silent' }).toJS() };
  }
  return null;
}

/** What a stack's settings must say to keep the secrets provider that its state has. */
function providerSettings(stack: Buffer): Record<string, unknown> | null {
  const provider = secretsProviderOf(stack);
  const state = (key: string): unknown => dig(provider, 'state', key);
  switch (dig(provider, 'type')) {
    case 'passphrase':
      return { encryptionsalt: state('salt'), encryptedkey: undefined };
    case 'cloud':
      return { secretsprovider: state('url'), encryptedkey: state('encryptedkey') };
    case 'service':
      return { encryptionsalt: undefined, encryptedkey: undefined };
    default:
      return null;
  }
}

/** Reads the project, and refuses one from which a refresh would silently give the stack another secrets provider. */
export async function checkProject(
  { dir, stack }: StackLocation,
  exported: Buffer,
  cwd: string,
): Promise<Project> {
  const project = await readSettings(join(dir, 'Pulumi'), cwd);
  if (!project)
    throw new SchedfixError('not-found', `${dir} holds no Pulumi.yaml. Name the project's own folder.`);

  const name = stack.slice(stack.lastIndexOf('/') + 1);
  const stem = join(dir, textOf(dig(project.content, 'stackConfigDir')) ?? '', `Pulumi.${name}`);
  const settings = await readSettings(stem, cwd);
  const [key] =
    Object.entries(providerSettings(exported) ?? {}).find(
      ([setting, value]) => textOf(dig(settings?.content, setting)) !== value,
    ) ?? [];
  if (key !== undefined) {
    const cause = settings ? `The ${key} in ${settings.path} is not the stack's` : `${stem}.yaml is missing`;
    throw new SchedfixError(
      'invalid-settings',
      `${cause}, so Pulumi would change the stack's secrets provider. Restore the file that the stack was last updated with, or repair with --via aws.`,
    );
  }
  return { alwaysRefreshes: dig(project.content, 'options', 'refresh') === 'always' };
}
