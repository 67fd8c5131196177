// A method is a preset of the settings. Only the baselines bring a prover of their own.
import type { Role } from '../models/settings';
import { Problem } from '../problem';
import type { Baseline, Drafter } from '../provers/run';
import { inEffect, parseSettings, PLAIN_ASKING, type Settings } from '../settings';

export interface Method {
  name: string;
  /** The method that it is compared with. */
  baseline?: string;
  settings: Settings;
  /** The roles that must have a model. */
  needs: Role[];
  /** A role that it does without, though another role's model could fill it. */
  without?: Role;
  prover?: Baseline;
}

type Preset = Omit<Method, 'name' | 'settings'> & { settings: Partial<Settings> };

const MOST_DRAFTS = 10_000;
const MOST_METHODS = 256;

const NO_MODEL = { strategy: 'automation', automation: true, models: {} } as const;

/** The first paper has none of our additions. It limits calls and not time, so the clock gets the longest that it can. */
const firstPaper = ({ timeout = 86_400 }: Settings) =>
  ({
    strategy: 'refine',
    automation: 'autosolve',
    judge: 'model',
    transfer: false,
    premises: false,
    salvage: false,
    skipSeen: false,
    ...PLAIN_ASKING,
    timeout,
  }) as const;

const ABLATIONS: Record<string, Partial<Preset>> = {
  specialist: { without: 'specialist', needs: ['generalist', 'judge'] },
  autosolve: { settings: { automation: false } },
  // No run has more rounds than this.
  resampling: { settings: { patience: 1000 } },
  judge: { settings: { judge: 'none' }, needs: ['generalist', 'specialist'] },
};

function presetFor(name: string, base: Settings): Preset | undefined {
  if (name === 'default') return { settings: {}, needs: [] };
  if (name === 'plain') return { settings: PLAIN_ASKING, needs: ['generalist'], baseline: 'default' };
  const [addition, off] = Object.entries(PLAIN_ASKING).find(([setting]) => name === `default-no-${setting}`) ?? [];
  if (addition) return { settings: { [addition]: off }, needs: ['generalist'], baseline: 'default' };
  if (name === 'automation') return { settings: NO_MODEL, needs: [] };
  if (name === 'builtins') return { settings: NO_MODEL, needs: [], prover: { kind: 'built-ins' } };

  const [, drafter, count] = /^(generalist|specialist|both)@([1-9]\d*)$/.exec(name) ?? [];
  if (drafter && Number(count) <= MOST_DRAFTS) {
    const needs: Drafter[] = drafter === 'both' ? ['generalist', 'specialist'] : [drafter as Drafter];
    return {
      settings: { ...firstPaper(base), automation: false },
      needs,
      prover: { kind: 'drafts', roles: needs, count: Number(count) },
    };
  }

  const [refines, ablated, rounds] = /^refine(?:-no-(specialist|autosolve|resampling|judge))?(?:@(\d+))?$/.exec(name) ?? [];
  if (refines) {
    const ablation: Partial<Preset> = ablated ? { ...ABLATIONS[ablated], baseline: name.replace(/-no-\w+/, '') } : {};
    return {
      needs: ['generalist', 'specialist', 'judge'],
      ...ablation,
      settings: { ...firstPaper(base), rounds: Number(rounds ?? base.rounds), ...ablation.settings },
    };
  }

  const [samples, repairs] = /^search@(\d+)x(\d+)$/.exec(name)?.slice(1).map(Number) ?? [];
  if (samples === undefined) return undefined;
  return {
    settings: { strategy: 'search', automation: false, samples, repairs, ...PLAIN_ASKING },
    needs: repairs ? ['tactic', 'repairer'] : ['tactic'],
    baseline: `search@${samples}x0`,
  };
}

const GROUPS = new Map([
  ['paper1', ['generalist@32', 'specialist@32', 'both@16', 'refine', ...Object.keys(ABLATIONS).map((part) => `refine-no-${part}`)]],
  ['asking', ['default', 'plain', ...Object.keys(PLAIN_ASKING).map((setting) => `default-no-${setting}`)]],
  ['paper2', ['search@1/3/5/8x0/1/2/3']],
]);

/** `search@1/3x0/1` stands for four methods. */
function spellOut(name: string): string[] {
  const [choices] = /\d+(\/\d+)+/.exec(name) ?? [];
  return GROUPS.get(name)?.flatMap(spellOut) ?? choices?.split('/').flatMap((choice) => spellOut(name.replace(choices, choice))) ?? [name];
}

/** Without `baseline`, an ablation is compared with the whole method, a search with its R = 0, and the rest with the first. */
export function parseMethods(list: string, base: Settings, baseline?: string): Method[] {
  const names = [...new Set(list.split(',').flatMap((name) => spellOut(name.trim())))];
  if (names.length > MOST_METHODS)
    throw new Problem('limit', `That is ${names.length} methods, over the limit of ${MOST_METHODS}; split them over several runs.`);
  if (baseline !== undefined && !names.includes(baseline))
    throw new Problem('setting', `The baseline ${baseline} is not among the methods; add it to --methods.`);
  return names.map((name) => {
    const preset = presetFor(name, base);
    if (!preset) throw new Problem('setting', `"${name}" is not a method; \`lean-ratchet bench --help\` lists them.`);
    const against = baseline ?? (preset.baseline !== name && names.includes(preset.baseline ?? '') ? preset.baseline : names[0]);
    return {
      ...preset,
      name,
      baseline: against === name ? undefined : against,
      settings: parseSettings({ ...base, ...preset.settings }, `the method ${name}`),
    };
  });
}

/** The settings that can change a result. Addresses, keys and prices may differ between shards, and are not stored. */
export function identityOf({ settings }: Method): Record<string, unknown> {
  const { maxCalls, maxTokens, leanMemory, models, ...rest } = inEffect(settings);
  return {
    ...rest,
    models: Object.fromEntries(
      Object.entries(models).map(([role, { baseUrl, keyEnv, concurrency, price, ...endpoint }]) => [role, endpoint]),
    ),
  };
}
