// Server, address, key, model, role, test call. Escape at any step leaves everything as it was.
import * as vscode from 'vscode';
import { duration, number } from '../engine/words';
import { SUITED, TRAITS } from '../models/formats';
import { formatFor, listModels, probeEndpoint } from '../models/models';
import { ROLES, type Endpoint } from '../models/settings';
import { Problem } from '../problem';
import type { Settings } from '../settings';
import { command, notify, openSettings, plainLabel, withCancel } from './notify';
import { editorModelName, editorProvider } from './providers';
import type { Session } from './session';

const title = 'Set Up a Model';

type Slot = keyof Settings['models'];

interface Preset extends vscode.QuickPickItem {
  /** A hosted API's address is fixed, and it needs a key. */
  place?: 'own' | 'hosted' | 'editor';
}

const heading = (label: string): Preset => ({ label, kind: vscode.QuickPickItemKind.Separator });
const own = (label: string, port: number): Preset => ({ label, description: `http://localhost:${port}/v1`, place: 'own' });
const hosted = (label: string, description: string): Preset => ({ label, description, place: 'hosted' });

const PRESETS: Preset[] = [
  heading('Your own server'),
  own('Ollama', 11434),
  own('vLLM', 8000),
  own('SGLang', 30000),
  own('llama.cpp', 8080),
  own('llama.cpp, newer builds', 9931),
  own('LM Studio', 1234),
  heading('Hosted'),
  hosted('OpenAI', 'https://api.openai.com/v1'),
  hosted('OpenRouter', 'https://openrouter.ai/api/v1'),
  hosted('Gemini', 'https://generativelanguage.googleapis.com/v1beta/openai/'),
  hosted('Anthropic', 'https://api.anthropic.com/v1/'),
  heading('Other'),
  { label: "VS Code's Language Models", place: 'editor' },
  { label: 'Any OpenAI-Compatible URL', place: 'own' },
];

const SLOTS: Record<Slot, string> = {
  default: 'Fills every role that has no model of its own',
  generalist: 'Drafts proofs, and revises the current best',
  specialist: 'Drafts whole proofs',
  judge: 'Keeps or replaces the current best',
  tactic: 'Proposes tactics in a search',
  repairer: 'Mends a tactic that Lean rejected',
  embeddings: 'Ranks lemmas; for an embedding model only',
};

/** Read without validation, so that set-up can replace an entry that is wrong. */
const configured = (): Settings['models'] =>
  vscode.workspace.getConfiguration('ratchet').inspect<Settings['models']>('models')?.globalValue ?? {};

const store = (models: Settings['models']): Thenable<void> =>
  vscode.workspace.getConfiguration('ratchet').update('models', models, vscode.ConfigurationTarget.Global);

function faultIn(address: string): string | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return 'Give an http or https address, such as http://localhost:8000/v1.';
  return url.username || url.password ? 'Leave the name and password out. A key is asked for next, and kept secret.' : undefined;
}

async function askKey(baseUrl: string, stored: string | undefined, why?: string): Promise<string | undefined> {
  const prompt = `${why ?? `The API key for ${new URL(baseUrl).origin}.`} It is kept in the editor's secret storage.`;
  const validateInput = (text: string): string | undefined =>
    /^[\x21-\x7e]*$/.test(text.trim()) && (stored || text.trim()) ? undefined : 'Paste the key alone, with no spaces.';
  const key = await vscode.window.showInputBox({
    title,
    prompt,
    password: true,
    ignoreFocusOut: true,
    validateInput,
    placeHolder: stored && 'Leave empty to keep the stored key',
  });
  return key === undefined ? undefined : key.trim() || stored;
}

async function pickModel(names: string[]): Promise<string | undefined> {
  const other = { label: '$(edit) Another Model...', alwaysShow: true, name: undefined };
  const items = names
    .toSorted()
    .map((name) => ({ label: plainLabel(name), description: formatFor(name) === 'chat' ? undefined : `${formatFor(name)} format`, name }));
  const choice =
    names.length > 0
      ? await vscode.window.showQuickPick([...items, other], { title, placeHolder: 'Which model?', ignoreFocusOut: true })
      : other;
  if (choice !== other) return choice?.name;
  return (await vscode.window.showInputBox({ title, prompt: "The model's id on that server.", ignoreFocusOut: true }))?.trim() || undefined;
}

async function pickSlot({ model, provider }: Endpoint): Promise<Slot | undefined> {
  const models = configured();
  if (Object.keys(models).length === 0) return 'default';
  const { kind } = TRAITS[formatFor(model)];
  const roles = ROLES.filter((role) => SUITED[role].includes(kind));
  const slots: Slot[] =
    kind === 'chat' ? ['default', ...roles] : [...roles.toSorted((a, b) => SUITED[a].indexOf(kind) - SUITED[b].indexOf(kind)), 'default'];
  if (kind === 'chat' && provider !== 'vscode') slots.push('embeddings');
  const items = slots.map((label) => ({
    label,
    detail: SLOTS[label],
    description: models[label] && plainLabel(`replaces ${models[label].model}`),
  }));
  return (await vscode.window.showQuickPick(items, { title, placeHolder: 'Which role?', ignoreFocusOut: true }))?.label;
}

