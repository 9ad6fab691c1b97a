import type { Block, Position } from '../../model/block.js';
import type { Kind } from '../../model/resource.js';
import { fieldAttributes } from '../../state/attributes.js';
import { argumentOf, generatedType, type Body } from '../../hcl/tree.js';
import type { Merged } from './merge.js';

export function toBlock({ section, file, body, override }: Merged, kind: Kind, downloaded: boolean): Block {
  const attributes: Block['attributes'] = {};
  for (const [field, { terraform }] of fieldAttributes(kind)) {
    const position = positionOf(body, terraform);
    if (position) attributes[field] = position;
  }
  return {
    ...section.position,
    end: section.end,
    downloaded,
    attributes,
    ...(!file.isUtf8 && { isOtherEncoding: true }),
    ...(override && { override }),
  };
}

function positionOf(body: Body, [name = '', ...rest]: readonly string[]): Position | undefined {
  const block = body.blocks.find((section) => generatedType(section) === name);
  if (rest.length > 0) return block && positionOf(block, rest);
  return (argumentOf(body, name) ?? block)?.position;
}
