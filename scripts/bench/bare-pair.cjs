// The least that a client and a server in Node must do to show a prompt: no settings, state, emulator or encryption.
const {spawn} = require('node:child_process');
const {closeSync, writeSync} = require('node:fs');
const {connect, createServer} = require('node:net');

const SOCKET = `${process.env.HOME}/bare.sock`;
const READY_FD = 3;

function client() {
  const server = spawn(process.execPath, [__filename, 'server'], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const show = () => connect(SOCKET).on('data', data => writeSync(1, data));
  server.stdio[READY_FD].on('end', show).resume();
}

function server() {
  const {ReadStream} = require('node:tty');
  const {module: native} = require('node-pty/lib/utils').loadNativeModule('pty');
  const env = Object.entries(process.env).map(pair => pair.join('='));
  const {fd} = native.fork('/bin/sh', ['-l'], env, process.cwd(), 200, 50, -1, -1, true, '', () => undefined);
  createServer(socket => new ReadStream(fd).pipe(socket)).listen(SOCKET, () => closeSync(READY_FD));
}

if (process.argv[2] === 'server') server();
else client();
