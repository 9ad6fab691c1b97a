// The ways in which a configuration declares an action, each with the files as its removal must leave them.
export type Files = Record<string, string>;

export function block(label: string, repetition = '', name = `"${label}"`, cron = '"0 1 * * *"'): string {
  const head = repetition && `  ${repetition}\n\n`;
  return `resource "aws_autoscaling_schedule" "${label}" {
${head}  autoscaling_group_name = "web"
  scheduled_action_name  = ${name}
  recurrence             = ${cron}
}
`;
}

export function each(collection: string, cron = 'each.value', label = 's'): string {
  return block(
    label,
    `for_each = ${collection}`,
    label === 's' ? 'each.key' : `"\${each.key}-${label}"`,
    cron,
  );
}

interface Shape {
  readonly files: Files;
  readonly edited: Files;
  /** The addresses that are removed, if not those with `old` in them. */
  readonly only?: RegExp;
}

/** What stands in `«»` goes, and what stands in `‹›` comes. */
function shape(marked: Files, only?: RegExp): Shape {
  const without = (pattern: RegExp, entries: [string, string][]): Files =>
    Object.fromEntries(
      entries.map(([name, text]) => [name, text.replace(pattern, '').replace(/[«»‹›]/g, '')]),
    );
  const all = Object.entries(marked);
  return {
    files: without(/‹[^›]*›/g, all),
    edited: without(
      /«[^»]*»/g,
      all.filter(([, text]) => text.includes('«')),
    ),
    only,
  };
}

const local = (value: string): string => `locals {\n  all = ${value}\n}\n\n`;
const variable = (type = 'any'): string => `variable "all" {\n  type = ${type}\n}\n\n`;
const BY_NAME = (list: string): string => each(`{ for s in ${list} : s.name => s }`, 'each.value.cron');
const YAML = 'yamldecode(file("${path.module}/s.yaml"))';
const JSON_FILE = 'jsondecode(file("${path.module}/s.json"))';
const CRON = '"0 1 * * *"';
const MODULE = variable() + each('var.all');

