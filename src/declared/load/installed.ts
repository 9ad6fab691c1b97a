import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { plainArguments } from '../../hcl/plain.js';
import { skim } from '../../hcl/skim.js';
import { spell } from '../../hcl/tree.js';
import { terraformDataDir } from '../../model/paths.js';
import { decodeText } from '../../state/encoding.js';

export interface InstalledModule {
  /** Relative to the root module. */
  readonly dir: string;
  readonly version: string | null;
}

/** What `terraform init` has installed, by call path such as `app.schedules`. */
export function readInstalledModules(root: string): Map<string, InstalledModule> {
  try {
    const text = decodeText(readFileSync(join(terraformDataDir(root), 'modules/modules.json')));
    const { Modules } = JSON.parse(text) as { Modules: Record<string, unknown>[] };
    return new Map(
      Modules.flatMap(({ Key, Dir, Version }): [string, InstalledModule][] =>
        typeof Key === 'string' && typeof Dir === 'string'
          ? [[Key, { dir: Dir.replaceAll('\\', '/'), version: typeof Version === 'string' ? Version : null }]]
          : [],
      ),
    );
  } catch {
    // Without a usable manifest no module counts as installed, and their values stay unknown.
    return new Map();
  }
}

/** The AWS provider's version in the text of a `.terraform.lock.hcl`. */
export function lockedProviderVersion(text: string): string | undefined {
  const versions = new Set(
    skim(text)
      ?.blocks.filter(({ labels: [address = ''] }) => /\/(hashicorp|opentofu)\/aws$/.test(address))
      .flatMap((provider) => provider.arguments.filter(({ name }) => name === 'version'))
      .map((version) => spell(plainArguments({ file: '', text }, version)?.[0]?.expression) ?? undefined),
  );
  // With an entry for each registry, only the tool in use knows which one counts.
  return versions.size === 1 ? [...versions][0] : undefined;
}
