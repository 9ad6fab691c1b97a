// The resources of a Pulumi YAML program, with `${name.key[0]}` followed to the variable or the configuration that it names.
import type { StackConfig } from './config.js';
import type { Declaration } from './declarations.js';
import {
  computed,
  isMissing,
  memberOf,
  membersOf,
  orDefault,
  required,
  textOf,
  type Traced,
} from './traced.js';
import { secretAt } from './yaml-values.js';

export function yamlDeclarations(program: Traced, config: StackConfig): Declaration[] {
  const variables = membersOf(memberOf(program, 'variables'));
  const declared = membersOf(membersOf(program).get('configuration') ?? memberOf(program, 'config'));

  /** `trail` has the variables on the way, which ends a cycle. */
  const named = (name: string, trail: readonly string[]): Traced | undefined => {
    const [variable, entry] = [variables.get(name), declared.get(name)];
    if (variable) return trail.includes(name) ? undefined : resolved(variable, [...trail, name]);
    const value = entry ? orDefault(config.get(name), memberOf(entry, 'default')) : config.get(name);
    return isMissing(value) ? undefined : value;
  };

  const resolved = (value: Traced, trail: readonly string[]): Traced => {
    if (value.type === 'collection') {
      if (value.members.has('fn::secret')) return secretAt(value.at);
      if ([...value.members.keys()].some((key) => /^fn::/i.test(key))) return computed(value.at);
      return {
        ...value,
        members: new Map(Array.from(value.members, ([key, one]) => [key, resolved(one, trail)])),
      };
    }
    if (!textOf(value).includes('${')) return value;
    const [name, ...keys] = /^\$\{([^}]+)\}$/.exec(textOf(value))?.[1]?.match(/[^.[\]"]+/g) ?? [];
    const root = name === undefined ? undefined : named(name, trail);
    return root ? required(keys.reduce((owner, key) => memberOf(owner, key), root)) : computed(value.at);
  };

  return Array.from(membersOf(memberOf(program, 'resources')), ([key, resource]) => ({
    type: textOf(memberOf(resource, 'type')),
    name: textOf(memberOf(resource, 'name')) || key,
    args: resolved(memberOf(resource, 'properties'), []),
    at: resource.at,
  }));
}