export const SHAPES: Record<string, Shape> = {
  'a block between two, with its comments': shape({
    'main.tf': `${block('a')}\n# Stays.\n\n«# The sale.\n/* Ends\n\n   soon. */\n${block('old')}\n»${block('b')}`,
  }),
  'the first two blocks and the last': shape({
    'main.tf': `«${block('old1')}\n${block('old2')}\n»${block('a')}«\n// Last.\n${block('old3')}»`,
  }),
  'the only block of a file': shape({ 'main.tf': block('a'), 'sale.tf': `«${block('old')}»` }),
  'a block with a count, whole': shape({
    'main.tf': `${block('a')}«\n${block('old', 'count = 2', '"n${count.index}"')}»`,
  }),
  'a block with its own map, whole': shape({
    'main.tf': `${block('a')}«\n${each(`{ x = ${CRON}, y = ${CRON} }`, 'each.value', 'old')}»`,
  }),
  "a key of a block's own map": shape({ 'main.tf': each(`{ «old = ${CRON}, »day = ${CRON} }`) }),
  'a key of a local, whose neighbours are realigned': shape({
    'main.tf':
      local(`{\n    a «       »= ${CRON}\n«    old_sale = ${CRON}\n»\n    b = ${CRON}\n  }`) +
      each('local.all'),
  }),
  'a key under a heading': shape({
    'main.tf':
      local(`{\n    # Nights.\n«    old = ${CRON} # 1 am\n»    day = ${CRON}\n  }`) + each('local.all'),
  }),
  'every key of a var file': shape({
    'main.tf':
      variable('map(object({ cron = string, size = optional(number, 1) }))') +
      each('var.all', 'each.value.cron'),
    'terraform.tfvars': `all = {\n«  old1 = {\n    cron = ${CRON}\n  }\n  old2 = { cron = ${CRON} }\n»}\n`,
  }),
  'the only key on a line': shape({ 'main.tf': local(`{« old = ${CRON} »}`) + each('local.all') }),
  'the last key of a JSON var file': shape({
    'main.tf': MODULE,
    'terraform.tfvars.json': `{\n  "all": {\n    "day": ${CRON}«,\n    "old": ${CRON}»\n  }\n}\n`,
  }),
  'a key that makes two actions, with both': shape({
    'main.tf': `${local(`{\n«    old = ${CRON}\n»    day = ${CRON}\n  }`)}${each('local.all')}\n${each('local.all', 'each.value', 'down')}`,
  }),
  'a key behind merge and a filter': shape({
    'main.tf':
      local(`{ day = ${CRON}«, old = ${CRON}» }`) +
      each(`{ for k, v in merge({ a = ${CRON} }, local.all) : "x-\${k}" => v if v != "" }`),
  }),
  'a key behind flatten': shape({
    'main.tf':
      local(`{\n    web = { day = ${CRON}«, old = ${CRON}» }\n    api = { day = ${CRON} }\n  }`) +
      BY_NAME(
        'flatten([for app, own in local.all : [for k, v in own : { name = "${app}-${k}", cron = v }]])',
      ),
  }),
  "a key of a call's argument": shape({
    'main.tf': `module "m" {\n  source = "./m"\n  all = {\n«    old = ${CRON}\n»    day = ${CRON}\n  }\n}\n`,
    'm/main.tf': `${MODULE}\noutput "arns" {\n  value = [for s in aws_autoscaling_schedule.s : s.arn]\n}\n`,
  }),
  "a key of a call's for_each": shape({
    'main.tf': `module "m" {\n  source   = "./m"\n  for_each = toset([«"old", »"day"])\n  name     = each.key\n}\n`,
    'm/main.tf': `variable "name" {}\n\ndata "aws_region" "here" {}\n\n${block('s', '', 'var.name')}`,
  }),
  'an item of a set of objects': shape({
    'main.tf':
      variable('set(object({ name = string, cron = string, size = optional(number) }))') + BY_NAME('var.all'),
    'terraform.tfvars': `all = [\n  { name = "day", cron = ${CRON} },\n«  { name = "old", cron = ${CRON} },\n»]\n`,
  }),
  'the last items under count': shape(
    {
      'main.tf':
        local('[\n    "a"«,\n    "b",\n    "c"»\n  ]') +
        block('s', 'count = length(local.all)', 'local.all[count.index]'),
    },
    /\[[12]\]/,
  ),
  'a key of YAML': shape({
    'main.tf': each(`${YAML}.all`, 'each.value.cron'),
    's.yaml': `all:\n  day:\n    cron: 0 2 * * *\n\n«  # The sale.\n  old:\n    cron: 0 1 * * * # 1 am\n    description: Black Friday\n\n»  eve:\n    cron: 0 3 * * *\ntoken: abc\n`,
  }),
  'every key of YAML': shape({
    'main.tf': each(`${YAML}.all`),
    's.yaml': `all:‹ {}› # by name\n«  old1: 0 1 * * *\n  old2: 0 2 * * *\n»size: 1\n`,
  }),
  'the only key of a YAML file': shape({ 'main.tf': each(YAML), 's.yaml': '«old: 0 1 * * *»‹{}›\n' }),
  'an item of YAML': shape({
    'main.tf': BY_NAME(`${YAML}.all`),
    's.yaml': 'all:\n«- name: old\n  cron: 0 1 * * *\n»- name: day\n  cron: 0 2 * * *\n',
  }),
  'the only item of YAML': shape({
    'main.tf': BY_NAME(`${YAML}.all`),
    's.yaml': 'all:‹ []›\n«  - name: old\n    cron: 0 1 * * *\n»',
  }),
  'a key of flow YAML': shape({
    'main.tf': each(`${YAML}.all`),
    's.yaml': `all: { day: ${CRON}«, old: ${CRON}» }\n`,
  }),
  'an item of JSON': shape({
    'main.tf': BY_NAME(JSON_FILE),
    's.json': `[\n«  {\n    "name": "old",\n    "cron": ${CRON}\n  },\n»  { "name": "day", "cron": ${CRON} }\n]\n`,
  }),
  "a key of Terragrunt's inputs": shape({
    '.git/HEAD': '',
    'modules/m/main.tf': MODULE,
    'a/terragrunt.hcl': `terraform {\n  source = "../modules/m"\n}\ninputs = {\n  all = {\n«    old = ${CRON}\n»    day = ${CRON}\n  }\n}\n`,
  }),
  "a key of an included file's local": shape({
    '.git/HEAD': '',
    'modules/m/main.tf': MODULE,
    'root.hcl': `${local(`{ «old = ${CRON}, »day = ${CRON} }`)}inputs = { all = local.all }\n`,
    'a/terragrunt.hcl':
      'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = "../modules/m"\n}\n',
  }),
};
