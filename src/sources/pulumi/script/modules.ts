// A Node.js program's own files: its entry point, and what that imports by a relative path.
import { posix } from 'node:path';
import type { Node } from '@babel/types';
import { isWithin } from '../../../model/paths.js';
import { isScript } from '../../open.js';
import { readText, unparsed, type ProjectFile } from '../files.js';
import { memberAt, stringIn, type ProgramFile, type Traced } from '../traced.js';
import { readYaml } from '../yaml-values.js';
import { ScriptFile } from './file.js';
import { descendantsOf, nameOf } from './tree.js';

export interface Script extends ProgramFile {
  readonly editor: ScriptFile;
  /** By import specifier. A JSON file gives its values, and a file that does not parse gives an `Untraced` with the reason. */
  readonly imports: Map<string, ImportedModule>;
}

export type ImportedModule = Script | Traced;

/** In the order in which Node.js with ts-node tries them. */
const ENDINGS = ['', '.js', '.ts', '.mjs', '.mts', '.cjs', '.cts', '/index.js', '/index.ts'];
const MARKS_OF_COMPILER = /^\/\/# sourceMappingURL=|^Object\.defineProperty\(exports, "__esModule"/m;
const LEADING_COMMENTS = /^(?:\s|(?:\/\/|#!).*|\/\*[^]*?\*\/)*/;

function isMarkedAsGenerated(text: string): boolean {
  const [comments = ''] = LEADING_COMMENTS.exec(text) ?? [];
  return MARKS_OF_COMPILER.test(text) || /@generated|generated[^]*do not edit/i.test(comments);
}

function specifiersIn(program: Node): string[] {
  return descendantsOf(program).flatMap(({ child: node }) => {
    const isRequire =
      node.type === 'CallExpression' && (node.callee.type === 'Import' || nameOf(node.callee) === 'require');
    const source = isRequire ? node.arguments[0] : 'source' in node ? node.source : undefined;
    return source?.type === 'StringLiteral' && source.value.startsWith('.') ? source.value : [];
  });
}

export class Modules {
  /** Every file that was reached, even if it does not parse. */
  readonly realPaths = new Set<string>();
  readonly #loaded = new Map<string, ImportedModule>();
  /** Set if the entry point is compiled output. No preview would show an edit of its sources. */
  #built: string | undefined;

  /** `dir` is the project's folder. */
  constructor(
    private readonly dir: string,
    private readonly cwd: string,
  ) {}

  /** `main` is the setting in Pulumi.yaml. */
  async entry(main: string): Promise<ImportedModule | undefined> {
    const start = posix.join(this.dir, main);
    const manifest = await readYaml([posix.join(start, 'package.json')], this.cwd);
    const named = manifest ? stringIn(memberAt(manifest, 'main')) : '';
    const tried = [
      ...(named ? [posix.join(start, named)] : []),
      ...(main ? [start] : []),
      posix.join(start, 'index'),
    ];
    const found = (await Promise.all(tried.map((path) => this.#find(path)))).find(Boolean);
    if (found && 'text' in found && (await this.#isGenerated(found))) this.#built = found.name;
    return found && this.#open(found);
  }

  async load(path: string): Promise<ImportedModule | undefined> {
    if (path.endsWith('.json')) {
      const values = await readYaml([path], this.cwd);
      if (values?.type === 'collection' && values.home) this.realPaths.add(values.home.file.realPath);
      return values;
    }
    const found = await this.#find(path);
    return found && this.#open(found);
  }

  async #find(path: string): Promise<ProjectFile | Traced | undefined> {
    const names = [...ENDINGS.map((ending) => path + ending), path.replace(/js$/, 'ts')];
    for (const name of names.filter(isScript)) {
      const found = await readText(posix.normalize(name), this.cwd);
      if (found) return found;
    }
    return undefined;
  }

  async #open(source: ProjectFile | Traced): Promise<ImportedModule> {
    if ('type' in source) return source;
    const { name, realPath, text } = source;
    this.realPaths.add(realPath);
    const known = this.#loaded.get(realPath);
    if (known) return known;
    const editor = ScriptFile.of(text, name);
    if (!editor) return unparsed(source);
    const script: Script = {
      name,
      realPath,
      editor,
      refusal: await this.#refusalOf(source),
      imports: new Map(),
    };
    this.#loaded.set(realPath, script);
    for (const specifier of specifiersIn(editor.program)) {
      const imported = await this.load(posix.join(posix.dirname(name), specifier));
      if (imported) script.imports.set(specifier, imported);
    }
    return script;
  }

  async #refusalOf(source: ProjectFile): Promise<string | undefined> {
    if (await this.#isGenerated(source))
      return `${source.name} is generated. Change what it is generated from, and build again.`;
    return (
      this.#built && `Pulumi runs the generated ${this.#built}. Make the change by hand, and build again.`
    );
  }

  async #isGenerated({ name, text }: ProjectFile): Promise<boolean> {
    const source = name.endsWith('js') && (await readText(name.replace(/js$/, 'ts'), this.cwd));
    const tsconfig = await readText(posix.join(this.dir, 'tsconfig.json'), this.cwd);
    const outDir =
      tsconfig && 'text' in tsconfig
        ? /^[^/\n]*"outDir"\s*:\s*"([^"]*\w[^"]*)"/m.exec(tsconfig.text)?.[1]
        : undefined;
    const isOutput =
      outDir !== undefined && name.endsWith('js') && isWithin(posix.join(this.dir, outDir), name);
    return Boolean(source) || isOutput || isMarkedAsGenerated(text);
  }
}
