// What a module's text shows without parsing. Parsing every expression would cost far more.
import { skim } from '../../hcl/skim.js';
import { blocksOf } from '../../hcl/tree.js';
import { cached, unique } from '../../model/collections.js';
import type { Merged, ParsedFile } from './merge.js';

const COMMENT_LINE = /^[ \t]*(#|\/\/).*/gm;
/** A word for a schedule, an expression of Application Auto Scaling, or five quoted cron fields. */
const SCHEDULE =
  /schedule|recurrence|(?<![a-z])cron|"(?:rate|at)\(|"[\d*][^\s"]* [^\s"]+ [\d*?][^\s"]* [^\s"]+ [^\s"]+"/i;

/** A `variable` block only says what may be passed, so it reads nothing. */
export function codeOf(files: readonly ParsedFile[]): string {
  return files
    .flatMap(({ text, body }) => {
      const variables = blocksOf(body, 'variable');
      const starts = [0, ...variables.map(({ end }) => end)];
      return starts.map((start, index) => text.slice(start, variables[index]?.start));
    })
    .join('\n')
    .replace(COMMENT_LINE, '');
}

export function assignedNamesIn(files: readonly ParsedFile[]): string[] {
  return unique(files.flatMap(({ text }) => text.match(/(?<![\w-])[a-z][\w-]*(?="?[ \t]*[=:])/gi) ?? []));
}

/** The text of each local and variable, by the way that an expression refers to it. */
function definitionsIn(files: readonly ParsedFile[]): Map<string, string> {
  return new Map(
    files.flatMap(({ text }) =>
      (skim(text)?.blocks ?? []).flatMap((block): [string, string][] => {
        const [isLocals, isVariable] = [block.type === 'locals', block.type === 'variable'];
        return block.arguments
          .filter(({ name }) => isLocals || (isVariable && name === 'default'))
          .map(({ name, start, end }) => [
            isLocals ? `local.${name}` : `var.${block.labels.join()}`,
            text.slice(start, end),
          ]);
      }),
    ),
  );
}

const definitionsByFolder = new WeakMap<object, Map<string, string>>();

/** Whether a module call, or a local or default that it refers to, looks like a schedule. */
export function looksScheduled({ section, file }: Merged, files: readonly ParsedFile[]): boolean {
  const definitions = cached(definitionsByFolder, files, () => definitionsIn(files));
  const texts = new Set([file.text.slice(section.start, section.end)]);
  for (const text of texts) {
    const code = text.replace(COMMENT_LINE, '');
    if (SCHEDULE.test(code)) return true;
    for (const [reference] of code.matchAll(/\b(?:local|var)\.[\w-]+/g))
      texts.add(definitions.get(reference) ?? '');
  }
  return false;
}
