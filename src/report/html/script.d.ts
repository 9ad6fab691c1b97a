/** The text of the page's script, which `scripts/bundle.js` builds from `browser/main.ts`. */
declare module '#report-script' {
  const source: string;
  export default source;
}
