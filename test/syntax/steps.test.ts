import assert from 'node:assert/strict';
import fc from 'fast-check';
import { lex } from '../../src/syntax/lexer';
import { allBlocks, blocksIn, parseBlock, type Block } from '../../src/syntax/steps';

const whole = (text: string) => ({ start: 0, end: text.length });

/** Blocks in «», steps parted by ¦, white space folded. */
function drawn(text: string, block: Block): string {
  const steps = block.steps.map((step) => {
    let shown = '';
    let done = step.start;
    for (const inner of step.blocks) [shown, done] = [`${shown}${text.slice(done, inner.start)}«${drawn(text, inner)}»`, inner.end];
    return shown + text.slice(done, step.end);
  });
  return steps.join(' ¦ ').replace(/\s+/g, ' ');
}

describe('steps', () => {
  const scripts = [
    ['intro x; simp\nrw [a,\nb] -- c; d\n  at h', 'intro x ¦ simp ¦ rw [a, b] -- c; d at h'],
    ['constructor\n· a; b\n  c\n· d', 'constructor ¦ · «a ¦ b ¦ c» ¦ · «d»'],
    [
      'induction n with\n| zero => rfl\n| succ n ih =>\n  simp\n  omega\ndone',
      'induction n with | zero => «rfl» | succ n ih => «simp ¦ omega» ¦ done',
    ],
    ['cases h with | inl h => simp | inr h => exact |x|', 'cases h with | inl h => «simp» | inr h => «exact |x|»'],
    ['cases a with\n| x =>\ncases b\nsimp\n| y => rfl', 'cases a with | x => «cases b ¦ simp» | y => «rfl»'],
    ['match a, b with\n| 0, _ | _, 0 => rfl', 'match a, b with | 0, _ | _, 0 => «rfl»'],
    ['rcases h with a | b\nobtain c | d := k', 'rcases h with a | b ¦ obtain c | d := k'],
    [
      'have h : a := by\n  x\n  y\nexact ⟨by a; b, by exact ∀ x, p, c⟩',
      'have h : a := by «x ¦ y» ¦ exact ⟨by «a ¦ b», by «exact ∀ x, p», c⟩',
    ],
    ['have h : a := by\nsimp', 'have h : a := by«» ¦ simp'],
    ['calc a = b := by simp\n_ = c := by\n  omega\nrfl', 'calc a = b := by «simp» _ = c := by «omega» ¦ rfl'],
    ['cases x <;>\nsimp\n<;> (a; b)\nall_goals c; d', 'cases x <;> simp <;> («a ¦ b») ¦ all_goals «c ¦ d»'],
    ['first\n| a; b\n| c\nd', 'first | «a ¦ b» | «c» ¦ d'],
    ['case a h => x; y\nnext =>\n  z', 'case a h => «x ¦ y» ¦ next => «z»'],
    ['if h : p then\n  a\nelse\n  b\nc', 'if h : p then «a» else «b» ¦ c'],
    ['exact fun x => let y := 1; y\nb', 'exact fun x => let y := 1; y ¦ b'],
    ['rw [a\nsimp [b]\nexact c)', 'rw [a ¦ simp [b] ¦ exact c)'],
    ['rw [(by simp : a = b)]', 'rw [(by «simp» : a = b)]'],
  ];
  for (const [text, expected] of scripts)
    it(`reads ${JSON.stringify(text)}`, () => assert.equal(drawn(text, parseBlock(text, whole(text))), expected));

  const bodies: [string, string[]][] = [
    [' by\n  a\n  b\ntermination_by n\ndecreasing_by c', ['a ¦ b', 'c']],
    ['\n  | 0 => by simp\n  | n + 1 => f (by a) <| by\n    b\n    c', ['simp', 'a', 'b ¦ c']],
    [' if h : p then by a else by b', ['a', 'b']],
    [' by induction n with\n  | zero => a\n  | succ => b', ['induction n with | zero => «a» | succ => «b»']],
    [' by simpa using\n  h', ['simpa using h']],
    [' by', ['']],
  ];
  for (const [text, expected] of bodies) {
    it(`finds the blocks of ${JSON.stringify(text)}`, () =>
      assert.deepEqual(
        blocksIn(text, whole(text)).map((block) => drawn(text, block)),
        expected,
      ));
  }

  it('tells blocks that must close their goal from the rest', () => {
    const text = 'conv =>\n  · lhs\ntry simp\n· rfl';
    assert.deepEqual(
      allBlocks([parseBlock(text, whole(text))]).map(({ kind }) => kind),
      ['proof', 'conv', 'conv', 'group', 'proof'],
    );
  });

  it('puts every token of any text in one step, and nests blocks in order', () => {
    const piece = fc.constantFrom(
      ...'by · ; , | => ( ) [ ⟨ ⟩ <;> with cases first try if then else calc _ := have simp x 𝓐 where'.split(' '),
      '\n',
      '\n  ',
      '\n    ',
      '-- c\n',
    );
    const property = fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
      const text = pieces.join(' ');
      const top = parseBlock(text, whole(text));
      const kept = (tokens) => tokens.filter((token) => token.text !== ';').map(({ start }) => start);
      assert.deepEqual(kept(top.steps.flatMap(({ tokens }) => tokens)), kept(lex(text)));
      for (const block of allBlocks([top, ...blocksIn(text, whole(text))])) {
        const edges = [
          block.start,
          ...block.steps.flatMap((step) => [step.start, ...step.blocks.flatMap(({ start, end }) => [start, end]), step.end]),
          block.end,
        ];
        assert.deepEqual(
          edges,
          edges.toSorted((a, b) => a - b),
        );
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
