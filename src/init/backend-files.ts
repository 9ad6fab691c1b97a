// The files that a root is given with `terraform init -backend-config=FILE`.
import { basename } from 'node:path';
import { isConfiguration } from '../hcl/file-names.js';
import { readFiles, type Backend } from '../stores/terraform/declarations.js';

const USUAL_NAME = /\.(tf)?backend$|backend.*\.(hcl|conf|config|tfvars)$/i;
const POSSIBLE_NAME = /backend|\.(hcl|conf|config|cfg|ini|properties|tfvars)$/i;
const NOT_IN_USE = /example|sample|template|\.(tpl|tmpl|bak)$/i;
/** A var file may set `bucket` too, but gives itself away by a name that is not among these. */
const S3_ARGUMENT =
  /^(bucket|key|region|encrypt|acl|profile|kms_key_id|(dynamodb|lock)_table|workspace_key_prefix|role_arn|session_name|external_id|assume_role.*|(.+_)?endpoints?|(use|skip|shared|force)_.+|(access|secret)_key|allowed_account_ids)$/;

export function looksLikeBackendFile(file: string): boolean {
  return USUAL_NAME.test(file);
}

/** A root's files that have a usual name, or that hold just what its S3 backend lacks. */
export async function backendFilesIn(
  dir: string,
  files: readonly string[],
  backend: Backend | null | undefined,
): Promise<string[]> {
  const lacking = backend?.type === 's3' ? ['bucket', 'key'].filter((name) => !(name in backend.config)) : [];
  const completes = async (file: string): Promise<boolean> => {
    if (lacking.length === 0 || !POSSIBLE_NAME.test(file) || isConfiguration(basename(file))) return false;
    const given = await readFiles(dir, [file], /\b(bucket|key)\b/);
    const names = given.arguments.map(({ name }) => name);
    return lacking.every((name) => names.includes(name)) && names.every((name) => S3_ARGUMENT.test(name));
  };
  const found: string[] = [];
  for (const file of files.filter((name) => !NOT_IN_USE.test(basename(name))))
    if (looksLikeBackendFile(file) || (await completes(file))) found.push(file);
  return found;
}
