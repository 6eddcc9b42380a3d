// A stand-in for GitHub's runner on Windows.
'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const path = require('node:path');
const { Program, cleanEnv, eventually, newFolder, node, read, root, scratch } = require('./tools.cjs');

const workerProgram = path.join(scratch, 'Runner.Worker.exe');
fs.copyFileSync(node, workerProgram);

function parseFileCommand(text) {
  const records = text.matchAll(/^([^=\r\n]+?)(?:=(.*)|<<(.+)\r?\n([^]*?)\r?\n\3)\r?$/gm);
  return Object.fromEntries([...records].map(([, name, line, , lines]) => [name, line ?? lines]));
}

class Stage {
  log = '';

  constructor(job, command, env) {
    this.job = job;
    const folder = path.join(newFolder(), '_runner_file_commands');
    fs.mkdirSync(folder);
    const names = ['GITHUB_OUTPUT', 'GITHUB_STATE', 'GITHUB_ENV', 'GITHUB_STEP_SUMMARY', 'GITHUB_PATH'];
    this.files = Object.fromEntries(names.map((name) => [name, path.join(folder, name)]));
    for (const file of Object.values(this.files)) fs.writeFileSync(file, '');
    const step = { number: job.stages.push(this) - 1, command, env: { ...job.env, ...env, ...this.files }, cwd: job.workspace };
    job.worker.child.stdin.write(`${JSON.stringify(step)}\n`);
  }

  async says(pattern) {
    return (await eventually(() => pattern.exec(this.log), () => `${pattern} is in: ${this.log}`))[1];
  }

  async exits(code) {
    await eventually(() => this.code !== undefined, () => `the step ended: ${this.log}`);
    assert.strictEqual(this.code, code, `The step exited with ${this.code}, not ${code}: ${this.log}`);
    if (code !== 0 && this.job.status === 'success') this.job.status = 'failure';
    this.outputs = parseFileCommand(read(this.files.GITHUB_OUTPUT));
    this.state = parseFileCommand(read(this.files.GITHUB_STATE));
    Object.assign(this.job.env, parseFileCommand(read(this.files.GITHUB_ENV)));
    return this;
  }
}

class Job {
  workspace = newFolder();
  status = 'success';
  stages = [];
  worker = new Program(workerProgram, [path.join(__dirname, 'worker.cjs')]);
  env = {
    ...cleanEnv,
    GITHUB_ACTIONS: 'true',
    GITHUB_WORKFLOW: 'Deploy',
    GITHUB_JOB: 'ship',
    GITHUB_RUN_ID: '900',
    GITHUB_RUN_NUMBER: '41',
    GITHUB_RUN_ATTEMPT: '1',
    GITHUB_REPOSITORY: 'acme/shop',
    GITHUB_SERVER_URL: 'https://github.test',
    GITHUB_API_URL: 'http://127.0.0.1:9',
    GITHUB_WORKSPACE: this.workspace,
    RUNNER_TEMP: newFolder(),
    RUNNER_TRACKING_ID: `github_${this.worker.id}`,
  };

  constructor() {
    require('node:readline')
      .createInterface({ input: this.worker.child.stdout })
      .on('line', (line) => {
        const { number, text, code } = JSON.parse(line);
        this.stages[number].log += text ?? '';
        this.stages[number].code = code;
      });
  }

  runs(...command) {
    return new Stage(this, command, {});
  }

  /** Starts main. `action` is its folder, and the result's `post` starts post. */
  uses(action, inputs) {
    const definition = read(path.join(root, action, 'action.yml'));
    const start = (stage, state) => {
      const entry = new RegExp(`^  ${stage}: (\\S+)`, 'm').exec(definition.slice(definition.indexOf('\nruns:')))[1];
      const variables = (prefix, values, spell) => Object.entries(values).map(([name, value]) => [prefix + spell(name), value]);
      const status = definition.includes('  job-status:') ? { 'job-status': this.status } : {};
      const env = [...variables('INPUT_', { ...status, ...inputs }, (name) => name.toUpperCase()), ...variables('STATE_', state, String)];
      return new Stage(this, [node, path.join(root, action, entry)], Object.fromEntries(env));
    };
    const main = start('main', {});
    main.post = () => start('post', main.state);
    return main;
  }

  cancel() {
    this.status = 'cancelled';
    this.worker.press();
  }
}

module.exports = { Job };
