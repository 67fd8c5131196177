// Installs and starts real model servers, each on a free loopback port.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CACHE, ensureConda, ROOT } from '../../scripts/setup.mjs';

const SOURCE = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const HOME = join(CACHE, 'test-models');
export const MODEL = 'smol';
export const WINDOW = 1024;

const program = (name: string, spec: string, file = name) => join(ensureConda(name, spec), 'bin', file);
const ollama = () => program('ollama', 'ollama=0.24.0=cpu*');
const uv = () => program('uv', 'uv');

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

/** Resolves once the server lists its models. */
async function start(file: string, args: string[], port: number, env = {}) {
  const child = spawn(file, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(child, 'close');
  let log = '';
  for (const output of [child.stdout, child.stderr]) output.on('data', (text) => (log = (log + text).slice(-4000)));
  process.on('exit', () => child.kill());
  const url = `http://127.0.0.1:${port}/v1`;
  while (
    !(await fetch(`${url}/models`).then(
      ({ ok }) => ok,
      () => false,
    ))
  ) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${file} ended before it was ready:\n${log}`);
    await sleep(250);
  }
  return { url, stop: () => (child.kill(), closed) };
}

/** Ollama converts the model to GGUF on import, and llama.cpp serves the same file. */
export async function startOllama() {
  const port = await freePort();
  const env = {
    HOME,
    OLLAMA_HOST: `127.0.0.1:${port}`,
    OLLAMA_CONTEXT_LENGTH: String(WINDOW),
    OLLAMA_NO_CLOUD: '1',
    OLLAMA_MODELS: join(HOME, 'models'),
  };
  mkdirSync(HOME, { recursive: true });
  const server = await start(ollama(), ['serve'], port, env);
  const run = (...args: string[]) => execFileSync(ollama(), args, { env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });
  if (!run('list').includes(MODEL)) {
    const files = ['--include', '*.json', '--include', 'model.safetensors', '--exclude', 'onnx/*'];
    const snapshot = execFileSync(uv(), ['tool', 'run', '--from', 'huggingface_hub', 'hf', 'download', '--quiet', SOURCE, ...files], {
      encoding: 'utf8',
    }).trim();
    // The snapshot's files are links, which Ollama will not follow out of a folder.
    const folder = join(HOME, 'source');
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(snapshot).filter((each) => /\.(json|safetensors)$/.test(each)))
      copyFileSync(join(snapshot, name), join(folder, name));
    writeFileSync(join(folder, 'Modelfile'), `FROM ${folder}\nPARAMETER num_thread 1\n`);
    run('create', MODEL, '--quantize', 'q8_0', '--file', join(folder, 'Modelfile'));
    rmSync(folder, { recursive: true });
  }
  return { ...server, gguf: /^FROM (.+)$/m.exec(run('show', MODEL, '--modelfile'))![1]! };
}

/** With two slots, so that `n` works up to 2 and is refused above. */
export async function startLlamaCpp({ window = WINDOW, more = [] as string[] } = {}) {
  const { gguf, stop } = await startOllama();
  await stop();
  const port = await freePort();
  const args = [
    '--model',
    gguf,
    '--alias',
    MODEL,
    '--host',
    '127.0.0.1',
    '--port',
    String(port),
    '--ctx-size',
    String(2 * window),
    '--parallel',
    '2',
    '--threads',
    '1',
    ...more,
  ];
  return start(program('llama.cpp', 'llama.cpp=9222=cpu*', 'llama-server'), args, port);
}

export async function startWrapper(model: string) {
  const port = await freePort();
  return start(
    uv(),
    ['run', join(ROOT, 'reprover', 'serve.py'), '--generator', model, '--retriever', model, '--port', String(port)],
    port,
    { OMP_NUM_THREADS: '1' },
  );
}
