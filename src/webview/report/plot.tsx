import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Plot, Point } from '../../bench/figures';
import { number } from '../../engine/words';

const [WIDTH, HEIGHT] = [520, 300];
const AREA = { left: 56, right: WIDTH - 20, top: 12, bottom: HEIGHT - 44 };
const COLOURS = 6;
// Series differ in more than colour.
const DASHES = ['', '6 3', '2 3', '8 3 2 3'];
/** With more points than this, an interval is a band and the points have no dots. */
const FEW_POINTS = 16;

/** Round values that take in zero and all of `values`. */
export function ticks(values: readonly number[]): number[] {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0) || (low < 0 ? 0 : 1);
  const rough = (high - low) / 6;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const fine = [1, 2, 5, 10].find((factor) => factor * unit >= rough)! * unit;
  const step = values.every(Number.isInteger) ? Math.max(fine, 1) : fine;
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

/** Powers that take in all of `values`: of two where those are few and whole, as counts of samples are, else of ten. */
export function logTicks(values: readonly number[]): number[] {
  const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 1);
  const high = values.reduce((a, b) => Math.max(a, b), low);
  const [base, log] = low >= 1 && high / low <= 256 ? [2, Math.log2] : [10, Math.log10];
  const first = Math.floor(log(low));
  return Array.from({ length: Math.max(Math.ceil(log(high)) - first, 1) + 1 }, (_, index) => base ** (first + index));
}

function scale(marks: number[], from: number, to: number, warp = (value: number) => value): (value: number) => number {
  const [low, high] = [warp(marks[0]!), warp(marks.at(-1)!)];
  return (value) => from + ((warp(value) - low) / (high - low)) * (to - from);
}

const short = (value: number): string =>
  value.toLocaleString('en-US', { notation: Math.abs(value) >= 10_000 ? 'compact' : 'standard', maximumSignificantDigits: 4 });

const interval = ({ y, low, high }: Point): [number, number] => [low ?? y, high ?? y];

export function PlotFigure({ title, note, x: xLabel, y: yLabel, logX, steps, series: given }: Plot): VNode {
  const [singled, setSingled] = useState<number>();
  const series = given.map(({ name, points }, index) => ({
    name,
    colour: `series-${index % COLOURS} ${(singled ?? index) === index ? '' : 'faded'}`,
    dash: DASHES[(index + Math.floor(index / COLOURS)) % DASHES.length],
    points: points
      .filter((point) => Number.isFinite(point.x) && Number.isFinite(point.y) && (!logX || point.x > 0))
      .toSorted((a, b) => a.x - b.x),
  }));
  const all = series.flatMap(({ points }) => points);
  const xTicks = (logX ? logTicks : ticks)(all.map((point) => point.x));
  const yTicks = ticks(all.flatMap((point) => [point.y, ...interval(point)]));
  const [x, y] = [scale(xTicks, AREA.left, AREA.right, logX ? Math.log : undefined), scale(yTicks, AREA.bottom, AREA.top)];
  const line = (points: Point[], value: (point: Point) => number): string[] =>
    points.flatMap((point, index) => (steps ? points.slice(index, index + 2) : [point]).map((until) => `${x(until.x)},${y(value(point))}`));
  const describe = (name: string, point: Point): string =>
    `${name}: ${number(point.y)}${point.low === undefined && point.high === undefined ? '' : ` (${interval(point).map(number).join(' to ')})`} at ${number(point.x)}`;
  const ends = series.flatMap(({ name, points }) => points.slice(-1).map((point) => describe(name, point)));
  return (
    <figure>
      <div>
        <h2>{title}</h2>
        <p class="prose note">{note}</p>
      </div>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${title}. ${yLabel} against ${xLabel}. ${ends.join('; ')}`}>
        {yTicks.map((tick) => [
          <line class="grid" x1={AREA.left} x2={AREA.right} y1={y(tick)} y2={y(tick)} />,
          <text x={AREA.left - 8} y={y(tick) + 4} text-anchor="end">
            {short(tick)}
          </text>,
        ])}
        {xTicks.map((tick) => (
          <text x={x(tick)} y={AREA.bottom + 18} text-anchor="middle">
            {short(tick)}
          </text>
        ))}
        <text x={(AREA.left + AREA.right) / 2} y={HEIGHT - 6} text-anchor="middle">
          {xLabel}
        </text>
        <text transform={`translate(12 ${(AREA.top + AREA.bottom) / 2}) rotate(-90)`} text-anchor="middle">
          {yLabel}
        </text>
        {series.map(({ name, colour, dash, points }) => (
          <g class={colour}>
            <polygon
              class="band"
              points={[...line(points, (point) => interval(point)[1]), ...line(points, (point) => interval(point)[0]).reverse()].join(' ')}
            />
            <polyline points={line(points, (point) => point.y).join(' ')} stroke-dasharray={dash} />
            {points.map((point) => {
              const [low, high] = interval(point).map(y);
              return (
                <g class={points.length > FEW_POINTS ? 'point quiet' : 'point'}>
                  <title>{describe(name, point)}</title>
                  {low !== high && <path class="whisker" d={`M${x(point.x) - 3},${low}h6m-3,0V${high}m-3,0h6`} />}
                  <circle cx={x(point.x)} cy={y(point.y)} r={3} />
                </g>
              );
            })}
          </g>
        ))}
      </svg>
      <figcaption>
        {series.map(({ name, colour, dash }, index) => (
          <button
            type="button"
            title="Show this one alone"
            aria-pressed={singled === index}
            onClick={() => setSingled(singled === index ? undefined : index)}
          >
            <svg class={colour} viewBox="0 0 24 8" aria-hidden="true">
              <polyline points="0,4 24,4" stroke-dasharray={dash} />
            </svg>
            {name}
          </button>
        ))}
      </figcaption>
    </figure>
  );
}
