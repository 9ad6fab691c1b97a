// One Terragrunt file as one unit reads it.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readsFile } from '../../../hcl/file-names.js';
import {
  blocksOf,
  expressionOf,
  fromJson,
  literal,
  literalOf,
  type Body,
  type Expression,
  type ExpressionOf,
  type Loop,
  type Section,
} from '../../../hcl/tree.js';
import type { Position } from '../../../model/block.js';
import { cached } from '../../../model/collections.js';
import type { ValuePath } from '../../../model/plan.js';
import {
  aliasOf,
  callOf,
  FAILURE,
  isScope,
  memberIn,
  objectOf,
  partsIn,
  scopeOf,
  unaliased,
  withChildren,
  unknownFrom,
} from './closed.js';
import { findInParentFolders, folderFrom, isFolder, UNIT_FILE, type Folders } from './paths.js';
import { nearby, type UnitReader } from './reading.js';

/** Thirty locals that each use the previous local twice would expand to a billion parts. */
const MAX_PARTS = 100_000;
/** Stops a cycle of files that read one another. */
const MAX_DEPTH = 20;

/** The file functions that are evaluated. The result of any other, such as `filemd5`, is unknown but changes with the file. */
const EVALUATED = ['file', 'fileexists', 'templatefile'];

export interface TerragruntContext extends Omit<Folders, 'included'> {
  readonly reading: UnitReader;
  /** What a stack passes to the unit. */
  readonly values: () => Expression | undefined;
  /** How many calls of `read_terragrunt_config` have led here. */
  readonly depth?: number;
}

interface Include {
  readonly label: string | undefined;
  readonly strategy: unknown;
  /** `null` where the file cannot be found or read. */
  readonly config: Config | null;
}

/** An argument other than `inputs` and the locals, such as `remote_state.config`. */
export interface TerragruntSetting {
  readonly name: string;
  readonly position: Position;
  readonly expression: Expression;
}

export class Config {
  private readonly locals: Expression;
  private readonly closing = new Set<string>();
  private readonly reads = new Map<string, Expression>();
  private knownIncludes: readonly Include[] | undefined;

  /** `path` is where Terragrunt reads the file, which may be a copy. Gives `null` if there is no such file, or it does not parse. */
  static open(path: string, context: TerragruntContext, isIncluded = false): Config | null {
    const file = context.originOf(path);
    const body = existsSync(file) ? context.reading.bodyOf(file) : null;
    return body && new Config(path, file, body, context, isIncluded);
  }

  private constructor(
    private readonly path: string,
    private readonly file: string,
    readonly body: Body,
    private readonly context: TerragruntContext,
    private readonly isIncluded: boolean,
  ) {
    const locals = { arguments: blocksOf(body, 'locals').flatMap((block) => block.arguments), blocks: [] };
    this.locals = scopeOf(
      () => {
        context.reading.used.push({ file, path: ['locals'] });
        return locals.arguments.map(({ name }) => name);
      },
      (name) => {
        if (this.closing.has(name)) return context.reading.untraceable();
        this.closing.add(name);
        const local = this.argument(locals, name, ['locals']);
        return local && aliasOf(local);
      },
    );
  }

  get inputs(): Expression | undefined {
    return this.argument(this.body, 'inputs');
  }

  /** Terragrunt allows one level of includes. */
  get includes(): readonly Include[] {
    if (this.knownIncludes) return this.knownIncludes;
    this.knownIncludes = [];
    return (this.knownIncludes = (this.isIncluded ? [] : blocksOf(this.body, 'include')).map((block) => {
      const path = this.pathFrom(this.argumentIn(block, 'path'), this.context.dir);
      return {
        label: block.labels[0],
        strategy: literalOf(block, 'merge_strategy'),
        config: path === undefined ? null : Config.open(path, this.context, true),
      };
    }));
  }

  /** The includes that are merged into this file, the weakest first. */
  get merged(): Include[] {
    return this.includes.filter(({ strategy }) => strategy !== 'no_merge');
  }

  /** The closed expression of an argument. `above` is the path of `body` in the file. */
  argument(body: Body, name: string, above: ValuePath = []): Expression | undefined {
    const expression = expressionOf(body, name);
    this.context.reading.used.push({ file: this.file, path: [...above, name] });
    return expression && this.close(expression, []);
  }

  argumentIn(block: Section, name: string): Expression | undefined {
    return this.argument(block, name, [block.type, ...block.labels]);
  }

  settings(body = this.body, above: ValuePath = []): TerragruntSetting[] {
    const isTop = body === this.body;
    return [
      ...body.arguments.flatMap(({ name, position }) => {
        const expression = isTop && name === 'inputs' ? undefined : this.argument(body, name, above);
        return expression ? { name: [...above, name].join('.'), position, expression } : [];
      }),
      ...body.blocks
        .filter(({ type }) => !isTop || type !== 'locals')
        .flatMap((block) => this.settings(block, [...above, block.type, ...block.labels])),
    ];
  }

