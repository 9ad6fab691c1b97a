import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const SERVER = fileURLToPath(new URL('serve-aws.js', import.meta.url));

/** Gives `work` a fake AWS in a process of its own. `usage` counts its calls and writes since it was last asked. */
export async function withDistantAws(options, work) {
  const server = fork(SERVER, [JSON.stringify(options)]);
  const answer = async () => (await once(server, 'message'))[0];
  const usage = () => {
    server.send('usage');
    return answer();
  };
  try {
    return await work({ ...(await answer()), usage });
  } finally {
    server.disconnect();
  }
}
