import { argumentOf, childrenOf } from '../../hcl/tree.js';
import { isActionKind, isScaledThrough } from '../../kinds/index.js';
import { parentAttributes, TERRAFORM_TYPES } from '../../state/attributes.js';
import { NameOf, type Evaluated } from '../evaluate/value.js';
import type { Instance } from '../instance.js';
import { follow, valueOf } from './follow.js';
import { instanceFrame, leadTo } from './frame.js';

function isResized(value: Evaluated): value is NameOf {
  const type = value instanceof NameOf && TERRAFORM_TYPES.get(value.type);
  return type ? isScaledThrough(type.kind) : false;
}

/** The service or node group that an action names, as in `"service/${var.cluster}/${aws_ecs_service.web.name}"`. */
export function resizedAddressOf(instance: Instance): string | undefined {
  const { kind, scope, step, body } = instance;
  if (!isActionKind(kind)) return undefined;
  const frame = instanceFrame(scope, body, step.key, () => scope.instances(step.name));
  const values = parentAttributes(instance).flatMap(({ terraform: [name = ''] }) => {
    const argument = argumentOf(body, name);
    if (!argument) return [];
    const { end } = follow(leadTo(argument, frame));
    const parts = end ? childrenOf(end.expression).map((part) => valueOf(end, part)) : [];
    return [valueOf({ frame }, argument.expression), ...parts];
  });
  return values.find(isResized)?.address;
}
