/**
 * Many disks, a Mac's among them, open a file by any spelling of its name: in another case, or with its accents composed
 * another way. Only a folder's listing tells which spelling a file has. Inode numbers do not, since FUSE gives each spelling its own.
 */
import {lstat, readdir} from 'node:fs/promises';
import {bytesOf, onDisk, textOf} from './names.js';

const exists = (file: Buffer): Promise<boolean> => lstat(file).then(Boolean, () => false);

/** Returns a key that is the same for all the spellings that a disk may take for one path. */
export const folded = (path: string): string =>
  /[\x80-\xff]/.test(path)
    ? textOf(path).normalize('NFD').toLowerCase().toUpperCase().toLowerCase().normalize('NFD')
    : path.toLowerCase();

/** Whether the disk ignores case is tested on an existing name, since nothing may be written in a project to find out. */
export async function foldsCase(root: string): Promise<boolean> {
  const names = await readdir(root, 'latin1').catch((): string[] => []);
  const name = names.find(each => /[a-z]/i.test(each));
  const other = name?.replace(/[a-z]/i, letter => String.fromCharCode(letter.charCodeAt(0) ^ 0x20));
  return other !== undefined && !names.includes(other) && exists(onDisk(root, other));
}

/** Each folder is listed only once, so an instance is out of date after a rename. */
export class Spellings {
  readonly #listings = new Map<string, Promise<{names: Set<string>; byFolded?: Map<string, string>}>>();

  constructor(private readonly project: {root: string; composesNames: boolean}) {}

  /** A path as git would list it. A part that does not exist stays as it is given. */
  async of(path: string): Promise<string> {
    let spelled = '';
    for (const name of path.split('/')) spelled += `${await this.#nameIn(spelled, name)}/`;
    return spelled.slice(0, -1);
  }

  async #nameIn(folder: string, name: string): Promise<string> {
    const {root, composesNames} = this.project;
    const reading =
      this.#listings.get(folder) ??
      readdir(onDisk(root, folder), 'latin1').then(
        names => ({names: new Set(names)}),
        () => ({names: new Set<string>()}),
      );
    this.#listings.set(folder, reading);
    const listing: Awaited<typeof reading> & {byFolded?: Map<string, string>} = await reading;
    if (listing.names.has(name) || !(await exists(onDisk(root, folder + name)))) return name;
    listing.byFolded ??= new Map([...listing.names].map(each => [folded(each), each]));
    const listed = listing.byFolded.get(folded(name)) ?? name;
    if (!composesNames) return listed;
    const composed = textOf(listed).normalize('NFC');
    return composed === textOf(name).normalize('NFC') ? name : bytesOf(composed);
  }
}

/** Returns the paths that lead to a file only because the disk takes them for another of the given paths. */
export async function formerSpellings(spellings: Spellings, paths: Iterable<string>): Promise<Set<string>> {
  const [first, twins] = [new Map<string, string>(), new Set<string>()];
  for (const path of paths) {
    const key = folded(path);
    const twin = first.get(key) ?? path;
    if (twin === path) first.set(key, path);
    else twins.add(twin).add(path);
  }
  const former = new Set<string>();
  for (const path of twins) if ((await spellings.of(path)) !== path) former.add(path);
  return former;
}
