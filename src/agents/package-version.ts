/** The version of the npm package that a program comes from, which can be read without running it. */
import {readFile, realpath} from 'node:fs/promises';
import {dirname, join, resolve} from 'node:path';
import * as v from 'valibot';

const manifestSchema = v.object({
  version: v.string(),
  bin: v.union([v.string(), v.record(v.string(), v.string())]),
});

/** Returns undefined unless a package names the file as its program, since a wrapper script may lie in any project. */
export async function packageVersion(file: string): Promise<string | undefined> {
  const program = await realpath(file);
  for (let folder = dirname(program); folder !== dirname(folder); folder = dirname(folder)) {
    const manifest = await readFile(join(folder, 'package.json'), 'utf8')
      .then(text => v.parse(manifestSchema, JSON.parse(text)))
      .catch(() => undefined);
    const programs = typeof manifest?.bin === 'object' ? Object.values(manifest.bin) : [manifest?.bin];
    if (programs.some(path => path && resolve(folder, path) === program)) return manifest?.version;
  }
  return undefined;
}
