import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {HistoryFiles, paneFolder, scrollbackFolder} from '../../dist/scrollback/history-files.js';
import {Journal} from '../../dist/scrollback/journal.js';
import {Sealer} from '../../dist/storage/sealed.js';
import {scratchFolder} from './scratch-folder.js';
import {until} from './until.js';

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

/** Waits until a crash would keep a line that is on a pane's screen, be it in the pane's own files or in the journal. */
export async function untilSaved({home, dataDir}, pane, text) {
  const [keyPath, path] = [
    join(home, '.local/share/reprise/key'),
    join(scrollbackFolder(dataDir), 'journal'),
  ];
  // Loading a journal would remove the running server's drafts.
  const journal = {
    recordsOf: folder =>
      (existsSync(path) ? readFileSync(path, 'latin1').split('\n') : [])
        .filter(line => line.startsWith(`${folder} `))
        .map(line => Buffer.from(line.split(' ')[1], 'base64')),
  };
  const secret = await until(() => existsSync(keyPath) && readFileSync(keyPath, 'utf8'));
  const {files} = await historyFiles(undefined, {dataDir, pane, secret, journal});
  await until(() => files.readTail()?.lines?.some(styled => styled.includes(text)));
}
