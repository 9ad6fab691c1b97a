import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { isOverride } from '../../hcl/file-names.js';
import { loadParser, type WithTree } from '../../hcl/parser.js';
import { mayDeclare } from '../../hcl/skim.js';
import {
  argumentOf,
  expressionOf,
  literalOf,
  spell,
  type Body,
  type Section,
  type Source,
} from '../../hcl/tree.js';
import { SPECS } from '../../kinds/index.js';
import { once } from '../../model/collections.js';
import type { UnreadPath } from '../../model/coverage.js';
import { shellCommand } from '../../model/text.js';
import { attributeName, TERRAFORM_TYPES, type ResourceType } from '../../state/attributes.js';
import { unjudgedEntry } from '../../state/unjudged.js';
import { parseAddress } from '../address.js';
import { checkLimit } from '../limits.js';
import {
  type Handover,
  type Module,
  type ModuleCall,
  type MovedBlock,
  type ResourceDefinition,
} from '../module.js';
import { toBlock } from './block.js';
import { isInToolCache, type Files, type TextFile } from './files.js';
import { readInstalledModules } from './installed.js';
import {
  blocksByType,
  mergeBlocks,
  mergeLocals,
  repeatedNames,
  type BlocksByType,
  type Merged,
  type ParsedFile,
} from './merge.js';
import { parseFile } from './parse-file.js';
import { Repository } from './repository.js';
import { assignedNamesIn, codeOf, looksScheduled } from './text.js';
import { unjudgedTypesIn } from './unjudged.js';

const JUDGED_TYPE = new RegExp(`\\b(?:${[...TERRAFORM_TYPES.keys()].join('|')})\\b`);
const LOCAL_SOURCE = /^\.\.?([/\\]|$)/;
const KNOWN_BLOCKS = ['resource', 'module', 'variable', 'locals', 'output', 'moved', 'terraform'];

/** A parsed module folder. Its calls are resolved later, since they depend on where the module is called from. */
type ModuleFolder = Omit<Module, 'calls' | 'path'> & {
  readonly calls: ReadonlyMap<string, Merged & Pick<ModuleCall, 'passesSchedule'>>;
};

type Callee = Pick<ModuleCall, 'module' | 'helper'>;

const UNREAD: Callee = { module: null };

interface Site {
  readonly dir: string;
  /** The names of the calls that lead here. */
  readonly path: readonly string[];
  readonly ancestors: readonly string[];
  readonly downloaded: boolean;
}

/** The root module in `root` with every module under it: `null` if none of it can be used or could matter. */
export async function loadModules(
  root: string,
  names: readonly string[],
  cwd: string,
  files: Files,
  /** Picks a folder's configuration among its files. */
  choose: (dir: string, names: readonly string[]) => string[],
  /** Where `init` was run. Terragrunt runs it in a copy. */
  workingDir = root,
): Promise<{ root: Module | null; unread: UnreadPath[] }> {
  const listings = new Map([[root, names]]);
  const folders = new Map<string, { matters: boolean; parse: () => ModuleFolder | null }>();
  const unread: UnreadPath[] = [];
  const sources: Source[] = [];
  let callCount = 0;
  const installed = once(() => readInstalledModules(resolve(cwd, workingDir)));

  async function load(site: Site): Promise<Callee> {
    const absolute = resolve(cwd, site.dir);
    if (site.ancestors.includes(absolute)) return UNREAD;
    const downloaded = site.downloaded || isInToolCache(absolute);
    const key = `${String(downloaded)} ${absolute}`;
    if (!listings.has(site.dir)) listings.set(site.dir, files.list(site.dir));
    const wanted = choose(site.dir, listings.get(site.dir) ?? []);
    if (wanted.length === 0) {
      leaveUnread(site.path, 'a module whose folder has no configuration');
      return UNREAD;
    }
    if (!folders.has(key)) {
      const own = wanted.map((name) => files.read(site.dir, name));
      sources.push(...own.filter((source) => source !== null));
      const matters = files.trial !== undefined || own.some((source) => source && couldMatter(source));
      // A root with nothing relevant is never parsed, so the parser need not be loaded.
      if (!matters && site.path.length === 0) return UNREAD;
      const withTree = await loadParser();
      folders.set(key, { matters, parse: once(() => parseFolder(wanted, own, downloaded, files, withTree)) });
    }
    const { matters, parse } = folders.get(key) ?? {};
    const path = relative(resolve(cwd, root), absolute).replaceAll(sep, '/') || '.';
    const helper = once(() => {
      const parsed = parse?.();
      return parsed ? { ...parsed, calls: new Map(), path } : null;
    });
    if (!matters) return { module: null, helper };
    const folder = parse?.();
    if (!folder) return UNREAD;

    const calls = new Map<string, ModuleCall>();
    for (const [name, call] of folder.calls) {
      const { body, section, passesSchedule } = call;
      const callPath = [...site.path, name];
      checkLimit('calls', ++callCount);
      checkLimit('depth', callPath.length);
      const found = locate(call, callPath, site);
      const callee = found
        ? await load({ ...found, path: callPath, ancestors: [...site.ancestors, absolute] })
        : UNREAD;
      calls.set(`module.${name}`, {
        ...callee,
        version: found?.version,
        body,
        passesSchedule,
        position: section.position,
        end: section.end,
      });
    }
    return { module: { ...folder, calls, path } };
  }

  function locate(
    { body: call, passesSchedule }: Pick<ModuleCall, 'body' | 'passesSchedule'>,
    path: readonly string[],
    caller: Site,
  ): (Pick<Site, 'dir' | 'downloaded'> & Pick<ModuleCall, 'version'>) | null {
    const source = literalOf(call, 'source');
    if (typeof source === 'string' && LOCAL_SOURCE.test(source)) {
      return { dir: join(caller.dir, source.replaceAll('\\', '/')), downloaded: caller.downloaded };
    }
    const copy = installed().get(path.join('.'));
    const pinned = /^=?\s*v?(\d+\.\d+\.\d+)$/.exec(String(literalOf(call, 'version')))?.[1];
    // A copy that the next init will replace says nothing about what is declared now.
    if (!copy || (pinned && copy.version && pinned !== copy.version))
      return leaveUnread(path, 'a module that is not installed', passesSchedule());
    return {
      dir: isAbsolute(copy.dir) ? copy.dir : join(workingDir, copy.dir),
      downloaded: true,
      version: copy.version ?? pinned,
    };
  }

  function leaveUnread(path: readonly string[], reason: string, passesSchedule = false): null {
    const name = path.map((call) => `module.${call}`).join('.');
    const command = shellCommand(['terraform', ...(root === '.' ? [] : [`-chdir=${root}`]), 'get']);
    unread.push({ path: root, reason, name, command, ...(passesSchedule && { passesSchedule }) });
    return null;
  }

  const { module } = await load({ dir: root, path: [], ancestors: [], downloaded: false });
  const repository = new Repository(root, cwd);
  const unjudged = await unjudgedTypesIn(sources, (path) => repository.read(resolve(cwd, path))?.text);
  return { root: module, unread: [...unread, ...unjudged.map((type) => unjudgedEntry(root, type))] };
}

