// Installs what a bare clone lacks. It imports only Node's own modules, as it runs before `npm ci`.
// Run by itself, it installs the npm packages and Lean, and prints the folder that holds `lean`.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'lean-ratchet');

const TOOLCHAIN = readFileSync(join(ROOT, 'example', 'lean-toolchain'), 'utf8').trim();
const LEAN_VERSION = TOOLCHAIN.split(':v')[1];
const WINDOWS = process.platform === 'win32';
const ELAN = join(process.env.ELAN_HOME || join(homedir(), '.elan'), 'bin');
const PATH = (process.env.PATH ?? '').split(delimiter).filter(Boolean);

/** The first of the folders that holds the program. */
const folderOf = (program, folders = PATH) => folders.find((folder) => existsSync(join(folder, WINDOWS ? `${program}.exe` : program)));

export function fail(message) {
  console.error(message);
  process.exit(2);
}

/** Runs a step of the set-up, with its output on standard error, and exits if it fails. */
export function step(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: ['ignore', 2, 2], ...options });
  if (status !== 0)
    fail(`\`${[command, ...args].join(' ')}\` failed${error ? ` (${error.message})` : ''}; mend what it reports and run this again.`);
}

export function ensurePackages() {
  const installed = statSync(join(ROOT, 'node_modules', '.package-lock.json'), { throwIfNoEntry: false });
  const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  if (installed && Object.keys(devDependencies).every((name) => existsSync(join(ROOT, 'node_modules', name)))) return;
  console.error('Installing the npm packages…');
  // Within `npm install -g` or `npm pack`, that command's own flags would reach this one.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_config_(global|location|dry_run)$/i.test(name)));
  // On Windows npm is a batch file, which only a shell can start.
  step('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], { env, shell: WINDOWS });
}

/**
 * To build a git dependency, npm runs `npm install` in a temporary clone, and passes on `--global`. That replaces the folder
 * that the package is about to be unpacked in with a link to the clone, which is then deleted. This puts the folder back.
 */
export function undoGlobalLink() {
  const { _PACOTE_NO_PREPARE_: isGitClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!isGitClone || !prefix || !name) return;
  const link = join(prefix, WINDOWS ? '' : 'lib', 'node_modules', name);
  if (!existsSync(link) || !lstatSync(link).isSymbolicLink() || realpathSync(link) !== realpathSync(ROOT)) return;
  unlinkSync(link);
  mkdirSync(link);
}

const condaProgram = () => ['micromamba', 'mamba', 'conda'].find((program) => folderOf(program));

/** Installs a conda-forge package in a prefix of its own, and gives the prefix. */
export function ensureConda(name, spec) {
  const prefix = join(CACHE, name);
  // conda-meta appears early, so by itself it does not tell a whole install from one that was cut short.
  const unfinished = `${prefix}.installing`;
  if (existsSync(join(prefix, 'conda-meta')) && !existsSync(unfinished)) return prefix;
  const conda =
    condaProgram() ?? fail(`Installing ${spec} needs micromamba or conda, and neither is on PATH; install one and run this again.`);
  console.error(`Installing ${spec} in ${prefix}…`);
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(unfinished, '');
  rmSync(prefix, { recursive: true, force: true });
  step(conda, ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', spec]);
  rmSync(unfinished);
  return prefix;
}

function installElan() {
  if (WINDOWS) fail('Lean is not installed; install it from https://lean-lang.org/install and run this again.');
  console.error(`Installing elan in ${dirname(ELAN)}…`);
  const script = 'curl -sSfL https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --no-modify-path --default-toolchain none';
  step('bash', ['-o', 'pipefail', '-c', script]);
  return ELAN;
}

/** The folder that holds `lean` and `lake`: the Lean that is present, else conda-forge's, else elan's. */
export function ensureLean() {
  const present = folderOf('lake', [...PATH, ELAN]);
  if (present && !folderOf('elan', [present])) return present;
  if (!present && (condaProgram() || existsSync(join(CACHE, 'lean')))) return join(ensureConda('lean', `lean4=${LEAN_VERSION}`), 'bin');
  // elan's own `lean` may have no default toolchain, so use the example's directly.
  const elan = join(present ?? installElan(), 'elan');
  step(elan, ['run', '--install', TOOLCHAIN, 'lean', '--version']);
  return join(spawnSync(elan, ['run', TOOLCHAIN, 'lean', '--print-prefix'], { encoding: 'utf8' }).stdout.trim(), 'bin');
}

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** The path of a browser for the tests: the one that is present, else Debian's where we may install it (Ubuntu's is only a snap), else Playwright's. */
export function ensureChromium() {
  const name = BROWSERS.find((each) => folderOf(each));
  const present = process.env.RATCHET_CHROMIUM || (name ? join(folderOf(name), name) : [MAC_CHROME].find(existsSync));
  if (present) return present;
  console.error('Installing Chromium…');
  if (process.getuid?.() === 0 && existsSync('/etc/debian_version') && !existsSync('/etc/lsb-release')) {
    step('apt-get', ['update', '-qq']);
    step('apt-get', ['install', '-qq', '--no-install-recommends', 'chromium'], {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
    return '/usr/bin/chromium';
  }
  step(process.execPath, [join('node_modules', 'playwright-core', 'cli.js'), 'install', '--no-shell', 'chromium']);
  return createRequire(import.meta.url)('playwright-core').chromium.executablePath();
}

/** Installs and builds everything, and gives the environment in which `lean` is found. */
export function prepare() {
  ensurePackages();
  const lean = ensureLean();
  step(process.execPath, ['esbuild.mjs']);
  // Last on PATH, because conda's folder also holds a C compiler that would hide the system's.
  const path = folderOf('lake') ? [lean, ...PATH] : [...PATH, lean];
  const key = Object.keys(process.env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  return { ...process.env, [key]: path.join(delimiter) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  ensurePackages();
  console.log(ensureLean());
}
