/** Reduces a style's colours to those that the outer terminal has. */
import {type Rgb, XTERM_COLORS} from '../../base/colors.js';
import type {Settings} from '../../settings/table.js';

export type Depth = Exclude<Settings['colors.depth'], 'auto'>;

export function depthOf(
  setting: Settings['colors.depth'],
  {COLORTERM = '', TERM = ''}: NodeJS.ProcessEnv,
): Depth {
  if (setting !== 'auto') return setting;
  if (/^(truecolor|24bit)$/.test(COLORTERM) || /direct|kitty|ghostty|alacritty|wezterm|foot/.test(TERM))
    return 'truecolor';
  return TERM.includes('256') ? '256' : '16';
}

function nearest([red, green, blue]: Rgb, from: number, to: number): number {
  const distances = XTERM_COLORS.slice(from, to).map(
    ([r, g, b]) => (r - red) ** 2 + (g - green) ** 2 + (b - blue) ** 2,
  );
  return from + distances.indexOf(Math.min(...distances));
}

/** The foreground, background and underline colours that need more than the basic sixteen. */
const EXTENDED = /(?<=^|;)([345])8[;:](?:5[;:](\d+)|2[;:]:?(\d+)[;:](\d+)[;:](\d+))/g;

export function reduceStyle(style: string, depth: Depth): string {
  if (depth === 'truecolor') return style;
  return style.replace(
    EXTENDED,
    (whole, layer: string, index: string | undefined, red: string, green: string, blue: string) => {
      const rgb =
        index === undefined
          ? ([Number(red), Number(green), Number(blue)] as const)
          : (XTERM_COLORS[Number(index)] ?? [0, 0, 0]);
      // The first sixteen differ from theme to theme, so a true colour is not matched against them.
      if (depth === '256')
        return index === undefined
          ? [`${layer}8`, 5, nearest(rgb, 16, 256)].join(layer === '5' ? ':' : ';')
          : whole;
      if (layer === '5') return '59';
      const basic = nearest(rgb, 0, 16);
      return String(Number(layer) * 10 + (basic < 8 ? basic : basic + 52));
    },
  );
}
