/** Asks agents for their versions. An answer is kept, in `versions.json`, for as long as the program's file is unchanged. */
import {realpathSync, statSync} from 'node:fs';
import {readFile, realpath} from 'node:fs/promises';
import {dirname, join, resolve} from 'node:path';
import * as v from 'valibot';
import {runBriefly} from '../platform/run-briefly.js';
import {writeDurably} from '../storage/durable-file.js';
import type {Agent} from './registry.js';
import {type Fitted, fitVersion, type Probed, readProbe} from './versions.js';

/** The slowest agent takes about three seconds, and several times that just after a reboot. */
const TIME_LIMIT_MS = 12_000;

const cacheSchema = v.object({
  version: v.literal(1),
  programs: v.record(
    v.string(),
    v.object({stamp: v.string(), version: v.optional(v.string()), flags: v.array(v.string())}),
  ),
});

type Programs = v.InferOutput<typeof cacheSchema>['programs'];

const manifestSchema = v.object({
  version: v.string(),
  bin: v.union([v.string(), v.record(v.string(), v.string())]),
});

/**
 * Reads the version of the npm package that a program comes from. Returns undefined unless a package names the file as
 * its program, since a wrapper script may lie in any project.
 */
async function packageVersion(file: string): Promise<string | undefined> {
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

export class Probes {
  readonly #path: string;
  #known: Promise<Programs> | undefined;
  readonly #running = new Map<string, Promise<Probed>>();

  constructor(dataDir: string) {
    this.#path = join(dataDir, 'versions.json');
  }

  /** The agent's program is run only if the agent's entry depends on its version. */
  async fit(
    agent: Agent,
    file: string,
    env: Record<string, string>,
    lead: readonly string[] = [],
  ): Promise<Fitted> {
    return fitVersion(
      agent,
      agent.versions.length > 0 ? await this.probe(agent, file, env, lead) : undefined,
    );
  }

  /** With a `lead`, `file` is a wrapper. It does not change with the agent, so its answer is not kept. */
  async probe(
    {probe, versions}: Agent,
    file: string,
    env: Record<string, string>,
    lead: readonly string[] = [],
  ): Promise<Probed> {
    const args = [...lead, ...probe];
    const {mtimeMs, ctimeMs, size} = statSync(file);
    // npm gives every file the same modification time, so an upgrade shows only in the time of its last change.
    const stamp = [realpathSync(file), mtimeMs, ctimeMs, size].join();
    const key = [file, ...args].join(' ');
    // The file is only a cache, so a failure to read or write it is ignored.
    this.#known ??= readFile(this.#path, 'utf8')
      .then(text => v.parse(cacheSchema, JSON.parse(text)).programs)
      .catch(() => ({}));
    const known = await this.#known;
    if (known[key]?.stamp === stamp) return known[key];

    const ask = async (): Promise<Probed> => {
      const run = await runBriefly(file, args, {env, timeoutMs: TIME_LIMIT_MS});
      // If a busy machine makes the probe time out, the package's version serves, unless the entry depends on flags.
      const packaged =
        run.timedOut && lead.length === 0 && !versions.some(({flag}) => flag) && (await packageVersion(file));
      if (run.status !== 0 && !packaged)
        return {flags: [], problem: `${probe.join(' ')} ${run.timedOut ? 'took too long' : 'failed'}`};
      const probed = readProbe(packaged ? {stdout: packaged, stderr: ''} : run);
      if (lead.length > 0 || (probed.version === undefined && probed.flags.length === 0)) return probed;
      known[key] = {stamp, version: probed.version, flags: probed.flags};
      await writeDurably(this.#path, JSON.stringify({version: 1, programs: known})).catch(() => undefined);
      return probed;
    };
    const running = this.#running.get(key) ?? ask().finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    return running;
  }
}
