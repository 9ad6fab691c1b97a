import { posix } from 'node:path';
import type { Environment } from '../../environment/open.js';
import type { InlineProgram } from '../../environment/target-env.js';
import { SchedfixError } from '../../model/errors.js';
import { dig, textOf, type Fields } from '../../state/json/values.js';
import { inScratchFolder } from '../../stores/pulumi/inline.js';
import { runPulumi } from '../../stores/pulumi/run.js';
import {
  alwaysRefreshes,
  readProjectFile,
  readStackFile,
  stackFileStem,
  type PulumiSettingsFile,
} from '../../stores/pulumi/settings-files.js';
import { secretsProviderOf } from './exported-stack.js';
import { CannotRun, type StackLocation } from './transport.js';

/** Where Pulumi runs a stack's program. */
export interface ProjectFolder {
  readonly dir: string;
  /** Set for a program that is a function in this process. */
  readonly inline?: InlineProgram['run'];
  readonly alwaysRefreshes: boolean;
}

const PROVIDER_SETTINGS = ['secretsprovider', 'encryptedkey', 'encryptionsalt'];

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

function checkParsed(files: readonly (PulumiSettingsFile | null)[]): void {
  const invalid = files.find((file) => file?.invalidAt !== undefined);
  if (invalid)
    throw new CannotRun(
      'invalid-settings',
      `${invalid.path} is not valid YAML at line ${String(invalid.invalidAt)}, so what an update would do is not known. Correct it.`,
    );
}

/** Reads the project, and refuses one from which a refresh would silently give the stack another secrets provider. */
export async function checkProject(
  { dir, stack }: Pick<StackLocation, 'dir' | 'stack'>,
  exported: Buffer,
  cwd: string,
): Promise<ProjectFolder> {
  const project = await readProjectFile(dir, cwd);
  if (!project)
    throw new SchedfixError('not-found', `${dir} holds no Pulumi.yaml. Name the project's own folder.`);

  const settings = await readStackFile(project, stack, cwd);
  checkParsed([project, settings]);
  const [key] =
    Object.entries(providerSettings(exported) ?? {}).find(
      ([setting, value]) => textOf(settings?.content[setting]) !== value,
    ) ?? [];
  if (key !== undefined) {
    const stem = posix.join(dir, textOf(project.content.stackConfigDir) ?? '', stackFileStem(stack));
    const cause = settings ? `The ${key} in ${settings.path} is not the stack's` : `${stem}.yaml is missing`;
    throw new CannotRun(
      'invalid-settings',
      `${cause}, so Pulumi would change the stack's secrets provider. Restore the file that the stack was last updated with.`,
    );
  }
  return { dir, alwaysRefreshes: alwaysRefreshes(project.content) };
}

/** Gives a new workspace the stack's secrets provider, unless the workspace's own provider has already encrypted a value. */
function withProviderOf(exported: Buffer, settings: Fields = {}): Fields {
  if (JSON.stringify(settings.config ?? {}).includes('"secure":')) return settings;
  const others = Object.entries(settings).filter(([key]) => !PROVIDER_SETTINGS.includes(key));
  return { ...Object.fromEntries(others), ...providerSettings(exported) };
}

/** Runs `work` in the stack's project. An inline program gets a temporary one, so its workspace is never written to. */
export async function inProject<T>(
  location: StackLocation,
  exported: Buffer,
  { cwd, owner, stores: { env } }: Environment,
  work: (project: ProjectFolder) => Promise<T>,
): Promise<T> {
  if (location.inlineProject === undefined) return work(await checkProject(location, exported, cwd));
  const { stack } = location;
  const inline = owner?.inline;
  if (!inline?.run)
    throw new CannotRun(
      'usage',
      `An update of the stack ${stack} needs its inline program. Pass a Stack whose workspace has one in the option "targets".`,
    );
  checkParsed(inline.files ?? []);
  const files = {
    'Pulumi.yaml': { ...inline.project, main: undefined, stackConfigDir: undefined },
    [`${stackFileStem(stack)}.yaml`]: withProviderOf(exported, inline.stackSettings),
  };
  return inScratchFolder(files, async (dir) => {
    // Without a configuration of its own, the program gets that of the last update, which the backend keeps.
    if (!inline.stackSettings?.config && !inline.stackSettings?.environment)
      await runPulumi({ dir, stack }, ['config', 'refresh', '--force'], { cwd, env });
    return work({ ...(await checkProject({ dir, stack }, exported, cwd)), inline: inline.run });
  });
}