function parseFolder(
  wanted: readonly string[],
  sources: readonly (TextFile | null)[],
  downloaded: boolean,
  files: Files,
  withTree: WithTree,
): ModuleFolder | null {
  const results = sources.map((source): ParsedFile | null => {
    const body = source && parseFile(source, files, withTree);
    return body && { body, ...source };
  });
  // An override file can change any block, while other files can only add their own.
  if (wanted.some((name, index) => isOverride(name) && !results[index])) return null;

  const parsed = results.filter((result) => result !== null);
  const sections = parsed.flatMap(({ body }) => body.blocks);
  const byType = blocksByType(parsed);
  const bodiesOf = (type: string): Map<string, Body> =>
    new Map([...mergeBlocks(byType, type)].map(([name, { body }]) => [name, body]));
  return {
    resources: resourcesOf(byType, downloaded),
    calls: new Map(
      Array.from(mergeBlocks(byType, 'module'), ([name, call]) => [
        name,
        { passesSchedule: () => looksScheduled(call, parsed), ...call },
      ]),
    ),
    variables: bodiesOf('variable'),
    locals: mergeLocals(byType),
    outputs: bodiesOf('output'),
    providers: bodiesOf('provider'),
    otherBlocks: sections.filter(({ type }) => !KNOWN_BLOCKS.includes(type)),
    moves: sections.flatMap(toMoves),
    handovers: sections.flatMap(toHandovers),
    repeats: repeatedNames(byType),
    code: once(() => codeOf(parsed)),
    assignedNames: once(() => assignedNamesIn(parsed)),
    downloaded,
    runsRemotely: sections.some(isRemoteBackend),
    // Last, since reading the blocks above can reveal a syntax error.
    partial: sources.some((source) => !source || files.troubleWith(source.file)),
  };
}

/** A generator that fails leaves an empty `.tf.json`, which Terraform refuses. It may have held anything. */
function couldMatter({ file, text }: Source): boolean {
  return (
    JUDGED_TYPE.test(text) ||
    mayDeclare(text, 'module', 'removed') ||
    (file.endsWith('.json') && text.trim() === '')
  );
}

/** Some types are schedules only with a certain argument. Without that argument, the block is an ordinary resource. */
function judgedType(type: string, body: Body): ResourceType | undefined {
  const found = TERRAFORM_TYPES.get(type);
  const needed = found && SPECS[found.kind].onlyWith;
  return needed && !argumentOf(body, attributeName('terraform', found.kind, needed)) ? undefined : found;
}

function resourcesOf(byType: BlocksByType, downloaded: boolean): Map<string, ResourceDefinition> {
  const resources = new Map<string, ResourceDefinition>();
  for (const [name, merged] of mergeBlocks(byType, 'resource')) {
    const [type = ''] = merged.section.labels;
    const resourceType = judgedType(type, merged.body);
    resources.set(name, {
      body: merged.body,
      judged: resourceType && { ...resourceType, block: toBlock(merged, resourceType.kind, downloaded) },
    });
  }
  return resources;
}

function toMoves(section: Section): MovedBlock[] {
  if (section.type !== 'moved') return [];
  const [from = [], to = []] = ['from', 'to'].map((name) =>
    parseAddress(spell(expressionOf(section, name)) ?? ''),
  );
  return from.length > 0 && to.length > 0 ? [{ from, to, position: section.position }] : [];
}

/** Without `destroy`, Terraform destroys the resource and OpenTofu forgets it, so only `destroy = true` rules a handover out. */
function toHandovers(section: Section): Handover[] {
  if (section.type !== 'removed') return [];
  const from = parseAddress(spell(expressionOf(section, 'from')) ?? '');
  const destroys = section.blocks.some(
    (block) => block.type === 'lifecycle' && literalOf(block, 'destroy') === true,
  );
  return from.length > 0 && !destroys ? [{ from, position: section.position }] : [];
}

function isRemoteBackend(section: Section): boolean {
  if (section.type !== 'terraform') return false;
  return section.blocks.some((block) => block.type === 'cloud' || block.labels[0] === 'remote');
}
