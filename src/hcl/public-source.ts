/** The source of a module or unit without its credentials: `git::https://host/m v1` for `git::https://TOKEN@host/m?sshkey=KEY&ref=v1`. */
export function publicSource(source: string): string {
  const [address = '', query] = source.split('?');
  const parameters = new URLSearchParams(query);
  const version = parameters.get('ref') ?? parameters.get('version');
  return address.replace(/(?<=:\/\/)[^/]*@/, '') + (version ? ` ${version}` : '');
}