/** The last steps. `test` resolves to what is worth saying about the answer. */
async function finish(
  { keys }: Session,
  endpoint: Endpoint,
  key: string | undefined,
  test: (slot: Slot, signal: AbortSignal) => Promise<{ window?: number; ms: number; warnings: string[] }>,
): Promise<void> {
  const slot = await pickSlot(endpoint);
  if (!slot || !(await keys.maySend(endpoint))) return;
  const save = async (): Promise<void> => {
    if (endpoint.baseUrl && key) await keys.set(endpoint.baseUrl, key);
    await store({ ...configured(), [slot]: endpoint });
  };
  try {
    const answer = await withCancel(`Testing ${endpoint.model}`, (signal) => test(slot, signal));
    if (!answer) return;
    await save();
    const facts = [
      `${formatFor(endpoint.model)} format`,
      answer.window && `a window of ${number(answer.window)} tokens`,
      `answered in ${duration(answer.ms)}`,
    ];
    notify(
      answer.warnings.length ? 'warn' : 'info',
      [`${endpoint.model} is ready: ${facts.filter(Boolean).join(', ')}.`, ...answer.warnings].join(' '),
      { 'Open Settings': openSettings },
    );
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    notify('error', error.message, { 'Try Again': command('ratchet.setUpModel'), 'Save Anyway': save });
  }
}

async function setUpServer(session: Session, baseUrl: string, needsKey: boolean): Promise<void> {
  let key = await session.keys.get(baseUrl);
  const proceed = async (names: string[]): Promise<void> => {
    const model = await pickModel(names);
    if (model)
      await finish(session, { baseUrl, model }, key, (slot, signal) =>
        probeEndpoint({ baseUrl, model }, key, signal, { embeddings: slot === 'embeddings' }),
      );
  };
  if (needsKey && !(key = await askKey(baseUrl, key))) return;
  for (;;) {
    const listed = await withCancel(`Asking ${new URL(baseUrl).host} for its models`, (signal) => listModels(baseUrl, key, signal)).catch(
      (error: unknown) => {
        if (error instanceof Problem) return error;
        throw error;
      },
    );
    if (!(listed instanceof Problem)) return listed && proceed(listed);
    if (listed.kind !== 'key')
      return notify('error', listed.message, {
        'Try Again': () => setUpServer(session, baseUrl, needsKey),
        "Type the Model's Id": () => proceed([]),
      });
    key = await askKey(baseUrl, undefined, `${new URL(baseUrl).origin} ${key ? 'refused that key; paste another' : 'needs an API key'}.`);
    if (!key) return;
  }
}

async function setUpEditorModel(session: Session): Promise<void> {
  const models = await vscode.lm.selectChatModels();
  if (models.length === 0)
    return notify('info', 'The editor has no language model. Sign in to a provider of them, or choose a server.', {
      'Choose a Server': command('ratchet.setUpModel'),
    });
  const items = models.map((model) => ({ label: plainLabel(model.name), description: plainLabel(model.vendor), model }));
  const choice = await vscode.window.showQuickPick(items, { title, placeHolder: 'Which model?', ignoreFocusOut: true });
  if (!choice) return;
  const endpoint: Endpoint = { provider: 'vscode', model: editorModelName(choice.model) };
  await finish(session, endpoint, undefined, async (_slot, signal) => {
    const began = performance.now();
    await editorProvider(endpoint).complete(
      { messages: [{ role: 'user', content: 'Reply with the word OK.' }], n: 1, maxOutput: 16 },
      signal,
    );
    return { window: choice.model.maxInputTokens, ms: performance.now() - began, warnings: [] };
  });
}

export async function setUpModel(session: Session): Promise<void> {
  const preset = await vscode.window.showQuickPick(PRESETS, { title, placeHolder: 'Where does the model run?', ignoreFocusOut: true });
  if (!preset) return;
  if (preset.place === 'editor') return setUpEditorModel(session);
  if (preset.place === 'hosted') return setUpServer(session, preset.description!, true);
  const address = await vscode.window.showInputBox({
    title,
    prompt: "The server's address, which usually ends in /v1.",
    value: preset.description,
    placeHolder: 'https://example.org/v1',
    validateInput: (text) => faultIn(text.trim()),
    ignoreFocusOut: true,
  });
  if (address) await setUpServer(session, address.trim(), false);
}

/** Also forgets the server's key, unless another role still uses that server. */
export async function removeModel({ keys, status }: Session): Promise<void> {
  const models = configured();
  const items = Object.entries(models).map(([slot, { model, baseUrl }]) => ({
    label: plainLabel(model),
    description: slot,
    detail: baseUrl,
  }));
  if (items.length === 0) return notify('info', 'No model is set up.', { [title]: command('ratchet.setUpModel') });
  const choice = await vscode.window.showQuickPick(items, { title: 'Remove a Model' });
  if (!choice) return;
  const { [choice.description as Slot]: removed, ...rest } = models;
  await store(rest);
  const originOf = ({ baseUrl = '' }: Endpoint): string | undefined => (URL.canParse(baseUrl) ? new URL(baseUrl).origin : undefined);
  const origin = originOf(removed!);
  if (origin && !Object.values<Endpoint>(rest).some((endpoint) => originOf(endpoint) === origin)) await keys.set(origin, undefined);
  status.announce('check', `Removed ${removed!.model}`);
}
