import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ACTION_FIELDS, SIZE_FIELDS } from '../../src/model/values.js';
import { patchState } from '../../src/state/patch.js';
import { readState } from '../../src/state/read.js';
import { ENCODINGS, FUZZ, load, reverseKeys, withoutLines } from './builders.js';

const TEXTS = [
  'terraform/lost-window-aws5.38/damaged.tfstate',
  'terraform/tofu-aws6.46/terraform.tfstate',
  'terraform/sizes-tf0.11.14-aws2.70.0/terraform.tfstate',
  'terraform/sizes-tf0.12.31-aws2.70.0/terraform.tfstate',
  'pulumi/checkpoint-v3.json',
].map((path) => String(load(path)));
const LAYOUTS = [
  (text) => text,
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => JSON.stringify(JSON.parse(text)),
  (text) => JSON.stringify(reverseKeys(JSON.parse(text)), null, '\t'),
];

const wish = fc.record({
  resource: fc.nat(),
  field: fc.nat(),
  clear: fc.boolean(),
  text: fc.string({ unit: 'grapheme', minLength: 1 }),
  number: fc.integer({ min: 1, max: 999 }),
});

function editableFields({ kind }) {
  if (kind === 'ecs-service') return ['minimumPercent', 'maximumPercent'];
  return ACTION_FIELDS.filter((field) => kind === 'group-schedule' || field !== 'desiredCapacity');
}

function valueFor(field, { clear, text, number }) {
  if (clear) return null;
  if (SIZE_FIELDS.includes(field) || field.endsWith('Percent')) return number;
  return field.endsWith('Time') ? `${2000 + number}-01-31T09:00:00Z` : text;
}

test('a patch reads back as asked, and its undo restores every byte but the serial', () => {
  const cases = [TEXTS, LAYOUTS, Object.values(ENCODINGS)].map((all) => fc.constantFrom(...all));
  const property = fc.property(
    ...cases,
    fc.array(wish, { minLength: 1, maxLength: 6 }),
    (source, layOut, [encode, decode], wishes) => {
      const text = layOut(source);
      const expected = readState(encode(text));
      const editable = expected.resources.filter(
        ({ kind }) => kind !== 'group' && kind !== 'scalable-target',
      );
      const edits = wishes.map((each) => {
        const resource = editable[each.resource % editable.length];
        const fields = editableFields(resource);
        const field = fields[each.field % fields.length];
        const edit = {
          address: resource.address,
          field,
          from: resource.stored[field],
          to: valueFor(field, each),
        };
        resource.stored[field] = edit.to;
        return edit;
      });

      const { bytes, undo } = patchState(encode(text), edits);
      expect(
        withoutLines(readState(Buffer.from(JSON.stringify(JSON.parse(decode(bytes))))).resources),
      ).toEqual(withoutLines(expected.resources));
      const restored = patchState(bytes, JSON.parse(JSON.stringify(undo))).bytes;
      expect(decode(restored)).toBe(
        text.replace(/(?<="serial": ?)\d+/, (serial) => String(Number(serial) + 2)),
      );
    },
  );
  fc.assert(property, FUZZ);
}, 0);
