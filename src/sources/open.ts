// Picks the editor of a file's language. A parser loads only when such a file is opened.
import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import { syntaxErrorAt } from '../model/slips.js';
import { decodeText } from '../state/encoding.js';
import { isPulumiProjectFile } from '../stores/discover/names.js';
import type { SourceFile } from './editor.js';

/** `undefined` if the file is not UTF-8, or does not parse. */
export async function openSource(file: string, content: Buffer): Promise<SourceFile | undefined> {
  if (!isUtf8(content)) return undefined;
  if (isPulumiProjectFile(basename(file)))
    return (await import('./yaml.js')).YamlFile.of(new TextDecoder().decode(content));
  const opened = await (await import('./terraform/file.js')).EditableFile.of(file, content);
  return 'refusal' in opened ? undefined : opened;
}

/** The message for the first syntax error in a Terraform file or a `Pulumi.yaml`. `undefined` if the whole file parses. */
export async function syntaxErrorIn(file: string, content: Buffer): Promise<string | undefined> {
  const source = { file, text: decodeText(content) };
  const line = isPulumiProjectFile(basename(file))
    ? (await import('./yaml.js')).errorLineIn(source.text)
    : await (await import('./terraform/outline.js')).errorLineIn(source);
  return line === undefined ? undefined : syntaxErrorAt(source, line);
}
