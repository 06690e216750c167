export type Rgb = readonly [number, number, number];

/** Only this many colours differ from theme to theme. */
export const THEME_COLORS = 16;

const CUBE = [0, 95, 135, 175, 215, 255];
/** These are xterm's colours, which most themes stay near. */
const BASIC = [
  0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000,
  0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

/** The 256 numbered colours. */
export const XTERM_COLORS: readonly Rgb[] = [
  ...BASIC.map((hex): Rgb => [hex >> 16, (hex >> 8) & 255, hex & 255]),
  ...CUBE.flatMap(red => CUBE.flatMap(green => CUBE.map((blue): Rgb => [red, green, blue]))),
  ...Array.from({length: 24}, (_, step): Rgb => [8 + step * 10, 8 + step * 10, 8 + step * 10]),
];
