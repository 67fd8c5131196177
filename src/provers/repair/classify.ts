// Sorts Lean's error messages by what would mend them. Each pattern holds today's wording and that of earlier Lean 4 releases.

const PATTERNS = [
  [
    'syntax',
    /^(unexpected (token|identifier|end of input|syntax)|expected (?!type)|unknown tactic|tabs are not allowed|unterminated|missing end of character|invalid `?'?end|tactic '.*' has not been implemented)/i,
  ],
  [
    'termination',
    /^(fail(ed)? to (show|prove) termination|failed to (infer|eliminate) (structural )?recursi|could not find a decreasing measure|well-founded recursion cannot|\S+ parameters? bound in .termination_by|no extra parameters bounds|incomplete set of termination|the termination (argument|measure))/i,
  ],
  [
    'resources',
    /^(\(kernel\) )?(\(deterministic\) timeout|deterministic timeout|maximum recursion depth|deep recursion)|^tactic .simp. failed.*\n.*(maximum|timeout)|^.?simp.? failed.*maximum number of steps/i,
  ],
  // A field is sought in `Function` when what stands before it still lacks an argument.
  ['arguments', /^invalid field [^]*does not contain [`']Function\./i],
  [
    'unknown-name',
    /^(unknown (identifier|constant|declaration|free variable|namespace)|invalid field( notation)? [`']|invalid dotted identifier notation[^]*unknown|unknown .* `.*`\n|ambiguous(, possible| term))/i,
  ],
  ['unsolved-goals', /^unsolved goals/i],
  ['no-goals', /^no goals/i],
  [
    'case-names',
    /^(invalid alternative name|alternative .* has not been provided|unused alternative|duplicate alternative|too many variable names|(case )?tag .*not found|missing cases|redundant alternative)/i,
  ],
  ['no-progress', /^\S*( \S+)? made no progress|^tactic .(unfold|split|delta). failed|^failed to unfold/i],
  [
    'rewrite',
    /^(tactic .(rewrite|rw). failed|invalid rewrite argument|failed to rewrite|motive is not type correct|invalid .▸. notation|equality or iff proof expected)/i,
  ],
  [
    'arguments',
    /^(function expected|application type mismatch|don't know how to synthesize|(invalid constructor ⟨|insufficient number|invalid .⟨\.\.\.⟩)|invalid argument name|too many (explicit|arguments))/i,
  ],
  [
    'type-mismatch',
    /^(type mismatch|tactic .apply. failed|invalid .calc. step|.?(show|change).? tactic failed|(mod_cast|term)[^]*has type|invalid (projection|field notation))/i,
  ],
  ['instance', /^(failed to synthesize|typeclass instance problem)/i],
  [
    'not-closed',
    /^(.?(omega|grind|lia|linarith|nlinarith|positivity|ring|ring_nf|aesop|tauto|exact\?|norm_num|bv_decide).?:? (could not|failed)|(tactic|the) .?(rfl|apply_rfl|decide|assumption|contradiction|trivial|aesop).? (tactic )?(failed|proved)|expected type must not contain|failed to prove|the prover found a counterexample)/i,
  ],
  [
    'tactic-failed',
    /^(tactic .* failed|\S+ (tactic )?failed|.?rcases.? tactic failed|dependent elimination failed|no applicable extensionality)/i,
  ],
] as const;

export type ErrorClass = (typeof PATTERNS)[number][0] | 'other';

export const classifyError = (message: string): ErrorClass =>
  PATTERNS.find(([, pattern]) => pattern.test(message.trimStart()))?.[0] ?? 'other';

/** Whether Lean looked for an unknown name inside a namespace or a type, so that it cannot have been meant as a hypothesis. */
export const isUnknownMember = (message: string): boolean => /^(unknown constant|invalid (field|dotted))/i.test(message);
