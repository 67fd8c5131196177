import assert from 'node:assert/strict';
import fc from 'fast-check';
import { classifyError } from '../../src/provers/repair/classify';
import { locate, tacticScope, termScope } from '../../src/provers/repair/fault';
import { addStep, removeFrom } from '../../src/provers/repair/fix';
import { rulesFor } from '../../src/provers/repair/rules';
import { scan } from '../../src/syntax/lexer';
import { parseBlock } from '../../src/syntax/steps';
import { typedGoal } from '../../src/terms/goal';
import { readPrintedGoal } from '../../src/terms/printed-goal';
import { applyEdits, slice } from '../../src/text/text';

const GOAL = 'a✝ x : Nat\nh : Exists fun (y : Nat) => Eq x y\n⊢ ∀ (z : Nat), Eq x z';
const TYPED_GOAL = typedGoal(
  readPrintedGoal(GOAL),
  ['a✝', 'x', 'h'].map((name) => ({ name, isProposition: name === 'h', isClass: false })),
);

const whole = (text: string) => ({ start: 0, end: text.length });
const stepsOf = (text: string) => parseBlock(text, whole(text)).steps.map((step) => slice(text, step));
const commentsOf = (text: string) => scan(text).flatMap((token) => (token.kind === 'comment' ? [token.text] : []));
const errorAt = (start: number, text: string) => ({ start, end: start + 1, text, severity: 'error' as const });

/** Today's wording, then that of earlier releases. */
const MESSAGES = {
  syntax: ["unexpected token ','; expected command", 'unknown tactic', 'expected checkColGt', "expected ']'"],
  'unknown-name': [
    'Unknown constant `Nat.foo`',
    'Invalid field `sym`: The environment does not contain `Eq.sym`',
    "unknown identifier 'k'",
    "invalid field 'sym', the environment does not contain 'Eq.sym'",
  ],
  'unsolved-goals': ['unsolved goals\n⊢ True'],
  'no-goals': ['No goals to be solved', 'no goals to be solved', 'no goals'],
  'no-progress': ['`simp` made no progress', 'simp made no progress', 'simp_all made no progress'],
  rewrite: ['Tactic `rewrite` failed: Did not find an occurrence of the pattern', "tactic 'rewrite' failed, motive is not type correct"],
  arguments: ['Function expected at\n  h', 'Application type mismatch: The argument', 'application type mismatch\n  f a'],
  'type-mismatch': [
    'Type mismatch\n  h',
    'Tactic `apply` failed: could not unify',
    "tactic 'apply' failed, could not unify",
    "invalid 'calc' step, right-hand side is",
  ],
  'case-names': [
    'Invalid alternative name `zer`: Expected `zero`',
    'Case tag `suc` not found.',
    "alternative 'succ' has not been provided",
    'missing cases:\n0',
  ],
  'not-closed': [
    'omega could not prove the goal:',
    '`grind` failed',
    'linarith failed to find a contradiction',
    'The rfl tactic failed.',
    'Expected type must not contain free variables',
  ],
  'tactic-failed': ['Tactic `introN` failed: There are no additional binders', "tactic 'introN' failed, insufficient number of binders"],
  instance: ['failed to synthesize\n  Inhabited α'],
  termination: ['fail to show termination for\n  t', 'failed to prove termination, possible solutions:'],
  resources: ['(deterministic) timeout at `whnf`', 'maximum recursion depth has been reached'],
  other: ['something new', ''],
};

describe('classifying errors', () => {
  for (const [kind, messages] of Object.entries(MESSAGES))
    it(`knows ${kind}`, () =>
      assert.deepEqual(
        messages.map(classifyError),
        messages.map(() => kind),
      ));
});

describe('edits to steps', () => {
  const step = fc.constantFrom('simp', 'rw [a, ← b] at h', 'exact ⟨𝓐, by omega⟩', 'intro x y');
  const gap = fc.constantFrom('\n', '; ', ' -- after\n', '\n-- above\n', '\n\n');
  const script = fc
    .tuple(step, fc.array(fc.tuple(gap, step), { minLength: 1, maxLength: 5 }), fc.constantFrom('', ' -- last'))
    .map((parts) => parts.flat(2).join(''));

  it('remove one step and no comment', () => {
    const property = fc.property(script, fc.nat(), (text, seed) => {
      const { steps } = parseBlock(text, whole(text));
      const index = seed % steps.length;
      const edited = applyEdits(text, [removeFrom(text, steps, index).edit]);
      assert.deepEqual(stepsOf(edited), stepsOf(text).toSpliced(index, 1));
      assert.deepEqual(commentsOf(edited), commentsOf(text));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('add one step and change no other', () => {
    const property = fc.property(script, fc.nat(), (text, seed) => {
      const scope = tacticScope(parseBlock(text, whole(text)));
      const index = seed % (scope.steps.length + 1);
      const suspect = { scope, index, step: scope.steps[index] ?? { start: scope.end, end: scope.end }, tokens: [], red: true, weight: 1 };
      const edited = applyEdits(text, [addStep(text, suspect, 'symm').edit]);
      assert.deepEqual(stepsOf(edited), stepsOf(text).toSpliced(index, 0, 'symm'));
      assert.deepEqual(commentsOf(edited), commentsOf(text));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('the rules', () => {
  it('take any text and error, and stay within the text', async () => {
    const words =
      'by · ; , | => ( ) [ ] ⟨ ⟩ <;> ← + . ?_ _ 1 with at only using cases induction simp rw exact intro fun case have := h h.1 Nat.add_comm constructor 𝓐 termination_by';
    const piece = fc.constantFrom(...words.split(' '), '\n', '\n  ', '-- c\n');
    const premises = () => [{ name: 'Nat.mul_comm', written: 'Nat.mul_comm', kind: 'theorem' }];
    const library = {
      lemmas: premises,
      definitions: premises,
      resolve: premises,
      nearest: premises,
      transfers: () => [{ script: 'simp [x]\nrfl' }],
    };
    const message = fc.constantFrom(...Object.values(MESSAGES).flat());
    const property = fc.asyncProperty(
      fc.array(piece, { maxLength: 16, size: 'max' }),
      fc.nat(),
      message,
      fc.boolean(),
      async (pieces, seed, said, isTerm) => {
        const text = pieces.join(' ');
        const editable =
          isTerm || classifyError(said) === 'termination'
            ? termScope(text, whole(text), seed % 2 ? 'whole' : 'term')
            : tacticScope(parseBlock(text, whole(text)));
        const fault = locate(text, editable, errorAt((seed % (text.length + 1)) - 1, said), []);
        for (const suspect of fault.suspects) {
          const diagnosis = {
            text,
            fault,
            suspect,
            errors: [fault.error],
            warnings: [],
            stuckGoal: async () => GOAL,
            grindHints: async (lemmas) => lemmas,
            goals: async () => [GOAL],
            goal: async () => TYPED_GOAL,
            probe: async () => [],
            existing: async (names) => names,
            constructors: async () => ['T.a', 'T.b'],
            library: async () => library,
          };
          for (const rule of rulesFor(diagnosis).filter((each) => each.chance(diagnosis) > 0)) {
            for (const { edit, summary, chance } of await rule.propose(diagnosis)) {
              assert.ok(
                0 <= edit.start && edit.start <= edit.end && edit.end <= text.length && chance > 0 && !summary.includes('\n'),
                `${rule.name}: ${summary}`,
              );
            }
          }
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
