import { css } from './styles.js';

export const CHART_STYLES = css`
  .target {
    margin-bottom: 1rem;
    padding: 1rem 1.25rem 0.5rem;
  }
  .target > header {
    display: flex;
    flex-wrap: wrap;
    align-items: start;
    gap: 0.5rem;
    margin-bottom: 0.75rem;
  }
  .target > header > div {
    flex: 1 1 16rem;
  }
  .row {
    display: grid;
    grid-template-columns: 18% minmax(0, 1fr);
    align-items: center;
    border-bottom: 1px solid var(--rule);
  }
  .row > :first-child {
    overflow: hidden;
    padding-right: 1rem;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .row.lane:has(+ .lane) {
    border-bottom: 0;
  }
  svg {
    display: block;
    overflow: visible;
  }
  text {
    fill: var(--quiet);
    font-size: 11.5px;
  }
  .size {
    text-anchor: end;
  }
  .grid {
    stroke: var(--rule);
  }
  .line {
    fill: none;
    stroke-linejoin: round;
  }
  .intended {
    stroke: var(--intended);
    stroke-width: 6;
  }
  .live {
    stroke: var(--text);
    stroke-width: 1.5;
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
    padding: 0.75rem 0 0.25rem;
    color: var(--quiet);
    font-size: 0.8125rem;
  }
  .legend li {
    display: flex;
    align-items: center;
    gap: 0.375rem;
  }
  .legend svg {
    width: 1.25rem;
  }
  .action {
    display: grid;
    gap: 0.375rem;
    padding: 0.875rem 0;
    border-top: 1px solid var(--rule);
    font-size: 0.875rem;
  }
  .note {
    font-weight: 600;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
    font-size: 0.8125rem;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 0.125rem 0.75rem 0.125rem 0;
    text-align: left;
  }
  th {
    border-bottom: 1px solid var(--rule);
    color: var(--quiet);
    font-weight: 400;
  }
  @media screen and (max-width: 40rem) {
    .row {
      grid-template-columns: minmax(0, 1fr);
    }
    text {
      font-size: 18px;
    }
  }
`;
