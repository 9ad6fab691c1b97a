import { launch } from './process.js';

export interface Moto {
  url: string;
  close(): Promise<void>;
}

/** Starts moto on loopback. That takes seconds, so share one among a file's tests. */
export async function startMoto(): Promise<Moto> {
  const moto = launch('moto_server', ['--host', '127.0.0.1', '--port', '0'], {
    env: { PYTHONUNBUFFERED: '1' },
  });
  const [url] = await moto.printed(/http:\/\/127\.0\.0\.1:\d+(?=\D)/);
  return { url, close: moto.stop };
}
