// The words that names are made of, and the words by which Lean's naming convention spells notation.

export const lastPart = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

export const parentOf = (name: string): string => name.slice(0, Math.max(name.lastIndexOf('.'), 0));

/** A namespace and those around it, innermost first, without the root. */
export const enclosing = (namespace: string): string[] => (namespace ? [namespace, ...enclosing(parentOf(namespace))] : []);

/** `List.getElem?_map` has the words `List`, `getElem?` and `map`. */
export const wordsOf = (name: string): string[] => name.split(/[._]/).filter(Boolean);

/** `toUInt8?` has the syllables `to`, `UInt`, `8` and `?`. */
export const syllablesOf = (word: string): string[] => word.match(/[A-Z]+[a-z]*|[a-z]+|\d+|[^]/gu) ?? [];

export const uncapitalise = (word: string): string => word.charAt(0).toLowerCase() + word.slice(1);

export const capitalise = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

const SPELLINGS = `
  + add - sub * mul / div % mod ^ pow ∣ dvd • smul ⁻¹ inv = eq ≠ ne < lt ≤ le > lt ≥ le <= le >= le == beq != bne ↔ iff ¬ not ! not
  ∧ and ∨ or && and || or ^^ xor &&& and ||| or ^^^ xor ~~~ not <<< shiftLeft >>> shiftRight ++ append :: cons ∅ empty ∈ mem ∉ mem
  ⊆ subset ⊂ ssubset ∪ union ∩ inter \\ sdiff ᶜ compl ⊔ sup ⊓ inf ⊤ top ⊥ bot ∘ comp ∀ forall ∃ exists ∑ sum ∏ prod ⨆ iSup ⨅ iInf
  ⋃ iUnion ⋂ iInter ∫ integral ‖ norm √ sqrt ↑ cast '' image ⁻¹' preimage >>= bind <$> map <*> seq <+ sublist <+: prefix <:+ suffix
  <:+: infix ~ perm ≈ equiv × prod ⊕ sum ⊑ rel ⊢ entails if ite bif cond 0 zero 1 one 2 two ℕ nat ℤ int ℚ rat ℝ real ℂ complex`;

export const NOTATION = new Map([...SPELLINGS.matchAll(/(\S+) (\S+)/g)].map(([, symbol, word]) => [symbol!, word!]));
