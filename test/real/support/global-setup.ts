import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export default function installTools(): void {
  const script = fileURLToPath(new URL('../../../scripts/install-tools.js', import.meta.url));
  execFileSync(process.execPath, [script], { stdio: ['ignore', 'ignore', 'inherit'] });
}
