// Sets up what a test needs, on one conversation with Lean.
import type { Conversation } from '../../lean/conversation';
import { lex } from '../../syntax/lexer';
import { extentAt } from '../../syntax/outline';
import { Evaluator } from './data/evaluator';
import { Generator, type Literals } from './data/generate';
import { NAT } from './data/library-sorts';
import { Sorts } from './data/sorts';
import { Values } from './data/values';
import type { Rig } from './logic/finding';
import { formulaOf } from './logic/formula';
import { Scope } from './scope';

/** The definitions that a statement is about mostly stand this near above it. */
const NEARBY = 6000;

function literalsIn(text: string, offset: number): Literals {
  const { end } = extentAt(text, offset);
  const tokens = lex(text, { start: end > NEARBY ? extentAt(text, end - NEARBY).start : 0, end });
  const codes = (quoted: string): bigint[] => [...quoted.slice(1, -1)].map((letter) => BigInt(letter.codePointAt(0)!));
  const quoted = (pattern: RegExp): bigint[][] => tokens.filter((token) => pattern.test(token.text)).map((token) => codes(token.text));
  const strings = quoted(/^"[^\\]{0,20}"$/u);
  return {
    numbers: [...new Set(tokens.filter((token) => /^(\d+|0x[\da-f]+)$/i.test(token.text)).map((token) => BigInt(token.text)))],
    characters: [...new Set([...quoted(/^'.'$/u), ...strings].flat())],
    strings,
  };
}

export function rigOn(lean: Conversation): Rig {
  const [scope, values] = [new Scope(lean), new Values()];
  const rig: Rig = {
    scope,
    sorts: new Sorts(scope),
    generator: new Generator(values, literalsIn(lean.place.text, lean.place.offset)),
    evaluator: new Evaluator(scope, values),
    someType: NAT,
    opened: new Set(),
    formula: (proposition) => formulaOf(rig, proposition),
  };
  return rig;
}
