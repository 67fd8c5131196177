// A reply may give a proof with nothing to tell whether it is a term or tactics. Both readings are tried, the likelier first.
import { exactly } from '../../syntax/script';

const TERM_START = /^(?:[⟨@‹λ]|fun\b|\d|[A-Z]|this\b|h(?!ave|int)[\w'₀-₉]{0,3}(?![\w])|[\p{L}_][\p{L}\d_']*\.[\p{L}\d])/u;
export const SURE_TACTIC =
  /^(?:[·.|]|(?:exact|apply|refine|intro|rintro|simp|simpa|dsimp|rw|rwa|omega|grind|decide|rfl|trivial|constructor|cases|rcases|obtain|induction|unfold|ext|funext|calc|use|exists|subst|split|case|first|all|norm|ring|linarith|nlinarith|aesop|sorry|assumption|contradiction|left|right)(?![a-zA-Z.]))/;

export function asTermOrTactics(texts: string[]): string[] {
  if (SURE_TACTIC.test(texts[0]!)) return texts;
  return TERM_START.test(texts[0]!) ? [...texts.map(exactly), ...texts] : [...texts, ...texts.map(exactly)];
}
