/** The server's entry point. `program.ts` says what it takes. */
import {setFlagsFromString} from 'node:v8';
import {readBundle, runBundle} from '../base/precompiled.js';

// The heap has its size by now. V8 refuses all bytecode, even that of Node's own modules, while a flag is not at its default.
setFlagsFromString('--max-semi-space-size=0');
await runBundle(readBundle(new URL('program.js', import.meta.url)));
