// Preloaded, this makes Node report what it does on musl. With NODE_PTY_BUILT, node-pty's own build folder has an addon.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const Module = require('node:module');

const {getReport} = process.report;
process.report.getReport = () => {
  const report = getReport();
  delete report.header.glibcVersionRuntime;
  return report;
};

const {readFileSync} = fs;
fs.readFileSync = (path, ...rest) =>
  path === '/proc/self/maps'
    ? Buffer.from('7f0000000000-7f0000057000 r-xp 00014000 00:2f 11 /lib/ld-musl-x86_64.so.1\n')
    : readFileSync(path, ...rest);

const {spawn} = childProcess;
childProcess.spawn = (file, args, options) =>
  spawn(file, file === process.execPath ? [`--require=${__filename}`, ...args] : args, options);

const {require: load} = Module.prototype;
Module.prototype.require = function (name) {
  const built = process.env.NODE_PTY_BUILT ? `prebuilds/linux-${process.arch}` : 'absent';
  return load.call(this, name.replace('build/Release', built));
};
Module.syncBuiltinESMExports();
