import type * as Sdk from '@aws-sdk/client-s3';
import { S3Client } from '@aws-sdk/client-s3';
import { callAws } from '../../aws/call.js';
import { clientConfig, type ClientConfig } from '../../aws/client-config.js';
import { deadlinesAfter, type Deadlines } from '../../aws/deadlines.js';
import { awsErrorName, statusOf } from '../../aws/failures.js';
import type { IamAction } from '../../model/access.js';
import { cached } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import { fieldsOf, textOf } from '../../state/json/values.js';
import type { StoreContext } from '../store.js';

/** One bucket, wherever it turns out to be. */
export interface Bucket {
  readonly name: string;
  readonly deadlines: Deadlines;
  /** A call without a signal outlasts an interrupt, as every write must, until the deadline for work. */
  call<In extends Sdk.ServiceInputTypes, Out extends Sdk.ServiceOutputTypes>(
    action: IamAction,
    command: Sdk.$Command<In, Out, Sdk.S3ClientResolvedConfig, Sdk.ServiceInputTypes, Sdk.ServiceOutputTypes>,
    signal?: AbortSignal,
  ): Promise<Out>;
  /** For the bucket's region, as far as earlier calls have shown it. */
  config(): Promise<ClientConfig>;
}

interface Connections {
  readonly access: ReturnType<StoreContext['stateAccess']>;
  readonly configsByRegion: Map<string, Promise<ClientConfig>>;
  readonly regionsByBucket: Map<string, string>;
}

const shared = new WeakMap<StoreContext, Connections>();
const clients = new WeakMap<ClientConfig, S3Client>();

function connectionsOf(context: StoreContext): Connections {
  return cached(shared, context, () => ({
    access: context.stateAccess(),
    configsByRegion: new Map<string, Promise<ClientConfig>>(),
    regionsByBucket: new Map<string, string>(),
  }));
}

function clientOf(config: ClientConfig): S3Client {
  return cached(
    clients,
    config,
    () =>
      new S3Client({
        ...config,
        // Servers that stand in for S3 seldom have a host name for each bucket.
        forcePathStyle: Boolean(
          config.endpoint ?? process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL,
        ),
        // Writes carry a Content-MD5, which every such server knows.
        requestChecksumCalculation: 'WHEN_REQUIRED',
        responseChecksumValidation: 'WHEN_REQUIRED',
      }),
  );
}

/** The region that S3 names when it is asked in the wrong one. */
function redirection(error: unknown): string | undefined {
  if (![301, 307, 400].includes(statusOf(error) ?? 0)) return undefined;
  const cause = fieldsOf(fieldsOf(error).cause);
  return textOf(fieldsOf(fieldsOf(cause.$response).headers)['x-amz-bucket-region']) ?? textOf(cause.Region);
}

export function openBucket(name: string, context: StoreContext): Bucket {
  const deadlines = deadlinesAfter(context.signal);
  const region = async (): Promise<string> => {
    const { access, regionsByBucket } = connectionsOf(context);
    return regionsByBucket.get(name) ?? (await access).region;
  };
  const configFor = (region: string): Promise<ClientConfig> => {
    const { access, configsByRegion } = connectionsOf(context);
    return cached(configsByRegion, region, async () => clientConfig(region, await access));
  };

  return {
    name,
    deadlines,
    config: () => region().then(configFor),
    async call(action, command, signal = deadlines.work) {
      const { regionsByBucket } = connectionsOf(context);
      for (let redirected = false; ; redirected = true) {
        const asked = await region();
        const client = clientOf(await configFor(asked));
        try {
          return await callAws(action, (options) => client.send(command, options), signal);
        } catch (error) {
          if (awsErrorName(error) === 'NoSuchBucket')
            throw new SchedfixError('not-found', `The bucket ${name} does not exist. Check its name.`);
          const named = redirection(error);
          if (redirected || named === undefined || named === asked) throw error;
          regionsByBucket.set(name, named);
        }
      }
    },
  };
}
