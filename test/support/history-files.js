import {join} from 'node:path';
import {HistoryFiles, paneFolder, scrollbackFolder} from '../../dist/scrollback/history-files.js';
import {Journal} from '../../dist/scrollback/journal.js';
import {Sealer} from '../../dist/storage/sealed.js';
import {scratchFolder} from './scratch-folder.js';

/** The journal of a data folder, as a new server finds it. */
export async function journalIn(dataDir) {
  const journal = new Journal({
    folder: () => scrollbackFolder(dataDir),
    beforeWriting: async () => undefined,
  });
  await journal.load();
  return journal;
}

/** One pane's files, and the folder that they lie in. */
export async function historyFiles(
  t,
  {dataDir = scratchFolder(t), pane = '%1', secret = 'a key', journal} = {},
) {
  const sealer = await Sealer.create(secret);
  journal ??= await journalIn(dataDir);
  return {
    dataDir,
    journal,
    folder: join(paneFolder(dataDir, pane), sealer.keyId),
    files: new HistoryFiles(dataDir, pane, sealer, journal),
  };
}
