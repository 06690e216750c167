import {readdir, stat} from 'node:fs/promises';
import {join} from 'node:path';
import {inBatches} from '../../../git/snapshots/disk.js';
import type {Handlers} from '../../../mux/commands/call.js';
import type {ProjectUsage} from '../../../protocol/results/checkpoints.js';
import {scrollbackFolder} from '../../../scrollback/history-files.js';
import type {Project} from '../project.js';
import type {Entry} from '../records.js';
import type {CheckpointServices} from './call.js';

function usageOf({root, records: {entries, bytes}}: Project): ProjectUsage {
  const count = (wanted: Entry['kind']): number =>
    entries.filter(
      ({kind, checkpoints: [first]}) =>
        kind === wanted && first && (kind !== 'turn' || first.when === 'before'),
    ).length;
  return {
    project: root,
    count: entries.flatMap(({checkpoints}) => checkpoints).length,
    turns: count('turn'),
    named: count('named'),
    safety: count('safety'),
    bytes,
  };
}

async function bytesIn(folder: string): Promise<number> {
  const names = await readdir(folder, {recursive: true}).catch(() => []);
  const sizes = await inBatches(names, name =>
    stat(join(folder, name)).then(
      stats => (stats.isFile() ? stats.size : 0),
      () => 0,
    ),
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}

export const STORAGE: Handlers<'storage', CheckpointServices> = {
  async storage({mux: {store}, checkpoints, client}) {
    const {env} = client.caller;
    await Promise.all([...checkpoints.turns].map(turn => turn.settledSoon()));
    await checkpoints.pruner.run(env);
    const projects = (await checkpoints.projects.all(env))
      .map(usageOf)
      .filter(({count, bytes}) => count + bytes > 0);
    const total = (field: 'count' | 'bytes'): number =>
      projects.reduce((sum, usage) => sum + usage[field], 0);
    const limitBytes = checkpoints.projects.limits.totalBytes;
    const scrollback = {
      panes: store.panesWithScrollback.length,
      bytes: await bytesIn(scrollbackFolder(store.dataDir)),
    };
    return {
      dataDir: store.dataDir,
      checkpoints: {count: total('count'), bytes: total('bytes'), limitBytes, projects},
      scrollback,
    };
  },
};
