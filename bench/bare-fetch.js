// Fetches the URLs in a file, 64 at a time, and prints how many bytes came. It signs nothing and parses nothing.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';

const urls = readFileSync(process.argv[2], 'utf8').split('\n');
// The fake AWS takes the service from the signature's scope, and checks no more of it.
const headers = { authorization: 'Credential=test/0/us-east-1/s3/' };
let bytes = 0;

async function fetchInTurn() {
  while (urls.length > 0) {
    const [response] = await once(get(urls.pop(), { headers }), 'response');
    await once(
      response.on('data', ({ length }) => (bytes += length)),
      'end',
    );
  }
}

await Promise.all(Array.from({ length: 64 }, fetchInTurn));
console.log(bytes);
