// Preloaded, this makes a Node process on Linux take itself for one on macOS. /proc is closed to it, and macOS's
// programs are stood in for: ps from /proc, lsof by Linux's own, and perl by Linux's with a stand-in for sysctl.
//
// Each call is logged to system-calls.log in the folder that AS_DARWIN names. A file there called no-perl or no-lsof
// takes that program away, and the folder's `tools` is what xcode-select prints, if it exists.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const Module = require('node:module');
const {uptime} = require('node:os');
const {basename, join} = require('node:path');

const folder = process.env.AS_DARWIN;
const {readFileSync, readdirSync} = fs;

function lstart(time) {
  const [weekday, day, month, year, clock] = new Date(time).toUTCString().split(/,? /);
  return `${weekday} ${month} ${day.replace(/^0/, ' ')} ${clock} ${year}    `;
}

// It is worked out once for all processes, or a starting time near a whole second would differ between calls.
const bootFile = join(folder, 'booted');
if (!fs.existsSync(bootFile)) fs.writeFileSync(bootFile, String(Date.now() - uptime() * 1000));
const booted = Number(readFileSync(bootFile, 'utf8'));

function rowOf(pid) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ppid, pgid, , tty, tpgid, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8')
      .replaceAll('\0', ' ')
      .replaceAll('\n', '\\012');
    const [started, foreground] = [lstart(booted + rest[13] * 10), Math.max(0, tpgid)];
    return {pid, ppid, pgid, tty, tpgid: foreground, state: state.padEnd(4), lstart: started, command};
  } catch {
    return [];
  }
}

function ps(args) {
  const after = flag => args[args.indexOf(flag) + 1];
  const pids = args.includes('-p') ? [after('-p')] : readdirSync('/proc').filter(Number);
  const columns = after('-o').replaceAll('=', '').split(',');
  return pids
    .flatMap(rowOf)
    .filter(({tty}) => !args.includes('-a') || tty !== '0')
    .map(row => `${columns.map(name => String(row[name]).padStart(5)).join(' ')}\n`)
    .join('');
}

const printing = text => ['/usr/bin/printf', ['%s', text]];
const tools = join(folder, 'tools');
const STAND_INS = {
  '/bin/ps': args => printing(ps(args)),
  '/usr/sbin/lsof': args => ['/usr/bin/lsof', args],
  '/usr/bin/perl': args => ['/usr/bin/perl', [`-I${__dirname}`, '-MStandInSysctl', ...args]],
  '/usr/bin/xcode-select': () => (fs.existsSync(tools) ? printing(`${tools}\n`) : ['/bin/false', []]),
};

for (const name of ['execFile', 'spawn', 'spawnSync']) {
  const real = childProcess[name];
  childProcess[name] = (file, args, ...rest) => {
    fs.appendFileSync(join(folder, 'system-calls.log'), `${JSON.stringify([file, ...args])}\n`);
    if (fs.existsSync(join(folder, `no-${basename(file)}`))) return real('/absent', [], ...rest);
    // The server and the next one are on macOS too.
    if (file === process.execPath) return real(file, [`--require=${__filename}`, ...args], ...rest);
    return real(...(STAND_INS[file]?.(args) ?? [file, args]), ...rest);
  };
}

const outsideProc = path => (String(path).startsWith('/proc') ? `/absent${path}` : path);
for (const [module, names] of [
  [fs, ['readFileSync', 'readlinkSync', 'readdirSync']],
  [fs.promises, ['readFile', 'readlink', 'readdir']],
]) {
  for (const name of names) {
    const real = module[name];
    module[name] = (path, ...rest) => real(outsideProc(path), ...rest);
  }
}

const {require: load} = Module.prototype;
Module.prototype.require = function (name) {
  return load.call(this, name.replace('prebuilds/darwin-', 'prebuilds/linux-'));
};
Module.syncBuiltinESMExports();
// A worker asks the system nothing, and loads addons by this name.
if (require('node:worker_threads').isMainThread)
  Object.defineProperty(process, 'platform', {value: 'darwin'});
