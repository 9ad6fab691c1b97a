// What a folder's files declare, for the questions that come before a root is loaded.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  configurationFiles,
  isConfiguration,
  isOverride,
  isTerraformFile,
  isTofuFile,
} from '../../hcl/file-names.js';
import { toolShownAt } from '../../hcl/tool.js';
import {
  blocksOf,
  expressionOf,
  expressionsIn,
  literalsOf,
  type Body,
  type Expression,
} from '../../hcl/tree.js';
import type { TerraformTool } from '../../model/location.js';
import { compareText } from '../../model/text.js';
import { decodeText } from '../../state/encoding.js';
import type { Fields } from '../../state/json/values.js';

/** Several files as one body. */
export interface MergedFiles extends Body {
  /** The text of each file that does not parse, which is empty if the file cannot be read. */
  readonly broken: readonly string[];
}

function textIn(file: string): string | undefined {
  try {
    return decodeText(readFileSync(file));
  } catch {
    return undefined;
  }
}

/** A file that lacks the words in `mentioning` is passed over, so that most searches never load the parser. */
export async function readFiles(
  dir: string,
  names: readonly string[],
  mentioning = /\S/,
): Promise<MergedFiles> {
  const bodies: Body[] = [];
  const broken: string[] = [];
  for (const file of names) {
    const text = textIn(join(dir, file));
    if (text !== undefined && !mentioning.test(text)) continue;
    const body = text && (await (await import('../../hcl/read.js')).readBody({ file, text }));
    if (body) bodies.push(body);
    else broken.push(text ?? '');
  }
  return {
    arguments: bodies.flatMap((body) => body.arguments),
    blocks: bodies.flatMap(({ blocks }) => blocks),
    broken,
  };
}

async function readFolder(
  dir: string,
  choose: (names: string[]) => string[],
  mentioning?: RegExp,
): Promise<MergedFiles & { readonly names: readonly string[] }> {
  let names: string[];
  try {
    names = readdirSync(dir).sort(compareText);
  } catch {
    return { names: [], arguments: [], blocks: [], broken: [''] };
  }
  return { names, ...(await readFiles(dir, choose(names), mentioning)) };
}

/** The tool whose files a folder has, unless its lock file or a version manager's says otherwise. */
function toolByFiles(dir: string, names: readonly string[]): TerraformTool {
  if (!names.some(isTofuFile)) return toolShownAt(dir) ?? 'terraform';
  return (configurationFiles(names, 'terraform').length > 0 ? toolShownAt(dir) : undefined) ?? 'tofu';
}

export interface Backend {
  readonly type: string;
  /** Can hold credentials: never quote more than the names of places from it. */
  readonly config: Fields;
}

const NAMES_BACKEND = /\b(backend|cloud)\b/;

/** `undefined` where no backend is declared, and `null` where a broken file may declare the backend. */
type DeclaredBackend = Backend | null | undefined;

function backendIn(declared: MergedFiles): DeclaredBackend {
  const blocks = blocksOf(declared, 'terraform').flatMap((settings) =>
    blocksOf(settings, 'backend', 'cloud'),
  );
  const block = blocks.findLast(({ position }) => isOverride(position.file)) ?? blocks[0];
  if (block) return { type: block.labels[0] ?? block.type, config: literalsOf(block) };
  return declared.broken.some((text) => text === '' || NAMES_BACKEND.test(text)) ? null : undefined;
}

/** Only OpenTofu takes encryption, a variable in a backend, or `for_each` on a provider. */
function needsTofu(declared: Body): boolean {
  const settings = blocksOf(declared, 'terraform');
  return (
    settings.some((block) => 'encryption' in literalsOf(block)) ||
    settings
      .flatMap((block) => blocksOf(block, 'backend'))
      .flatMap(expressionsIn)
      .some((part) => part.type === 'name' && ['var', 'local'].includes(part.name)) ||
    blocksOf(declared, 'provider').some((block) => expressionOf(block, 'for_each'))
  );
}

/** A root's backend and the tool that runs the root, from one reading of its files. */
export async function readSetup(
  dir: string,
): Promise<{ backend: DeclaredBackend; tool: () => TerraformTool }> {
  const declared = await readFolder(
    dir,
    (names) => configurationFiles(names, names.some(isTofuFile) ? toolByFiles(dir, names) : undefined),
    /\b(backend|cloud|encryption)\b|^\s*"?provider\b/m,
  );
  return {
    backend: backendIn(declared),
    tool: () => (needsTofu(declared) ? 'tofu' : toolByFiles(dir, declared.names)),
  };
}

export async function toolOf(dir: string): Promise<TerraformTool> {
  return (await readSetup(dir)).tool();
}

export async function declaredBackend(dir: string): Promise<DeclaredBackend> {
  return (await readSetup(dir)).backend;
}

/** `null` where only a broken file may declare encryption. */
export async function declaresEncryption(dir: string): Promise<boolean | null> {
  const declared = await readFolder(dir, (names) => names.filter(isTerraformFile), /\bencryption\b/);
  if (blocksOf(declared, 'terraform').some((settings) => 'encryption' in literalsOf(settings))) return true;
  return declared.broken.length > 0 ? null : false;
}

/** The `source` of each module call, and of a unit, which may keep it in a local. */
export function sourcesIn({ blocks }: Body): Expression[] {
  return blocks
    .filter(({ type, position: { file } }) =>
      isTerraformFile(file) ? type === 'module' : type === 'terraform' || type === 'locals',
    )
    .flatMap((block) => expressionOf(block, 'source') ?? []);
}

/** The absolute paths of the local modules that these folders call. */
export async function modulesCalledBy(callers: Iterable<string>): Promise<Set<string>> {
  const called = new Set<string>();
  for (const dir of callers) {
    const declared = await readFolder(dir, (names) => names.filter(isConfiguration), /"\./);
    for (const source of sourcesIn(declared)) {
      const path = source.type === 'literal' ? String(source.value).replaceAll('\\', '/') : '';
      if (/^\.\.?(\/|$)/.test(path) && resolve(dir, path) !== dir) called.add(resolve(dir, path));
    }
  }
  return called;
}
