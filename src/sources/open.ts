// Picks the editor of a file's language. A parser loads only when such a file is opened.
import { isDataFile } from '../hcl/file-names.js';
import type { Source } from '../hcl/tree.js';
import { syntaxErrorAt } from '../model/slips.js';
import { decodeText, isUtf8Text } from '../state/encoding.js';
import type { TerraformInputFile, SourceFile } from './editor.js';

export function isScript(file: string): boolean {
  return /\.[cm]?[jt]s$/.test(file);
}

/** A file that Terraform or Terragrunt reads, or the line of its first syntax error. */
export async function parseTerraformInput(
  source: Source,
): Promise<TerraformInputFile | { readonly errorLine: number }> {
  if (!isDataFile(source.file)) return (await import('./terraform/file.js')).HclFile.of(source);
  const { YamlFile, errorLineIn } = await import('./yaml/file.js');
  return YamlFile.of(source.text, source.file) ?? { errorLine: errorLineIn(source.text) ?? 1 };
}

async function parse(source: Source): Promise<SourceFile | { readonly errorLine: number }> {
  if (!isScript(source.file)) return parseTerraformInput(source);
  const { ScriptFile, errorLineIn } = await import('./pulumi/script/file.js');
  return ScriptFile.of(source.text, source.file) ?? { errorLine: errorLineIn(source.text, source.file) ?? 1 };
}

/** `undefined` if the file is not UTF-8, or does not parse. */
export async function openSource(file: string, content: Buffer): Promise<SourceFile | undefined> {
  if (!isUtf8Text(content)) return undefined;
  const parsed = await parse({ file, text: decodeText(content) });
  return 'errorLine' in parsed ? undefined : parsed;
}

/** The message for a file's first syntax error. `undefined` if the whole file parses. */
export async function syntaxErrorIn(file: string, content: Buffer): Promise<string | undefined> {
  const source = { file, text: decodeText(content) };
  const parsed = await parse(source);
  return 'errorLine' in parsed ? syntaxErrorAt(source, parsed.errorLine) : undefined;
}
