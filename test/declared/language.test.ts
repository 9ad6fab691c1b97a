import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tree } from '../stores/tree.js';
import { declareIn, schedule } from './support.js';
import { localsOf, toData, UNKNOWN } from './values.js';

const CONTEXT = `
variable "open" {}
variable "loose" { default = {} }
variable "typed" {
  type    = map(string)
  default = {}
}
variable "secret" {
  default   = { at = 7 }
  sensitive = true
}
resource "aws_eks_node_group" "n" {
  version = 30
  ami     = "a"
  scaling_config {
    min_size     = 2
    desired_size = 3
  }
  lifecycle { ignore_changes = [ami, scaling_config[0].desired_size] }
}
resource "aws_sqs_queue" "q" {
  count = 2
  name  = "q\${count.index}"
}
resource "aws_autoscaling_group" "maybe" {
  count = var.open
  name  = "maybe"
}
resource "aws_sqs_queue" "maybe" {
  count = var.open
  name  = "maybe"
}
`;

async function valueOf(expression: string) {
  const local = await localsOf(tree({ 'main.tf': `${CONTEXT}locals {\n it = ${expression}\n}\n` }));
  return toData(local('it'));
}

// test/real/language.test.ts compares thousands more with Terraform itself.
test.each([
  ['var.loose == {}', true],
  ['var.typed == {}', false],
  ['(true ? [] : ["a"]) == []', false],
  ['(true ? [] : var.open) == []', UNKNOWN],
  ['true ? merge(var.typed, tomap({ a = "x" })) : {}', { a: 'x' }],
  ['coalesce(true ? { a = "x" } : var.open, {})', { a: 'x' }],
  ['true ? [true ? ["x"] : var.open] : [[]]', [['x']]],
  ['var.open ? var.loose : {}', {}],
  ['[{ a = [1, 2] }, { a = [3] }][*].a[0]', [1, 3]],
  ['[{ a = [1, 2] }, { a = [3] }].*.a[0]', [1, 2]],
  ['[7 / 2, 7 % 2, ceil(10 / 3), 10 / 3, 1e3]', [3.5, 1, 4, UNKNOWN, 1000]],
  ['[for v in [1] : {\n a = v # why\n ("b") = "1e3"\n}][0]', { a: 1, b: '1e3' }],
  ['format("%d %02d * * %s", 0, 7, join(",", ["MON", upper("fri")]))', '0 07 * * MON,FRI'],
  ['"%{ for n in [1, 2] ~} ${n},%{ endfor }"', '1,2,'],
  ['timeadd("2027-01-31T23:00:00-08:00", "1.5h")', '2027-02-01T00:30:00-08:00'],
  ['yamldecode("a: 0 7 * * *\\nb: 2\\nc: off")', { a: '0 7 * * *', b: 2, c: false }],
  ['can(regex("^(a+)+$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"))', false],
  ['try(tonumber("x"), 1)', 1],
  ['try([1, var.open.a][0], 2)', UNKNOWN],
  ['[var.secret.at, length(var.secret), nonsensitive(var.secret), sensitive(1)]', Array(4).fill(UNKNOWN)],
  ['[aws_eks_node_group.n.version, aws_eks_node_group.n.scaling_config[0].min_size]', [30, 2]],
  ['[aws_eks_node_group.n.ami, aws_eks_node_group.n.scaling_config[0].desired_size]', [UNKNOWN, UNKNOWN]],
  ['try(aws_eks_node_group.n.arn, "")', UNKNOWN],
  ['aws_sqs_queue.q[*].name', ['q0', 'q1']],
  ['try(aws_sqs_queue.q[2].name, "none")', 'none'],
  ['try(aws_autoscaling_group.maybe[0].name, "")', 'maybe'],
  ['try(aws_autoscaling_group.maybe[0].name, "other")', UNKNOWN],
  ['try(aws_sqs_queue.maybe[0].name, "none")', UNKNOWN],
])('%s', async (expression, expected) => {
  expect(await valueOf(expression)).toEqual(expected);
});

describe('dynamic blocks', () => {
  const sizeWith = async (forEach: string, iterator = '', name = 'scalable_target_action') => {
    const [{ declared }] = await declareIn({
      'main.tf': `resource "aws_appautoscaling_scheduled_action" "a" {
        dynamic "scalable_target_action" {
          for_each = ${forEach}
          ${iterator}
          content { min_capacity = ${name}.value + ${name}.key }
        }
      }`,
    });
    return declared.minSize;
  };

  test.each([
    ['[4]', { value: 4 }],
    ['toset([4])', { value: 8 }],
    ['[]', 'omitted'],
    ['[4, 5]', undefined],
    ['data.a.b.c', undefined],
  ])('for_each = %s', async (forEach, expected) => {
    expect(await sizeWith(forEach)).toEqual(expected);
  });

  test('an iterator renames the item', async () => {
    expect(await sizeWith('[4]', 'iterator = it', 'it')).toEqual({ value: 4 });
  });
});

describe('file()', () => {
  test('path.module is the folder of a called module', async () => {
    const [{ declared }] = await declareIn({
      'main.tf': 'module "m" { source = "./modules/m" }',
      'modules/m/main.tf': schedule('min_size = yamldecode(file("${path.module}/sizes.yaml")).day'),
      'modules/m/sizes.yaml': 'day: 4\r\n',
    });
    expect(declared.minSize).toEqual({ value: 4 });
  });

  test('it reads nothing outside the checkout, by any path', async () => {
    const paths = ['../shared.txt', '../../outside.txt', 'link.txt', '../.git/config', 'missing.txt', '.'];
    const top = tree({
      'outside.txt': 'outside',
      'repo/.git/config': 'token',
      'repo/shared.txt': 'shared',
      'repo/app/main.tf': `locals {\n it = [for path in ${JSON.stringify(paths)} : try(file(path), "")]\n}`,
    });
    symlinkSync(join(top, 'outside.txt'), join(top, 'repo/app/link.txt'));
    const local = await localsOf(join(top, 'repo/app'));
    expect(toData(local('it'))).toEqual(['shared', ...Array(5).fill(UNKNOWN)]);
  });
});
