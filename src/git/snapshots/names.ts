/** A file's name need not be UTF-8, so a path within a project is held as its bytes, one to a character. */
import {relative} from 'node:path';
import {firstFew} from '../../base/amounts.js';
import {spelledOut} from '../../base/printable.js';

export const bytesOf = (text: string): string => Buffer.from(text).toString('latin1');

export const textOf = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

export const shownName = (path: string): string => spelledOut(textOf(path));

/** Names the first few of some paths, and counts the rest. */
export const fewNames = (paths: readonly string[], most = 5): string => firstFew(paths.map(shownName), most);

export const absoluteOf = (root: string, path: string): string =>
  path.startsWith('/') ? path : `${bytesOf(root)}/${path}`;

export const onDisk = (root: string, path: string): Buffer => Buffer.from(absoluteOf(root, path), 'latin1');

export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

/** Returns undefined for an absolute path that lies outside the project. */
export const pathIn = (root: string, absolute: string): string | undefined =>
  isWithin(root, absolute) ? bytesOf(relative(root, absolute)) : undefined;

/** A path that lies outside the project stays absolute. */
export const pathFrom = (root: string, absolute: string): string =>
  pathIn(root, absolute) ?? bytesOf(absolute);

/** The folders that lead to a path, outermost first. */
export const foldersOf = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({index}) => path.slice(0, index));
