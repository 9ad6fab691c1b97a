// Whether Terraform or OpenTofu runs a root, by the files that either tool or a version manager has left.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { TerraformTool } from '../model/location.js';
import { skim } from './skim.js';

const TOOL_LISTS = ['.tool-versions', 'mise.toml', '.mise.toml'];

function textIn(dir: string, name: string): string {
  try {
    // Most of these files are absent, and an exception costs far more than a look.
    return existsSync(join(dir, name)) ? readFileSync(join(dir, name), 'utf8') : '';
  } catch {
    return '';
  }
}

function lockedBy(dir: string): TerraformTool | undefined {
  const text = textIn(dir, '.terraform.lock.hcl');
  const hosts = skim(text)?.blocks.map(({ labels }) => labels[0]?.split('/')[0]) ?? [];
  // OpenTofu also locks providers whose source names Terraform's registry, and then only its header tells.
  if (hosts.includes('registry.opentofu.org') || /^#.*"tofu init"/.test(text)) return 'tofu';
  return hosts.includes('registry.terraform.io') ? 'terraform' : undefined;
}

/** The nearest folder of the repository that pins a version decides. Pinning both tools says nothing. */
function pinnedBy(dir: string): TerraformTool | undefined {
  const listed = TOOL_LISTS.map((name) => textIn(dir, name)).join('\n');
  const [tofu, terraform] = ['opentofu', 'terraform'].map(
    (name) =>
      existsSync(join(dir, `.${name}-version`)) || new RegExp(`^"?${name}"?[ \\t=]`, 'm').test(listed),
  );
  if (tofu !== terraform) return tofu ? 'tofu' : 'terraform';
  return tofu || existsSync(join(dir, '.git')) || dirname(dir) === dir ? undefined : pinnedBy(dirname(dir));
}

/** Takes an absolute path. `undefined` where nothing shows the tool. */
export function toolShownAt(dir: string): TerraformTool | undefined {
  return lockedBy(dir) ?? pinnedBy(dir);
}