  private close(written: Expression, loops: readonly Loop[]): Expression {
    const { reading } = this.context;
    const at = written.at && { ...written.at, file: nearby(this.file, reading.cwd) };
    const expression = withChildren({ ...written, at }, (child, loop) =>
      this.close(child, loop ? [...loops, loop] : loops),
    );
    const isBound =
      expression.type === 'name' &&
      loops.some(({ keyName, valueName }) => [keyName, valueName].includes(expression.name));
    const meaning = isBound ? undefined : this.meaningOf(expression, loops);
    const closed = meaning && meaning !== expression ? aliasOf(meaning, at) : expression;
    // Counting the parts of a scope would close every member.
    return isScope(closed) || partsIn(closed) <= MAX_PARTS ? closed : aliasOf(reading.untraceable(), at);
  }

  /**
   * Resolves a reference or function of Terragrunt's, whose children are closed already. `undefined`
   * leaves the expression as it is.
   */
  private meaningOf(expression: Expression, loops: readonly Loop[]): Expression | undefined {
    switch (expression.type) {
      case 'opaque':
        return this.context.reading.untraceable();
      case 'name':
        return this.named(expression.name);
      case 'attribute':
        return memberIn(expression.of, expression.name, expression);
      case 'index':
        return expression.key.type === 'literal' && typeof expression.key.value === 'string'
          ? memberIn(expression.of, expression.key.value, expression)
          : undefined;
      case 'call':
        return this.called(expression, loops);
      default:
        return undefined;
    }
  }

  private named(name: string): Expression | undefined {
    if (name === 'local') return this.locals;
    if (name === 'values') return this.context.values();
    if (name !== 'include') return undefined;
    const exposed = (label: string | undefined): Expression | undefined => {
      const include = this.includes.find((other) => other.label === label);
      return include && (include.config?.exposed() ?? unknownFrom(literal(label ?? '')));
    };
    return exposed(undefined) ?? scopeOf(() => this.includes.flatMap(({ label }) => label ?? []), exposed);
  }

  /** The file as `include.NAME` and `read_terragrunt_config` give it. */
  private exposed(): Expression {
    return scopeOf(
      () => ['locals', 'inputs'],
      (name) => {
        if (name === 'locals') return this.locals;
        const layers = [...this.merged.map(({ config }) => config), this];
        if (name !== 'inputs') {
          const settings = layers.flatMap((layer) => layer?.settings() ?? []);
          const own = settings.filter((setting) => setting.name.split('.')[0] === name);
          return unknownFrom(literal(name), ...own.map(({ expression }) => expression));
        }
        const inputs = layers.flatMap((layer) => (layer ? (layer.inputs ?? []) : unknownFrom()));
        const isDeep = this.merged.some(({ strategy }) => strategy === 'deep');
        if (inputs.length <= 1) return inputs[0] ?? objectOf([]);
        return isDeep ? unknownFrom(...inputs) : callOf('merge', ...inputs);
      },
    );
  }

  private called(call: ExpressionOf<'call'>, loops: readonly Loop[]): Expression | undefined {
    const { reading, originOf, dir } = this.context;
    const [first, second] = call.operands;
    const folders = { ...this.context, included: () => this.includedFolder(reading.textOf(first)) };
    if (call.name === 'get_terraform_commands_that_need_vars') return fromJson(['apply', 'plan']);
    if (call.name === 'find_in_parent_folders') {
      const name = first ? reading.textOf(first) : UNIT_FILE;
      const found = name && findInParentFolders(name, folders);
      return name === undefined ? undefined : found ? literal(found) : (second ?? FAILURE);
    }
    if (call.name === 'read_terragrunt_config') {
      const path = this.pathFrom(first, dir, loops);
      if (path === undefined) return undefined;
      return existsSync(originOf(path))
        ? cached(this.reads, path, () => this.read(path))
        : (second ?? FAILURE);
    }
    if (readsFile(call.name) || call.name === 'fileexists') {
      // These functions resolve a relative path from the folder of the file that calls them.
      const path = this.pathFrom(first, dirname(this.path), loops);
      if (path === undefined) return undefined;
      reading.used.push({ file: originOf(path), path: [] });
      const origin = literal(originOf(path));
      return EVALUATED.includes(call.name)
        ? { ...call, operands: [origin, ...call.operands.slice(1)] }
        : unknownFrom(literal(call.name), callOf('file', origin));
    }
    const folder = folderFrom(call.name, folders);
    return folder === undefined ? undefined : literal(folder);
  }

  private read(path: string): Expression {
    const { reading, depth = 0 } = this.context;
    const context = { ...this.context, dir: dirname(path), depth: depth + 1 };
    return (depth < MAX_DEPTH ? Config.open(path, context)?.exposed() : undefined) ?? reading.untraceable();
  }

  private includedFolder(label: string | undefined): string | undefined {
    if (this.isIncluded || blocksOf(this.body, 'include').length === 0) return dirname(this.path);
    const [only, second] = this.includes.filter((include) => label === undefined || include.label === label);
    return only?.config && !second ? dirname(only.config.path) : undefined;
  }

  private pathFrom(
    closed: Expression | undefined,
    dir: string,
    loops: readonly Loop[] = [],
  ): string | undefined {
    const { reading } = this.context;
    const path = reading.textOf(closed);
    if (closed && path === undefined && unaliased(closed) !== FAILURE)
      reading.unknownPaths.push({ path: closed, dir, loops });
    if (path === undefined) return undefined;
    const absolute = resolve(dir, path);
    return isFolder(this.context.originOf(absolute)) ? join(absolute, UNIT_FILE) : absolute;
  }
}
