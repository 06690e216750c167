/** The server's entry point. `program.ts` says what it takes. */
import {setFlagsFromString} from 'node:v8';
import {defaultsOf, serverFlags} from '../base/server-flags.js';
import {readBundle, runBundle} from '../storage/precompiled.js';

setFlagsFromString(defaultsOf(serverFlags(process.execPath)).join(' '));
void runBundle(readBundle(new URL('program.js', import.meta.url)));
