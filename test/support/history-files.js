import {join} from 'node:path';
import {HistoryFiles, paneFolder} from '../../dist/scrollback/history-files.js';
import {Sealer} from '../../dist/storage/sealed.js';
import {scratchFolder} from './scratch-folder.js';

/** One pane's files, and the folder that they lie in. */
export async function historyFiles(t, {dataDir = scratchFolder(t), pane = '%1', secret = 'a key'} = {}) {
  const sealer = await Sealer.create(secret);
  return {
    dataDir,
    folder: join(paneFolder(dataDir, pane), sealer.keyId),
    files: new HistoryFiles(dataDir, pane, sealer),
  };
}
