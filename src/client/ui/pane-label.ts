import {lineCounts} from '../../base/amounts.js';
import type {GitSummary, PaneState} from '../../protocol/screen-state.js';
import {type Span, spansWidth} from './surface.js';
import {cut} from './text.js';
import {joinStyles, STATUS_LOOKS, type Theme} from './theme.js';

const SHORTEST_NAME = 8;
const SHORTEST_TITLE = 6;
const LONGEST_BRANCH = 32;

/** With too little room for the branch, the counts stand alone. */
function gitText({branch, lines}: GitSummary, room: number): string {
  const counts = lines && lines.added + lines.removed > 0 ? ` ${lineCounts(lines)}` : '';
  const forBranch = Math.min(LONGEST_BRANCH, room - counts.length);
  if (forBranch >= Math.min(SHORTEST_TITLE, branch.length)) return cut(branch, forBranch) + counts;
  return forBranch >= -1 ? counts.trim() : '';
}

interface LabelOptions {
  room: number;
  /** This style lies under every other. */
  base: string;
}

/** A dot and its text, or nothing if there is no text. */
const dotted = (dim: string, text: string | undefined, span: Omit<Span, 'text'>): Span[] =>
  text
    ? [
        {text: '· ', style: dim},
        {text: `${text} `, ...span},
      ]
    : [];

/** The parts of a label that are never shortened. */
function fixedParts(
  {id, status, badge, tags = [], context}: PaneState,
  theme: Theme,
  base: string,
): Record<'status' | 'badge' | 'tags' | 'context', Span[]> {
  const {mark, words} = STATUS_LOOKS[status];
  const dim = joinStyles(base, theme.dim);
  return {
    status: dotted(dim, words && `${mark} ${words}`, {style: joinStyles(base, theme.status(status))}),
    badge: dotted(dim, badge?.label, {style: base, tip: badge?.detail, click: ['info', '-t', id]}),
    tags: dotted(dim, tags.join(' · '), {style: base}),
    context: dotted(dim, context, {style: dim, tip: 'How full its context is'}),
  };
}

/** A pane's name, status, badge, tags, context, git branch and title, in that order of need when `room` is short. */
export function paneLabel(
  pane: PaneState,
  theme: Theme,
  {room, base, nameStyle}: LabelOptions & {nameStyle: string},
): Span[] {
  const {id, icon, name, git, title} = pane;
  const {status, badge, tags, context} = fixedParts(pane, theme, base);
  const dim = joinStyles(base, theme.dim);
  const needed = [...status, ...badge, ...tags];
  const lead = {
    text: ` ${cut(icon ? `${icon} ${name}` : name, Math.max(SHORTEST_NAME, room - spansWidth(needed) - 2))} `,
    style: nameStyle,
  };
  const spans = [lead, ...needed, ...(spansWidth([lead, ...needed, ...context]) <= room ? context : [])];
  // The title keeps a third of what is left, since it says what the agent is at.
  const free = room - spansWidth(spans) - 3;
  const summary = git && gitText(git, title && title !== name ? Math.ceil((2 * free) / 3) : free);
  spans.push(...dotted(dim, summary, {style: base, tip: 'Review its changes', click: ['review', '-t', id]}));
  const left = room - spansWidth(spans) - 3;
  return [
    ...spans,
    ...dotted(dim, left >= SHORTEST_TITLE && title !== name ? cut(title, left) : '', {style: dim}),
  ];
}

/**
 * A label for the bar, where the pane's tab has a name and the status's mark already. It has the badge and the tags, which
 * nothing else shows, and then the status and the context if `room` allows.
 */
export function briefLabel(pane: PaneState, theme: Theme, {room, base}: LabelOptions): Span[] {
  const {status, badge, tags, context} = fixedParts(pane, theme, base);
  const forms = [
    [status, badge, tags, context],
    [status, badge, tags],
    [badge, tags, context],
    [badge, tags],
  ].map(parts => parts.flat().map((span, at) => (at === 0 ? {...span, text: ' '} : span)));
  return forms.find(form => spansWidth(form) <= room) ?? forms.at(-1) ?? [];
}
