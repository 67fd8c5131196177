import assert from 'node:assert/strict';
import fc from 'fast-check';
import { TRAITS } from '../../src/models/formats';
import { fileContext } from '../../src/models/prompts/brief';
import { comparePrompt } from '../../src/models/prompts/compare';
import { exercise } from '../../src/models/prompts/proof';
import { standalone } from '../../src/models/prompts/standalone';
import { repairPrompt, stepPrompt } from '../../src/models/prompts/step';
import { FORMATS } from '../../src/models/settings';
import { estimateAll } from '../../src/models/tokens';

const STATEMENT = 'theorem t (n : Nat) : f n = n';
const GOAL = 'n : Nat\n⊢ f n = n';
const briefAfter = (above: string, more = {}) => ({
  text: `${above}${STATEMENT} := sorry\ndef below := 1`,
  at: above.length,
  name: 't',
  statement: STATEMENT,
  goals: [GOAL],
  showGoals: true,
  lemmas: [],
  definitions: [],
  similar: [],
  ...more,
});
const brief = briefAfter('import A\n');
const CODE = `import A\n\n${STATEMENT} := by`;
const revision = {
  script: 'intro h\nexact nope\ndone',
  errors: [{ line: 1, column: 6, endLine: 1, endColumn: 10, message: 'Unknown' }],
  round: 0,
  meant: [],
};
const contents = ({ messages }) => messages.map(({ content }) => content);
const lemma = (name: string, statement = ': True') => ({ name, statement, signature: `${name} ${statement}` });
const filler = (count: number) =>
  Array.from({ length: count }, (_, index) => `theorem filler${index} (α : Type) : ∀ x : α, x = x := by\n  simp\n\n`).join('');

