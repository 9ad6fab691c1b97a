import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const INSTALL = fileURLToPath(new URL('../scripts/install-tools.js', import.meta.url));

/** The path of a peer, which is installed if need be. */
export function tool(name) {
  const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  return join(execFileSync(process.execPath, [INSTALL], options).trim(), 'main/bin', name);
}
