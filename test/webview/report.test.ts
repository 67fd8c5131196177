import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { renderReport, type Report } from '../../src/cli/report';
import { launchBrowser } from '../support/browser';
import { assets, faultsOf } from './host';
import { failure, filledWith, quick, refinement } from './runs';

describe('the HTML report', () => {
  let browser, page, faults, requests;
  before(async () => {
    browser = await launchBrowser();
    page = await browser.newPage();
    page.setDefaultTimeout(20_000);
    faults = faultsOf(page);
    page.on('request', (request) => requests.push(request.url()));
  });
  after(() => browser.close());
  afterEach(() => {
    assert.deepEqual(faults.splice(0), []);
    assert.deepEqual(
      requests.filter((url) => !url.startsWith('data:')),
      [page.url()],
      'it asks for nothing but itself',
    );
  });

  async function open(report: Partial<Report>) {
    const path = join(assets(), 'report.html');
    writeFileSync(path, await renderReport({ title: 'Demo', summary: '', runs: [], ...report }, assets()));
    requests = [];
    await page.goto(pathToFileURL(path).href);
  }

  it('opens one target’s tree among hundreds, and leaves the prompts out', async () => {
    await open({
      summary: '501 proved',
      runs: [...Array.from({ length: 500 }, (_, index) => quick(`lemma_${index}`)), refinement, failure].map((events) => ({ events })),
    });
    await page.getByRole('button', { name: 'Proved: 501' }).waitFor();
    assert.ok((await page.getByRole('treeitem').count()) < 40);
    await page.getByRole('textbox').fill('append');
    await page.getByRole('treeitem', { name: /^total_append/ }).click();
    await page.getByRole('treeitem', { name: /^Specialist #6/ }).click();
    await page.getByRole('note', { name: 'Error on line 6' }).waitFor();
    assert.equal(await page.getByRole('button', { name: /^Insert|^Continue/ }).count(), 0);
    await page.locator('summary').click();
    await page.getByText('Reply').waitFor();
    assert.equal(await page.getByText('Prompt').count(), 0);
  });

  it('plots points with their intervals, above tables that sort', async () => {
    const points = [
      { x: 1, y: 20, low: 10, high: 30 },
      { x: 8, y: 40, low: 35, high: 60 },
      { x: 16, y: NaN },
    ];
    await open({
      tables: [
        {
          title: 'Methods',
          columns: ['Method', 'Solved'],
          rows: [
            ['search', 100],
            ['refine', 9],
          ],
        },
      ],
      plots: [
        { title: 'Coverage', x: 'samples', y: '% solved', logX: true, steps: true, series: [{ name: 'refine', points }] },
        { title: 'Nothing', x: 'x', y: 'y', series: [{ name: 'none', points: [] }] },
      ],
    });
    await page.getByRole('button', { name: 'Solved' }).click();
    assert.deepEqual(await page.getByRole('heading', { level: 2 }).allTextContents(), ['Coverage', 'Nothing', 'Methods']);
    assert.deepEqual(await page.getByRole('cell').allTextContents(), ['refine', '9', 'search', '100']);
    assert.deepEqual(await page.locator('.point title').allTextContents(), ['refine: 20 (10 to 30) at 1', 'refine: 40 (35 to 60) at 8']);
    const [first, second] = await page.locator('.whisker').evaluateAll((all) => all.map((each) => each.getBBox().height));
    assert.equal((second / first).toFixed(2), '1.25');
  });

  it('has light and dark colours of its own', async () => {
    await open({});
    const colours = [];
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      colours.push(await page.evaluate('getComputedStyle(document.documentElement).backgroundColor'));
    }
    assert.deepEqual(colours, ['rgb(255, 255, 255)', 'rgb(31, 31, 31)']);
  });

  it('leaves markup as text', async () => {
    const text = '</title></noscript></script><!--<script><img id=planted src=x>$&';
    await open({
      title: text,
      summary: text,
      runs: [{ events: filledWith(failure, text) }],
      tables: [{ title: text, note: text, columns: [text], rows: [[text]] }],
      plots: [{ title: text, x: text, y: text, series: [{ name: text, points: [{ x: 1, y: 1 }] }] }],
    });
    await page.getByRole('treeitem', { name: /refused/ }).click();
    assert.deepEqual([await page.title(), await page.getByRole('cell').textContent()], [text, text]);
    assert.equal(await page.locator('img, #planted').count(), 0);
  });
});
