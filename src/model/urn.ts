/** The parts of `urn:pulumi:STACK::PROJECT::PARENT$TYPE::NAME`. */
export function parseUrn(urn: string): Record<'stack' | 'project' | 'type' | 'name', string> {
  const [stack = '', project = '', types = '', ...name] = urn.replace(/^urn:pulumi:/, '').split('::');
  return { stack, project, type: types.slice(types.lastIndexOf('$') + 1), name: name.join('::') };
}
