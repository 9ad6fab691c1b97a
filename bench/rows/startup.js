import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fixture } from '../inputs.js';
import { duration, race, run, times } from '../measure.js';
import { offlineScan } from '../offline-scan.js';

export async function startup(dir) {
  const folderWith = (...names) => {
    const folder = join(dir, String(names.length));
    for (const name of names) cpSync(fixture(`stale-start-aws6.46/${name}`), join(folder, name));
    return { dir: folder, files: ['terraform.tfstate'], stale: 4 };
  };
  const alone = folderWith('terraform.tfstate');
  const configured = folderWith('terraform.tfstate', 'main.tf', 'provider.tf');
  const [node, plain, parsing] = await race(
    21,
    () => run(process.execPath, ['-e', '0'], { cwd: dir }),
    () => offlineScan(alone),
    () => offlineScan(configured),
  );
  const row = (work, { ms }) => ({
    work,
    ours: duration(ms),
    peer: `\`node -e 0\`: ${duration(node.ms)}`,
    result: `${times(ms / node.ms)} its time`,
  });
  return [
    row('Offline scan of one small state', plain),
    row('The same, with its `.tf` files to parse', parsing),
  ];
}
