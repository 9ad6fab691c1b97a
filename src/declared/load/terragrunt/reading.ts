import { isAbsolute, relative, resolve } from 'node:path';
import { parseHcl } from '../../../hcl/hcl.js';
import type { WithTree } from '../../../hcl/parser.js';
import {
  childrenOf,
  literal,
  type Body,
  type Expression,
  type Loop,
  type Parsed,
  type Source,
} from '../../../hcl/tree.js';
import { cached, memo } from '../../../model/collections.js';
import { sha256 } from '../../../model/hash.js';
import type { ValuePath } from '../../../model/plan.js';
import { evaluate } from '../../evaluate/expression.js';
import { newRuntime, type Names } from '../../evaluate/names.js';
import { formulaOf, toText, Unknown, type Evaluated } from '../../evaluate/value.js';
import { fileReaders } from '../file-readers.js';
import { Files } from '../files.js';
import { Repository } from '../repository.js';
import { unknownFrom } from './closed.js';

/** Relative to the working folder, as positions are. A path outside that folder stays absolute. */
export function nearby(path: string, cwd: string): string {
  const below = relative(cwd, path) || '.';
  return below.startsWith('..') || isAbsolute(below) ? path : below;
}

interface UnknownPath {
  readonly path: Expression;
  /** The folder that a relative path starts from. */
  readonly dir: string;
  /** The loops around the path, the outermost first. */
  readonly loops: readonly Loop[];
}

/** Cached, since every unit of a tree includes the same few files, and every unit of a stack reads that stack's file. */
const parsed = memo<Parsed>(200);

/** One unit's view of the files, as they are on disk or with an edit on trial. Paths are absolute. */
export class UnitReader {
  /** The arguments that were used, such as `locals.zone` of env.hcl. The path is empty for a whole file. */
  readonly used: { readonly file: string; readonly path: ValuePath }[] = [];
  /** The paths of files to read that only Terragrunt can compute. */
  readonly unknownPaths: UnknownPath[] = [];
  /** The files that could not be parsed, and so may read any other. */
  readonly unparsed = new Set<string>();

  private onDisk: UnitReader | undefined;
  private readonly names: Names;
  private readonly values = new WeakMap<Expression, Evaluated>();
  private readonly digests = new WeakMap<Expression, string>();

  constructor(
    readonly unit: string,
    readonly cwd: string,
    private readonly withTree: WithTree,
    private readonly files = new Files((path) => resolve(cwd, path)),
  ) {
    const repository = new Repository(unit, cwd, files);
    const runtime = { ...newRuntime(), ...fileReaders(repository, withTree) };
    // With a formula, `dependency.vpc.outputs.id` is equal to itself in another reading.
    this.names = { runtime, get: (name) => new Unknown(name, name) };
  }

  /** The same view without the edit on trial. */
  get unedited(): UnitReader {
    return (this.onDisk ??= this.files.trial?.size
      ? new UnitReader(this.unit, this.cwd, this.withTree)
      : this);
  }

  bodyOf(file: string): Body | null {
    const source = file.endsWith('.json') ? null : this.files.read('', nearby(file, this.cwd));
    const parse = (own: Source): Parsed =>
      parsed(`${own.file}\n${own.text}`, () => parseHcl(own, () => true, this.withTree));
    const body = source && this.files.parse(source, () => parse(source));
    if (!body) this.unparsed.add(file);
    return body;
  }

  valueOf(closed: Expression): Evaluated {
    return cached(this.values, closed, () => evaluate(closed, this.names));
  }

  textOf(closed: Expression | undefined): string | undefined {
    return closed && toText(this.valueOf(closed));
  }

  /** Two closed expressions with one digest have one value, whatever Terragrunt makes of their unknown parts. */
  digestOf(closed: Expression): string {
    return cached(this.digests, closed, () => {
      const spelled = formulaOf(this.valueOf(closed));
      return sha256(
        spelled ?? [closed.type, ...childrenOf(closed).map((part) => this.digestOf(part))].join(),
      );
    });
  }

  /** Replaces an expression that cannot be closed. What it reads is not known, so any edit is assumed to change it. */
  untraceable(): Expression {
    return unknownFrom(literal(sha256(JSON.stringify([...(this.files.trial ?? [])]))));
  }
}
