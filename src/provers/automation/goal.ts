// Reads a goal as Lean prints it, well enough to choose tactics for it. A misreading costs only a failed try.
import { closing, lex, namesIn, nesting, type Token } from '../../syntax/lexer';

export interface Local {
  /** Always one that can be written: see `Goal.naming`. */
  name: string;
  type: string;
  role: 'type' | 'instance' | 'function' | 'value' | 'fact';
}

export interface Goal {
  locals: Local[];
  facts: Local[];
  /** Those that the target or a fact mentions, the target's first. */
  values: Local[];
  target: string;
  /** The target's outermost connective or relation. */
  shape: string;
  /** The names given to those that Lean had hidden, in order; `_` for a type or an instance. */
  hidden: string[];
  /** Puts `rename_i` before a tactic that uses a name that Lean had hidden. */
  naming(tactic: string): string;
  /** Names that are not taken, one for each wish. */
  fresh(...wishes: string[]): string[];
}

/** From the loosest. */
const CONNECTIVES = ['↔', '→', '∨', '∧', '=', '≠', '≤', '<', '≥', '>', '∣', '⊆', '∈', '∉', '≍'];

/** The tokens outside brackets, up to the first binder, whose body runs to the end. */
export function outermost(tokens: Token[]): Token[] {
  let depth = 0;
  const top = tokens.filter((token) => (depth += nesting(token)) === 0);
  const binder = top.findIndex(({ text }) => /^(∀|∃|fun|if|match|let|have|do)$/.test(text));
  return binder < 0 ? top : top.slice(0, binder + 1);
}

export function shapeOf(type: string): string {
  const tokens = lex(type);
  const isSpaced = ({ start, end }: Token): boolean => /\s/.test(type[start - 1] ?? '') && /\s/.test(type[end] ?? '');
  const found = CONNECTIVES.find((connective) => outermost(tokens).some((token) => token.text === connective && isSpaced(token)));
  const first = tokens[0]?.text ?? '';
  return /^[∀∃]$/.test(first) || (first === '¬' && !/[↔→∨∧]/.test(found ?? '')) ? first : (found ?? '');
}

function roleOf(name: string, type: string): Local['role'] {
  if (/^inst/.test(name)) return 'instance';
  if (/(^|→ )(Type|Sort|Prop)\b[^→]*$/.test(type)) return 'type';
  if (/^(h|ih|this|p[₀-₉])|_ih/.test(name) && !/^(head|hi|hd|heap)(✝.*)?$/.test(name)) return 'fact';
  const shape = shapeOf(type);
  if (shape === '→') return /[=≠≤<∈∧∨¬]/.test(type.slice(type.lastIndexOf('→'))) ? 'fact' : 'function';
  return shape ? 'fact' : 'value';
}

export function readGoal(printed: string): Goal {
  const at = printed.search(/^⊢/m);
  const lines = printed
    .slice(0, at)
    .split(/\n(?! )/)
    .filter((line) => line && !line.startsWith('case '));
  const declared = lines.flatMap((line) => {
    const [, names = '', type = ''] = /^(.*?) :\s([^]*)$/.exec(line) ?? [];
    return names
      .split(' ')
      .filter(Boolean)
      .map((name) => ({ name, type: type.replace(/\s+/g, ' ').trim() }));
  });
  const taken = new Set(namesIn(printed.replace(/\S+✝/g, '')));
  const pick = (wish: string, used: Set<string>): string => {
    const name =
      ['', "'", '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'].map((suffix) => wish + suffix).find((each) => !used.has(each)) ??
      `${wish}${used.size}`;
    used.add(name);
    return name;
  };
  const hidden: string[] = [];
  const all = declared.map(({ name, type }) => {
    const role = roleOf(name, type);
    if (!name.includes('✝')) return { name, type, role, printed: name };
    const stem = name.replace(/✝.*/, '');
    const given = role === 'instance' || role === 'type' ? '_' : pick(/_ih$/.test(stem) ? 'ih' : role === 'fact' ? 'h' : stem, taken);
    hidden.push(given);
    return { name: given, type, role, printed: name };
  });
  const target = printed
    .slice(at + 1)
    .replace(/\s+/g, ' ')
    .trim();
  const locals = all.filter(({ name }) => name !== '_');
  const facts = locals.filter(({ role }) => role === 'fact');
  const mentions = (text: string, name: string): boolean => text.split(/[^\p{L}\p{N}_'✝]+/u).includes(name);
  const values = locals.filter(({ role }) => role === 'value');
  const inTarget = values.filter((value) => mentions(target, value.printed));
  return {
    locals,
    facts,
    values: [
      ...inTarget,
      ...values.filter((value) => !inTarget.includes(value) && facts.some(({ type }) => mentions(type, value.printed))),
    ],
    target,
    shape: shapeOf(target),
    hidden,
    naming(tactic) {
      const used = new Set(namesIn(tactic).map((name) => name.split('.')[0]));
      const first = hidden.findIndex((name) => name !== '_' && used.has(name));
      return first < 0
        ? tactic
        : `rename_i ${hidden
            .slice(first)
            .map((name) => (used.has(name) ? name : '_'))
            .join(' ')}\n${tactic}`;
    },
    fresh(...wishes) {
      const used = new Set([...locals.map(({ name }) => name)]);
      return wishes.map((wish) => pick(wish, used));
    },
  };
}

/** A name to wish for each thing that `intro` can bring in. */
export function binders(type: string): string[] {
  const tokens = lex(type);
  const shape = shapeOf(type);
  if (shape === '¬' || shape === '≠') return ['h'];
  if (shape === '→') return ['h', ...binders(type.slice(outermost(tokens).find(({ text }) => text === '→')!.end).trim())];
  if (shape !== '∀') return [];
  const names: string[] = [];
  let index = 1;
  for (; nesting(tokens[index] ?? tokens[0]!) > 0; index = closing(tokens, index) + 1) {
    const group = tokens.slice(index + 1, closing(tokens, index)).map(({ text }) => text);
    names.push(...(tokens[index]!.text === '[' ? ['inst'] : group.slice(0, group.indexOf(':')).filter((name) => name !== '✝')));
  }
  // As in `∀ x ∈ s, …`.
  if (names.length === 0) names.push(tokens[1]?.text ?? 'x', ...(tokens[2]?.text === ',' ? [] : ['h']));
  let depth = 0;
  const comma = tokens.slice(index).find((token) => (depth += nesting(token)) === 0 && token.text === ',');
  return comma ? [...names, ...binders(type.slice(comma.end).trim())] : names;
}

export const headOf = (type: string): string => lex(type)[0]?.text ?? '';
