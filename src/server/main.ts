/** The server's entry point. `program.ts` says what it takes. */
import {setFlagsFromString} from 'node:v8';
import {readBundle, runBundle} from '../storage/precompiled.js';

// V8 refuses all bytecode, even that of Node's own modules, while a flag is not at its default. The heap has its limit
// from `SERVER_FLAGS` by now, and keeps it when that flag goes back to its default of 0.
setFlagsFromString('--max-semi-space-size=0');
void runBundle(readBundle(new URL('program.js', import.meta.url)));
