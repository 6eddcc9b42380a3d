// What the suites of this folder share. They run on Windows's own Node: under wine, and on Windows itself.
'use strict';

const assert = require('node:assert');
const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const root = path.join(__dirname, '..', '..');
const binary = path.join(root, 'dist', 'win32-x64', 'holdfast.exe');
const work = path.join(root, 'build', 'windows', 'work.exe');
const node = process.execPath;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'holdfast ü '));
const started = [];

function endAll() {
  for (const program of started) program.kill();
}

process.on('exit', () => {
  try {
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  } catch {
    // A process that a failed case has left may still be in it.
  }
});

function newFolder() {
  return fs.mkdtempSync(path.join(scratch, 'f'));
}

/** The environment with none of the user's or the runner's settings. */
const cleanEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(AWS|GITHUB|ACTIONS|RUNNER|INPUT|STATE|HOLDFAST)_|^SHELL$/i.test(name)),
  ),
  USERPROFILE: newFolder(),
  AWS_EC2_METADATA_DISABLED: 'true',
};

async function eventually(check, what) {
  for (const giveUp = Date.now() + 60_000; Date.now() < giveUp; await sleep(25)) {
    const result = await check();
    if (result) return result;
  }
  assert.fail(`It never happened that ${typeof what === 'function' ? what() : what}`);
}

function isAlive(id) {
  try {
    return process.kill(Number(id), 0);
  } catch {
    return false;
  }
}

function read(file) {
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
}

/** A program on a hidden console of its own. */
class Program {
  constructor(file, args, { env = {}, cwd = newFolder() } = {}) {
    this.child = spawn(file, args, { env: { ...cleanEnv, ...env }, cwd, windowsHide: true });
    this.id = this.child.pid;
    this.out = '';
    this.err = '';
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.out += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.err += text));
    // A service that it has left may keep its pipes open.
    const closed = new Promise((resolve) => this.child.on('close', resolve));
    this.child.on('exit', (code) => Promise.race([closed, sleep(1000)]).then(() => (this.code = code ?? 'killed')));
    started.push(this);
  }

  /** Waits for a match on stdout or stderr, and gives its first group. */
  async says(pattern) {
    const match = await eventually(() => pattern.exec(this.out + this.err), () => `${pattern} is in: ${this}`);
    return match[1];
  }

  async exits(code) {
    await eventually(() => this.code !== undefined, () => `it ended: ${this}`);
    assert.strictEqual(this.code, code, `It exited with ${this.code}, not ${code}: ${this}`);
    return this;
  }

  /** Presses Ctrl-C at its console, or with 'break' Ctrl-Break. */
  press(...key) {
    assert.strictEqual(spawnSync(work, ['press', String(this.id), ...key], { windowsHide: true }).status, 0);
  }

  kill() {
    this.child.kill();
    for (const stream of this.child.stdio) stream.destroy();
  }

  toString() {
    return `${this.out}\n${this.err}`;
  }
}

/** The CLI on a new folder store. */
class Store {
  folder = newFolder();
  url = `file://${this.folder}`;

  start([command, ...args], options) {
    return new Program(binary, [command, '--store', this.url, ...args], options);
  }

  run(args, command, options) {
    return this.start(['run', ...args, '--', ...command], options);
  }

  isFree(name = 'deploy') {
    return this.run(['-n', name], [work]).exits(0);
  }

  isBusy(name = 'deploy') {
    return this.run(['-n', name], [work]).exits(75);
  }
}

/** Code for Node that starts a process with no console, prints `tree OWN_ID ITS_ID` and stays. */
const tree = `
  const child = require('child_process').spawn(${JSON.stringify(work)}, ['sleep'], { detached: true, stdio: 'ignore' });
  console.log('tree', process.pid, child.pid);
  setTimeout(() => {}, 120000);`;

/** Code for Node that takes a moment over Ctrl-C, prints `tidied` and exits 5. */
const tidies = `process.on('SIGINT', () => setTimeout(() => { console.log('tidied'); process.exit(5); }, 700));`;

/** Waits for what `tree` prints, and gives the two ids. */
async function treeOf(program) {
  const ids = (await program.says(/tree (\d+ \d+)/)).split(' ');
  assert.ok(ids.every(isAlive));
  return ids;
}

/** A command that exits 0 only if none of those processes runs. */
function ifGone(ids) {
  return [node, '-e', `process.exitCode = ${JSON.stringify(ids)}.some(${isAlive}) ? 9 : 0`];
}

module.exports = { Program, Store, binary, cleanEnv, endAll, eventually, ifGone, isAlive, newFolder, node, read, root, scratch, tidies, tree, treeOf, work };
