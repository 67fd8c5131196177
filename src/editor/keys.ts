// What the user has entrusted to each model server: a key, and leave to send it source. Both are tied to its origin.
import * as vscode from 'vscode';
import { isLoopback, type Endpoint } from '../models/settings';

const ALLOWED = 'allowedDestinations';

/** Where an endpoint's prompts go, unless they stay on this machine. The editor does not say where its own models run. */
function destination({ provider, baseUrl, model }: Pick<Endpoint, 'provider' | 'baseUrl' | 'model'>): string | undefined {
  if (provider === 'vscode') return `the provider of ${model}`;
  const url = new URL(baseUrl!);
  return isLoopback(url) ? undefined : url.origin;
}

export class Keys {
  /** Runs that start together share one question. */
  private readonly asking = new Map<string, Promise<boolean>>();

  constructor(private readonly context: Pick<vscode.ExtensionContext, 'secrets' | 'globalState'>) {}

  async get(baseUrl: string): Promise<string | undefined> {
    return this.context.secrets.get(new URL(baseUrl).origin);
  }

  async set(baseUrl: string, key: string | undefined): Promise<void> {
    const { origin } = new URL(baseUrl);
    await (key ? this.context.secrets.store(origin, key) : this.context.secrets.delete(origin));
  }

  /** Whether source may go to the endpoint. For a host off this machine it asks, until the answer is yes. */
  async maySend(endpoint: Endpoint): Promise<boolean> {
    const to = destination(endpoint);
    if (to === undefined || this.allowed.includes(to)) return true;
    const answer = this.asking.get(to) ?? this.ask(to).finally(() => this.asking.delete(to));
    this.asking.set(to, answer);
    return answer;
  }

  private get allowed(): string[] {
    return this.context.globalState.get<string[]>(ALLOWED, []);
  }

  private async ask(to: string): Promise<boolean> {
    const allow = {
      label: 'Allow',
      detail: `Prompts hold your goal, the source around it and related lemmas.${to.startsWith('http:') ? ' This connection is not encrypted.' : ''}`,
    };
    const refuse = { label: 'Do Not Allow', detail: 'Nothing is sent, and Ratchet works without this model.' };
    const choice = await vscode.window.showQuickPick([allow, refuse], {
      title: `Send Lean source to ${to}?`,
      placeHolder: 'It will leave this machine. You are asked once.',
      ignoreFocusOut: true,
    });
    if (choice === allow) await this.context.globalState.update(ALLOWED, [...this.allowed, to]);
    return choice === allow;
  }
}
