import { css } from '../styles.js';

export const CHART_STYLES = css`
  #clock {
    margin-bottom: 0.75rem;
    padding: 0.625rem 1.25rem 0.75rem;
  }
  #clock > div:not(.wide) {
    flex: 0 1 15rem;
  }
  #clock-note {
    align-self: center;
  }
  #clock-note:has(.zeros) {
    flex-basis: 100%;
  }
  .zeros ul {
    padding-left: 1.125rem;
  }
  .zeros .fold > summary {
    padding: 0;
  }
  .beyond {
    margin-bottom: 0.625rem;
  }
  #chart-help {
    margin-top: 0.625rem;
  }
  kbd {
    padding: 0 0.3em;
    border: 1px solid var(--rule);
    border-radius: 4px;
    background: var(--card);
    font: inherit;
  }
  .shapes {
    position: absolute;
    width: 0;
    height: 0;
  }
  .panel {
    padding: 0 1.25rem 0.75rem;
  }
  .panel code {
    font-size: 0.75rem;
  }
  .panel > p {
    margin-bottom: 0.25rem;
  }
  .sizes {
    color: var(--quiet);
    font-size: 0.8125rem;
    font-variant-numeric: tabular-nums;
  }
  .sizes > span {
    margin-right: 0.375rem;
    white-space: nowrap;
  }
  .sizes b {
    color: var(--text);
    font-size: 0.9375rem;
  }
  .sizes.zero b,
  .sizes em {
    color: var(--warning);
  }
  .glance {
    margin-left: 0.5rem;
  }
  .planned-sizes {
    display: block;
    color: var(--added);
    font-size: 0.8125rem;
  }
  mark {
    padding: 0.125rem 0 0.125rem 0.25rem;
    margin-left: -0.25rem;
    border-radius: 4px;
    background: var(--added-tint);
  }
  .target[open] .glance {
    display: none;
  }
  .chart-head {
    display: flex;
    align-items: start;
    justify-content: space-between;
    gap: 0.5rem 1rem;
    margin-bottom: 0.5rem;
    padding: 0.5rem 0.5rem 0.5rem 0.75rem;
    border-radius: 6px;
    background: var(--page);
  }
  .readout {
    flex: 1;
  }
  .reading {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    column-gap: 0.5rem;
  }
  .reading > :first-child {
    min-width: 8rem;
    white-space: nowrap;
    font-size: 0.8125rem;
  }
  .reading > :first-child::before {
    content: '';
    display: inline-block;
    width: 1rem;
    margin-right: 0.375rem;
    border-top: 2px solid var(--text);
    vertical-align: middle;
  }
  .reading > .series-1::before {
    border-top: 2px dashed var(--info);
  }
  .reading > .series-2,
  .after-plan .name {
    color: var(--added);
    font-size: 0.8125rem;
    font-weight: 600;
  }
  .after-plan .name::before {
    content: '↳ ';
  }
  .reading > .series-2::before {
    border-top: 5px solid color-mix(in srgb, var(--added) 55%, transparent);
  }
  .zoom {
    display: flex;
    gap: 0.25rem;
  }
  .zoom button {
    min-width: 2.125rem;
    padding: 0 0.5rem;
    white-space: nowrap;
  }
  .chart {
    --gutter: 2.25rem;
    border-radius: 2px;
    outline-offset: 4px;
    touch-action: pan-y pinch-zoom;
  }
  .row {
    display: grid;
    grid-template-columns: 22% minmax(0, 1fr);
    column-gap: var(--gutter);
  }
  .row.axis,
  .row.size,
  .row:last-child {
    border-bottom: 1px solid var(--rule);
  }
  .name {
    align-self: center;
    font-size: 0.875rem;
    line-height: 1.2;
  }
  .name code {
    line-height: 1.2;
  }
  .axis .name {
    color: var(--quiet);
    font-size: 0.8125rem;
  }
  .plot {
    position: relative;
    display: flex;
    align-items: center;
    cursor: crosshair;
    user-select: none;
  }
  .plot::before,
  .has-cursor .plot::after {
    content: '';
    position: absolute;
    inset-block: 0 -1px;
    pointer-events: none;
  }
  .plot::before {
    left: calc(var(--from, 0) * 100%);
    width: calc((var(--until, 0) - var(--from, 0)) * 100%);
    background: var(--info);
    opacity: 0.18;
  }
  .has-cursor .plot::after {
    left: calc(var(--cursor) * 100% - 1px);
    width: 2px;
    background: var(--info);
    opacity: 0.7;
  }
  /* Labels lie over the cursor. */
  .plot > svg {
    z-index: 1;
  }
  .has-cursor .axis .plot::after {
    top: 90%;
  }
  svg {
    display: block;
    overflow: visible;
  }
  text {
    fill: var(--quiet);
    font-size: 12px;
    font-variant-numeric: tabular-nums;
  }
  .day {
    fill: var(--text);
  }
  .scale {
    text-anchor: end;
  }
  .level {
    fill: var(--text);
    font-weight: 600;
    text-anchor: middle;
    paint-order: stroke;
    stroke: var(--card);
    stroke-width: 3;
    stroke-linejoin: round;
  }
  .level.series-1 {
    fill: var(--info);
  }
  .level.series-2,
  .planned {
    fill: var(--added);
  }
  .amount {
    text-anchor: middle;
    paint-order: stroke;
    stroke: var(--card);
    stroke-width: 8;
    stroke-linejoin: round;
  }
  .crowd {
    stroke: var(--quiet);
    stroke-dasharray: 1 3;
    stroke-width: 1.5;
  }
  .level.unknown {
    fill: var(--quiet);
    font-weight: 400;
    stroke: none;
  }
  rect.unknown {
    fill: var(--page);
  }
  .grid {
    stroke: var(--rule);
  }
  .faint {
    opacity: 0.45;
  }
  .clock-change {
    stroke: var(--warning);
    stroke-width: 1.5;
    stroke-dasharray: 3 2;
  }
  .area {
    fill: var(--quiet);
    opacity: 0.13;
  }
  .line {
    fill: none;
    stroke: var(--text);
    stroke-width: 1.75;
    vector-effect: non-scaling-stroke;
  }
  .line.series-1 {
    stroke: var(--info);
    stroke-width: 1.5;
    stroke-dasharray: 4 3;
  }
  .line.series-2 {
    stroke: var(--added);
    stroke-width: 5;
    opacity: 0.55;
  }
  .differs {
    fill: var(--added);
    opacity: 0.16;
  }
  .range {
    fill: var(--quiet);
    opacity: 0.3;
  }
  .window {
    fill: var(--info);
    opacity: 0.13;
  }
  .ring {
    fill: none;
    stroke: var(--info);
    stroke-width: 1.5;
  }
  .dot {
    fill: var(--text);
  }
  .cross {
    stroke: var(--error);
    stroke-width: 2.25;
    stroke-linecap: round;
  }
  .diamond {
    fill: var(--warning);
  }
  .triangle {
    fill: var(--error);
  }
  .square {
    fill: none;
    stroke: var(--warning);
    stroke-dasharray: 2;
  }
  .legend {
    display: flex;
    flex-wrap: wrap;
    gap: 0.25rem 1.25rem;
    padding: 0.625rem 0 0.375rem;
    color: var(--quiet);
    font-size: 0.8125rem;
  }
  .legend li {
    display: flex;
    align-items: center;
    gap: 0.375rem;
  }
  .legend svg {
    flex: none;
    width: 1.25rem;
  }
  .panel > .fold > summary {
    padding: 0.25rem 0;
  }
  .action {
    display: grid;
    gap: 0.375rem;
    padding: 0.875rem 0;
    border-top: 1px solid var(--rule);
    font-size: 0.875rem;
  }
  .action h3 {
    font-size: inherit;
  }
  .note {
    font-weight: 600;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: 0.8125rem;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 0.1875rem 0.75rem 0.1875rem 0;
    border-bottom: 1px solid var(--rule);
    text-align: left;
    vertical-align: baseline;
  }
  th {
    position: sticky;
    top: 0;
    background: var(--card);
    color: var(--quiet);
    font-weight: 400;
  }
  td .sizes b {
    font-size: inherit;
  }
  @media screen {
    .scroll {
      max-height: 24rem;
      margin-bottom: 0.5rem;
      overflow: auto;
      white-space: nowrap;
    }
  }
  @media screen and (max-width: 40rem) {
    #clock,
    .panel {
      padding-inline: 0.75rem;
    }
    #clock > div:not(.wide) {
      flex-grow: 1;
    }
    #clock-note:empty {
      display: none;
    }
    .glance {
      flex-basis: 100%;
      margin: 0;
    }
    .chart-head {
      flex-direction: column-reverse;
      align-items: stretch;
    }
    .zoom button {
      flex: 1;
    }
    /* Always two lines, so that the chart keeps still while a finger moves over it. */
    .reading {
      display: grid;
      grid-template-columns: auto minmax(0, 1fr);
      margin-top: 0.25rem;
      padding-top: 0.25rem;
      border-top: 1px solid var(--rule);
    }
    .reading > .quiet {
      grid-area: 1 / 2;
      min-height: 1lh;
      overflow: hidden;
      text-align: right;
      text-overflow: ellipsis;
      white-space: nowrap;
    }
    .reading > .sizes {
      grid-column: 1 / -1;
      padding-left: 1.375rem;
    }
    .chart {
      --gutter: 1.625rem;
    }
    .row {
      display: block;
    }
    .name {
      display: block;
      padding-top: 0.375rem;
    }
    .plot {
      margin-left: var(--gutter);
    }
  }
  @media (pointer: coarse) {
    #chart-help .mouse {
      display: none;
    }
  }
  @media not (pointer: coarse) {
    #chart-help .touch {
      display: none;
    }
  }
  @media print {
    .has-cursor .plot::after {
      display: none;
    }
  }
`;
