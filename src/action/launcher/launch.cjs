// Finds the holdfast executable for this machine and hands the step over to it.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..', '..', '..');
const platform = `${process.platform}-${process.arch}`;
const packaged = path.join('dist', platform, 'holdfast');

/**
 * @param {'error' | 'warning'} level An error fails the step.
 * @param {string} message
 */
function report(level, message) {
  console.log(`::${level}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
  if (level === 'error') process.exitCode = 1;
}

/**
 * @param {string} binary
 * @param {string[]} args
 */
function spawnAndForwardSignals(binary, args) {
  const child = require('node:child_process').spawn(binary, args, { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on('error', (error) => {
    report('error', `Could not start ${binary}: ${error.message}.\n  Check that it is executable.`);
  });
  child.on('exit', (code, signal) => {
    process.exitCode = signal ? 128 + require('node:os').constants.signals[signal] : (code ?? 1);
  });
}

/** @param {string} file */
function isExecutable(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} action
 * @param {'pre' | 'main' | 'post'} stage
 */
module.exports = function launch(action, stage) {
  if (process.platform !== 'linux') {
    // Pre and post run even when the step's `if` skips it on this platform, so only main may fail.
    const message = `Holdfast has no binary for ${platform} yet.\n  Run this step on a Linux runner.`;
    if (stage !== 'post') report(stage === 'main' ? 'error' : 'warning', message);
    return;
  }
  const binary = [packaged, 'build/holdfast'].map((file) => path.join(root, file)).find(fs.existsSync);
  if (!binary) {
    const fix = 'Use a release tag, such as @v2, in `uses:`. In a source checkout, run scripts/build first.';
    report('error', `This copy of Holdfast has neither ${packaged} nor build/holdfast.\n  ${fix}`);
    return;
  }
  const args = ['action', action, stage];
  // In a container with no root certificates, the binary asks this Node for its own.
  process.env.HOLDFAST_NODE = process.execPath;
  // A failed execve aborts Node, whereas a failed spawn can be explained.
  if (process.execve && isExecutable(binary)) process.execve(binary, [binary, ...args], process.env);
  spawnAndForwardSignals(binary, args);
};
