/** The links and paths that a node names. Nothing here opens them. */
import {resolve} from 'node:path';
import {expandHome} from '../../platform/paths.js';
import {type CanvasNode, textOf} from './canvas.js';

const MOST = {links: 200, characters: 200_000};

const WEB = /\bhttps?:\/\/[^\s<>"'`]{1,2000}/g;
/** A Markdown link's target, text in backticks, or a bare word with a slash or an extension. */
const PATH =
  /\]\(<([^<>\n]{1,500})>\)|\]\(([^()\s]{1,500})\)|`([^`\n]{1,500})`|(?<![\w~./-])([\w~./-]{1,500}[./][\w-]{1,100})/g;

export const isWebLink = (target: string): boolean => /^https?:\/\//.test(target);
export const isPicture = (target: string): boolean => !isWebLink(target) && /\.(png|jpe?g)$/i.test(target);

/** A closing bracket is the link's own only if it also opens one. */
const withoutPunctuation = (link: string): string =>
  link.replace(link.includes('(') ? /(?<=\))\)+[.,;:]*$|[.,;:!?*]+$/ : /[).,;:!?*\]]+$/, '');

function targetsIn(given: string, cwd: string): string[] {
  const text = given.slice(0, MOST.characters);
  const paths = Array.from(text.replace(WEB, ' ').matchAll(PATH), match => match.slice(1).join(''))
    .map(path => path.replace(/^file:\/\/|(:\d+){1,2}$|#L\d+.*$/g, ''))
    .filter(path => /[./]/.test(path) && !/^\.+$/.test(path));
  return [
    ...Array.from(text.matchAll(WEB), ([link]) => withoutPunctuation(link)),
    ...paths.map(path => resolve(cwd || '/', expandHome(path))),
  ];
}

/** Web links, and absolute paths that may or may not exist. A picture that a command made is named only in its call. */
export function targetsOf(node: CanvasNode): string[] {
  const {prompt, answer} = textOf(node);
  const {cwd, written, read, attachments, kind} = node;
  const named = kind === 'file' ? [node.prompt] : [...targetsIn(answer, cwd), ...targetsIn(prompt, cwd)];
  const pictures = attachments
    .flatMap(({input, result}) => targetsIn(`${input}\n${result ?? ''}`, cwd))
    .filter(isPicture);
  return [...new Set([...written, ...named, ...pictures, ...read])].slice(0, MOST.links);
}
