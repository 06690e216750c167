import {lineCounts} from '../../base/amounts.js';
import type {PaneState} from '../../protocol/screen-state.js';
import {type Span, spansWidth} from './surface.js';
import {cut} from './text.js';
import {joinStyles, STATUS_LOOKS, type Theme} from './theme.js';

const SHORTEST_TITLE = 6;
const LONGEST_BRANCH = 32;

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
  const counts = git?.lines && git.lines.added + git.lines.removed > 0 ? ` ${lineCounts(git.lines)}` : '';
  // The title keeps a third of what is left, since it says what the agent is at.
  const free = room - spansWidth(spans) - 3;
  const forBranch = Math.min(
    LONGEST_BRANCH,
    free - counts.length - (title && title !== name ? Math.floor(free / 3) : 0),
  );
  if (git && forBranch >= Math.min(SHORTEST_TITLE, git.branch.length))
    spans.push(
      ...part(cut(git.branch, forBranch) + counts, base, {
        tip: 'Review it',
        click: ['review', '-t', id, '--scope', 'branch'],
      }),
    );
  const left = room - spansWidth(spans) - 3;
  return [...spans, ...part(left >= SHORTEST_TITLE && title !== name ? cut(title, left) : '', dim)];
}
