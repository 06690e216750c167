import {readdir, stat} from 'node:fs/promises';
import {join} from 'node:path';
import {counted, sized} from '../../../base/amounts.js';
import {inBatches} from '../../../git/snapshots/disk.js';
import {columns, type Handlers} from '../../../mux/commands/call.js';
import {abbreviateHome} from '../../../platform/paths.js';
import {scrollbackFolder} from '../../../scrollback/history-files.js';
import type {Project} from '../project.js';
import type {Entry} from '../records.js';

interface Usage {
  project: string;
  count: number;
  turns: number;
  named: number;
  safety: number;
  bytes: number;
}

function usageOf({root, records: {entries, bytes}}: Project): Usage {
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

export const STORAGE: Handlers<'storage'> = {
  async storage({server: {checkpoints, store}, client, flags, print}) {
    const {env} = client.caller;
    await Promise.all([...checkpoints.turns].map(turn => turn.settledSoon()));
    await checkpoints.pruner.run(env);
    const projects = (await checkpoints.all(env)).map(usageOf).filter(({count, bytes}) => count + bytes > 0);
    const total = (field: 'count' | 'bytes'): number =>
      projects.reduce((sum, usage) => sum + usage[field], 0);
    const limitBytes = checkpoints.limits.totalBytes;
    const scrollback = {
      panes: store.panesWithScrollback.length,
      bytes: await bytesIn(scrollbackFolder(store.dataDir)),
    };
    const all = {
      dataDir: store.dataDir,
      checkpoints: {count: total('count'), bytes: total('bytes'), limitBytes, projects},
      scrollback,
    };
    const table = [
      [
        'Checkpoints',
        `${sized(total('bytes'))} of ${sized(limitBytes)}`,
        counted(total('count'), 'checkpoint'),
      ],
      ...projects.map(({project, bytes, turns, named, safety}) => [
        `  ${abbreviateHome(project)}`,
        sized(bytes),
        `${counted(turns, 'turn')}, ${named} by hand, ${safety} safety`,
      ]),
      ['Scrollback', sized(scrollback.bytes), counted(scrollback.panes, 'pane')],
    ];
    await print(flags.json ? `${JSON.stringify(all, undefined, 2)}\n` : columns(table));
  },
};
