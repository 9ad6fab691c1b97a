// The resources of a configuration that hold scheduled actions which no rule reads.
import { dirname, join } from 'node:path';
import { readBody } from '../../hcl/read.js';
import { blocksOf, expressionsIn, literalsOf, type Body, type Source } from '../../hcl/tree.js';
import { unique } from '../../model/collections.js';
import { ACTION_TYPES, EMBEDDING_TYPES, embedsAction, NAME_OF_ACTION } from '../../state/unjudged.js';

const TYPES = [...ACTION_TYPES, ...EMBEDDING_TYPES];
const ANY_TYPE = new RegExp(TYPES.join('|'));
const TEMPLATE_FILE = /^[^\n]+\.(ya?ml|json|template|tpl|tftpl)$/;

function stringsIn(body: Body): string[] {
  return expressionsIn(body).flatMap((part) => (part.type === 'literal' ? String(part.value) : []));
}

/** Whether a block lists actions, or names a template file that does. */
function hasActions(block: Body, dir: string, readFile: (path: string) => string | undefined): boolean {
  const strings = stringsIn(block);
  const templates = strings
    .filter((text) => TEMPLATE_FILE.test(text))
    .flatMap((name) => readFile(join(dir, name)) ?? []);
  return (
    [...Object.keys(literalsOf(block)), ...strings].some((name) => /^scheduled_?actions$/i.test(name)) ||
    embedsAction(JSON.stringify([...strings, ...templates]))
  );
}

/** `sources` are the files of a root and all its modules, since a setting may reach a resource from any of them. */
export async function unjudgedTypesIn(
  sources: readonly Source[],
  readFile: (path: string) => string | undefined,
): Promise<string[]> {
  const holders = sources.filter(({ text }) => ANY_TYPE.test(text));
  if (holders.length === 0) return [];
  let namesAction = false;
  for (const source of sources.filter(({ text }) => NAME_OF_ACTION.test(text))) {
    const body = await readBody(source);
    namesAction ||= !body || NAME_OF_ACTION.test(stringsIn(body).join('\n'));
  }

  const found: string[] = [];
  for (const source of holders) {
    const body = await readBody(source);
    const isCertain = (type: string): boolean => ACTION_TYPES.includes(type) || namesAction;
    // In a file that does not parse, a mention is enough.
    if (!body) found.push(...TYPES.filter((type) => source.text.includes(type) && isCertain(type)));
    for (const block of body ? blocksOf(body, 'resource') : []) {
      const [type = ''] = block.labels;
      if (TYPES.includes(type) && (isCertain(type) || hasActions(block, dirname(source.file), readFile)))
        found.push(type);
    }
  }
  return unique(found);
}
