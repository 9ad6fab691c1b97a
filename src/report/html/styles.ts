/** The tag makes Prettier parse and format the rules. */
export const css = String.raw;

export const PAGE_STYLES = css`
  :root {
    color-scheme: light;
    --page: #f6f7f9;
    --card: #ffffff;
    --text: #1b2330;
    --quiet: #5a6575;
    --rule: #dfe3e9;
    --error: #c0262d;
    --error-tint: #fdeeee;
    --warning: #8f5a00;
    --warning-tint: #fdf4de;
    --info: #1f62c4;
    --info-tint: #e9f1fd;
    --added: #17692f;
    --added-tint: #e8f7ec;
  }
  @media screen and (prefers-color-scheme: dark) {
    :root {
      color-scheme: dark;
      --page: #0f131a;
      --card: #181e28;
      --text: #e4e8ee;
      --quiet: #9aa5b5;
      --rule: #2d3643;
      --error: #ff8b8b;
      --error-tint: #3a1d21;
      --warning: #e9b955;
      --warning-tint: #352a12;
      --info: #84b6ff;
      --info-tint: #1a2a44;
      --added: #7fdb98;
      --added-tint: #15301e;
    }
  }
  * {
    box-sizing: border-box;
    margin: 0;
  }
  [hidden] {
    display: none !important;
  }
  body {
    max-width: 70rem;
    margin: 0 auto;
    padding: 2rem 1.5rem 4rem;
    background: var(--page);
    color: var(--text);
    font:
      0.9375rem/1.5 system-ui,
      -apple-system,
      'Segoe UI',
      Roboto,
      'Liberation Sans',
      sans-serif;
    overflow-wrap: anywhere;
  }
  code,
  pre {
    font:
      0.875em/1.55 ui-monospace,
      SFMono-Regular,
      Menlo,
      Consolas,
      'Liberation Mono',
      monospace;
  }
  pre {
    white-space: pre-wrap;
  }
  h1 {
    font-size: 1.625rem;
    letter-spacing: -0.02em;
    line-height: 1.25;
  }
  h2 {
    margin: 2rem 0 0.625rem;
    font-size: 1.1875rem;
    letter-spacing: -0.01em;
  }
  h2 .quiet {
    margin-left: 0.5rem;
  }
  h3 {
    font-size: 1rem;
  }
  a {
    color: var(--info);
    text-underline-offset: 0.2em;
  }
  :focus-visible {
    outline: 2px solid var(--info);
    outline-offset: 1px;
  }
  .quiet {
    color: var(--quiet);
    font-size: 0.8125rem;
    font-weight: 400;
    letter-spacing: 0;
  }
  .error {
    --tint: var(--error-tint);
    --tone: var(--error);
    color: var(--tone);
  }
  .warning {
    --tint: var(--warning-tint);
    --tone: var(--warning);
    color: var(--tone);
  }
  .info {
    --tint: var(--info-tint);
    --tone: var(--info);
    color: var(--tone);
  }
  .added {
    --tint: var(--added-tint);
    --tone: var(--added);
  }
  .address {
    font-weight: 600;
  }
  .card {
    border: 1px solid var(--rule);
    border-radius: 8px;
    background: var(--card);
  }
  .empty,
  .padded,
  .alert {
    padding: 1rem 1.25rem;
  }
  .card > ul,
  .fold > ul {
    padding-left: 1.125rem;
  }
  .badge {
    padding: 0.125rem 0.625rem;
    border-radius: 1rem;
    background: var(--tint, var(--page));
    color: var(--tone, var(--quiet));
    font-size: 0.8125rem;
    font-weight: 600;
    text-align: center;
  }
  .masthead {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    justify-content: space-between;
    gap: 0.5rem 2rem;
    margin-bottom: 1.25rem;
  }
  nav {
    display: flex;
    gap: 1.25rem;
  }
  .alert {
    margin-bottom: 1rem;
    border-color: var(--error);
    background: var(--error-tint);
  }
  .alert h2 {
    margin-top: 0;
    color: var(--error);
    font-size: 1.0625rem;
  }
  .card.notice {
    margin-bottom: 0.75rem;
    border-color: var(--warning);
    background: var(--warning-tint);
  }
  .notice li + li {
    margin-top: 0.375rem;
  }
  .tiles {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(6.5rem, 1fr));
    gap: 0.75rem;
    padding: 0;
    list-style: none;
  }
  .tiles li {
    padding: 0.625rem 1rem;
    font-size: 0.8125rem;
  }
  .tiles b {
    display: block;
    font-size: 1.625rem;
    line-height: 1.25;
  }
  html:not(.has-script) .scripted {
    display: none;
  }
  .controls {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    gap: 0.5rem 0.625rem;
  }
  .controls > * {
    flex: 1 1 8rem;
    min-width: 0;
  }
  .controls > .wide {
    flex: 2 1 16rem;
  }
  .controls > button {
    flex: none;
  }
  label {
    display: block;
    color: var(--quiet);
    font-size: 0.8125rem;
  }
  select,
  input,
  button {
    width: 100%;
    height: 2.125rem;
    padding: 0 0.625rem;
    border: 1px solid var(--rule);
    border-radius: 6px;
    background: var(--card);
    color: inherit;
    font: inherit;
    font-size: 0.875rem;
  }
  button {
    width: auto;
    padding: 0 1rem;
    cursor: pointer;
  }
  button:hover {
    border-color: var(--quiet);
  }
  button[aria-disabled='true'] {
    opacity: 0.4;
    pointer-events: none;
  }
  .more {
    margin: 0.625rem 0;
  }
  .list-head {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 1rem;
    min-height: 2.125rem;
    margin: 0.5rem 0 0.125rem;
  }
  .expand {
    padding: 0 0.25rem;
    border: 0;
    background: none;
    color: var(--info);
  }
  #plan-overview li {
    margin-top: 0.5rem;
  }
  #plan-overview .quiet {
    display: block;
  }
  .effects li + li {
    margin-top: 0.5rem;
  }
  .effects li summary {
    padding-block: 0.125rem;
  }
  .card > .risks {
    margin: 0.625rem 0;
    padding: 0.125rem 0.875rem 0.625rem;
    border-left: 3px solid var(--error);
    background: var(--error-tint);
    list-style: none;
  }
  summary {
    cursor: pointer;
  }
  .fold > summary {
    padding: 0.5rem 0;
    color: var(--info);
    font-size: 0.875rem;
  }
  .list {
    overflow: hidden;
  }
  .list > details {
    margin-top: -1px;
    border-top: 1px solid var(--rule);
  }
  .list > details > summary {
    display: flex;
    align-items: start;
    gap: 0.875rem;
    padding: 0.75rem 1.25rem;
    list-style: none;
    outline-offset: -3px;
  }
  .list > details > summary:hover {
    background: var(--page);
  }
  .list > details > summary::after {
    content: '';
    flex: none;
    width: 0.45rem;
    height: 0.45rem;
    margin-top: 0.4rem;
    border: solid var(--quiet);
    border-width: 0 1.5px 1.5px 0;
    rotate: -45deg;
  }
  .list > details[open] > summary::after {
    rotate: 45deg;
  }
  .finding .badge {
    flex: none;
    width: 5rem;
  }
  .headline {
    display: grid;
    flex: 1 1 auto;
  }
  .badges {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 0.25rem 0.5rem;
  }
  dl {
    display: grid;
    grid-template-columns: 5rem minmax(0, 1fr);
    align-items: baseline;
    gap: 0.375rem 0.875rem;
  }
  dt {
    color: var(--quiet);
    font-size: 0.8125rem;
  }
  .finding dl,
  .step {
    padding: 0.25rem 1.25rem 1rem;
  }
  .diff,
  .command {
    margin-top: 0.375rem;
    overflow: hidden;
    border: 1px solid var(--rule);
    border-radius: 6px;
  }
  .command {
    display: flex;
    align-items: start;
    gap: 0.75rem;
    padding: 0.25rem 0.25rem 0.25rem 0.75rem;
    background: var(--page);
  }
  .command pre {
    flex: 1;
    align-self: center;
    user-select: all;
  }
  .command button {
    flex: none;
    height: 1.875rem;
  }
  .diff figcaption {
    padding: 0.25rem 0.75rem;
    background: var(--page);
    color: var(--quiet);
    font-size: 0.8125rem;
  }
  .diff pre > * {
    display: block;
    padding: 0 0.75rem;
    text-decoration: none;
  }
  del {
    background: var(--error-tint);
    color: var(--error);
  }
  ins {
    background: var(--added-tint);
    color: var(--added);
  }
  @media screen and (max-width: 40rem) {
    body {
      padding: 1.25rem 0.75rem 3rem;
    }
    h2 .quiet {
      display: block;
      margin: 0;
    }
    .tiles {
      gap: 0.5rem;
    }
    .tiles li {
      padding: 0.5rem 0.75rem;
    }
    select,
    input {
      /* A phone zooms in on a field with smaller text. */
      font-size: 1rem;
    }
    .list > details > summary {
      position: relative;
      flex-direction: column;
      gap: 0.375rem;
      padding: 0.75rem 2rem 0.75rem 0.75rem;
    }
    .list > details > summary::after {
      position: absolute;
      right: 0.875rem;
    }
    .badges {
      justify-content: start;
    }
    .finding dl,
    .step,
    .padded {
      padding-inline: 0.75rem;
    }
    dl {
      grid-template-columns: minmax(0, 1fr);
      row-gap: 0;
    }
    dd + dt {
      margin-top: 0.5rem;
    }
  }
  @media screen and (scripting: enabled) {
    .later {
      display: none;
    }
  }
  @media print {
    body {
      max-width: none;
      padding: 0;
      background: none;
      font-size: 10pt;
      print-color-adjust: exact;
    }
    nav,
    .scripted:not(.listing[open]),
    .fold:not(.listing) > summary,
    .list > details > summary::after {
      display: none;
    }
    h2,
    h3,
    h4 {
      break-after: avoid;
    }
    .finding,
    .step,
    .action,
    .chart {
      break-inside: avoid;
    }
  }
`;
