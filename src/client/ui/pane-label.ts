import {lineCounts} from '../../base/amounts.js';
import type {GitSummary, PaneState} from '../../protocol/screen-state.js';
import {type Span, spansWidth} from './surface.js';
import {cut} from './text.js';
import {joinStyles, STATUS_LOOKS, type Theme} from './theme.js';

const SHORTEST_TITLE = 6;
const LONGEST_BRANCH = 32;

/** With too little room for the branch, the counts stand alone. */
function gitText({branch, lines}: GitSummary, room: number): string {
  const counts = lines && lines.added + lines.removed > 0 ? ` ${lineCounts(lines)}` : '';
  const forBranch = Math.min(LONGEST_BRANCH, room - counts.length);
  if (forBranch >= Math.min(SHORTEST_TITLE, branch.length)) return cut(branch, forBranch) + counts;
  return forBranch >= -1 ? counts.trim() : '';
}

/** A pane's name, status, badge, context, git branch and title, in that order of need when `room` is short. `base` lies under every style. */
export function paneLabel(
  pane: PaneState,
  theme: Theme,
  {room, base, nameStyle}: {room: number; base: string; nameStyle: string},
): Span[] {
  const {id, icon, name, status, badge, context, git, title} = pane;
  const {mark, words} = STATUS_LOOKS[status];
  const dim = joinStyles(base, theme.dim);
  const part = (text: string | undefined, style: string, more?: Partial<Span>): Span[] =>
    text
      ? [
          {text: '· ', style: dim},
          {text: `${text} `, style, ...more},
        ]
      : [];
  const statusSpans = [
    ...part(words && `${mark} ${words}`, joinStyles(base, theme.status(status))),
    ...part(badge?.label, base, {tip: badge?.detail, click: ['info', '-t', id]}),
  ];
  const lead = {
    text: ` ${cut(icon ? `${icon} ${name}` : name, Math.max(SHORTEST_TITLE, room - spansWidth(statusSpans) - 2))} `,
    style: nameStyle,
  };
  const used = part(context, dim, {tip: 'How full its context is'});
  const spans = [lead, ...statusSpans, ...(spansWidth([lead, ...statusSpans, ...used]) <= room ? used : [])];
  // The title keeps a third of what is left, since it says what the agent is at.
  const free = room - spansWidth(spans) - 3;
  const summary = git && gitText(git, title && title !== name ? Math.ceil((2 * free) / 3) : free);
  spans.push(...part(summary, base, {tip: 'Review its changes', click: ['review', '-t', id]}));
  const left = room - spansWidth(spans) - 3;
  return [...spans, ...part(left >= SHORTEST_TITLE && title !== name ? cut(title, left) : '', dim)];
}
