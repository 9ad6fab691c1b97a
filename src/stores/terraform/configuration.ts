// Cheap looks at configuration text, for the questions that come before any parsing.
import { readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { decodeText } from '../../state/encoding.js';

const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*")|(?:#|\/\/).*|^\s*\/\*[^]*?\*\//gm;

export function isTerraformFile(name: string): boolean {
  return /^[^.].*\.(tf|tofu)(\.json)?$/.test(name);
}

export function isTerragruntFile(name: string): boolean {
  return name === 'terragrunt.hcl' || name === 'terragrunt.hcl.json';
}

/** The text of a folder's files, joined and without comments. */
export interface ConfigurationText {
  readonly terraform: string;
  readonly terragrunt: string | undefined;
  /** Whether every file could be read. The parser reports the ones that cannot. */
  readonly complete: boolean;
}

/** Files that do not match `mentioning` are left out, which spares taking the comments out of them. */
export async function readConfiguration(dir: string, mentioning = /^/): Promise<ConfigurationText> {
  const names = await readdir(dir).catch(() => undefined);
  let complete = names !== undefined;
  const read = (wanted: (name: string) => boolean): string | undefined => {
    let text: string | undefined;
    for (const name of names?.filter(wanted) ?? []) {
      try {
        const content = decodeText(readFileSync(join(dir, name)));
        const code = mentioning.test(content) ? content.replace(STRING_OR_COMMENT, '$1') : '';
        text = `${text ?? ''}${code}\n`;
      } catch {
        complete = false;
      }
    }
    return text;
  };
  const terraform = read(isTerraformFile) ?? '';
  return { terraform, terragrunt: read(isTerragruntFile), complete };
}

/** The absolute paths of the local modules that these folders call. */
export async function modulesCalledBy(callers: Iterable<string>): Promise<Set<string>> {
  const called = new Set<string>();
  for (const dir of callers) {
    const { terraform, terragrunt = '' } = await readConfiguration(dir, /"\.\.?[/"]/);
    for (const [, source = ''] of (terraform + terragrunt).matchAll(
      /\bsource"?\s*[=:]\s*"(\.\.?(?:\/[^"]*)?)"/g,
    ))
      if (resolve(dir, source) !== dir) called.add(resolve(dir, source));
  }
  return called;
}

export function declaredBackend(text: string): string | undefined {
  const block = /(?:^|[{\s])backend\s+"?(\w+)"?\s*\{|"backend"\s*:[\s[]*\{\s*"(\w+)"\s*:[\s[]*\{/.exec(text);
  if (block) return block[1] ?? block[2];
  return /(?:^|[{\s])cloud\s*\{|"cloud"\s*:[\s[]*\{/.test(text) ? 'cloud' : undefined;
}

/** Arguments by name, those of nested blocks among them. One that is no literal is `null`. */
export type Arguments = Readonly<Record<string, unknown>>;

export function argumentsIn(text: string): Arguments {
  const found = text
    .replace(STRING_OR_COMMENT, '$1')
    .matchAll(/(\w+)"?\s*[=:]\s*(?:"([^"$]*)"|"[^"]*"|(true))?/g);
  return Object.fromEntries(
    Array.from(found, ([, name = '', literal, isTrue]) => [name, literal ?? (isTrue ? true : null)]),
  );
}

export function backendArguments(text: string): Arguments {
  const block = /\bbackend(?:\s+"?\w+"?\s*|"\s*:[\s[]*\{\s*"\w+"\s*:[\s[]*)\{((?:[^{}]|\{[^{}]*\})*)\}/.exec(
    text,
  );
  return argumentsIn(block?.[1] ?? '');
}

export function declaresEncryption(text: string): boolean {
  return /(?:^|[{\s])encryption\s*\{|"encryption"\s*:[\s[]*\{/.test(text);
}
