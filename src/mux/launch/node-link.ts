/**
 * The path by which hooks run Node. An agent keeps it for as long as it runs, which may be longer than that Node is
 * installed, so it is a link in the data folder, and each server points it at its own.
 */
import {existsSync, readlinkSync} from 'node:fs';
import {join} from 'node:path';
import {isGone} from '../../storage/inventory.js';
import {log} from '../../storage/log.js';
import {replaceSymlink} from '../../storage/symlink.js';

/** Homebrew deletes a version's folder in an upgrade, and keeps a link under `opt` on the one that replaces it. */
function lastingPath(node: string): string {
  const linked = node.replace(/\/Cellar\/([^/]+)\/[^/]+(?=\/bin\/node$)/, '/opt/$1');
  return existsSync(linked) ? linked : node;
}

let made: string | undefined;

export const isNodeLinkGone = (): boolean => made !== undefined && isGone(made);

/** Returns the link, or Node's own path where none can be made. */
export function linkNode(dataDir: string): string {
  const [link, node] = [join(dataDir, 'node'), lastingPath(process.execPath)];
  made = link;
  try {
    if (existsSync(link) && readlinkSync(link) === node) return link;
    replaceSymlink(node, link);
    return link;
  } catch (error) {
    log(error);
    made = undefined;
    return node;
  }
}
