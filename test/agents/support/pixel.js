import {PNG} from 'pngjs';

/** The smallest picture that an agent can be given. */
export const PIXEL = PNG.sync.write(new PNG({width: 1, height: 1}));