describe('prompts', () => {
  it("follow the provers' templates", () => {
    const of = (format) => contents(exercise(format, brief).prompt(8000));
    assert.ok(
      of('deepseek')[0].startsWith(
        `Complete the following Lean 4 code:\n\n\`\`\`lean4\n${CODE}\n  sorry\n\`\`\`\n\nBefore producing the Lean 4 code to formally prove the given theorem, provide a detailed proof plan`,
      ),
    );
    assert.ok(of('goedel')[0].includes(`${CODE} sorry\`\`\`\n\nBefore`));
    assert.deepEqual(of('deepseek-plain'), [`Complete the following Lean 4 code:\n\n\`\`\`lean4\n${CODE}`]);
    assert.deepEqual(of('deepseek-commented'), [
      `Complete the following Lean 4 code with explanatory comments preceding each line of code:\n\n\`\`\`lean4\n${CODE}`,
    ]);
    assert.equal(
      of('kimina')[1],
      `Think about and solve the following problem step by step in Lean 4.\n# Problem:\n# Formal statement:\n\`\`\`lean4\n${CODE}\n\`\`\`\n`,
    );
    assert.equal(of('kimina-distill')[1], `Think about and solve the following problems step by step in Lean 4.\n\n${CODE} sorry`);
  });

  it('mark errors as Goedel-Prover and Kimina expect', () => {
    const last = (format) => contents(exercise(format, brief).prompt(8000, revision)).at(-1);
    assert.ok(last('goedel').startsWith('The proof (Round 0) is not correct.'));
    assert.ok(
      last('goedel').includes(
        `\nError 1:\n\nCorresponding Code:\n\`\`\`lean4\n${STATEMENT} := by\n  intro h\n  exact <error>nope</error>\n  done\n\n\`\`\`\n\nError Message: Unknown\n`,
      ),
    );
    assert.ok(
      last('kimina').endsWith(`\`\`\`lean4\n001  | ${STATEMENT} := by\n002  |   intro h\n003 >|   exact nope\n004  |   done\n\`\`\`\n`),
    );
  });

  it("follow the step models' templates", () => {
    const of = (format) => contents(stepPrompt(format, brief, { goal: GOAL, path: ['skip'], lemmas: [] }, 8000))[0];
    assert.deepEqual(['reprover', 'bfs', 'goal'].map(of), [GOAL, `${GOAL}:::`, `[GOAL]\n${GOAL}\n[PROOFSTEP]\n`]);
    assert.equal(of('internlm'), `---\nNAME: t\n\n---\nPROOF_BEFORE: skip\n\n---\nSTATE_BEFORE: ${GOAL}\n\n---\nTACTIC: `);
    assert.ok(of('ntp').endsWith(`-/\n[CTX]\n${CODE}\n  skip\n[/CTX]\n[STATE]\n${GOAL}\n[/STATE]\n[TAC]\n`));
  });

  it("put ReProver's best premise next to the state, and skip one that does not fit", () => {
    const lemmas = [lemma('best'), lemma('huge', 'α'.repeat(1100)), lemma('third')];
    assert.deepEqual(contents(stepPrompt('reprover-premises', brief, { goal: GOAL, path: [], lemmas }, 8000)), [
      `theorem <a>third</a> : True\n\ntheorem <a>best</a> : True\n\n${GOAL}`,
    ]);
  });

  it('keep the scopes, what the goal names and the nearest of a long file, and nothing below', () => {
    const context = fileContext(
      briefAfter(`import A\nnamespace N\nopen B\nsection S\nvariable (gone : Nat)\nend S\ndef f (n : Nat) := n\n${filler(300)}`),
      400,
    );
    assert.match(
      context,
      /^import A\n\nnamespace N\n\nopen B\n\n-- …\n\ndef f \(n : Nat\) := n\n\n-- …\n\ntheorem filler2[^]*filler299[^]*simp$/,
    );
  });

  it('begin alike for a draft and its revisions, however long the errors', () => {
    for (const format of ['chat', 'goedel', 'kimina', 'deepseek-plain']) {
      const { prompt } = exercise(format, briefAfter(filler(300)));
      const [first, later] = [
        prompt(3000),
        prompt(3000, { ...revision, errors: [{ ...revision.errors[0], message: 'long '.repeat(5000) }] }),
      ].map((each) => contents(each).join('\n'));
      assert.ok(later.startsWith(first.slice(0, first.lastIndexOf(STATEMENT))), format);
    }
  });

  it('fit their room, whatever is long', () => {
    const long = fc
      .tuple(fc.constantFrom('word ', '∀ α, ', 'a\n'), fc.constantFrom(1, 50, 3000))
      .map(([unit, count]) => unit.repeat(count));
    const files = [0, 20, 600].map(filler);
    const property = fc.property(
      fc.constantFrom(...FORMATS),
      fc.integer({ min: 900, max: 20_000 }),
      fc.constantFrom(...files),
      long,
      long,
      long,
      (format, room, above, goal, text, message) => {
        const full = briefAfter(above, {
          goals: [goal],
          hint: text,
          lemmas: Array(20).fill(lemma('l', text)),
          definitions: [message],
          similar: [goal],
        });
        const failure = { ...revision, script: text, errors: Array(12).fill({ ...revision.errors[0], message }) };
        const environment = { version: '4.33.0', hasMathlib: false, tactics: { present: ['omega'], absent: Array(16).fill('linarith') } };
        const rich = exercise(
          format,
          { ...full, environment, signatures: Array(12).fill(text), stuck: { script: text, goals: Array(5).fill(goal) } },
          { sketch: true, proved: Array(30).fill(goal), refuted: Array(30).fill(message) },
        );
        const { kind } = TRAITS[format];
        const prompts = [
          ...(kind === 'stepper'
            ? []
            : [
                exercise(format, full).prompt(room),
                exercise(format, full).prompt(room, { ...failure, rejected: failure, meant: [text] }),
                rich.prompt(room),
                rich.prompt(room, { ...failure, rejected: failure, meant: [text], gaps: [] }),
                comparePrompt(full, failure, failure, room),
              ]),
          stepPrompt(format, full, { goal, path: [text], lemmas: full.lemmas }, room),
          repairPrompt(format, { state: goal, tactic: text, error: message, proof: text, lemmas: [text] }, room),
        ];
        for (const [index, { messages }] of prompts.entries())
          assert.ok(estimateAll(messages) <= room, `prompt ${index} has ${estimateAll(messages)}`);
      },
    );
    fc.assert(property, { seed: 7, numRuns: 150 });
  });

  it('state an inner goal as a theorem, with names for what has none', () => {
    const { statement, adapt } = standalone('case succ\nα : Type\ninst✝ : BEq α\nn✝¹ n✝ n : Nat\nh✝ :\n  n✝¹ < n\n⊢ n✝¹ ≤ n✝', 'step');
    assert.equal(statement, 'theorem step (α : Type) [inst : BEq α] (n_1 n_2 n : Nat) (h :\n    n_1 < n) :\n    n_1 ≤ n_2');
    assert.deepEqual(['omega', 'exact h.le n_1'].map(adapt), ['omega', 'rename_i n_1 _ h\nexact h.le n_1']);
  });
});
