// Stands in for Runner.Worker: the parent of a job's steps, whose console they share. Each line of its input is a
// step to start, and each line of its output is something that a step did.
'use strict';

const { spawn } = require('node:child_process');

for (const signal of ['SIGINT', 'SIGBREAK']) process.on(signal, () => {});
require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const { number, command, env, cwd } = JSON.parse(line);
    const tell = (news) => console.log(JSON.stringify({ number, ...news }));
    const step = spawn(command[0], command.slice(1), { env, cwd, stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [step.stdout, step.stderr]) stream.setEncoding('utf8').on('data', (text) => tell({ text }));
    // Only once nothing has its pipes open, since the real runner would then kill what is left.
    step.on('close', (code) => tell({ code }));
  });
