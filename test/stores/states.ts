// Real states, and edits to them that leave a mark which a test can look for.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { fixture } from '../support/files.js';

export const TERRAFORM_STATE = readFileSync(fixture('terraform/bytes-terraform/terraform.tfstate'));
export const CHECKPOINT = readFileSync(fixture('pulumi/checkpoint-v3.json'));

export const terraformEdits = {
  edit(bytes: Buffer, mark: string): Buffer {
    const text = bytes
      .toString()
      .replace(/("serial": ?)(\d+)/, (_, key, serial) => `${key}${Number(serial) + 1}`)
      .replace(/("outputs": ?\{\s*"o": ?\{\s*"value": ?)"[^"]*"/, `$1"mark-${mark}"`);
    return Buffer.from(text);
  },
  markOf: (bytes: Buffer) => /"mark-(\w+)"/.exec(bytes.toString())?.[1],
};

export const pulumiEdits = {
  edit: (bytes: Buffer, mark: string) =>
    Buffer.from(bytes.toString().replace(/"note": "[^"]*"/, `"note": "mark-${mark}"`)),
  markOf: terraformEdits.markOf,
};

export const gzippedPulumiEdits = {
  edit: (bytes: Buffer, mark: string) => gzipSync(pulumiEdits.edit(gunzipSync(bytes), mark)),
  markOf: (bytes: Buffer) => pulumiEdits.markOf(gunzipSync(bytes)),
};

/** The content of every file under a folder, by path. */
export function filesIn(dir: string): Record<string, string> {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name));
  return Object.fromEntries(paths.map((path) => [path.slice(dir.length + 1), readFileSync(path, 'latin1')]));
}
