/** An opened node as rows: where it came from, its text, its pictures, attachments and links. */
import {counted} from '../../base/amounts.js';
import {localTime} from '../../base/local-time.js';
import type {NodeDetail, Picture} from '../../protocol/atlas/nodes.js';
import type {Line} from '../ui/sheet.js';
import {joinStyles, type Theme} from '../ui/theme.js';
import {indented, markdownRows, plainRows} from './markdown.js';
import {gistOf} from './tool-input.js';
import {agentOf, type AtlasContext} from './view.js';

/** Tab stops at attachments and at links. Each kind counts from 1. */
export interface Stop {
  kind: 'attachment' | 'link';
  number: number;
}

export interface NodeRow {
  line: Line;
  stop?: Stop;
}

/** Laying out more text would slow the move from node to node. The editor and the context show all of it. */
const MOST_SHOWN = 30_000;
const RESULT = {rows: 3, length: 300};

/** A cell shows two pixels, one above the other. */
function pictureRows(pixels: Picture['pixels']): Line[] {
  const colour = (layer: number, pixel: Picture['pixels'][number][number] | undefined): string =>
    pixel ? [layer, 2, ...pixel].join(';') : '';
  return pixels.flatMap((row, y) =>
    y % 2 === 1
      ? []
      : [
          row.map((upper, x) => {
            const lower = pixels[y + 1]?.[x];
            return upper
              ? {text: '▀', style: joinStyles(colour(38, upper), colour(48, lower))}
              : {text: lower ? '▄' : ' ', style: colour(38, lower)};
          }),
        ],
  );
}

export const localPath = (atlas: AtlasContext, path: string, cwd: string): string =>
  path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : atlas.server.shortPath(path);

export const nameOf = (
  atlas: AtlasContext,
  theme: Theme,
  {kind, agent}: Pick<NodeDetail, 'kind' | 'agent'>,
): ReturnType<typeof agentOf> =>
  agent === null
    ? {
        name: {note: 'Note', file: 'File', turn: 'Branch'}[kind],
        icon: {text: {note: '¶ ', file: '≡ ', turn: '› '}[kind], style: theme.accent},
      }
    : agentOf(atlas, theme, agent);

export function nodeRows(
  atlas: AtlasContext,
  node: NodeDetail,
  {theme, cols}: {theme: Theme; cols: number},
): NodeRow[] {
  const {
    id,
    kind,
    turn,
    turnId,
    time,
    cwd,
    conversation,
    prompt,
    answer,
    attachments,
    links,
    pictures = [],
    references,
  } = node;
  const dim = (text: string): Line => [{text, style: theme.dim}];
  const shown = (text: string, layOut: (text: string) => Line[]): Line[] => [
    ...(text === '' ? [] : [[], ...layOut(text.slice(0, MOST_SHOWN))]),
    ...(text.length > MOST_SHOWN
      ? [dim(`… and ${counted(text.length - MOST_SHOWN, 'more character')}, which editing shows`)]
      : []),
  ];
  const section = (title: string): NodeRow[] => [
    {line: []},
    {
      line: [
        {text: `${title} `, style: theme.bold},
        {text: '─'.repeat(Math.max(0, cols - title.length - 1)), style: theme.border},
      ],
    },
  ];
  const {name, icon} = nameOf(atlas, theme, node);
  const facts = [
    id,
    turn !== null && `turn ${turn}`,
    time && localTime(time),
    node.edited && 'edited',
    node.unfinished && 'unfinished',
  ];
  const provenance = {
    folder: atlas.server.shortPath(cwd),
    conversation,
    turn: turnId,
    'refers to': references.join(', '),
  };
  const text: Line[] = [
    [icon, {text: name, style: theme.bold}, ...dim(`  ${facts.filter(Boolean).join(' · ')}`)],
    ...shown(prompt, part =>
      kind === 'note'
        ? markdownRows(part, theme, cols)
        : indented(plainRows(part, theme.bold, cols - 2), [{text: '▌ ', style: theme.accent}]),
    ),
    ...shown(answer, part => (kind === 'file' ? plainRows(part, '', cols) : markdownRows(part, theme, cols))),
    ...pictures.flatMap(({path, pixels}) => [
      [],
      ...pictureRows(pixels.map(row => row.slice(0, cols))),
      dim(atlas.server.shortPath(path)),
    ]),
  ];
  const attached = attachments.flatMap(({number, on, name, input, result, error}): NodeRow[] => [
    {
      stop: {kind: 'attachment', number},
      line: [
        {text: on ? '[x] ' : '[ ] ', style: on ? theme.added : theme.dim},
        {text: `${name} `, style: on ? theme.bold : theme.dim},
        {text: gistOf(input, cwd), style: on ? '' : theme.dim},
      ],
    },
    ...(result ?? 'No result')
      .slice(0, RESULT.length)
      .trim()
      .split('\n', on ? RESULT.rows : 0)
      .map((part, at) => ({
        line: [
          {text: `  ${at > 0 ? ' ' : error ? '✗' : '└'} ${part}`, style: error ? theme.removed : theme.dim},
        ],
      })),
  ]);

  return [
    ...text.map(line => ({line})),
    ...(attached.length > 0
      ? [
          ...section(`Attachments, ${attachments.filter(({on}) => on).length} of ${attachments.length} in`),
          ...attached,
        ]
      : []),
    ...(links.length > 0 ? section('Links') : []),
    ...links.map((link, at): NodeRow => ({
      stop: {kind: 'link', number: at + 1},
      line: [
        {text: '↗ ', style: theme.accent},
        {text: localPath(atlas, link, cwd), style: '4'},
      ],
    })),
    ...section('Source'),
    ...Object.entries(provenance).flatMap(([label, value]) =>
      value ? {line: [...dim(label.padEnd(13)), {text: value, style: ''}]} : [],
    ),
  ];
}
