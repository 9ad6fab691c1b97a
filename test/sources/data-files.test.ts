import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply, rollback, scan } from '../../src/index.js';
import { schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { edit, planValues, setValues } from './editing.js';

const [OLD, NEW] = ['0 23 * * MON-FRI', '0 0 * * TUE-SAT'];
const MOVED = { schedule: NEW, timeZone: 'Europe/Berlin' };
const READ = 'yamldecode(file("${path.module}/s.yaml"))';

const root = (
  data = READ,
  items = '{ for name, item in local.data : name => merge(item, { name = name }) }',
) =>
  `locals {\n  data = ${data}\n}\n` +
  schedule(`  for_each   = ${items}
  recurrence = each.value.cron
  time_zone  = try(each.value.zone, null)
  max_size   = try(each.value.max, -1)`);

const inYaml = async (text, values: object = MOVED, options?) => {
  const edited = await edit({ 'main.tf': root(), 's.yaml': text }, values, options);
  return typeof edited === 'string'
    ? edited
    : (expect(Object.keys(edited)).toEqual(['s.yaml']), edited['s.yaml']);
};

describe('a YAML file keeps its form', () => {
  const block = (cron, zone = '') => `# Nights\nnight:\n  cron: ${cron} # late\n${zone}  token: hunter2\n`;
  const [before, after] = [block(OLD), block(NEW, '  zone: Europe/Berlin\n')];

  test.each([
    ['as it is', (text) => text],
    ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['with CR', (text) => text.replaceAll('\n', '\r')],
    ['with a byte order mark', (text) => `\uFEFF${text}`],
    ['without a last line break', (text) => text.trimEnd()],
    ['after a document marker', (text) => `---\n${text}`],
    ['with a tab before a comment', (text) => text.replace(' # late', '\t# late')],
    ['with wide indents', (text) => text.replaceAll('\n  ', '\n    ')],
    ['after text beyond the basic plane', (text) => `# 🌙 é\n${text}`],
  ])('%s', async (_, saved) => {
    expect(await inYaml(saved(before))).toBe(saved(after));
  });

  test.each([
    [`a:\n  cron: '${OLD}'\n`, `a:\n  cron: '${NEW}'\n  zone: 'Europe/Berlin'\n`],
    [`a: { cron: "${OLD}", max: 1 }\n`, `a: { cron: "${NEW}", zone: "Europe/Berlin", max: 1 }\n`],
    [`a: {\n  cron: ${OLD} # late\n  }\n`, `a: {\n  cron: ${NEW}, # late\n  zone: Europe/Berlin\n  }\n`],
    [
      `a:\n  cron: >-\n    ${OLD}\n  max: 1\n`,
      `a:\n  cron: >-\n    ${NEW}\n  zone: "Europe/Berlin"\n  max: 1\n`,
    ],
    [`a:\n  zone:\n  cron: ${OLD}`, `a:\n  zone: Europe/Berlin\n  cron: ${NEW}`],
    [`a:\n  zone: ~\n  cron: ${OLD}`, `a:\n  zone: Europe/Berlin\n  cron: ${NEW}`],
  ])('%j', async (text, edited) => {
    expect(await inYaml(text)).toBe(edited);
  });

  test('and gains quotes where a bare value would read otherwise', async () => {
    expect(await inYaml(`a: { cron: ${OLD} }`, { schedule: '0 8,20 * * *' })).toBe(
      'a: { cron: "0 8,20 * * *" }',
    );
    expect(await inYaml(`a:\n  cron: ${OLD}`, { schedule: '*/5 * * * *' })).toBe('a:\n  cron: "*/5 * * * *"');
  });

  test('with a number in quotes or without', async () => {
    const file = (max) => `a: { cron: x, max: ${max} }\nb: { cron: x, max: "${max}" }\n`;
    expect(await inYaml(file(4), { maxSize: 60 })).toBe(file(60));
  });

  test.each([
    ['a:\n  zone: UTC\n  cron: x\n', 'a:\n  cron: x\n'],
    ['a:\n  zone: UTC # why\n  cron: x\n', 'a:\n  # why\n  cron: x\n'],
    ['a: { zone: UTC, cron: x }', 'a: { cron: x }'],
    ['a: { cron: x, zone: UTC }', 'a: { cron: x }'],
  ])('when a key goes from %j', async (text, edited) => {
    expect(await inYaml(text, { timeZone: null })).toBe(edited);
  });

  test('in a list at the top', async () => {
    const files = { 'main.tf': root(READ, '{ for item in local.data : item.name => item }') };
    expect(await edit({ ...files, 's.yaml': `- cron: ${OLD}\n  name: a\n` }, MOVED)).toEqual({
      's.yaml': `- cron: ${NEW}\n  zone: Europe/Berlin\n  name: a\n`,
    });
  });

  test('that is a template too', async () => {
    const main = root('yamldecode(templatefile("s.yaml.tftpl", { most = 4 }))');
    const file = (cron) => ({ 's.yaml.tftpl': `a:\n  cron: ${cron}\n  max: \${most}\n` });
    expect(await edit({ 'main.tf': main, ...file(OLD) }, { schedule: NEW })).toEqual(file(NEW));
    expect(await edit({ 'main.tf': main, ...file(OLD) }, { maxSize: 9 })).toMatch(/s\.yaml\.tftpl:3/);
  });
});

test.each([0, 2, '\t'])('a JSON file indented by %j keeps its form', async (indent) => {
  const file = (a) => ({ 's.json': JSON.stringify({ a: { ...a, max: 1 } }, null, indent) });
  const main = { 'main.tf': root('jsondecode(file("s.json"))') };
  expect(await edit({ ...main, ...file({ cron: OLD }) }, MOVED)).toEqual(
    file({ cron: NEW, zone: 'Europe/Berlin' }),
  );
});

describe('an anchor', () => {
  const merged = (zone, own = '') => `a: &a\n  cron: x\n  zone: ${zone}\nb:\n  <<: *a\n  cron: y\n${own}`;
  const aliased = (zone) => `a: { cron: x, zone: &zone ${zone} }\nb: { cron: y, zone: *zone }\n`;
  const zone = { timeZone: 'Asia/Tokyo' };

  test('is edited once for all that use it', async () => {
    expect(await inYaml(merged('UTC'), zone)).toBe(merged('Asia/Tokyo'));
    expect(await inYaml(aliased('UTC'), zone)).toBe(aliased('Asia/Tokyo'));
  });

  test('is overridden for one mapping that merges it', async () => {
    expect(await inYaml(merged('UTC'), zone, { only: /"b"/ })).toBe(merged('UTC', '  zone: Asia/Tokyo\n'));
  });

  test('wins over the keys before its <<, as in Terraform', async () => {
    const late = (own = '') => `a: &a\n  zone: UTC\n  cron: x\nb:\n  max: 1\n  <<: *a\n${own}`;
    expect(await inYaml(late(), zone, { only: /"b"/ })).toBe(late('  zone: Asia/Tokyo\n'));
    const dead = 'a: &a { cron: x, max: 4 }\nb:\n  max: 2\n  <<: *a\n';
    expect(await inYaml(dead, { maxSize: 9 }, { only: /"b"/ })).toMatch(
      /s\.yaml:1 also changes max_size of .*"a"/,
    );
  });

  test('may be merged beside another', async () => {
    const two = (cron) =>
      `a: &a { cron: x }\nb: &b { cron: x, max: 1 }\nc:\n  <<: *a\n  <<: *b\n  cron: ${cron}\n`;
    expect(await inYaml(two(OLD), { schedule: NEW }, { only: /"c"/ })).toBe(two(NEW));
  });

  test('holds back an edit that an alias would repeat', async () => {
    expect(await inYaml(aliased('UTC'), zone, { only: /"a"/ })).toMatch(
      /s\.yaml:1 also changes time_zone of .*"b"/,
    );
  });
});

test('one file for each service is found through fileset', async () => {
  const data = '{ for name in fileset(path.module, "services/*.yaml") : name => yamldecode(file(name)) }';
  const files = (cron) => ({ 'services/a.yaml': `cron: ${cron}\n`, 'services/b.yaml': `cron: '${cron}'\n` });
  expect(await edit({ 'main.tf': root(data), ...files(OLD) }, { schedule: NEW })).toEqual(files(NEW));
});

test.each([
  ['a:\n  cron: x\n  role: !Ref role\n', /^s\.yaml:3: recurrence is not followed past that line/],
  ['a:\n  cron: x\n  cron: y\n', /^s\.yaml:3: recurrence is not followed past that line/],
  ['a:\n  hour: 1\n  cron: 07\n', /^s\.yaml:3: recurrence needs quotes/],
])('the reason for %j names its line', async (text, reason) => {
  const main = schedule(`  recurrence = ${READ}.a.cron`);
  expect(await edit({ 'main.tf': main, 's.yaml': text }, { schedule: NEW })).toMatch(reason);
});

test('the reason for a template names the line of its unknown piece', async () => {
  const main = schedule(`  recurrence = "0 \${${READ}.hour} * * *"`);
  expect(await edit({ 'main.tf': main, 's.yaml': 'a: 1\nhour: 07\n' }, { schedule: NEW })).toMatch(
    /^s\.yaml:2: recurrence needs quotes/,
  );
});

test.each([
  ['s.yaml', 'yaml', 'a:\n  cron: x\n\tmax: 1\n', 'has a syntax error'],
  ['s.json', 'json', '{\n  "a": { "cron": "x" },\n}', 'is not valid JSON'],
])('a scan names the line of %s that cannot be decoded', async (file, format, text, trouble) => {
  const cwd = tree({ 'main.tf': root(`${format}decode(file("${file}"))`), [file]: text });
  const { states } = await scan({ cwd, offline: true });
  expect(states[0].notices).toContainEqual({
    message: expect.stringContaining(trouble),
    position: { file, line: 3 },
  });
});

test('another file that cannot be read holds nothing back', async () => {
  const main = `${root()}output "stack" { value = yamldecode(file("stack.yaml")) }\n`;
  const files = { 'main.tf': main, 'stack.yaml': 'role: !Ref role\n', 's.yaml': `a: { cron: ${OLD} }` };
  expect(await edit(files, { schedule: NEW })).toEqual({ 's.yaml': `a: { cron: ${NEW} }` });
});

describe('a generated file is not edited:', () => {
  test('by its opening comment', async () => {
    expect(await inYaml('---\n# Code generated by cue. DO NOT EDIT.\na: { cron: x }')).toMatch(
      /^s\.yaml:3: .* is generated/,
    );
    expect(await inYaml('a: { cron: x } # do not edit lightly', { schedule: NEW })).toContain(NEW);
  });

  test('where Git ignores it', async () => {
    const cwd = tree({ 'main.tf': root(), 's.yaml': 'a: { cron: x }', '.gitignore': 's.yaml\n' });
    execFileSync('git', ['init', '--quiet'], { cwd });
    expect(await setValues(cwd, MOVED)).toMatch(/^s\.yaml:1: Git ignores the file/);
  });
});

test('an unquoted number that another resource reads holds nothing back', async () => {
  const main = `${root(READ, 'local.data.all')}output "account" { value = local.data.account }\n`;
  const file = (cron) => ({ 's.yaml': `account: 012345678901\nall:\n  a: { cron: ${cron} }\n` });
  expect(await edit({ 'main.tf': main, ...file(OLD) }, { schedule: NEW })).toEqual(file(NEW));
});

test.each([
  [
    'data "local_file" "f" { filename = "${path.module}/s.yaml" }',
    /may also change filename of data\.local_file\.f/,
  ],
  ['resource "local_file" "f" { filename = "s.yaml" }', /may also change filename of local_file\.f/],
  ['resource "aws_s3_bucket" "f" { tags = { Source = "s.yaml" } }', undefined],
])("the file's path in %s", async (other, reason) => {
  const edited = await edit(
    { 'main.tf': `${root()}${other}\n`, 's.yaml': `a: { cron: ${OLD} }` },
    { schedule: NEW },
  );
  expect(edited).toEqual(reason ? expect.stringMatching(reason) : { 's.yaml': `a: { cron: ${NEW} }` });
});

describe('no value is left standing and unread', () => {
  test('where another resource reads it too', async () => {
    const main = `${root()}output "most" { value = local.data.a.max }\n`;
    expect(await edit({ 'main.tf': main, 's.yaml': 'a: { cron: x, max: 4 }' }, { maxSize: 60 })).toMatch(
      /s\.yaml:1 also changes value of output\.most/,
    );
  });

  test.each([
    ['a local', 'locals {\n  a = { max = 4 }\n}\noutput "o" { value = local.a }', /also changes/],
    ['a sum', 'locals {\n  a = { max = 2 + 2 }\n}', /main\.tf:2.* computed/],
    ['a CSV file', 'locals {\n  a = csvdecode(file("s.csv"))[0]\n}', /main\.tf:2.* computed/],
  ])('in %s under a merge', async (_, home, reason) => {
    const main = `${home}\n${schedule('  max_size = merge(local.a, { name = "a" }).max')}`;
    expect(await edit({ 'main.tf': main, 's.csv': 'max\n4\n' }, { maxSize: 60 })).toMatch(reason);
  });

  test('where every action that shares it would override it', async () => {
    const main = [
      `locals {\n  web = merge(${READ}, { name = "web" })\n}`,
      ...['up', 'down'].map((name) => schedule('  time_zone = local.web.zone', name)),
      'output "hash" { value = filemd5("s.yaml") }',
    ].join('\n');
    expect(await edit({ 'main.tf': main, 's.yaml': 'zone: UTC\n' }, { timeZone: 'Asia/Tokyo' })).toMatch(
      /s\.yaml:1 may also change value of output\.hash/,
    );
  });

  test('by setting a variable that would win over it', async () => {
    const main = `variable "zone" { default = null }\nvariable "env" {}\noutput "all" { value = ${READ} }\n`;
    const files = { 'terraform.tfvars': 'env = "prod"\n', 's.yaml': 'zone: UTC\n' };
    const block = schedule(`  time_zone = coalesce(var.zone, ${READ}.zone)`);
    expect(await edit({ ...files, 'main.tf': main + block }, { timeZone: 'Asia/Tokyo' })).toMatch(
      /s\.yaml:1 also changes/,
    );
  });

  test('but a shared default is overridden in the item, and not in the loop', async () => {
    const items =
      '{ for name, item in local.data.items : name => merge(local.data.defaults, item, { name = name }) }';
    const file = (a) => ({ 's.yaml': `defaults: { zone: UTC }\nitems:\n  a: { ${a} }\n  b: { cron: y }\n` });
    expect(
      await edit({ 'main.tf': root(READ, items), ...file(`cron: ${OLD}`) }, MOVED, { only: /"a"/ }),
    ).toEqual(file(`cron: ${NEW}, zone: Europe/Berlin`));
  });
});

describe('another reader of the file', () => {
  const estate = (other) => ({
    '.git/HEAD': '',
    'config/s.yaml': `a:\n  cron: ${OLD}\n`,
    'web/main.tf': root('yamldecode(file("${path.module}/../config/s.yaml"))'),
    'other/main.tf': other,
    'other/s.yaml': 'a: 1\n',
  });
  const output = (value) => `output "o" { value = ${value} }\n`;

  test.each([
    'yamldecode(file("../config/s.yaml"))',
    'file("${path.module}/../config/${terraform.workspace}.yaml")',
    'fileset("${path.root}/../config", "*.{yaml,yml}")',
    'format("%s/config/s.yaml", "..")',
  ])('holds the edit back while it is not scanned: %s', async (value) => {
    expect(await edit(estate(output(value)), MOVED, { targets: ['web'] })).toMatch(
      /^other may use config\/s\.yaml:2/,
    );
  });

  test('is not one that reads its own file of that name', async () => {
    expect(await edit(estate(output(READ)), MOVED, { targets: ['web'] })).toHaveProperty(['config/s.yaml']);
  });

  test.each([
    ['yamldecode(file("../config/s.yaml")).a.cron', /also changes value of output\.o .*in other/],
    ['file("../config/${data.a.b.c}.yaml")', /other\/main\.tf:1 reads a file by a path that is not known/],
    ['filemd5("../config/s.yaml")', /may also change value of output\.o .*in other/],
  ])('is evaluated once it is scanned: %s', async (value, reason) => {
    const other = output(value) + schedule('', 'b');
    expect(await edit(estate(other), MOVED, { targets: ['web', 'other'], only: /^web/ })).toMatch(reason);
  });
});

describe('later', () => {
  const files = { 'main.tf': root(), 's.yaml': `a:\n  cron: ${OLD}\n  token: hunter2\n` };
  const change = (cwd, from, to) =>
    writeFileSync(join(cwd, 's.yaml'), readFileSync(join(cwd, 's.yaml'), 'utf8').replace(from, to));

  test('a plan holds nothing else of the file, and follows a value that has moved', async () => {
    const cwd = tree(files);
    const { plan } = await planValues(cwd, MOVED);
    expect(JSON.stringify(plan)).not.toContain('hunter2');
    change(cwd, 'a:\n', '# New\na:\n  owner: shop\n');
    expect((await apply(plan, { cwd })).ok).toBe(true);
    expect(readFileSync(join(cwd, 's.yaml'), 'utf8')).toContain(
      `shop\n  cron: ${NEW}\n  zone: Europe/Berlin\n`,
    );
  });

  test('a plan is refused once another action shares the value', async () => {
    const cwd = tree(files);
    const { plan } = await planValues(cwd, MOVED);
    change(cwd, /^a:(.*)/s, 'a: &a$1b: *a\n');
    expect(JSON.stringify((await apply(plan, { cwd })).outcomes)).toContain('configuration-changed');
  });

  test("a rollback keeps someone else's change", async () => {
    const cwd = tree(files);
    await setValues(cwd, MOVED);
    change(cwd, 'hunter2', 'hunter3');
    expect((await rollback({ cwd })).ok).toBe(true);
    expect(readFileSync(join(cwd, 's.yaml'), 'utf8')).toBe(files['s.yaml'].replace('hunter2', 'hunter3'));
  });
});
